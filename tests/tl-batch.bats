# The local engine. `make test-cluster` tests GNU parallel and Slurm.
# shellcheck disable=SC2016,SC2154

load helpers
load ranks

COUNTED='echo {} >>ran; tl-parse --only kernel {}'

# The base names of the traces that tasks have run on since this was last asked.
ran() {
    touch ran
    sed 's|.*/||' ran | sort | xargs
    rm ran
}

@test "the results come in order, and make the same report as the traces" {
    late_job 11 4
    tl-batch 'tl-parse --only kernel' job >all.tl
    same "$(awk '$1 == "#tl" { print $3 }' all.tl | xargs)" "0 1 2 3 4 5 6 7 8 9 10"
    same "$(tl-nccl all.tl)" "$(tl-nccl job)"
    same "$(tl-nccl tl-batch.out)" "$(tl-nccl job)"
}

@test "the trace is {}, the first program's operand, or standard input" {
    late_job 1 0
    tl-parse "$PWD/job/rank0.json" | tl-tree >expected
    tl-batch 'tl-parse | tl-tree' job | cmp - expected
    tl-batch "tl-parse '{}' | tl-tree" job | cmp - expected
    tl-batch cat job | cmp - job/rank0.json
}

@test "finished tasks are not redone, unless the trace or the pipeline changes" {
    late_job 3 0
    tl-batch "$COUNTED" job >first
    same "$(ran)" "rank0.json rank1.json rank2.json"
    tl-batch "$COUNTED" job | cmp - first
    same "$(ran)" ""
    touch -d 2001-01-01 job/rank1.json
    tl-batch -q "$COUNTED" job
    same "$(ran)" rank1.json
    tl-batch -q "$COUNTED | cat" job/rank2.json
    same "$(ran)" rank2.json
    tl-batch -q --force "$COUNTED" job/rank0.json
    same "$(ran)" rank0.json
}

@test "a failed task is named, gives no output, and alone is retried" {
    late_job 3 0
    mv job/rank1.json good.json
    echo 'no trace' >job/rank1.json
    run --separate-stderr -1 tl-batch "$COUNTED | cat" job missing.json
    same "$output" ""
    contains "$stderr" "job/rank1.json: the task failed"
    contains "$stderr" "missing.json: the task failed"
    contains "$stderr" "2 of 4 tasks failed"
    same "$(tl-batch -n "$COUNTED | cat" job good.json | cut -f1 | xargs)" "finished failed finished new"
    run --separate-stderr -1 tl-batch --partial "$COUNTED | cat" job
    same "$(grep -c '^#end' <<<"$output")" 2
    mv good.json job/rank1.json
    rm ran
    same "$(tl-batch "$COUNTED | cat" job | grep -c '^#end')" 3
    same "$(ran)" rank1.json
}

@test "a failure spoils no earlier result" {
    late_job 1 0
    tl-batch -o all.tl.gz tl-parse job
    cp all.tl.gz before.gz
    run -1 tl-batch -o all.tl.gz 'tl-parse {} | false' job
    cmp all.tl.gz before.gz
    gzip -dc all.tl.gz | cmp - tl-batch.out/*.tl
}

@test "-o /dev/stdout keeps what the shell appends to" {
    echo earlier >log
    echo result >trace
    tl-batch -o /dev/stdout cat trace >>log
    same "$(<log)" $'earlier\nresult'
}

@test "odd names survive, and traces of one name stay apart" {
    late_job 4 0
    mkdir a b
    mv job/rank0.json a/trace.json
    mv job/rank1.json b/trace.json
    mv job/rank2.json "./-it's \"\$(touch made)\" & {}.json"
    mv job/rank3.json $'new\nline.json'
    tl-batch -d "-out 'put'" -- tl-parse a b -it* new* >all.tl
    same "$(awk '$1 == "#tl" { print $3 }' all.tl | xargs)" "0 1 2 3"
    printf '%s\0' a b -it* new* | tl-batch -0 -j 1 tl-parse | cmp - all.tl
    [[ ! -e made ]]
}

@test "bad usage has status 2" {
    late_job 1 0
    run -2 tl-batch
    run -2 tl-batch job
    run -2 tl-batch tl-parse </dev/null
    run -2 tl-batch -j 0 tl-parse job
    run -2 tl-batch --slurm --parallel tl-parse job
    run -2 tl-batch --nonsense tl-parse job
    [[ ! -e tl-batch.out ]]
}

@test "options are spelled as those of the programs in C" {
    touch trace
    same "$(tl-batch cat --dry_r trace | cut -f1)" new
    same "$(tl-batch -nj2 -dout cat trace)" "$(tl-batch --dry-run --jobs=2 --dir out cat trace)"
    run -2 tl-batch --par cat trace
    contains "$output" '--par could be --parallel or --partial'
    run -2 tl-batch --quiet=yes cat trace
    run -2 tl-batch cat trace -j
    same "$(tl-batch --help | grep -e --output)" "$(tl-parse --help | grep -e --output)"
    same "$(tl-batch --version)" "$(tl-parse --version | sed s/parse/batch/)"
}
