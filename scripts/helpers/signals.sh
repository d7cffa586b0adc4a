# shellcheck shell=bash
# Runs a driver's work so that HUP, INT and TERM end all of it. It needs program.sh.

# A command that ends the work that is not on this machine, if there is any.
cancel_remote=

# freeze PID: stops a process and its descendants, and appends them to `frozen`. One that is stopped
# starts no other, so none is missed.
freeze() {
    local list child children
    kill -STOP "$1" 2>/dev/null || return 0
    frozen+=("$1")
    for list in "/proc/$1/task/"*/children; do
        children=()
        read -ra children 2>/dev/null <"$list" || true
        for child in "${children[@]}"; do
            freeze "$child"
        done
    done
}

# Ends every job. Its processes have a second to remove their drafts.
end_jobs() {
    local pid frozen=() ticks=50
    for pid in $(jobs -p); do
        freeze "$pid"
    done
    disown -a
    kill -TERM "${frozen[@]}" 2>/dev/null || true
    kill -CONT "${frozen[@]}" 2>/dev/null || true
    for pid in "${frozen[@]}"; do
        while [[ -e /proc/$pid/exe ]] && ((ticks-- > 0)); do
            sleep 0.02
        done
        [[ ! -e /proc/$pid/exe ]] || freeze "$pid"
    done
    ((ticks > 0)) || kill -KILL "${frozen[@]}" 2>/dev/null || true
}

# end_by SIGNAL. The driver dies of the signal itself, so that a loop that runs it stops too.
end_by() {
    trap '' HUP INT TERM
    end_jobs
    $cancel_remote || true
    trap - "$1"
    kill -s "$1" $$
}

# interruptibly COMMAND...: runs it in a subshell and returns its status. It runs in the background,
# because a shell that waits for a foreground command puts signals off until that ends.
interruptibly() {
    local status=0
    "$@" <&0 &
    wait $! || status=$?
    return "$status"
}

# From the start, since without a trap bash forgets an INT that comes while a short command ends.
trap 'end_by HUP' HUP
trap 'end_by INT' INT
trap 'end_by TERM' TERM
