# shellcheck shell=bash
# A wrapper's command line, read as Python's argparse reads it: --flag=value, any unambiguous prefix,
# and lists of words. It needs program.sh. The wrapper sets `summary` and `example`, lists its flags
# as rows, and calls parse_flags.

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
    printf 'Usage: %s [FLAG]... %s\n%s\n\nFlags:\n' "${program:?}" "${operands_help-}" "${summary:?}"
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
        [[ $name == version ]] && show_version "$program (tl)" && exit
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
