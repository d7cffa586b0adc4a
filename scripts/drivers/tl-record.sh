#!/usr/bin/env bash
# tl-record: runs a command with share/tl/record in its PYTHONPATH, and reports on what that records.
#
# The recorder leaves notes in a hidden folder: `python`, `torch` and `optimizer` say how far a process
# came; done.RANK, `span` and problem.* hold sentences to print. The ranks to wait for are those with a
# note begun.RANK, and at least as many as `ranks` says.
set -eu

bin=$(dirname -- "$(readlink -f -- "$0")")
program_path=$PATH
# shellcheck source=scripts/helpers/program.sh
source "$bin/../share/tl/program.sh"
# shellcheck source=scripts/helpers/options.sh
source "$bin/../share/tl/options.sh"

usage='[OPTION]... -- COMMAND [ARGUMENT]...'
summary='Run a PyTorch program, unchanged, record a few steps of each rank, and print the summary of the
report on standard error. The output and the exit status are those of the program.'
examples='  tl-record -- python train.py --batch 32
  tl-record --stop -d run -- torchrun --nproc-per-node 8 train.py
  tl-record --on-slow 1.5x -- python train.py'

option dir d DIR 'write the traces and the report here (default: tl-record-DATE-TIME)'
option skip - N 'let N steps pass first (default: 10)'
option steps - N 'record N steps, or keep N slow ones (default: 3)'
option stop - - 'end the program after the capture'
option on-slow - FACTOR 'keep only steps that take this many times the median, such as 1.5x'
option by - 'optimizer|module|time' 'what makes a step (default: the first that the program has)'
option after - SECONDS 'begin a span of time this long after torch is imported (default: 10)'
option seconds - SECONDS 'the length of that span (default: 1)'
option quiet q - 'write the traces, and no report'

dir='' skip=10 steps=3 stop=false on_slow='' by=auto after=10 seconds=1 quiet=false
signals=(HUP INT QUIT TERM ALRM USR1 USR2)
whole='^[1-9][0-9]{0,8}$' decimal='^[0-9]{0,9}\.?[0-9]{1,9}$'

take_option() {
    case $1 in
    dir) [[ $2 ]] || fail_usage '--dir needs the name of a folder' ;;&
    skip | steps) [[ $2 =~ $whole ]] || fail_usage "--$1 needs a whole number above 0, not '$2'" ;;&
    after | seconds) [[ $2 =~ $decimal ]] || fail_usage "--$1 needs a number of seconds, not '$2'" ;;&
    by) [[ $2 =~ ^(optimizer|module|time)$ ]] || fail_usage "--by is optimizer, module or time, not '$2'" ;;&
    dir | skip | steps | after | seconds | by) printf -v "$1" %s "$2" ;;
    stop | quiet) printf -v "$1" true ;;
    on-slow)
        on_slow=${2%[xX]}
        [[ $on_slow =~ $decimal && ! $on_slow =~ ^(0*(\..*)?|0*1(\.0+)?)$ ]] ||
            fail_usage "--on-slow needs a factor above 1, such as 1.5x, not '$2'"
        ;;
    esac
}

# Whether any of the files that a pattern has given exists.
any() {
    [[ -e $1 ]]
}

say_lines() {
    local line
    while IFS= read -r line; do
        say "$line"
    done
}

open_folder() {
    dir=${dir:-$(mktemp -u "tl-record-$(date +%Y%m%d-%H%M%S)-XXX")}
    [[ $dir != -* ]] || dir=./$dir
    if any "$dir"/rank*.json.gz || any "$dir"/shapes/rank*.json.gz || [[ -e $dir/report.xlsx ]]; then
        fail "$dir: this folder holds an earlier recording; name another, or remove it"
    fi
    made_folder=true
    [[ ! -e $dir ]] || made_folder=false
    folder=$(realpath -m -- "$dir")
    notes=$(mkdir -p -- "$dir" 2>/dev/null && mktemp -d "$folder/.notes.XXXXXX" 2>/dev/null) ||
        fail "$dir: cannot write in this folder"
}

all_ranks_are_done() {
    local begun=("$notes"/begun.*) finished=("$notes"/done.*) ranks=''
    [[ -s ${finished[0]} ]] && read -r ranks <"$notes/ranks" && [[ $ranks =~ $whole ]] &&
        ((${#finished[@]} >= ranks && ${#finished[@]} >= ${#begun[@]}))
}

explain_nothing() {
    if [[ ! -e $notes/python ]]; then
        say 'nothing was recorded: the command ran no Python, or none with our PYTHONPATH (-I, -E, a container, a script that sets it anew)'
    elif [[ ! -e $notes/torch ]]; then
        say 'nothing was recorded: the program did not import torch'
    elif [[ -e $notes/optimizer ]]; then
        say 'nothing was recorded: the program ended before the window; if its optimizer never steps, give --by module'
    else
        say "nothing was recorded: the program ended before the window; lower --skip, or for one without steps --after"
    fi
}

# report TRACES
report() {
    local shapes=("$dir"/shapes/rank*.json.gz) options=(-o "$dir/report.xlsx")
    # The two windows are joined by their kernels.
    if [[ $(tl-parse --only kernel -- "${shapes[0]}" 2>/dev/null | grep -cm 1 ^kernel) == 1 ]]; then
        options+=(--shapes-from "$dir/shapes")
    fi
    say "$(printf '%q ' tl-report "${options[@]}")$(printf %q "$1")/rank*.json.gz"
    tl-report "${options[@]}" "$1"/rank*.json.gz >&2
}

conclude() {
    local first slow
    first=$(find "$notes" -name 'done.*' -printf '%f\n' | sort -V | sed -n 1p)
    if [[ ! $first && -e $notes/span ]] && ! any "$dir"/rank*.json.gz; then
        first=span
        cp -R -- "$notes"/spare/* "$dir"
    fi
    [[ ! $first ]] || say_lines <"$notes/$first"
    if any "$notes"/problem.*; then
        sort -u -- "$notes"/problem.* | say_lines
    elif [[ ! $first ]] && ! any "$dir"/rank*.json.gz && ! any "$notes"/slow.*; then
        explain_nothing
    fi
    slow=$(find "$notes" -name 'slow.*' -printf '%f\n' | sort -V | sed -n '1s/slow\./step/p')
    if any "$dir/$slow"/rank*.json.gz; then
        if $quiet; then say "the traces are in $dir"; else report "$dir${slow:+/$slow}"; fi
    fi
}

# A long run need not end before its report is printed.
watch() {
    trap '' "${signals[@]}"
    until all_ranks_are_done || [[ -e $notes/ended ]] || ! kill -0 $$ 2>/dev/null; do
        sleep 0.2
    done
    conclude
}

# Runs in our process group. Given the name of a signal, it says whether it got that too.
witness() {
    local -A got=()
    local signal
    trap - INT QUIT
    for signal in "${signals[@]}"; do
        # shellcheck disable=SC2064 # The name is meant to be fixed here.
        trap "got[$signal]=yes" "$signal"
    done
    echo ready
    while read -r signal; do
        echo "${got[$signal]-}"
        got[$signal]=''
    done
}

# read_group PID VARIABLE
read_group() {
    local stat
    read -r stat <"/proc/$1/stat" && read -r _ _ "$2" _ <<<"${stat##*) }"
}

# A terminal or a scheduler signals the whole group, and the program must not get that twice.
program_got() {
    local answer ours theirs
    [[ ${COPROC[1]-} ]] && echo "$1" >&"${COPROC[1]}" && read -r answer <&"${COPROC[0]}" && [[ $answer ]] &&
        read_group $$ ours && read_group "$child" theirs && [[ $ours == "$theirs" ]]
}

# Traps only note their signal, since one may interrupt another. A wait would miss one that came just
# before it, so this polls.
pass_signals_until_the_end() {
    local passed=0 silent
    exec {silent}<> <(:)
    while kill -0 "$child"; do
        for (( ; passed < ${#received[@]}; passed++)); do
            program_got "${received[passed]}" || kill -s "${received[passed]}" "$child" || true
        done
        read -rt 0.02 -u "$silent" || true
    done
}

# A variable of this script has replaced any of that name which the caller exported.
restore_environment() {
    while IFS= read -rd '' TL_RECORD_ENTRY; do
        [[ $TL_RECORD_ENTRY =~ ^([a-z][a-z_]*|PATH)= ]] || continue
        unset -v "${BASH_REMATCH[1]}"
        export "${TL_RECORD_ENTRY?}"
    done </proc/$$/environ
}

start_program() {
    local recorder
    recorder=$(realpath -- "$bin/../share/tl/record")
    # Undoes what a shell does to a command in the background.
    trap - INT QUIT
    export TL_RECORD_FOLDER=$folder TL_RECORD_NOTES=$notes TL_RECORD_SKIP=$skip TL_RECORD_STEPS=$steps \
        TL_RECORD_STOP=$stop TL_RECORD_ON_SLOW=$on_slow TL_RECORD_BY=$by TL_RECORD_AFTER=$after \
        TL_RECORD_SECONDS=$seconds PYTHONPATH=$recorder${PYTHONPATH:+:$PYTHONPATH}
    # Else the profiler prints a line each time that it starts or stops.
    export KINETO_LOG_LEVEL=${KINETO_LOG_LEVEL:-6}
    restore_environment
    exec -- "$@"
}

[[ " $* " == *' -- '* || $# == 0 || " $* " =~ \ (-h|--help|--version|--list-options)\  && $1 == -* ]] ||
    fail_usage 'put -- before the command'
parse_options "$@"
((${#operands[@]})) || fail_usage 'name a command after --'
[[ $by != time || ! $on_slow ]] || fail_usage '--on-slow needs steps, which --by time does not find'
PATH=$program_path type -P -- "${operands[0]}" >/dev/null || { say "${operands[0]}: no such command" && exit 127; }
open_folder

watch </dev/null >/dev/null &
watcher=$!
received=()
coproc witness 2>/dev/null
read -r _ <&"${COPROC[0]}"
for signal in "${signals[@]}"; do
    # shellcheck disable=SC2064 # The name is meant to be fixed here.
    trap "received+=($signal)" "$signal"
done
start_program "${operands[@]}" <&0 &
child=$!
pass_signals_until_the_end 2>/dev/null

# A signal cuts a wait short, so the status is that of a wait which none interrupted.
seen=-1
while ((seen != ${#received[@]})); do
    seen=${#received[@]} status=0
    wait "$child" 2>/dev/null || status=$?
done

set +e
$stop && all_ranks_are_done && ((status == 128 + 15 && ${#received[@]} == 0)) && status=0
touch -- "$notes/ended"
wait "$watcher"
rm -rf -- "$notes"
! $made_folder || rmdir -- "$folder" 2>/dev/null
# To die of the program's signal lets a loop that runs tl-record stop too.
for signal in "${received[@]}"; do
    ((status != 128 + $(kill -l "$signal"))) || { trap - "$signal" && kill -s "$signal" $$; }
done
exit "$status"
