# Shared by the tests that start daemons: `load daemons`. All that a daemon needs is in $STATE.

tests=$BATS_TEST_DIRNAME/..
# shellcheck source=tests/helpers.bash
BATS_TEST_DIRNAME=$tests source "$tests/helpers.bash"
# shellcheck source=tests/ranks.bash
source "$tests/ranks.bash"

STATE=$BATS_FILE_TMPDIR
PATH=$PATH:/usr/sbin

# A port that nothing listens on.
free_port() {
    local port
    until port=$((20000 + RANDOM % 10000)) && [[ -z $(ss -Htln "sport = :$port") ]]; do :; done
    echo "$port"
}

# start_daemon NAME COMMAND...: the command must stay in the foreground.
start_daemon() {
    "${@:2}" >"$STATE/$1.log" 2>&1 3>&- &
    echo $! >>"$STATE/daemons"
}

# await COMMAND...: waits until the command succeeds, or shows the daemons' logs.
await() {
    local attempt
    for ((attempt = 0; attempt < 300; attempt++)); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    tail -n 20 "$STATE"/*.log >&2
    return 1
}

has_ended() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

stop_daemons() {
    [[ -f $STATE/daemons ]] || return 0
    local id
    tac "$STATE/daemons" | while read -r id; do
        kill "$id" 2>/dev/null || true
        await has_ended "$id"
    done
}

# same_job STREAM: its summary and collectives are those of the traces in job/.
same_job() {
    tl-report -q -o traces.xlsx job
    tl-report -q -o batch.xlsx "$1"
    same "$(tl-parse batch.xlsx | job_rows)" "$(tl-parse traces.xlsx | job_rows)"
    same "$(tl-nccl "$1")" "$(tl-nccl job)"
}
