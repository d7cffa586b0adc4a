# shellcheck shell=bash
# Builds a pipeline as text in `pipeline`, to be run or printed. It needs program.sh.

# shellcheck source=scripts/helpers/signals.sh
source "${bin:?}/../share/tl/signals.sh"

pipeline='' has_foreign_stage=''

# stage WORD...: appends a command to the pipeline. Every word is quoted, so none is ever code.
stage() {
    local word
    pipeline+=${pipeline:+ |}
    for word; do
        if [[ $word =~ ^[[:alnum:]_./:=,+@%-]+$ ]]; then
            pipeline+=${pipeline:+ }$word
        else
            pipeline+=${pipeline:+ }${word@Q}
        fi
    done
}

# filter_stage PATH: appends a user's own filter of the tree.
filter_stage() {
    [[ -f $1 && -x $1 ]] || fail "$1: a filter must be an executable file; see tl-stream(5)"
    has_foreign_stage=1
    stage "$(realpath -s -- "$1")"
    # It may have inserted lines, which need their place in the tree.
    stage tl-tree
}

# as_operand VARIABLE PATH: sets VARIABLE to a spelling of PATH that no program takes for an option.
as_operand() {
    if [[ $2 == -?* ]]; then
        printf -v "$1" './%s' "$2"
    else
        printf -v "$1" %s "$2"
    fi
}

# The first stage that failed gives the status. Those before it only met a closed pipe.
exit_as_stages() {
    local status closed=0
    for status; do
        ((status == 141)) && closed=141
        ((status == 0 || status == 141)) && continue
        ((status > 128)) && fail "a stage was ended by signal $((status - 128)); nothing was written"
        ((status == 2)) && exit 2
    done
    for status; do
        ((status == 0 || status == 141)) || exit $((status == 3 ? 3 : 1))
    done
    exit "$closed"
}

# No stage before the first can have said why its input is empty.
run_stages() {
    eval "TL_QUIET_EMPTY= $pipeline"$'\n''exit_as_stages "${PIPESTATUS[@]}"'
}

# Runs the pipeline and returns its status.
run_pipeline() {
    # A stage that fails says why, so the next need not add that its input is empty. A user's own
    # filter may fail in silence.
    [[ $has_foreign_stage ]] || local -x TL_QUIET_EMPTY=1
    interruptibly run_stages
    local status=$?
    pipeline=
    return "$status"
}
