#!/usr/bin/env bash
# tl-batch: runs one pipeline on each of many traces. It writes a script for each task that is not
# finished, and hands these to xargs, GNU parallel or Slurm, which do all the scheduling.
#
# In the folder of results, a trace has NAME.task (the script), NAME.log (its messages), NAME.tl (its
# result) and NAME.done (the pipeline and the version of the trace that the result is from).
set -eu

bin=$(dirname -- "$(readlink -f -- "$0")")
# shellcheck source=scripts/helpers/program.sh
source "$bin/../share/tl/program.sh"
# shellcheck source=scripts/helpers/options.sh
source "$bin/../share/tl/options.sh"

usage='[OPTION]... PIPELINE [TRACE | DIR]...'
summary='Run a pipeline on each trace, on this machine or a cluster, and print the results in order.
{} in PIPELINE is the trace; without it, the first program is given the trace. Finished tasks are
not run again, so the same command retries the ones that failed. With no TRACE, names are read from
standard input.'
examples="  tl-batch 'tl-parse --only kernel' traces/ | tl-nccl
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
    output) output=$2 ;;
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

# The name of a trace reaches the pipeline as $1, so that no shell ever reads it as code.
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
}

# A folder stands for the traces in it. One that has none may be a trace itself, as rocprof's is.
expand_operand() {
    local found=()
    [[ -d $1 ]] && mapfile -d '' found < <(find -L "$1/" -maxdepth 1 -type f -regextype posix-extended \
        -regex '.*/[^./][^/]*\.(json|tl|pb|pftrace|db|sqlite)(\.gz|\.zst)?' -print0 | LC_ALL=C sort -zV)
    ((${#found[@]})) || found=("$1")
    traces+=("${found[@]}")
}

find_traces() {
    traces=()
    if ((${#operands[@]} == 0)) && [[ ! -t 0 ]]; then
        mapfile -t -d "$separator" operands
    fi
    local path
    while IFS= read -r -d '' path; do
        expand_operand "$path"
    done < <(printf '%s\0' "${operands[@]}" | grep -az . | xargs -0 -r realpath -zms --)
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

# Fills `stems` in the order of the traces, and for each its trace and what its .done must hold.
declare -A trace_of stamp_of
plan() {
    local -A version_of
    local trace version
    while IFS= read -r -d '' trace && IFS= read -r -d '' version; do
        version_of[$trace]=$version
    done < <(printf '%s\0' "${traces[@]}" | TZ=UTC xargs -0 stat -L --printf '%n\0%s %y\0' 2>/dev/null)
    stems=()
    for trace in "${traces[@]}"; do
        find_stem "$trace"
        [[ -z ${trace_of[$stem]-} ]] || continue
        stems+=("$stem")
        trace_of[$stem]=$trace
        stamp_of[$stem]="${version_of[$trace]-missing} $pipeline"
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
    printf 'stem=%q\ntrace=%q\ncommand=%q\nstamp=%q\nbin=%q\nfolder=%q\n%s\n' \
        "$1" "${trace_of[$1]}" "$command" "${stamp_of[$1]}" "$bin" "$PWD" "$task_body" >"$1.task"
}

# shellcheck disable=SC2016
task_body='exec 2>"$stem.log" </dev/null
draft=$stem.$HOSTNAME.$$.part
trap '\''rm -f "$draft"'\'' EXIT
cd "$folder" && PATH=$bin:$PATH bash -o pipefail -c "$command" tl-batch "$trace" >"$draft" &&
    mv -f "$draft" "$stem.tl" && printf %s "$stamp" >"$stem.done" && exit
echo "the pipeline ended with status $? on $HOSTNAME" >&2
exit 1'

run_local() {
    printf '%s\0' "$@" | xargs -0 -n 1 -P "${jobs:-$(nproc)}" bash
}

run_parallel() {
    printf '%s\0' "$@" | parallel -0 ${jobs:+--jobs "$jobs"} "${engine_options[@]}" bash {}
}

# An array has a greatest size, so each of its elements takes every n-th task.
run_slurm() {
    local size
    size=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 }') || return
    size=$((${size:-1} < $# ? ${size:-1} : $#))
    sbatch --wait --parsable --job-name=tl-batch --chdir="$dir" --output=slurm-%A.out \
        --open-mode=append --array="0-$((size - 1))${jobs:+%$jobs}" "${engine_options[@]}" \
        >/dev/null <<END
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
    "run_$engine" "${pending[@]/%/.task}" >&2 || true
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

print_results() {
    local results=() first
    for stem in "${stems[@]}"; do
        ! is_finished "$stem" || results+=("$stem.tl")
    done
    for ((first = 0; first < ${#results[@]}; first += 256)); do
        cat -- "${results[@]:first:256}"
    done
}

write_results() {
    local encode=cat
    [[ $output != *.gz ]] || encode=gzip
    # A device, a pipe or an open descriptor cannot be replaced.
    if [[ -e $output && (! -f $output || $output == /dev/stdout || $output == /dev/fd/*) ]]; then
        print_results | "$encode" >>"$output"
        return
    fi
    output=$(readlink -m -- "$output")
    trap 'rm -f -- "$output.$$.part"' EXIT
    print_results | "$encode" >"$output.$$.part"
    mv -f -- "$output.$$.part" "$output"
}

parse_options "$@"
pipeline=${operands[0]-} operands=("${operands[@]:1}")
check_command_line
bind_trace
find_traces
dir=$(realpath -ms -- "$dir")
plan
if $dry_run; then
    list_tasks
    exit
fi
mkdir -p -- "$dir"
run_tasks
report_tasks
if ((failures)) && ! $partial; then
    exit 1
elif [[ -n $output && $output != - ]]; then
    write_results
elif ! $quiet && [[ ! -t 1 ]]; then
    print_results
fi
((failures == 0))
