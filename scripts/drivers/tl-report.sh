#!/usr/bin/env bash
# The whole pipeline, from a trace to a report and its summary. See tl-report(1).

self=$0
[[ -L $self ]] && self=$(readlink -f -- "$self")
[[ $self == */* ]] && bin=${self%/*} || bin=.
[[ $bin == /* ]] || bin=$PWD/$bin
# shellcheck source=scripts/helpers/pipeline.sh
source "$bin/../share/tl/pipeline.sh"

# Name, letter, argument and help, as the programs' --list-options gives them.
own_options='output	o	FILE	the report: NAME.xlsx, NAME.html, NAME.md, or else a folder of CSV (default: TRACE_report.xlsx, here)
dry-run	n	-	print the pipeline instead of running it
quiet	q	-	print no summary
frames	-	-	read Python frames, so that findings name modules and lines of code
capture	-	DIR	graft these graph captures (default: capture_traces beside the trace)
filter	-	FILE	pass the tree through this executable filter
rank	-	N	give every event this rank
strict	-	-	fail on any damage to the trace instead of repairing it
threads	-	N	use at most N threads to parse
memory-limit	-	SIZE	move lines to a temporary file past this size
help	h	-	show this help
version	-	-	show the version'

# The options of tl-perf that need Python frames.
frame_options=' include-call-stack detect-recompute group-by-parent-module against-capture '

show_help() {
    local name letter argument help
    cat <<END
Usage: $program [OPTION]... TRACE...
Write the performance report of a trace, and print its summary. Any option of tl-perf may be given.

Options:
END
    while IFS=$'\t' read -r name letter argument help; do
        [[ $letter == - ]] && letter= || letter="-$letter,"
        printf '  %-3s %-22s %s\n' "$letter" "--$name ${argument#-}" "$help"
    done <<<"$own_options"
    cat <<END

Examples:
  $program trace.json.gz
  $program --frames --gpu MI300X -o report.html trace.json.gz
END
}

# find_option TABLE WORD: sets `name` and `takes_value` to those of the row that WORD means.
find_option() {
    local row letter argument word=${2//_/-} matches=0
    while IFS=$'\t' read -r row letter argument _; do
        if [[ $word == "--$row" || $word == "-$letter" ]]; then
            name=$row takes_value=${argument#-}
            return 0
        elif [[ --$row == "$word"* && ${name-} != "$row" ]]; then
            name=$row takes_value=${argument#-} matches=$((matches + 1))
        fi
    done <<<"$1"
    ((matches < 2)) || fail_usage "$2 is ambiguous"
    ((matches))
}

traces=() parse=() tree=() perf=() layouts=()
output='' dry_run='' quiet='' frames='' capture='' filter='' perf_options=''

# take_option NAME [VALUE]
take_option() {
    case $1 in
    help) show_help && exit ;;
    version) tl-perf --version | sed "s/^[^ ]*/$program/" && exit ;;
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

read_command_line() {
    local word name takes_value attached
    while (($#)); do
        word=$1 name='' attached=()
        shift
        case $word in
        --) traces+=("$@") && return ;;
        --list-options) { echo "$own_options" && tl-perf --list-options; } | awk -F'\t' '!seen[$1]++' && exit ;;
        --*=*) attached=("${word#*=}") word=${word%%=*} ;;
        -o?*) attached=("${word#-o}") word=-o ;;
        -[nq][!-]*) set -- "-${word:2}" "$@" && word=${word::2} ;;
        -?*) ;;
        *) traces+=("$word") && continue ;;
        esac
        find_option "$own_options" "$word" ||
            find_option "${perf_options:=$(tl-perf --list-options)}" "$word" ||
            fail_usage "unknown option $word"
        if [[ ! $takes_value ]]; then
            ((${#attached[@]} == 0)) || fail_usage "--$name takes no value"
        elif ((${#attached[@]} == 0)); then
            (($#)) || fail_usage "--$name needs a value"
            attached=("$1")
            shift
        fi
        take_option "$name" "${attached[@]}"
    done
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

# Sets `renderer` to the stage that writes the output.
choose_renderer() {
    case ${output,,} in
    -) fail_usage "-o needs the name of a file or folder; for a stream of sheets, use tl-perf" ;;
    *.xlsx) renderer=(tl-xlsx -o) ;;
    *.html | *.htm) renderer=(tl-html -o) pictures=1 ;;
    *.md) renderer=(tl-show --markdown -o) ;;
    *.csv | *.xls | *.pdf | *.json | *.gz)
        fail_usage "$output: a report is NAME.xlsx, NAME.html, NAME.md, or a folder of CSV"
        ;;
    *) renderer=(tl-csv --source -d) ;;
    esac
}

read_command_line "$@"
((${#traces[@]})) || fail_usage 'name a trace, or - for standard input'
[[ $output ]] || default_output
choose_renderer
for i in "${!traces[@]}"; do
    as_operand "traces[$i]" "${traces[i]}"
done
[[ ${traces[0]} == */* ]] && beside=${traces[0]%/*}/capture_traces || beside=capture_traces
captured=("$beside"/*.json*)
[[ ! $capture && ${#traces[@]} == 1 && ${traces[0]} != - && -e ${captured[0]} ]] && capture=$beside
[[ $capture ]] && frames=1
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
