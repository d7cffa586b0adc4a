#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's JAX report, made by tl-perf --layout jax. See tl-perf(1)."
example='--profile_path host.xplane.pb --output_xlsx_path report.xlsx'
# shellcheck source=scripts/helpers/tracelens.sh
source "$bin/../share/tl/tracelens.sh"

flag profile_path text - 'the .xplane.pb file (required)'
output_flags
flag kernel_metadata_keyword_filters words perf:--keyword 'keep the kernels whose metadata has one of these'
flag gpu_arch_json_path text - "the simulator's GPU, as an arch file"
flag gpu_arch_platform text - "the simulator's GPU, by a name from tl-model --list"
flag enable-origami switch perf:--enable-origami 'add the times that Origami simulates'
required profile_path
parse_flags "$@"

choose_gpu
# In this report, a folder of CSV files wins over a workbook.
[[ ${value[output_csvs_dir]-} ]] && unset 'value[output_xlsx_path]'

profile=
as_operand profile "${value[profile_path]}"
stage tl-perf --rank 0 --layout jax "${perf[@]}" "$profile"
output_stages "${profile%.xplane.pb*}_perf_report.xlsx"
run_pipeline
