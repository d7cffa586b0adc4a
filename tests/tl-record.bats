#!/usr/bin/env bats
# Records programs that know nothing of tl, on the CPU PyTorch of TL_TEST_PYTHON.
# shellcheck disable=SC2016,SC2154 # Inner shells expand these; bats sets stderr.

load helpers

export OMP_NUM_THREADS=1

# However slow the machine, no span of time begins before the steps.
record() {
    timeout 300 tl-record --after 9999 "$@"
}

# inference INSIDE STEPS: writes infer.py, which starts sooner than one with an optimiser.
inference() {
    cat >infer.py <<END
import torch
model = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Linear(16, 4))
transform = torch.nn.ReLU()
with torch.inference_mode():
    for step in range($2):
        $1
        model(torch.stack([transform(torch.ones(8)) for sample in range(20)]))
print("inferred")
END
}

# training BEFORE STEPS: writes train.py, with this line before the loop.
training() {
    cat >train.py <<END
import torch
model = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Linear(16, 4))
$1
optimizers = [torch.optim.SGD([weight], lr=0.01) for weight in model.parameters()]
for step in range($2):
    for micro_batch in range(2):
        model(torch.ones(2, 8)).sum().backward()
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
    training '' 20
    echo 'raise SystemExit(7)' >>train.py
    run -7 --separate-stderr record -d 'my run' -- "$PYTHON" train.py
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
    training 'torch.distributed.init_process_group("gloo"); model = torch.nn.parallel.DistributedDataParallel(model)' 9999
    GLOO_SOCKET_IFNAME=lo run -0 record -d run --stop --skip 4 --steps 2 -- "$PYTHON" -m torch.distributed.run \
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
    inference '' 14
    run -0 record -q -d run --steps 6 -- "$PYTHON" infer.py
    contains "$output" 'a step is a call of Sequential'
    contains "$output" 'recorded steps 10 to 13; the program ended before the rest'
    same "$(steps_of run/rank0.json.gz)" '10 11 12 13'
    same "$(count run/rank0.json.gz aten::addmm)" 8
}

@test "a thread that ends inside the window keeps its steps, and the program its status" {
    needs_python torch
    inference '' 12
    run -0 record -q -d run -- "$PYTHON" -c 'import threading, torch; threading.Thread(target=exec, args=(open("infer.py").read(), {})).start()'
    same "$(steps_of run/rank0.json.gz)" '10 11'
}

@test "a program with neither gives a span of time" {
    needs_python torch
    cat >loop.py <<'END'
import glob, time, torch
deadline = time.time() + 200
while not glob.glob("run/.notes.*/span") and time.time() < deadline:
    torch.ones(4, 4) @ torch.ones(4, 4)
    time.sleep(0.002)
END
    run -0 tl-record -q -d run --after 0.1 --seconds 0.5 -- "$PYTHON" loop.py
    contains "$output" 'recorded a span of time'
    (($(count run/rank0.json.gz aten::mm) > 0))
    contains "$(tl-parse run/shapes/rank0.json.gz)" 'dims=[[4,4],[4,4]]'
}

@test "--on-slow keeps the slow step and no other, of every rank" {
    needs_python torch
    cat >slow.py <<'END'
import os, statistics, time, torch
child = os.fork()
rank = int(not child)
torch.distributed.init_process_group("gloo", store=torch.distributed.FileStore("store", 2), rank=rank, world_size=2)
model, seconds = torch.nn.Linear(8, 4), []
for step in range(11):
    start = time.perf_counter()
    torch.distributed.barrier()
    time.sleep(30 * max(statistics.median(seconds[3:]), 0.06) if (rank, step) == (1, 8) else 0.05)
    model(torch.ones(2, 8))
    seconds.append(time.perf_counter() - start)
torch.distributed.destroy_process_group()
child and os.wait()
END
    GLOO_SOCKET_IFNAME=lo run -0 record -d run --skip 2 --steps 1 --on-slow 20x -- "$PYTHON" slow.py
    same "$(ls run)" $'report.xlsx\nshapes\nstep8'
    same "$(steps_of run/step8/rank0.json.gz) $(steps_of run/step8/rank1.json.gz)" '8 8'
    contains "$output" 'rank 1: step 8 took'
}

@test "the report takes its times from the first window, and each rank's shapes from the second" {
    mkdir -p made/shapes
    gzip -dc "$SAMPLE" >full0
    "$ROOT/scripts/sample/transformer.py" --rank 1 | jq -c '(.traceEvents[].args."Input Dims"? // empty) |=
        walk(if . == 32000 then 16000 else . end)' >full1
    for rank in 0 1; do
        jq -c 'del(.traceEvents[].args."Input Dims")' "full$rank" | gzip -1 >"made/rank$rank.json.gz"
        jq -c '(.traceEvents[] | select(.cat == "kernel") | .dur) /= 2' "full$rank" | gzip -1 >"made/shapes/rank$rank.json.gz"
    done
    run -0 tl-record -d run -- cp -R made/. run
    contains "$output" '--shapes-from run/shapes'
    gemms='[.rank, .name, .["param: M"], .["param: N"], .["param: K"], (.["Kernel Time (µs)_sum"] | round)]'
    want=$(tl-json --sheet GEMM full0 full1 | jq -c "$gemms" | sort)
    contains "$want" '[1,"aten::addmm",8192,16000,1024,'
    same "$(tl-json --sheet GEMM run/report.xlsx | jq -c "$gemms" | sort)" "$want"
}

@test "a program that starts its own profiler in our window gets its trace" {
    needs_python torch
    inference 'if step == 11: own = torch.profiler.profile(); own.start()' 20
    echo 'own.stop(); own.export_chrome_trace("own.json")' >>infer.py
    run -0 record -d run -- "$PYTHON" infer.py
    contains "$output" 'runs a profiler of its own'
    same "$(count own.json aten::addmm)" 18
    [[ ! -e run ]]
}

@test "a program that ends too soon, or whose trace cannot be saved, runs as it would have" {
    needs_python torch
    inference '' 5
    run -0 record -d run -- "$PYTHON" infer.py
    contains "$output" 'ended after 5 calls of Sequential'
    inference 'open("run/shapes", "w").close()' 20
    run -0 record -q -d run -- "$PYTHON" infer.py
    contains "$output" inferred
    contains "$output" 'recording failed, and the program ran on'
}

@test "what the program's signal handler raises while a trace is saved reaches the program" {
    needs_python torch
    cat >alarm.py <<'END'
import signal, sys, time, torch
def ring(*_):
    raise TimeoutError(9)
signal.signal(signal.SIGALRM, ring)
sys.addaudithook(lambda event, what: event == "open" and "trace.json.gz" in str(what[0]) and signal.raise_signal(14))
try:
    for _ in range(20000):
        torch.ones(4) + 1
        time.sleep(0.01)
except TimeoutError as error:
    sys.exit(error.args[0])
END
    run -9 record --by time --after 1 --seconds .2 -- "$PYTHON" alarm.py
    contains "$output" 'a signal interrupted the recording'
}

@test "a program without Python keeps its input, output, environment and status" {
    steps=100 dir=data run -3 --separate-stderr tl-record -d run -- sh -c 'cat; echo "$PATH $steps $dir"; exit 3' <<<input
    same "$output" "input"$'\n'"$PATH 100 data"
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
            'trap "exit 5" "$0"; kill -s "$0" $PPID; for _ in {1..2000}; do sleep 0.05; done' "$signal"
    done
    run -143 tl-record -- sh -c 'kill $$'
    same "$(tl-record -- grep SigIgn /proc/self/status)" "$(grep SigIgn /proc/self/status)"
}

@test "a signal to the whole group reaches the program once" {
    cat >count.py <<'END'
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1, signal.SIGTERM})
os.killpg(0, signal.SIGUSR1)
signal.sigwait({signal.SIGUSR1})
os.kill(os.getppid(), signal.SIGTERM)
print(signal.sigtimedwait({signal.SIGTERM}, 60).si_signo, signal.sigtimedwait({signal.SIGUSR1}, 0.2))
END
    run -0 --separate-stderr setsid -w tl-record -- python3 count.py
    same "$output" '15 None'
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
