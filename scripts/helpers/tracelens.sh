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

# What a wrapper reads in a folder or by a pattern.
inputs=()

# check_output -o FILE, or -d FOLDER: exits if that would replace an input, or a trace that tl did not
# write. Values that name no file do no harm.
check_output() {
    local name given=()
    for name in "${!value[@]}"; do
        [[ $name == output* || -d ${value[$name]} && $name == *[-_]dir ]] || given+=("${value[$name]}")
    done
    tl-save --check "$@" -- "${given[@]}" "${operands[@]}" "${inputs[@]}" >/dev/null || exit
}

# save_stages FOLDER WORKBOOK [OPTION...]: the stages that write either, or both. OPTION is tl-xlsx's.
save_stages() {
    [[ ! $1 ]] || { check_output -d "$1" && stage tl-csv --no-source ${2:+--pass} -d "$1"; }
    [[ ! $2 ]] || { check_output -o "$2" && stage tl-xlsx "${@:3}" -o "$2"; }
}

# output_stages DEFAULT_WORKBOOK: the stages that the two output flags ask for.
output_stages() {
    local folder=${value[output_csvs_dir]-} workbook=${value[output_xlsx_path]-}
    [[ $folder ]] || workbook=${workbook:-$1}
    save_stages "$folder" "$workbook"
}

# Adds to `perf` the GPU that --gpu_arch_json_path or --gpu_arch_platform names; else none.
choose_gpu() {
    local file=${value[gpu_arch_json_path]-} platform=${value[gpu_arch_platform]-}
    [[ $file && $platform ]] && fail 'give --gpu_arch_json_path or --gpu_arch_platform, not both'
    [[ ! $file || $file == */* ]] || file=./$file
    perf+=(--gpu "${file:-${platform:-none}}")
}
