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
    tl-batch tl-parse job >all.tl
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

@test "a result is redone when a file, a program or a variable that the pipeline uses changes" {
    mkdir 'my filters' programs
    echo trace >trace
    echo 1 >'my filters/keep.awk'
    printf '#!/bin/sh\nexec awk -f inner.awk\n' >programs/outer
    chmod +x programs/outer
    echo 1 >inner.awk
    export WORD=a PATH=$PWD/programs:$PATH
    batch() { tl-batch 'echo {} >>ran; awk -f "my filters/keep.awk" {} | outer | sed "s/^/$WORD/"' trace; }
    same "$(batch) $(batch) $(ran)" 'atrace atrace trace'
    echo '{ print $0 1 }' >'my filters/keep.awk'
    same "$(batch)" atrace1
    echo '{ print $0 2 }' >inner.awk
    same "$(batch)" atrace12
    printf '#!/bin/sh\nexec cat\n' >programs/outer
    same "$(batch)" atrace1
    same "$(WORD=b batch)" btrace1
}

@test "a result is redone when a file of a trace's folder changes, even under its old time" {
    mkdir -p run/host
    echo one >run/host/k.csv
    batch() { tl-batch -d run/results 'echo {} >>ran; cat {}/host/*.csv' run; }
    same "$(batch) $(batch) $(ran)" 'one one run'
    echo two >new.csv
    touch -r run/host/k.csv new.csv
    cp -p new.csv run/host/k.csv
    same "$(batch)" two
}

@test "a batch never reads its own output" {
    late_job 2 0
    tl-batch tl-parse job >expected
    for _ in 1 2; do
        tl-batch -d job -o job/all.tl tl-parse job
        cmp job/all.tl expected
    done
    tl-batch -d job tl-parse job >job/all.tl
    cmp job/all.tl expected
    mkdir run
    printf 'Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n4,k,1000,3000\n' >run/a_kernel_trace.csv
    for _ in 1 2; do
        tl-batch -o run/all.tl tl-parse run
        same "$(grep -c ^kernel run/all.tl)" 1
    done
    run -1 tl-batch tl-tree tl-batch.out
    contains "$output" "this batch's own results"
}

@test "-o replaces no input and no foreign trace, keeps the mode, and follows its suffix" {
    late_job 2 0
    tl-parse job/rank0.json >job/rank5.tl
    echo 1 >keep.awk
    cp -r job kept
    run -1 tl-batch -o job/rank0.json tl-parse job
    run -1 tl-batch -o job/rank5.tl tl-parse job
    run -1 tl-batch -o keep.awk 'awk -f keep.awk' job
    run -1 tl-batch -o job/rank1.json tl-parse job/rank0.json
    diff -r job kept
    run -2 tl-batch -o all.parquet tl-parse job
    tl-batch -o all.xlsx 'tl-perf --sheet gpu_timeline' job/rank0.json
    same "$(head -c 2 all.xlsx)" PK
    chmod 600 all.xlsx
    tl-batch -o all.xlsx 'tl-perf --sheet gpu_timeline' job/rank0.json
    same "$(stat -c %a all.xlsx)" 600
}

@test "two runs at once each get their own results" {
    touch a b
    same "$(paste <(tl-batch 'yes 1 | head -99999 || true' a b) <(tl-batch 'yes 2 | head -99999 || true' a b) |
        uniq -c | xargs)" '199998 1 2'
}

@test "TERM and INT end the tasks, even one that ignores them" {
    touch trace
    for signal in TERM INT; do
        env --default-signal tl-batch 'trap "" TERM; sleep 30 & echo $! >new; mv new pid; wait' trace 3>&- &
        local driver=$! status=0
        until [[ -e pid ]]; do sleep 0.05; done
        kill -s $signal $driver
        wait $driver || status=$?
        same "$status" $((128 + $(kill -l $signal)))
        sleep 0.1
        [[ ! -e /proc/$(<pid)/exe ]]
        rm pid
    done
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
