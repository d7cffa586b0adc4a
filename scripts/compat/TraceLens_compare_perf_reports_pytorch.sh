#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary='Compare two or more performance reports: workbooks, or folders of CSV files. See tl-compare(1).'
operands_help='BASELINE REPORT...'
example='h100.xlsx mi300.xlsx --names h100 mi300 -o comparison.xlsx'
# shellcheck source=scripts/helpers/tracelens.sh
source "$bin/../share/tl/tracelens.sh"

compare=() groups=()
flag names words compare:--name 'a tag for each report (default: its name)'
flag sheets words groups:--sheet \
    'gpu_timeline, ops_summary, kernel_summary, ops_all, roofline or all (the default)'
flag output text - 'the workbook (default: comparison.xlsx); also -o'
also -o output
flag output_csvs_dir text - 'also write a CSV file for each sheet into this folder'
parse_flags "$@"

((${#groups[@]})) || groups=(--sheet all)
stage tl-compare --ops tracelens "${compare[@]}" "${groups[@]}" -- "${operands[@]}"
save_stages "${value[output_csvs_dir]-}" "${value[output]:-comparison.xlsx}" --plain
run_pipeline
