#!/usr/bin/env bats
# A folder of pieces holds one run.

load helpers

@test "the pieces of an earlier run go, and the user's files stay" {
    tl-split --profiler-steps --each -d pieces "$SAMPLE" >/dev/null
    cp pieces/*_iteration_0*.json.gz pieces/kept.json.gz
    cp "$SAMPLE" pieces/whole.json.gz
    tl-split --profiler-steps --steps 1 -d pieces "$SAMPLE" >/dev/null
    tl-split --profiler-steps --steps 1 -d fresh "$SAMPLE" >/dev/null
    rm pieces/kept.json.gz pieces/whole.json.gz
    diff <(ls -A pieces) <(ls -A fresh)
}

@test "pieces are known without the folder's list, and keep their mode" {
    tl-split --profiler-steps --each -d pieces "$SAMPLE" >/dev/null
    rm pieces/.tl.pieces
    chmod 600 pieces/*
    tl-split --profiler-steps --each --steps 1 -d pieces "$SAMPLE" >/dev/null
    same "$(stat -c %a pieces/*)" $'600\n600\n600'
}

@test "a piece that is being split is not removed, and a failure changes nothing" {
    tl-split --profiler-steps --each -d pieces "$SAMPLE" >/dev/null
    cp -r pieces before
    run -1 tl-split --profiler-steps --each -d pieces pieces/*_iteration_1*.json.gz
    contains "$output" 'this is an input too'
    run -1 tl-split --profiler-steps --steps 1 -d pieces "$SAMPLE" missing.json
    diff -r before pieces
}
