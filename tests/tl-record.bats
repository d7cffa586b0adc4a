#!/usr/bin/env bats
# Records programs that know nothing of tl, on the CPU PyTorch of TL_TEST_PYTHON.
# shellcheck disable=SC2016,SC2154 # Inner shells expand these; bats sets stderr.

load helpers

export OMP_NUM_THREADS=1

# training BEFORE INSIDE [STEPS]: writes train.py, with these lines before the loop and in it.
training() {
    cat >train.py <<END
import time, torch
model = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Linear(16, 4))
$1
optimizers = [torch.optim.SGD([weight], lr=0.01) for weight in model.parameters()]
for step in range(${3:-20}):
    for micro_batch in range(2):
        model(torch.ones(2, 8)).sum().backward()
    $2
    for optimizer in optimizers:
        optimizer.step()
print("trained")
END
}

steps_of() {
    tl-json "$1" | jq -rs 'map(.name | select(startswith("ProfilerStep#"))[13:]) | join(" ")'
}

# count TRACE OP
count() {
    tl-parse --strict "$1" | awk -F'\t' -v op="$2" '$9 == op { n++ } END { print n + 0 }'
}

@test "a training script gives its steps, with shapes and stacks apart, and a report" {
    needs_python torch
    training '' ''
    echo 'raise SystemExit(7)' >>train.py
    run -7 --separate-stderr tl-record -d 'my run' -- "$PYTHON" train.py
    same "$output" trained
    same "$(steps_of 'my run/rank0.json.gz')" '10 11 12'
    same "$(count 'my run/rank0.json.gz' aten::addmm)" 12
    same "$(tl-parse --frames 'my run/rank0.json.gz' | awk '/^py|dims=/' | wc -l)" 0
    tl-parse --frames 'my run/shapes/rank0.json.gz' >shapes.tl
    same "$(grep -c $'aten::addmm\t.*dims=\[\[16\],\[2,8\]' shapes.tl)" 2
    same "$(grep -c 'nn.Module: Linear_0' shapes.tl)" 2
    contains "$stderr" 'a step is a call of SGD.step'
    contains "$stderr" 'without the profiler and'
    contains "$stderr" 'Report: my run/report.xlsx'
    same "$(ls -A 'my run')" $'rank0.json.gz\nreport.xlsx\nshapes'
}

@test "each rank of a torchrun job is recorded, and --stop ends them all" {
    needs_python torch
    training 'torch.distributed.init_process_group("gloo"); model = torch.nn.parallel.DistributedDataParallel(model)' '' 9999
    GLOO_SOCKET_IFNAME=lo run -0 tl-record -d run --stop --skip 4 --steps 2 -- "$PYTHON" -m torch.distributed.run \
        --nproc-per-node 2 --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1 train.py
    [[ $output != *trained* ]]
    for rank in 0 1; do
        same "$(steps_of "run/rank$rank.json.gz")" '4 5'
        same "$(count "run/rank$rank.json.gz" gloo:all_reduce)" 4
        same "$(steps_of "run/shapes/rank$rank.json.gz")" 6
    done
    contains "$output" 'Report: run/report.xlsx'
}

@test "without an optimiser a step is a call of the model, and a short run keeps the steps that it finished" {
    needs_python torch
    cat >infer.py <<'END'
import torch
model = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Linear(16, 4))
transform = torch.nn.ReLU()
with torch.inference_mode():
    for batch in range(14):
        model(torch.stack([transform(torch.ones(8)) for sample in range(20)]))
END
    run -0 tl-record -q -d run --steps 6 -- "$PYTHON" infer.py
    contains "$output" 'a step is a call of Sequential'
    contains "$output" 'recorded steps 10 to 13; the program ended before the rest'
    same "$(steps_of run/rank0.json.gz)" '10 11 12 13'
    same "$(count run/rank0.json.gz aten::addmm)" 8
}

@test "a program with neither gives a span of time" {
    needs_python torch
    cat >loop.py <<'END'
import glob, time, torch
deadline = time.time() + 60
while not glob.glob("run/.notes.*/span") and time.time() < deadline:
    torch.ones(4, 4) @ torch.ones(4, 4)
    time.sleep(0.002)
END
    run -0 tl-record -q -d run --after 0.1 --seconds 0.3 -- "$PYTHON" loop.py
    contains "$output" 'recorded a span of time'
    (($(count run/rank0.json.gz aten::mm) > 0))
    contains "$(tl-parse run/shapes/rank0.json.gz)" 'dims=[[4,4],[4,4]]'
}

@test "--on-slow keeps the slow step and no other" {
    needs_python torch
    training '' 'time.sleep(1.5 if step == 11 else 0.1)' 15
    run -0 tl-record -d run --skip 4 --on-slow 5x -- "$PYTHON" train.py
    same "$(ls run)" $'report.xlsx\nshapes\nstep11'
    same "$(steps_of run/step11/rank0.json.gz)" 11
    contains "$output" 'step 11 took 1.'
}

@test "a program that starts its own profiler in our window gets its trace" {
    needs_python torch
    training '' 'if step == 11: own = torch.profiler.profile(); own.start()'
    echo 'own.stop(); own.export_chrome_trace("own.json")' >>train.py
    run -0 tl-record -d run -- "$PYTHON" train.py
    contains "$output" 'runs a profiler of its own'
    same "$(count own.json aten::addmm)" 32
    [[ ! -e run ]]
}

@test "a program that ends too soon, or whose trace cannot be saved, runs as it would have" {
    needs_python torch
    training '' '' 5
    run -0 tl-record -d run -- "$PYTHON" train.py
    contains "$output" 'ended after 5 calls of SGD.step'
    training 'open("run/shapes", "w").close()' ''
    run -0 tl-record -q -d run -- "$PYTHON" train.py
    contains "$output" trained
    contains "$output" 'recording failed, and the program ran on'
}

@test "a program without Python keeps its input, output, PATH and status" {
    run -3 --separate-stderr tl-record -d run -- sh -c 'cat; echo "$PATH"; exit 3' <<<input
    same "$output" "input"$'\n'"$PATH"
    contains "$stderr" 'the command ran no Python'
    [[ ! -e run ]]
}

@test "a program without torch keeps its sitecustomize and its sys.path" {
    mkdir site
    echo 'MARK = "mine"' >site/sitecustomize.py
    script='import sys, sitecustomize; print(sitecustomize.MARK, sys.path)'
    PYTHONPATH=site run -0 --separate-stderr tl-record -- python3 -c "$script"
    same "$output" "$(PYTHONPATH=site python3 -c "$script")"
    contains "$stderr" 'did not import torch'
}

@test "a signal reaches the program, which decides what follows" {
    local signal
    for signal in INT TERM USR1; do
        run -5 env --default-signal tl-record -- bash -c \
            'trap "exit 5" "$0"; sleep 0.1; kill -s "$0" $PPID; for _ in {1..100}; do sleep 0.05; done' "$signal"
    done
    run -143 tl-record -- sh -c 'kill $$'
    same "$(tl-record -- grep SigIgn /proc/self/status)" "$(grep SigIgn /proc/self/status)"
}

@test "bad usage, and a folder that holds a recording, are refused before the program runs" {
    local options
    for options in '--on-slow 1x' '--on-slow fast' '--skip 0' '--by magic' '--by time --on-slow 2'; do
        # shellcheck disable=SC2086 # The options are several words.
        run -2 tl-record $options -- touch ran
    done
    run -2 tl-record touch ran -h
    run -127 tl-record -- no-such-program
    mkdir run
    cp "$SAMPLE" run/rank0.json.gz
    run -1 tl-record -d run -- touch ran
    [[ ! -e ran ]]
    tl-record --version
}
