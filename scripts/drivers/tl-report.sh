#!/usr/bin/env bash
# The whole pipeline, from a trace to a report and its summary. See tl-report(1).

# A short report takes milliseconds, so this starts no process unless it must follow a link.
self=$0
[[ -L $self ]] && self=$(readlink -f -- "$self")
[[ $self == */* ]] && bin=${self%/*} || bin=.
[[ $bin == /* ]] || bin=$PWD/$bin
# shellcheck source=scripts/helpers/program.sh
source "$bin/../share/tl/program.sh"
# shellcheck source=scripts/helpers/options.sh
source "$bin/../share/tl/options.sh"
# shellcheck source=scripts/helpers/pipeline.sh
source "$bin/../share/tl/pipeline.sh"

usage='[OPTION]... TRACE...'
summary='Write the performance report of a trace, and print its summary. Any option of tl-perf may be given.'
examples='  tl-report trace.json.gz
  tl-report --frames --gpu MI300X -o report.html trace.json.gz'

option output o FILE 'the report: NAME.xlsx, NAME.html, NAME.md, or else a folder of CSV (default: TRACE_report.xlsx, here)'
option dry-run n - 'print the pipeline instead of running it'
option quiet q - 'print no summary'
option frames - - 'read Python frames, so that findings name modules and lines of code'
option capture - DIR 'graft these graph captures (default: capture_traces beside the trace)'
option filter - FILE 'pass the tree through this executable filter'
option rank - N 'give every event this rank'
option strict - - 'fail on any damage to the trace instead of repairing it'
option threads - N 'use at most N threads to parse'
option memory-limit - SIZE 'hold events in a temporary file past this (default: 64M)'
inherits_from=tl-perf

# The options of tl-perf that need Python frames.
frame_options=' include-call-stack detect-recompute group-by-parent-module against-capture '

parse=() tree=() perf=() layouts=()
output='' dry_run='' quiet='' frames='' capture='' filter='' pictures=''

take_option() {
    case $1 in
    output) output=$2 ;;
    dry-run) dry_run=1 ;;
    quiet) quiet=1 ;;
    frames) frames=1 ;;
    capture) capture=$2 ;;
    filter) filter=$2 ;;
    rank | strict | threads) parse+=("--$1" "${@:2}") ;;
    memory-limit | partial) tree+=("--$1" "${@:2}") ;;
    pseudo-ops) tree+=("--$1") perf+=("--$1") ;;
    layout) layouts+=(--layout "$2") ;;
    *)
        [[ $frame_options == *" $1 "* ]] && frames=1
        perf+=("--$1" "${@:2}")
        ;;
    esac
}

default_output() {
    local name=${traces[0]%/}
    name=${name##*/}
    [[ $name == - ]] && name=trace
    while [[ $name =~ ^(.+)\.(gz|zst|json|trace|pt|tl|pb|xplane|pftrace|db|sqlite|csv)$ ]]; do
        name=${BASH_REMATCH[1]}
    done
    output=${name}_report.xlsx
}

# A lone trace takes the graph captures that lie beside it.
default_capture() {
    local folder=capture_traces captured
    [[ ${#traces[@]} == 1 && ${traces[0]} != - ]] || return 0
    [[ ${traces[0]} == */* ]] && folder=${traces[0]%/*}/$folder
    captured=("$folder"/*.json*)
    [[ ! -e ${captured[0]} ]] || capture=$folder
}

# Refuses an output that would replace something that is read. Words that name no file do no harm.
check_output() {
    local folder=() type
    [[ ${renderer[0]} != tl-csv ]] || folder=(-d "$output")
    type=$(tl-save --check -o "$output" "${folder[@]}" -- "${traces[@]}" "$capture" "$filter" "${perf[@]}") || exit
    [[ ! ${folder[*]} || $type == plain ]] || refuse_output
}

refuse_output() {
    fail_usage "$output: a report is NAME.xlsx, NAME.html, NAME.md, or a folder of CSV"
}

# Sets `renderer` to the stage that writes the output.
choose_renderer() {
    case ${output,,} in
    -) fail_usage "-o needs the name of a file or folder; for a stream of sheets, use tl-perf" ;;
    *.xlsx) renderer=(tl-xlsx -o) ;;
    *.html | *.htm) renderer=(tl-html -o) pictures=1 ;;
    *.md) renderer=(tl-show --markdown -o) ;;
    *.csv | *.xls | *.pdf | *.json | *.gz) refuse_output ;;
    *) renderer=(tl-csv --source -d) ;;
    esac
}

parse_options "$@"
traces=("${operands[@]}")
((${#traces[@]})) || fail_usage 'name a trace, or - for standard input'
[[ $output ]] || default_output
choose_renderer
for i in "${!traces[@]}"; do
    as_operand "traces[$i]" "${traces[i]}"
done
[[ $capture ]] || default_capture
[[ $capture ]] && frames=1
check_output
# Other layouts, a diff and a user's filter may all read what launches nothing.
[[ ${layouts[*]}$filter || " ${perf[*]}" == *' --against'* ]] || tree+=(--lean)
((${#layouts[@]})) ||
    layouts=(--layout standard --layout phases --layout findings ${pictures:+--layout pictures})

stage tl-parse ${frames:+--frames} "${parse[@]}" "${traces[@]}"
stage tl-tree --serving ${capture:+--capture "$capture"} "${tree[@]}"
[[ $filter ]] && filter_stage "$filter"
stage tl-perf ${frames:+--frames} "${layouts[@]}" "${perf[@]}"
if [[ $quiet ]]; then
    stage "${renderer[@]}" "$output"
else
    stage "${renderer[@]}" "$output" --pass
    stage tl-show --summary
fi

[[ $dry_run ]] && printf '%s\n' "$pipeline" && exit
run_pipeline || exit
[[ $quiet ]] || printf '\nReport: %s\n' "${output//[[:cntrl:]]/?}"
