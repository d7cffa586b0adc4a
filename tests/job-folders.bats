# shellcheck disable=SC2030,SC2031,SC2154

load helpers
load ranks

# The rank of each source that tl-parse gives.
ranks_in() {
    tl-parse "$@" | awk -F'\t' '$1 == "#tl" { print $3 }' | xargs
}

@test "every program takes a job's folder" {
    late_job 3 1
    same "$(ranks_in job)" "0 1 2"
    same "$(tl-perf --sheet summary job 2>/dev/null | columns summary rank | xargs)" "0 1 2"
    same "$(tl-sum --by rank 'job/rank[01]*' 2>/dev/null | columns sum rank | xargs)" "0 1"
    same "$(tl-tree job 2>/dev/null | grep -c '^#tl')" 3
}

@test "what is no rank is passed over and named" {
    late_job 2 1
    tl-fuse job -o fused.json
    mv fused.json job/
    gzip -k job/rank1.json
    echo '{"schema":"1.1.1-chakra.0.0.4","nodes":[]}' >job/et_rank0.json
    echo '{"traceEvents":[{"ph":"X","cat":"cpu_op","name":"poll","pid":9,"tid":9,"ts":5,"dur":1}]}' >job/front.json
    run --separate-stderr -0 ranks_in job
    same "$output" "0 1"
    contains "$stderr" "no profiler trace: job/et_rank0.json"
    contains "$stderr" "a front end's: job/front.json"
    contains "$stderr" "beside their parts: job/fused.json"
    contains "$stderr" "second copies of a trace: job/rank1.json.gz"
}

@test "a damaged trace in a folder is not passed over" {
    late_job 2 1
    printf '{"schemaVersion":1,"devicePr' >job/rank2.json
    run -1 tl-parse job
    contains "$output" "job/rank2.json: the file is truncated"
}

@test "distributedInfo may follow the events" {
    late_job 2 1
    mkdir late
    for rank in 0 1; do
        sed -e '1s/"distributedInfo":{[^}]*},//' -e "\$s/}\$/,\"distributedInfo\":{\"rank\":$rank}}/" \
            "job/rank$rank.json" | gzip >"late/$((9 - rank)).json.gz"
    done
    same "$(ranks_in late)" "1 0"
    same "$(tl-perf --sheet summary late/8.json.gz 2>/dev/null | columns summary rank)" 1
}

@test "replicas that each count from 0 get ranks of their own, and others keep theirs" {
    late_job 2 1
    mkdir replicas attention
    for rank in 0 1; do
        for replica in 0 1; do cp "job/rank$rank.json" "replicas/9-TP-$rank-DP-$replica.trace.json"; done
        cp "job/rank$rank.json" "attention/9-TP-$rank-DP-$rank.trace.json"
    done
    same "$(ranks_in replicas)" "0 2 1 3"
    same "$(ranks_in attention)" "0 1"
}

@test "the pids of SGLang's merged trace are ranks" {
    {
        echo '{"traceEvents":['
        for label in TP00-DP00 TP01-DP00 TP00-DP01; do
            echo '{"ph":"X","cat":"kernel","name":"k","pid":"['$label'] 0","tid":7,"ts":5,"dur":1},'
        done
        echo '{"ph":"X","cat":"kernel","name":"k","pid":"[TP01-DP00] 0","tid":7,"ts":9,"dur":1}]}'
    } >merged.json
    same "$(tl-parse merged.json | awk -F'\t' '$1 == "kernel" { print $2 }' | xargs)" "0 1 2 1"
}
