# Fails a test for the statuses that bash would drop. helpers.bash loads this.
#
# - A crash fails the test wherever the test's shell sees it, even before || or under `run !`.
# - In $(...), <(...) and any other subshell, so does every failure, except that grep and
#   diff may find no match and a reader may close its pipe.
# - A plain `run` expects status 0, unless its caller reads `status`.

# A sanitizer's status (see run.sh), then SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
CRASH_STATUSES=' 99 132 133 134 135 136 139 '
# Tells "no match" from the status 1 of a program.
NO_MATCH=100
# Besides that, SIGINT, SIGPIPE and SIGTERM.
HARMLESS_STATUSES=" 0 $NO_MATCH 130 141 143 "

# Subshells cannot fail a test, so they write to a file that its shell reads before each command.
watch_failures() {
    local bats_trap
    failure_log=$BATS_TEST_TMPDIR.failures watched_pid=$BASHPID expected_status=0
    eval "bats_trap=($(trap -p DEBUG))"
    # shellcheck disable=SC2064 # The trap of bats is expanded here.
    trap "before_command \"\${PIPESTATUS[@]}\"; ${bats_trap[2]}" DEBUG
}

# before_command STATUS...: those of the last pipeline.
before_command() {
    note_crashes "$@"
    if ((BASHPID == $$)); then
        [[ -s $failure_log ]] || return 0
        trap - DEBUG
        uniq "$failure_log" >>"$BATS_OUT"
        exit 1
    elif ((BASHPID != watched_pid)); then
        watched_pid=$BASHPID
        trap 'note_failures "${PIPESTATUS[@]}"' ERR
        trap 'note_exit "$command_before" $? "${PIPESTATUS[@]}"' EXIT
    fi
    command_before=$last_command last_command=$BASH_COMMAND
}

note_crashes() {
    local code
    for code; do
        [[ $CRASH_STATUSES != *" $code "* || $code == "$expected_status" ]] ||
            echo "a crash, status $code, in or before: $last_command" >>"$failure_log"
    done
}

note_failures() {
    local code
    [[ $expected_status == 0 ]] || return 0
    for code; do
        [[ $HARMLESS_STATUSES == *" $code "* ]] ||
            echo "status $code in a subshell, in or before: $last_command" >>"$failure_log"
    done
}

# note_exit COMMAND STATUS...
# ERR passes over the first command of `a && b`. Where that is a condition, it is no failure.
note_exit() {
    note_crashes "${@:2}"
    [[ $1 == '[['* || $1 == '(('* || $2 == 0 ]] || note_failures "${@:2}"
}

# with_no_match PROGRAM ARGUMENT...: runs a program whose status 1 is an answer.
with_no_match() {
    command "$@" && return
    local code=$?
    [[ $code == 1 && $BASHPID != "$$" && ${expected_status-} == 0 ]] && code=$NO_MATCH
    return "$code"
}

grep() { with_no_match grep "$@"; }
zgrep() { with_no_match zgrep "$@"; }
diff() { with_no_match diff "$@"; }

eval "bats_$(declare -f run)"

run() {
    local run_flags=() expected_status=
    while [[ $1 == -* || $1 == '!' ]]; do
        [[ $1 == --* ]] || expected_status=${1#-}
        run_flags+=("$1")
        shift
    done
    [[ $expected_status || $(declare -f "${FUNCNAME[1]}") =~ (\$\{?|\(\( *)status ]] ||
        expected_status=0 run_flags=(-0 "${run_flags[@]}")
    bats_run "${run_flags[@]}" run_watched "$@"
}

# The `run` of bats turns the traps off.
run_watched() {
    set -T
    trap 'before_command "${PIPESTATUS[@]}"' DEBUG
    "$@"
}
