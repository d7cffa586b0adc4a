# shellcheck shell=bash
# What every TraceLens_* command shares. A wrapper sets `bin`, sources this file, reads its flags,
# and names the stages of its pipeline.

# shellcheck source=scripts/helpers/program.sh
source "${bin:?}/../share/tl/program.sh"
# shellcheck source=scripts/helpers/flags.sh
source "$bin/../share/tl/flags.sh"
# shellcheck source=scripts/helpers/pipeline.sh
source "$bin/../share/tl/pipeline.sh"

# The options of tl-perf, for flags to fill.
perf=()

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

# Adds to `perf` the GPU that --gpu_arch_json_path or --gpu_arch_platform names; else none.
choose_gpu() {
    local file=${value[gpu_arch_json_path]-} platform=${value[gpu_arch_platform]-}
    [[ $file && $platform ]] && fail 'give --gpu_arch_json_path or --gpu_arch_platform, not both'
    [[ ! $file || $file == */* ]] || file=./$file
    perf+=(--gpu "${file:-${platform:-none}}")
}
