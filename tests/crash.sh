#!/usr/bin/env bash
# crash.sh BUILD FILE...: runs bats files on a copy of BUILD in which every program exits 139.
# Fails if a test starts one of them, and then passes or skips.
set -euo pipefail

build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/build/{bin,unit} "$work/logs"
cp -R "$build"/{completions,flags,lib,share} "$work/build"
: >"$work/started"

for program in "$build"/{bin,unit}/*; do
    install -m 755 /dev/stdin "$work/build/${program#"$build"/}" <<EOF
#!/bin/sh
echo "./\${BATS_TEST_FILENAME##*/} \$BATS_SUITE_TEST_NUMBER" >>'$work/started'
exit 139
EOF
done

# The first limit ends a test that waits for a program to open a FIFO.
BATS_TEST_TIMEOUT=4 TL_BUILD=$work/build TL_TEST_LOGS=$work/logs \
    timeout 240 "${0%/*}/run.sh" "${@:2}" >/dev/null || (($? != 124)) ||
    { echo "a failed test left a process behind, for which bats waits" >&2 && exit 1; }

cd "$work/logs"
awk 'FILENAME == "../started" { started[$0]; next }
    /^not ok [0-9]/ { failed++ }
    /^not ok .* did not run$/ || /^ok / && (FILENAME " " $2) in started { faults++; print FILENAME ": " $0; next }
    /^ok / { idle++ }
    END {
        printf "on crashing programs: %d tests fail, %d start none, %d hide the crash\n", failed, idle, faults
        exit faults || !failed
    }' ../started ./*.bats
