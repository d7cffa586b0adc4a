# tl-batch over GNU parallel and a real sshd.
# shellcheck disable=SC2016

load daemons

setup_file() {
    local port
    port=$(free_port)
    ssh-keygen -q -t ed25519 -N '' -f "$STATE/host_key"
    ssh-keygen -q -t ed25519 -N '' -f "$STATE/user_key"
    echo "[127.0.0.1]:$port $(<"$STATE/host_key.pub")" >"$STATE/known_hosts"
    cat >"$STATE/sshd_config" <<END
ListenAddress 127.0.0.1:$port
HostKey $STATE/host_key
AuthorizedKeysFile $STATE/user_key.pub
PidFile none
AuthenticationMethods publickey
UsePAM no
StrictModes no
SetEnv HOME=$STATE
END
    cat >"$STATE/ssh_config" <<END
Host *
HostName 127.0.0.1
Port $port
IdentityFile $STATE/user_key
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile $STATE/known_hosts
BatchMode yes
END
    [[ $EUID != 0 ]] || mkdir -p /run/sshd
    start_daemon sshd "$(command -v sshd)" -D -e -f "$STATE/sshd_config"
    await ssh -F "$STATE/ssh_config" node1 true
    export PARALLEL_HOME=$STATE SSH="ssh -F $STATE/ssh_config"
}

teardown_file() {
    stop_daemons
}

@test "tasks run over ssh, and their results make the same report as the traces" {
    late_job 4 2
    tl-batch -S "2/$SSH node1" 'test -n "$SSH_CONNECTION" && tl-perf --layout job {}' job >all.tl
    same_job all.tl
    contains "$(tl-nccl --sheet answer all.tl)" "Rank 2 is the straggler"
}

@test "a failed task is named, and only it is run again" {
    late_job 3 0
    mv job/rank1.json good.json
    echo 'no trace' >job/rank1.json
    printf '1/%s\n' "$SSH node1" "$SSH node2" >hosts
    run -1 tl-batch --sshloginfile hosts -q 'echo {} >>ran; tl-parse {}' job
    contains "$output" "job/rank1.json: the task failed"
    contains "$output" "1 of 3 tasks failed"
    mv good.json job/rank1.json
    rm ran
    tl-batch --sshloginfile hosts -q 'echo {} >>ran; tl-parse {}' job
    same "$(<ran)" "$PWD/job/rank1.json"
}

@test "odd names survive both shells" {
    late_job 2 0
    mv job/rank0.json "job/-it's \"\$(touch made)\" {}.json"
    tl-batch -S "1/$SSH node1" -d "out 'put' {}" tl-parse job >all.tl
    same "$(grep -c '^#end' all.tl)" 2
    [[ ! -e made ]]
}

@test "without a login, parallel runs the tasks here" {
    late_job 2 0
    same "$(tl-batch --parallel -j 2 'test -n "$PARALLEL_SEQ" && tl-parse {}' job)" \
        "$(tl-parse "$PWD"/job/*)"
}

has_ended() {
    [[ ! -e /proc/$1/exe ]]
}

@test "TERM ends the tasks on other hosts" {
    late_job 1 0
    tl-batch -S "1/$SSH node1" 'echo $$ >new; mv new pid; exec sleep 60' job 3>&- &
    local driver=$!
    await test -e pid
    kill "$driver"
    wait "$driver" || true
    await has_ended "$(<pid)"
}
