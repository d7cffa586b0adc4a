#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's PyTorch report, made by tl-perf. See tl-report(1)."
example='--profile_json_path trace.json.gz --output_xlsx_path report.xlsx'
# shellcheck source=scripts/helpers/pytorch.sh
source "$bin/../share/tl/pytorch.sh"

pytorch_report_flags
flag include_first_occurrence_time switch perf:--include-first-occurrence-time 'say when each op first ran'
flag detect_recompute switch perf:--detect-recompute 'tell recomputed ops apart'
flag inductor_cache_dir text - 'accepted; it changes no sheet'
parse_flags "$@"

pytorch_report "${value[include_call_stack]-}${value[detect_recompute]-}"
