# shellcheck shell=bash
# The one script behind every TraceLens_* command. A wrapper sets `bin` and `summary`, sources
# this file, lists its flags as rows, calls parse_flags, and names the stages of its pipeline.
# Flags are read as Python's argparse reads them: --flag=value, and any unambiguous prefix.

# shellcheck source=scripts/helpers/pipeline.sh
source "${bin:?}/../share/tl/pipeline.sh"

flag_names=()
required_flags=()
declare -A flag_type flag_target flag_help flag_alias
# The value of each flag that was given: 1 for a switch, and the last word for a list.
declare -A value

# flag NAME TYPE TARGET HELP
#   TYPE    switch, text, integer, number, words (one or more), or choices such as a|b
#   TARGET  ARRAY:OPTION appends OPTION and the value to that array, once for each word of a list;
#           ARRAY: appends the value alone; - only fills value[NAME]
flag() {
    flag_names+=("$1")
    flag_type[$1]=$2 flag_target[$1]=$3 flag_help[$1]=$4
}

# also SPELLING NAME: another spelling of a flag, such as -o.
also() {
    flag_alias[$1]=$2
}

required() {
    required_flags+=("$@")
}

show_help() {
    local name type
    printf 'Usage: %s [FLAG]... %s\n%s\n\nFlags:\n' "$program" "${operands_help-}" "${summary:?}"
    for name in "${flag_names[@]}"; do
        type=${flag_type[$name]/switch/}
        [[ $type == *'|'* ]] || type=${type^^}
        printf '  %s %s\n      %s\n' "--$name" "$type" "${flag_help[$name]}"
    done
    printf '\nExample:\n  %s %s\n' "$program" "${example:?}"
}

# Sets `name` to the flag that a word of the command line means.
resolve_flag() {
    local candidate matches=()
    name=${flag_alias[$1]-}
    [[ $name ]] && return
    for candidate in "${flag_names[@]}" help version; do
        [[ --$candidate == "$1" ]] && name=$candidate && return
        [[ --$candidate == "$1"* && $1 == --?* ]] && matches+=("--$candidate")
    done
    ((${#matches[@]} > 1)) && fail_usage "$1 is ambiguous: it could be ${matches[*]}"
    ((${#matches[@]})) || fail_usage "unknown flag $1"
    name=${matches[0]#--}
}

check_value() {
    case ${flag_type[$1]} in
    integer) [[ $2 =~ ^[-+]?[0-9]+$ ]] || fail_usage "--$1 takes an integer, not '$2'" ;;
    number)
        [[ $2 =~ ^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$ ]] ||
            fail_usage "--$1 takes a number, not '$2'"
        ;;
    *'|'*)
        [[ "|${flag_type[$1]}|" == *"|$2|"* && $2 != *'|'* ]] ||
            fail_usage "--$1 takes ${flag_type[$1]}, not '$2'"
        ;;
    esac
}

# store_flag NAME [VALUE]
store_flag() {
    local target=${flag_target[$1]}
    (($# == 1)) || check_value "$1" "$2"
    value[$1]=${2-1}
    [[ $target == - ]] && return
    local -n array=${target%%:*}
    [[ ${target#*:} ]] && array+=("${target#*:}")
    array+=("${@:2}")
}

is_flag() {
    [[ $1 == -?* && ! $1 =~ ^-[0-9.] && $1 != *' '* || $1 == --*=* ]]
}

# Fills `value`, the target arrays and `operands`, which only a wrapper with `operands_help` takes.
parse_flags() {
    local word name
    operands=()
    also -h help
    while (($#)); do
        word=$1
        shift
        [[ $word == -- ]] && operands+=("$@") && break
        is_flag "$word" || { operands+=("$word") && continue; }
        resolve_flag "${word%%=*}"
        [[ $name == help ]] && show_help && exit
        [[ $name == version ]] && tl-perf --version | sed "s/^[^ ]*/$program (tl)/" && exit
        if [[ ${flag_type[$name]} == switch ]]; then
            [[ $word != *=* ]] || fail_usage "--$name takes no value"
            store_flag "$name"
        elif [[ $word == *=* ]]; then
            store_flag "$name" "${word#*=}"
        else
            { (($#)) && ! is_flag "$1"; } || fail_usage "--$name needs a value"
            while (($#)) && ! is_flag "$1"; do
                store_flag "$name" "$1"
                shift
                [[ ${flag_type[$name]} == words ]] || break
            done
        fi
    done
    [[ ${operands_help-} || ${#operands[@]} == 0 ]] || fail_usage "unexpected word '${operands[0]}'"
    for name in "${required_flags[@]}"; do
        [[ ${value[$name]+given} ]] || fail_usage "--$name is required"
    done
}

output_flags() {
    flag output_xlsx_path text - 'write this workbook'
    flag output_csvs_dir text - 'write a CSV file for each sheet into this folder'
}

# output_stages DEFAULT_WORKBOOK: the stages that those two flags ask for.
output_stages() {
    local folder=${value[output_csvs_dir]-} workbook=${value[output_xlsx_path]-}
    [[ $folder ]] || workbook=${workbook:-$1}
    [[ $folder ]] && stage tl-csv ${workbook:+--pass} -d "$folder"
    [[ $workbook ]] && stage tl-xlsx -o "$workbook"
    return 0
}

# Appends the stage for --extension_file: a program that reads and writes a stream of events.
extension_stage() {
    local file=${value[extension_file]-}
    [[ $file ]] || return 0
    [[ -f $file ]] || fail "$file: no such extension file"
    if [[ $file == *.py ]] && { [[ ! -x $file ]] || grep -qE "$python_hooks" -- "$file"; }; then
        fail "$file: tl does not load Python hooks. Write the extension as an executable filter that\
 reads events on standard input, writes them on standard output with its # lines, and appends tags\
 such as category=, flops=, moved= or model=NAME to the op lines it knows; see tl-stream(5) and the\
 examples in share/tl/examples"
    fi
    filter_stage "$file"
}

python_hooks='^(def +tree_postprocess_extension|(perf_model|dict_cat2names|op_category)_extension *=)'

# The flags that the plain and the inference report share. They fill the arrays tree and perf.
pytorch_report_flags() {
    flag profile_json_path text - 'the trace (required)'
    output_flags
    flag include_unlinked_kernels switch perf:--include-unlinked-kernels 'count GPU events with no launch'
    flag micro_idle_thresh_us integer perf:--micro-idle-thresh-us 'split idle time at gaps of this length'
    flag disable_coll_analysis switch perf:--disable-coll-analysis 'leave out coll_analysis'
    flag enable_kernel_summary switch perf:--enable-kernel-summary 'add kernel_summary'
    flag short_kernel_study switch perf:--short-kernel-study 'add the two sheets on short kernels'
    flag short_kernel_threshold_us integer perf:--short-kernel-threshold-us 'what is short (default: 10)'
    flag short_kernel_histogram_bins integer perf:--short-kernel-histogram-bins 'their bins (default: 100)'
    flag topk_short_kernels integer perf:--topk-short-kernels 'rows of short_kernels_summary'
    flag topk_ops integer perf:--topk-ops 'rows of ops_unique_args'
    flag topk_roofline_ops integer perf:--topk-roofline-ops 'rows of each roofline sheet'
    flag group_by_num_kernels switch perf:--group-by-num-kernels 'tell ops apart by their number of kernels'
    flag include_overlap_info switch perf:--include-overlap-info 'add the sheets on overlapping kernels'
    flag include_call_stack switch perf:--include-call-stack "add each op's call stack"
    flag gpu_arch_json_path text - "the roofline's GPU, as an arch file"
    flag gpu_arch_platform text - "the roofline's GPU, by a name from tl-model --list"
    flag enable_pseudo_ops switch tree:--pseudo-ops 'insert pseudo ops'
    flag comparison_json_path text perf:--against 'compare with this second trace'
    flag extension_file text - 'an executable filter of events, run after tl-tree'
    flag enable-origami switch perf:--enable-origami 'add the times that Origami simulates'
    flag python_path text perf:--python-path 'the Python that runs simulators'
    required profile_json_path
}

# pytorch_report FRAMES: runs either report; FRAMES is not empty if it needs Python frames.
pytorch_report() {
    local trace file=${value[gpu_arch_json_path]-} platform=${value[gpu_arch_platform]-}
    [[ $file && $platform ]] && fail 'give --gpu_arch_json_path or --gpu_arch_platform, not both'
    [[ ! $file || $file == */* ]] || file=./$file
    as_operand trace "${value[profile_json_path]}"
    stage tl-parse --rank 0 ${1:+--frames} "$trace"
    stage tl-tree "${tree[@]}"
    extension_stage
    stage tl-perf --ops tracelens --gpu "${file:-${platform:-none}}" ${1:+--frames} \
        ${value[enable_pseudo_ops]:+--pseudo-ops} "${perf[@]}"
    output_stages "${trace%.json*}_perf_report.xlsx"
    run_pipeline || exit $(($? == 2 ? 1 : $?))
}

tree=() perf=()
