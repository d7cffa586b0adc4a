# shellcheck shell=bash
# A driver's command line, read and explained as lib/base/options.h does for the programs in C.
# It needs program.sh. The driver sets `usage`, `summary` and `examples`, lists its options as rows,
# defines `take_option NAME [VALUE]`, and calls parse_options.

# Rows, as --list-options prints them.
own_options=''

# option NAME LETTER ARGUMENT HELP, with - for no letter or no argument.
option() {
    local IFS=$'\t'
    own_options+="$*"$'\n'
}

# Fills the columns as print_option() in lib/base/options.c does.
describe_options() {
    printf %s "$own_options" | awk -F'\t' -v column=32 -v width=100 '{
        line = ($2 == "-" ? "      " : "  -" $2 ", ") "--" $1 ($3 == "-" ? "" : " " $3)
        count = split($4, words, " ")
        for (i = 1; i <= count; i++) {
            if (i == 1 ? length(line) >= column - 1 : length(line words[i]) >= width) {
                print line
                line = ""
            }
            line = sprintf("%-" (column - 1) "s %s", line, words[i])
        }
        print line
    }'
}

# In one write, so that a reader that stops early, such as grep -q, breaks no pipe.
show_help() {
    cat <<END
Usage: ${program:?} ${usage:?}
${summary:?}

Options:
$(describe_options)

Examples:
${examples:?}
END
}

# find_option ROWS WORD: sets `name` and `argument` to those of the row that WORD means.
find_option() {
    local row letter row_argument word=${2//_/-} rival=''
    name=''
    while IFS=$'\t' read -r row letter row_argument _ && [[ $row ]]; do
        if [[ $word == "--$row" || ($word == "-$letter" && $letter != -) ]]; then
            name=$row argument=${row_argument#-}
            return 0
        elif [[ $word == --?* && --$row == "$word"* && $row != "$name" ]]; then
            if [[ $name ]]; then rival=${rival:-$row}; else name=$row argument=${row_argument#-}; fi
        fi
    done <<<"$1"
    [[ ! $rival ]] || fail_usage "$2 could be --$name or --$rival"
    [[ $name ]]
}

resolve_option() {
    find_option "$own_options" "$1" || fail_usage "unknown option $1"
}

# parse_options WORD...: calls take_option for each option, and fills `operands` with the rest.
parse_options() {
    local word name argument value
    option help h - 'show this help'
    option version - - 'show the version'
    operands=()
    while (($#)); do
        word=$1 value=()
        shift
        case $word in
        --) operands+=("$@") && return ;;
        --list-options) printf %s "$own_options"; exit ;;
        --*=*) resolve_option "${word%%=*}" && value=("${word#*=}") ;;
        --* | -?) resolve_option "$word" ;;
        -??*)
            # What follows a letter is its value, or else more letters.
            resolve_option "${word::2}"
            if [[ $argument ]]; then
                value=("${word:2}")
            elif [[ ${word:2} == -* ]]; then
                fail_usage "unknown option $word"
            else
                set -- "-${word:2}" "$@"
            fi
            ;;
        *) operands+=("$word") && continue ;;
        esac
        if [[ ! $argument ]]; then
            ((${#value[@]} == 0)) || fail_usage "--$name takes no value"
        elif ((${#value[@]} == 0)); then
            (($#)) || fail_usage "--$name needs a value ($argument)"
            value=("$1")
            shift
        fi
        case $name in
        help) show_help; exit ;;
        version) show_version "$program"; exit ;;
        *) take_option "$name" "${value[@]}" ;;
        esac
    done
}
