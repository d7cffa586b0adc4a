# shellcheck shell=bash
# What the TraceLens_* commands for rocprofv3's traces share, beside tracelens.sh.

# shellcheck source=scripts/helpers/tracelens.sh
source "${bin:?}/../share/tl/tracelens.sh"

# layout_stages TRACE OPTION...: the stage from a trace to its sheets.
layout_stages() {
    local trace
    as_operand trace "$1"
    stage tl-perf --rank 0 --ops tracelens --gpu none "${@:2}" "$trace"
}

# A stage that chooses among the sheets of files; see pick-sheets.awk.
pick_stage() {
    stage awk -f "$bin/../share/tl/pick-sheets.awk" "$@"
}

# Sets `scratch` to a folder that is removed at the end.
make_scratch() {
    scratch=$(mktemp -d) || fail 'cannot make a temporary folder; set TMPDIR'
    [[ $scratch == /* ]] || scratch=$PWD/$scratch
    trap 'rm -rf -- "$scratch"' EXIT
}

pftrace_flags() {
    flag trace_path text - 'the trace: .pftrace, or its JSON form (required)'
    output_flags
    flag traceconv text - 'accepted; tl needs no converter'
    required trace_path
}

# Sets `stem` to the trace's path without its extension, nor that of its compression.
pftrace_stem() {
    local path=${value[trace_path]%/}
    path=${path%.gz}
    [[ ${path##*/} == ?*.* ]] && path=${path%.*}
    as_operand path "$path"
    # shellcheck disable=SC2034 # The wrapper reads it.
    stem=$path
}
