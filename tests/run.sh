#!/usr/bin/env bash
# run.sh FILE...: runs bats files, several at a time, and ends with one line of totals.
# TL_TEST_LOGS names a folder in which to keep each file's results.
set -euo pipefail

logs=${TL_TEST_LOGS:-$(mktemp -d)}
[[ ${TL_TEST_LOGS-} ]] || trap 'rm -rf "$logs"' EXIT
# A sanitizer's own status must differ from any that a test expects.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99
export logs
unset MAKEFLAGS MFLAGS MAKELEVEL

run_file() {
    local log=$logs/${1##*/}
    # Where the caller ignores SIGPIPE, a writer to `head` would fail instead of ending quietly.
    env --default-signal=PIPE bats --tap --print-output-on-failure "$1" >"$log" 2>&1 </dev/null ||
        grep -q '^not ok' "$log" || echo "not ok $1 did not run" >>"$log"
    printf '%s\n' "$(sed "1s|^|$1: |" "$log")"
}
export -f run_file

printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c 'run_file "$@"' run_file
awk '/^ok .* # skip/ { skipped++; next }
    /^ok / { passed++ }
    /^not ok / { failed++; print }
    END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit failed > 0 }' "$logs"/*
