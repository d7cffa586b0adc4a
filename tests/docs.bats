#!/usr/bin/env bats
# The manual's commands work, and its links lead somewhere.

load helpers

# blocks LANGUAGE PAGE [N]: the fenced blocks of that language, or only the Nth.
blocks() {
    awk -v fence="\`\`\`$1" -v only="${3-}" '/^```/ { inside = $0 == fence && (++count == only || !only); next } inside' "$ROOT/$2"
}

# Runs each command of a page. One that writes no file must print something.
run_page() {
    local command
    mkdir ranks
    cp "$SAMPLE" trace.json.gz
    cp "$SAMPLE" new.json.gz
    cp "$SAMPLE" ranks/rank0.json.gz
    "$ROOT/scripts/sample/transformer.py" --rank 1 | gzip >ranks/rank1.json.gz
    while read -r command; do
        echo "\$ $command"
        bash -o pipefail -c "$command" >printed </dev/null
        [[ $command == *' -o '* || $command == *' > '* || $command == *' add '* ]] || grep -qv '^#' printed
    done < <(blocks sh "$1")
}

# The files that the manual's examples name.
copy_samples() {
    cp "$SAMPLE" trace.json.gz
    cp -r "$DATA/job" "$DATA/job.awk" "$DATA"/configs/* .
}

@test "the manual shows what its commands print for the samples" {
    copy_samples
    "$ROOT/tests/examples.py" SAMPLES "$ROOT/README.md" "$ROOT"/docs/*.md
}

@test "the manual shows what its commands print for real traces" {
    needs_corpus
    copy_samples
    local trace
    for trace in "$TRACES"/*/*; do
        ln -sfn "$trace" .
    done
    "$ROOT/tests/examples.py" CORPUS "$ROOT/README.md" "$ROOT"/docs/*.md
}

@test "the cookbook's commands run" {
    run_page docs/cookbook.md
    [[ -s report.html && -s analysis.md && -s comparison.xlsx && -s fused.json.gz && -s replay.py && -s stacks.txt ]]
}

@test "the references of columns are those that make docs writes" {
    local page
    for page in sheets layouts; do
        "$BUILD/sheet-reference" "$page" >reference.md
        sed '1,/^<!-- make docs/d' "$ROOT/docs/$page.md" | diff reference.md -
    done
}

@test "the commands on the account's page run" {
    run_page docs/account.md
}

@test "every link leads to a file, and the README lists every page" {
    local page target
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        while read -r target; do
            [[ -e ${page%/*}/$target ]] || { echo "$page: no $target" && false; }
        done < <(grep -oE '\]\([a-zA-Z./_-]+[)#]' "$page" | tr -d '()#]')
        [[ $page == */README.md ]] || contains "$(cat "$ROOT/README.md")" "(docs/${page##*/})"
    done
}

@test "every warning about a trace is in the manual" {
    local code
    while read -r code; do
        contains "$(cat "$ROOT/docs/limits.md")" "\`$code\`"
    done < <(grep -oP '{"\K[a-z-]+(?=",)' "$ROOT/lib/stream/fault.c")
}

@test "the recipes for collecting a PyTorch trace work on CPU" {
    needs_python torch
    local recipe
    cat >start.py <<'END'
import itertools, time, torch, torch.distributed
torch.distributed.init_process_group("gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)
model, calls = torch.nn.Linear(8, 4), itertools.count()
def train_step():
    model(torch.ones(2, 8)).sum().backward()
    time.sleep(1 if next(calls) == 9 else 0.02)
END
    for recipe in 1 2 3; do
        { cat start.py && blocks python docs/collecting.md "$recipe"; } >recipe.py
        GLOO_SOCKET_IFNAME=lo "$PYTHON" recipe.py
    done
    same "$(tl-parse --strict trace.json.gz | grep -c $'\taten::addmm\t.*dims=')" 3
    same "$(tl-parse --strict rank0.json.gz | grep -c $'\taten::addmm\t')" 3
    same "$(tl-parse --strict slow-step-9.json.gz | grep -c $'\taten::addmm\t')" 1
}
