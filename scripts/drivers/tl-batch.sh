#!/usr/bin/env bash
# tl-batch: runs one pipeline on each of many traces. It writes a script for each task that is not
# finished, and hands these to xargs, GNU parallel or Slurm, which do all the scheduling.
#
# In the folder of results, a trace has NAME.task (the script), NAME.log (its messages), NAME.tl (its
# result) and NAME.done (the versions of all that the result is from). NAME.output records a file that
# -o wrote, and .lock lets one run at a time change the folder.
set -eu

bin=$(dirname -- "$(readlink -f -- "$0")")
# shellcheck source=scripts/helpers/program.sh
source "$bin/../share/tl/program.sh"
# shellcheck source=scripts/helpers/options.sh
source "$bin/../share/tl/options.sh"
# shellcheck source=scripts/helpers/signals.sh
source "$bin/../share/tl/signals.sh"
# shellcheck source=scripts/helpers/depends.sh
source "$bin/../share/tl/depends.sh"

usage='[OPTION]... PIPELINE [TRACE | DIR]...'
summary='Run a pipeline on each trace, on this machine or a cluster, and print the results in order.
{} in PIPELINE is the trace; without it, the first program is given the trace. Finished tasks are
not run again, so the same command retries the ones that failed. With no TRACE, names are read from
standard input.'
examples="  tl-batch 'tl-perf --layout job' traces/ | tl-report -o job.xlsx -
  tl-batch -S node1,node2 -d /shared/out 'tl-perf --sheet gpu_timeline' traces/ | tl-show
  tl-batch --slurm --engine-option=--partition=cpu -q 'tl-parse {} | tl-tree | tl-perf' traces/"

option dir d DIR 'keep the results here (default: tl-batch.out)'
option jobs j N 'run N tasks at a time (default: one for each CPU)'
option parallel - - 'run the tasks with GNU parallel'
option sshlogin S LOGIN 'run them on this host, with GNU parallel; may be repeated'
option sshloginfile - FILE 'run them on the hosts that FILE lists'
option slurm - - 'run them as a Slurm job array, and wait for it'
option engine-option - OPTION 'pass OPTION to parallel or sbatch; may be repeated'
option force f - 'run finished tasks again too'
option dry-run n - 'list each trace as finished, failed or new; run nothing'
option null 0 - 'the names on standard input end in NUL, not newline'
option quiet q - 'leave the results in their folder, and do not print them'
option partial - - 'print the finished results even if a task failed'
option output o FILE 'write to FILE, replacing it only on success'

# Standard input with control characters made harmless.
printable() {
    LC_ALL=C sed 's/[\x01-\x08\x0b-\x1f\x7f]\|\xc2[\x80-\x9f]/?/g'
}

dir=tl-batch.out jobs='' engine=local output='' separator=$'\n'
force=false dry_run=false quiet=false partial=false
engine_options=()

choose_engine() {
    [[ $engine == local || $engine == "$1" ]] || fail_usage "choose GNU parallel or --slurm, not both"
    engine=$1
}

take_option() {
    case $1 in
    dir) dir=$2 ;;
    jobs) jobs=$2 ;;
    parallel | slurm) choose_engine "$1" ;;
    sshlogin | sshloginfile) choose_engine parallel && engine_options+=("--$1" "$2") ;;
    engine-option) engine_options+=("$2") ;;
    force) force=true ;;
    dry-run) dry_run=true ;;
    null) separator='' ;;
    quiet) quiet=true ;;
    partial) partial=true ;;
    output) [[ $2 == - ]] || output=$(realpath -ms -- "$2") ;;
    esac
}

check_command_line() {
    [[ $pipeline == *[![:space:]]* ]] || fail_usage "give a pipeline and then the traces"
    [[ -z $jobs || $jobs =~ ^[1-9][0-9]*$ ]] || fail_usage "--jobs needs a number from 1, not '$jobs'"
    [[ -n $dir ]] || fail_usage "--dir needs the name of a folder"
    [[ $engine != local || ${#engine_options[@]} == 0 ]] ||
        fail_usage "--engine-option needs --parallel, --sshlogin or --slurm"
    [[ ! -e $pipeline || -f $pipeline && -x $pipeline ]] ||
        fail_usage "$pipeline: the pipeline comes before the traces, as in: tl-batch tl-parse traces/"
}

# The name of a trace reaches the pipeline as $1, so that no shell ever reads it as code. The option
# that gives its rank is $2.
# shellcheck disable=SC2016
bind_trace() {
    local trace='"$1"' mark=$'\1'
    command=${pipeline//"'{}'"/$mark}
    command=${command//'"{}"'/$mark}
    command=${command//'{}'/$mark}
    if [[ $command == *"$mark"* ]]; then
        command=${command//$mark/$trace}
    elif [[ $command =~ ^[[:space:]]*tl-[a-z]+ ]]; then
        command="${BASH_REMATCH[0]} $trace${command:${#BASH_REMATCH[0]}}"
    else
        command="exec <$trace; $command"
    fi
    takes_rank=false
    if [[ $command =~ ^([[:space:]]*tl-(parse|perf))([[:space:]].*)$ ]]; then
        takes_rank=true
        command="${BASH_REMATCH[1]} \${2:+\"\$2\"}${BASH_REMATCH[3]}"
    fi
}

# What NAME.output holds for a file that this pipeline has just written.
output_record() {
    printf '%s %s' "$(stat -L -c '%s %y' -- "$1")" "$pipeline"
}

# Whether a file is this batch's own: standard output, a task's result, or what -o has written from
# this pipeline or is to write again.
is_own_output() {
    local stem record
    [[ -f $1 ]] || return 1
    [[ ! $1 -ef /proc/$$/fd/1 ]] || return 0
    [[ $1 != *.tl || ! ${1%/*}/ -ef $dir || ! -f ${1%.tl}.task ]] || return 0
    find_stem "$1"
    [[ -f $stem.output ]] || return 1
    record=$(output_record "$1")
    [[ $(<"$stem.output") == "$record" || $1 -ef $output && $(<"$stem.output") == "${record%"$pipeline"}"* ]]
}

# A task sees one file, so the folder decides here which files are ranks, and which ranks. A folder
# in which tl knows no trace is given to the pipeline as it is.
declare -A rank_option_of
expand_operand() {
    local listed rank path place=0
    if [[ ! -d $1 ]] || ! listed=$("$bin/tl-parse" --list -- "$1" 2>&1); then
        if is_own_output "$1"; then own_outputs+=("$1"); else traces+=("$1"); fi
        return
    fi
    while IFS=$'\t' read -r rank path; do
        if [[ $rank == tl-parse:* ]]; then
            say "${rank#tl-parse: }"
            continue
        fi
        printf -v path %b "$path"
        if is_own_output "$path"; then
            own_outputs+=("$path")
            continue
        fi
        traces+=("$path")
        rank_option_of[$path]=--rank=$rank
        [[ $rank != - ]] || rank_option_of[$path]=--default-rank=$place
        place=$((place + 1))
    done <<<"$listed"
    ((place)) || traces+=("$1")
    [[ $place != 0 || ! $1 -ef $dir ]] ||
        fail "$1: these are this batch's own results; keep the new ones apart, with -d"
}

find_traces() {
    traces=() own_outputs=()
    if ((${#operands[@]} == 0)) && [[ ! -t 0 ]]; then
        mapfile -t -d "$separator" operands
    fi
    local path
    while IFS= read -r -d '' path; do
        expand_operand "$path"
    done < <(printf '%s\0' "${operands[@]}" | grep -az . | xargs -0 -r realpath -zms --)
    ((${#traces[@]} || ! ${#own_outputs[@]})) ||
        fail "${own_outputs[0]}: this is the batch's own output; give another -o or -d"
    ((${#traces[@]})) || fail_usage "no trace was given; name some after the pipeline"
}

# Sets `stem` to the path of a trace's files, less their suffix. Traces of one name may lie in many
# folders, so it holds a hash of the folder.
declare -A hash_of
find_stem() {
    local LC_ALL=C name=${1##*/} hashed=${1%/*}/
    [[ ${#name} -le 200 && $name != *[!A-Za-z0-9._+-]* ]] || hashed=$1
    [[ -n ${hash_of[$hashed]-} ]] || hash_of[$hashed]=$(printf %s "$hashed" | md5sum)
    name=${name//[!A-Za-z0-9._+-]/_}
    stem=$dir/${name:0:200}.${hash_of[$hashed]:0:12}
}

# Sets `inputs` to a trace and the files that may go with it.
list_inputs() {
    local companion
    inputs=("$1" "$1-wal")
    [[ $pipeline != *tl-report* ]] || inputs+=("${1%/*}/capture_traces")
    for companion in "${companions[@]}"; do
        [[ $companion != '{}'?* ]] || inputs+=("${companion//'{}'/"$1"}")
    done
}

# Keeps what a batch writes out of the versions of what it reads, though it may lie in their folders.
set_outputs_aside() {
    local path
    for path in "$output" "/proc/$$/fd/"{1,2} "${own_outputs[@]}"; do
        [[ ! -f $path ]] || not_inputs+=(-o -samefile "$path")
    done
    not_inputs+=(-o -name .lock -o -name .job -o -name '.held.*' -o -name 'slurm-*.out'
        -o -regextype posix-extended -regex '.*\.[0-9a-f]{12}\.(tl|task|log|done|output|.*\.part)')
}

# Fills `stems` in the order of the traces, and for each its trace and what its .done must hold.
declare -A trace_of stamp_of
plan() {
    local -A version_of
    local trace path version inputs all=()
    set_outputs_aside
    find_dependencies "$pipeline"
    for trace in "${traces[@]}"; do
        list_inputs "$trace"
        all+=("${inputs[@]}")
    done
    mapfile -d '' all < <(printf '%s\0' "${all[@]}" | LC_ALL=C sort -zu)
    while IFS= read -r -d '' path && IFS= read -r -d '' version; do
        version_of[$path]+=$'\n'$version
    done < <(versions_of "${all[@]}")
    stems=()
    for trace in "${traces[@]}"; do
        find_stem "$trace"
        [[ -z ${trace_of[$stem]-} ]] || continue
        stems+=("$stem")
        trace_of[$stem]=$trace
        $takes_rank || rank_option_of[$trace]=
        stamp_of[$stem]=$digest${rank_option_of[$trace]-}
        list_inputs "$trace"
        for path in "${inputs[@]}"; do
            stamp_of[$stem]+=" ${version_of[$path]-missing}"
        done
    done
}

is_finished() {
    local stamp=''
    [[ -f $1.tl && -f $1.done ]] || return 1
    IFS= read -r -d '' stamp <"$1.done" || true
    [[ $stamp == "${stamp_of[$1]}" ]]
}

list_tasks() {
    local state
    for stem in "${stems[@]}"; do
        state=new
        if is_finished "$stem"; then
            state=finished
        elif [[ -s $stem.log && $stem.log -nt $stem.done ]]; then
            state=failed
        fi
        printf '%s\t%s\t%s\n' "$state" "${trace_of[$stem]//[$'\t\n']/?}" "$stem.tl"
    done | printable
}

# The script needs nothing from its caller, so it runs the same on any host, or by hand.
write_task() {
    : >"$1.log"
    [[ ! -f $1.done ]] || : >"$1.done"
    printf 'stem=%q\ntrace=%q\nrank=%q\ncommand=%q\nstamp=%q\nbin=%q\nfolder=%q\n%s\n' \
        "$1" "${trace_of[$1]}" "${rank_option_of[${trace_of[$1]}]-}" "$command" \
        "${stamp_of[$1]}" "$bin" "$PWD" "$task_body" >"$1.task"
}

# shellcheck disable=SC2016
task_body='exec 2>"$stem.log" </dev/null
draft=$stem.$HOSTNAME.$$.part
trap '\''rm -f "$draft"'\'' EXIT
cd "$folder" && PATH=$bin:$PATH bash -o pipefail -c "$command" tl-batch "$trace" ${rank:+"$rank"} >"$draft" &&
    mv -f "$draft" "$stem.tl" && printf %s "$stamp" >"$stem.done" && exit
echo "the pipeline ended with status $? on $HOSTNAME" >&2
exit 1'

run_local() {
    printf '%s\0' "$@" | xargs -0 -n 1 -P "${jobs:-$(nproc)}" bash
}

run_parallel() {
    printf '%s\0' "$@" | parallel -0 ${jobs:+--jobs "$jobs"} "${engine_options[@]}" bash {}
}

# The job's number is in this file, which sbatch fills before it waits.
cancel_job() {
    local job=''
    IFS=';' read -r job _ <"$dir/.job" || true
    [[ ! $job ]] || scancel -- "$job"
}

# Two settings limit the size of an array, so each of its elements takes every n-th task.
run_slurm() {
    local size
    size=$(scontrol show config | awk '
        $1 == "MaxArraySize" { size = $3 }
        $1 == "SchedulerParameters" && match(tolower($0), /max_array_tasks=[0-9]+/) {
            tasks = substr($0, RSTART + 16, RLENGTH - 16) + 0
        }
        END { print (tasks && tasks < size + 0 ? tasks : size) }') || return
    size=$((${size:-1} < $# ? ${size:-1} : $#))
    sbatch --wait --parsable --job-name=tl-batch --chdir="$dir" --output=slurm-%A.out \
        --open-mode=append --array="0-$((size - 1))${jobs:+%$jobs}" "${engine_options[@]}" \
        >"$dir/.job" <<END
#!/usr/bin/env bash
tasks=($(printf '%q ' "$@"))
status=0
for ((i = SLURM_ARRAY_TASK_ID; i < $#; i += $size)); do
    bash "\${tasks[i]}" || status=1
done
exit \$status
END
}

declare -A program_of=([local]=xargs [parallel]=parallel [slurm]=sbatch)
declare -A package_of=([local]=findutils [parallel]=parallel [slurm]=slurm-client)

# A daemon that a task starts, such as ssh's master, must not hold the lock.
run_unlocked() {
    exec 9>&-
    "run_$engine" "$@"
}

# An engine's status cannot say which task failed, so only the files that tasks leave are believed.
run_tasks() {
    pending=()
    for stem in "${stems[@]}"; do
        if $force || ! is_finished "$stem"; then
            pending+=("$stem")
        fi
    done
    ((${#pending[@]})) || return 0
    command -v "${program_of[$engine]}" >/dev/null ||
        fail "${program_of[$engine]} is not installed; Debian has it in ${package_of[$engine]}"
    for stem in "${pending[@]}"; do
        write_task "$stem"
    done
    [[ $engine != slurm ]] || { : >"$dir/.job" && cancel_remote=cancel_job; }
    interruptibly run_unlocked "${pending[@]/%/.task}" >&2 || true
    cancel_remote=
}

report_tasks() {
    failures=0
    for stem in "${pending[@]}"; do
        [[ ! -s $stem.log ]] || tail -n 10 -- "$stem.log" | printable >&2
        is_finished "$stem" && continue
        failures=$((failures + 1))
        if [[ -s $stem.log ]]; then
            say "${trace_of[$stem]}: the task failed; its messages are in $stem.log"
        else
            say "${trace_of[$stem]}: the task did not finish; check that its host can reach $dir"
        fi
    done
    if ((failures)); then
        say "$failures of ${#stems[@]} tasks failed; the same command retries only those"
    elif [[ -t 2 ]]; then
        say "ran ${#pending[@]} of ${#stems[@]} tasks; the results are in $dir"
    fi
}

lock_folder() {
    local status=0
    mkdir -p -- "$dir"
    exec 9>>"$dir/.lock"
    flock --nonblock --conflict-exit-code 3 9 || status=$?
    if ((status == 3)); then
        say "$dir: waiting for another run to finish with this folder"
        interruptibly flock 9
    elif ((status)); then
        say "$dir: warning: this file system has no locks, so give each run its own folder, with -d"
    fi
}

# Sets `results` to copies of the finished results, and unlocks their folder: a slow reader then holds
# up no other run, and gets none of its results. Hard links will do, since a task replaces its file.
hold_results() {
    results=()
    held=$(mktemp -d "$dir/.held.XXXXXX")
    trap 'rm -rf -- "$held"' EXIT
    for stem in "${stems[@]}"; do
        ! is_finished "$stem" || results+=("$stem.tl")
    done
    each_result cp -l -t "$held" 2>/dev/null || each_result cp --remove-destination -t "$held"
    results=("${results[@]/#"$dir"/"$held"}")
    exec 9>&-
}

# each_result COMMAND...: runs it on all the results, in order.
each_result() {
    local first
    for ((first = 0; first < ${#results[@]}; first += 256)); do
        "$@" -- "${results[@]:first:256}" || return
    done
}

# Refuses an output that would replace an input or a trace, or that promises another format.
check_output() {
    local first inputs=() path rewrites=false
    ! is_own_output "$output" || rewrites=true
    for path in "${traces[@]}"; do
        # What this batch wrote into a folder is no part of the trace there.
        [[ -d $path ]] && $rewrites || inputs+=("$path")
    done
    for path in "${named_files[@]}"; do
        [[ -d $path ]] || inputs+=("$path")
    done
    for ((first = 0; first < ${#inputs[@]}; first += 1024)); do
        tl-save --check -o "$output" -- "${inputs[@]:first:1024}" </dev/null >/dev/null
    done
}

write_results() {
    each_result cat | tl-save -o "$output" || return
    find_stem "$output"
    [[ ! -f $output ]] || output_record "$output" >"$stem.output"
}

parse_options "$@"
pipeline=${operands[0]-} operands=("${operands[@]:1}")
check_command_line
bind_trace
dir=$(realpath -ms -- "$dir")
find_traces
$dry_run || lock_folder
plan
if $dry_run; then
    list_tasks
    exit
fi
[[ ! $output ]] || check_output
run_tasks
report_tasks
if ((failures)) && ! $partial; then
    exit 1
elif [[ $output ]]; then
    hold_results
    interruptibly write_results
elif ! $quiet && [[ ! -t 1 ]]; then
    hold_results
    interruptibly each_result cat
fi
((failures == 0))
