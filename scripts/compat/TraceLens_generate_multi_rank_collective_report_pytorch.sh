#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's report on collectives across ranks, made by tl-nccl. See tl-nccl(1)."
example="--trace_glob 'traces/**/*.json.gz' --world_size 8 --output_xlsx_path collectives.xlsx"
# shellcheck source=scripts/helpers/tracelens.sh
source "$bin/../share/tl/tracelens.sh"

nccl=()
flag trace_dir text - 'read rankR_trace.json in this folder'
flag trace_pattern text - 'read this name, with R for its one *'
flag trace_glob text - 'read the first match for each rank; ** is any run of folders'
flag rank_regex text - 'finds the rank in the matches of the glob'
flag world_size integer - 'R runs from 0 to this less 1 (required)'
output_flags
flag agg_metrics words nccl:--agg-metrics 'of mean median min max (the default) std var sum count'
flag gpus_per_node integer - "for the node columns (default: rank 0's devices)"
flag all2allv_heatmap switch nccl:--all2allv-heatmap 'add nccl_all2allv_heatmap'
flag detailed_analysis switch - 'accepted; it changes no sheet'
flag use_multiprocessing switch - 'accepted; it changes no sheet'
flag max_workers integer - 'accepted; it changes no sheet'
required world_size
parse_flags "$@"

for name in world_size gpus_per_node; do
    [[ ${value[$name]-1} =~ ^\+?0*[1-9][0-9]{0,8}$ ]] || fail_usage "--$name must be 1 or more"
done
[[ ${value[trace_dir]+1}${value[trace_pattern]+1}${value[trace_glob]+1} == 1 ]] ||
    fail_usage 'give exactly one of --trace_dir, --trace_pattern and --trace_glob'
pattern=${value[trace_pattern]-*}
[[ ${pattern//[!*]/} == '*' ]] || fail_usage '--trace_pattern needs exactly one *'
world_size=$((10#${value[world_size]#+}))

# Fills `path_of` from the glob. Perl reads Python's regular expressions as they are.
declare -A path_of
find_by_glob() {
    local IFS='' LC_ALL=C rank path
    local -x RANK_REGEX=${value[rank_regex]-'rank[\[\-_/]?(?P<rank>\d+)'}
    command -v perl >/dev/null || fail '--trace_glob needs perl; install it, or use --trace_pattern'
    perl -e '"" =~ /$ENV{RANK_REGEX}|/; exit !$#+' 2>/dev/null ||
        fail_usage '--rank_regex must be a regular expression with a group for the rank'
    shopt -s globstar nullglob
    # shellcheck disable=SC2206
    local matches=(${value[trace_glob]})
    ((${#matches[@]})) || fail "${value[trace_glob]}: no file matches; check --trace_glob"
    while read -r -d '' rank && read -r -d '' path; do
        [[ -d $path || ${path_of[$rank]-} ]] || path_of[$rank]=$path
    done < <(printf '%s\0' "${matches[@]}" | perl -0lne '
        for my $text (s|.*/||sr, $_) {
            next unless $text =~ /$ENV{RANK_REGEX}/;
            my $rank = $+{rank} // $1;
            print 0 + $rank and print if $rank =~ /^\d+$/;
            last;
        }')
}

[[ ! ${value[trace_glob]+1} ]] || find_by_glob
traces=()
for ((rank = 0; rank < world_size; rank++)); do
    if [[ ${value[trace_glob]+1} ]]; then
        path=${path_of[$rank]-}
        [[ $path ]] || fail "${value[trace_glob]}: rank $rank is missing; check --world_size and --rank_regex"
    elif [[ ${value[trace_dir]+1} ]]; then
        path=${value[trace_dir]:-.}/rank${rank}_trace.json
    else
        path=${pattern/'*'/$rank}
    fi
    [[ -e $path && ! -d $path ]] || fail "$path: rank $rank is missing; check the name and --world_size"
    as_operand path "$path"
    traces+=("$path")
done

# The deepest folder that holds every trace.
folder=
while IFS= read -r -d '' path; do
    folder=${folder:-${path%/*}/}
    while [[ $path != "$folder"* ]]; do
        folder=${folder%/*/}/
    done
done < <(printf '%s\0' "${traces[@]}" | xargs -0 realpath -zs --)

[[ ! ${value[gpus_per_node]-} ]] || nccl+=(--gpus-per-node $((10#${value[gpus_per_node]#+})))
stage tl-nccl --no-answer --own-args --by-place --world-size "$world_size" "${nccl[@]}" "${traces[@]}"
inputs=("${traces[@]}")
output_stages "${folder}nccl_analysis_report.xlsx"
run_pipeline
