# tl-batch over a real Slurm of one node: munged, slurmctld and slurmd.
# shellcheck disable=SC2016

load daemons

is_idle() {
    [[ $(sinfo --noheader --format=%T) == idle ]]
}

write_configuration() {
    local user port
    user=$(id -un) port=$(free_port)
    cat <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$STATE/munge.socket
StateSaveLocation=$STATE/controller
SlurmdSpoolDir=$STATE/node
SlurmctldPidFile=$STATE/slurmctld.pid
SlurmdPidFile=$STATE/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,max_array_tasks=3
SlurmdParameters=config_overrides
MaxArraySize=4
NodeName=node NodeAddr=127.0.0.1 NodeHostname=$(hostname -s) CPUs=4
PartitionName=main Nodes=node Default=YES
END
}

# Slurm listens on the address of the host's name, so that must be a loopback one.
is_on_loopback() {
    [[ $(getent ahostsv4 "$(hostname)") == 127.* ]]
}

setup() {
    is_on_loopback || skip "this host's name is not on loopback; run as root, for a private network"
    common_setup
}

setup_file() {
    is_on_loopback || return 0
    export SLURM_CONF=$STATE/slurm.conf
    write_configuration >"$SLURM_CONF"
    mkdir "$STATE/controller" "$STATE/node"
    mungekey --create --keyfile="$STATE/munge.key"
    start_daemon munged munged --foreground --force --key-file="$STATE/munge.key" \
        --socket="$STATE/munge.socket" --pid-file="$STATE/munged.pid" --seed-file="$STATE/munged.seed"
    await munge --no-input --socket="$STATE/munge.socket"
    start_daemon slurmctld slurmctld -D
    start_daemon slurmd slurmd -D -N node
    await is_idle
}

teardown_file() {
    stop_daemons
}

@test "the daemons listen on loopback only" {
    local pattern
    pattern=$(awk -F= '/^Slurm.*Port/ { printf "%s:%s$", count++ ? "|" : "", $2 }' "$SLURM_CONF")
    same "$(ss -Htln | awk -v pattern="$pattern" '$4 ~ pattern { print substr($4, 1, 4) }' | xargs)" \
        "127. 127."
}

@test "more tasks than an array holds make the same report as the traces" {
    late_job 5 3
    tl-batch --slurm --engine-option=--job-name=mine \
        'echo "$SLURM_JOB_NAME $SLURM_ARRAY_TASK_ID" >>ran; tl-perf --layout job {}' job >all.tl
    same "$(sort ran | tr '\n' ,)" "mine 0,mine 0,mine 1,mine 1,mine 2,"
    same_job all.tl
}

@test "a failed task is named, and only it is submitted again" {
    late_job 3 0
    mv job/rank1.json good.json
    echo 'no trace' >"job/it's rank1.json"
    run -1 tl-batch --slurm -j 2 -q -d "out 'put'" 'echo {} >>ran; tl-parse {}' job
    contains "$output" "job/it's rank1.json: the task failed"
    contains "$output" "1 of 3 tasks failed"
    mv good.json "job/it's rank1.json"
    rm ran
    tl-batch --slurm -j 2 -q -d "out 'put'" 'echo {} >>ran; tl-parse {}' job
    same "$(<ran)" "$PWD/job/it's rank1.json"
}

has_no_job() {
    [[ ! $(squeue --noheader) ]]
}

@test "TERM cancels the job" {
    late_job 1 0
    tl-batch --slurm 'touch started; sleep 600' job 3>&- &
    local driver=$!
    await test -e started
    kill "$driver"
    wait "$driver" || true
    await has_no_job
}

@test "a job that Slurm refuses leaves every task to do" {
    late_job 2 0
    run -1 tl-batch --slurm --engine-option=--partition=none tl-parse job
    contains "$output" "invalid partition"
    contains "$output" "2 of 2 tasks failed"
}
