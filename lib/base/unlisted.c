#include "base/unlisted.h"

#include "base/guard.h"

#define PIECE_MIX "_prefill_*_prefilldecode_*_decode_*_bs*_conc*"

/* A file must fit one of a row's names, less the suffix, and one of its beginnings. */
typedef struct {
    tl_folder_kind kind;
    const char *const *suffixes, *const *names, *const *beginnings;
} known_result;

/* clang-format off */
static const known_result known_results[] = {
    {TL_FOLDER_SHEETS, TL_LIST(".csv"),
     TL_LIST("*_fwd", "*_bwd", "*_kl_overlap", "*_intersect_*", "*_only_baseline_*",
             "*_only_variant_*", "GEMM", "BinaryElementwise", "UnaryElementwise", "Fill",
             "Normalization", "Optimizer", "op_gemm", "op_conv", "op_te", "ops_summary",
             "ops_summary_by_category", "ops_unique_args", "unified_perf_summary", "coverage",
             "kernel_launchers", "kernel_launchers_summary", "kernel_launchers_unique_args",
             "kernel_launchers_summary_by_category", "xla_summary", "df_xla_perf", "gemms",
             "gemms_detailed"),
     TL_LIST("", "*total_direct_kernel_time*", "*Kernel Time (*", "name,param: *",
             "name,operation_count,*", "name,op category,*", "name,Input *", "name,UID,*",
             "name,Batch,*", "name,overlapping_kernel_names*")},
    {TL_FOLDER_SHEETS, TL_LIST(".csv"),
     TL_LIST("kernel_summary", "kernel_summary_by_category", "kernel_details", "hip_summary",
             "api_kernel_summary", "category_summary", "short_kernels_summary",
             "short_kernel_histogram", "top_kernels", "xla_top", "xla_grouped", "path_summary",
             "stage_summary", "token_summary", "token_kernel_summary", "gpu_timeline",
             "gpu_events_averages", "gpu_events_categorized_mean", "memory_copy_by_copy_bytes"),
     TL_LIST("", "*Kernel duration (*", "*Short Kernel *", "name,Count,*", "name,count,*",
             "op category,Count,*", "Time,Total Time,*", "PID,TID,*", "GPU ID,Category,*",
             "bin_start,*", "Kernel,Total time*", "short_name_grouped,*", "type,time ms*",
             "copy_bytes,*")},
    {TL_FOLDER_SHEETS, TL_LIST(".csv"),
     TL_LIST("coll_analysis", "nccl_long", "nccl_implicit_sync", "nccl_all2allv", "nccl_send_recv",
             "nccl_all2allv_heatmap", "nccl_summary_long", "nccl_summary_implicit_sync",
             "nccl_summary_all2allv", "nccl_summary_send_recv", "straggler_summary",
             "clock_offsets", "jax_collectives_long", "jax_bandwidth_by_*"),
     TL_LIST("", "*Process Group Name,*", "Collective name,*", "collective_*", "src_rank,dst_rank,*",
             "total_wait_time_us,*", "clock_offset_us,*", "node,gpu_rank,*",
             "type,num_operations,*")},
    {TL_FOLDER_SHEETS, TL_LIST(".csv"),
     TL_LIST("source", "answer", "findings", "steps", "phase_summary", "phase_decode",
             "phase_mixed", "phase_prefill", "flame", "activity", "idle", "idle_sites", "launches",
             "syncs", "copies", "critical_path", "critical_path_events", "memory", "memory_holders", "memory_timeline",
             "modules", "module_classes", "diff_waterfall", "diff_ops", "diff_points", "diff_stats",
             "diff_stats_unique_args_summary", "ops", "gpus"),
     TL_LIST("item,value,count,time ms,remedy*", "answer", "text", "tier,*", "step,host_us,*",
             "step,phase,*", "phase,steps,*", "category,GPU events,*", "stack,gpu_time_us*",
             "device,stream,*", "site,time_us,*", "call,root_op,*", "name,direction,*",
             "window,class,*", "device,*bytes*", "name,depth,*", "class,calls,*", "*,trace1_us,trace2_us,*",
             "*,cpu_op_name,*", "name,model,*", "name,basis,*")},
    {TL_FOLDER_SHEETS, TL_LIST(".json"),
     TL_LIST("cpu_op_map", "cpu_op_map_trace1", "cpu_op_map_trace2"), TL_LIST("{*")},
    {TL_FOLDER_SHEETS, TL_LIST(".txt"), TL_LIST("merged_tree_output"), TL_LIST("", "*── *")},
    {TL_FOLDER_CHARTS, TL_LIST(".svg"),
     TL_LIST("breakdown", "categories", "ops", "roofline", "flame", "timeline", "steps", "phases",
             "skew", "all-to-all", "waterfall"),
     TL_LIST("<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" *")},
    {TL_FOLDER_ADVICE, TL_LIST(".md", ".json"), TL_LIST("analysis"),
     TL_LIST("# * Analysis*\n## Executive Summary\n*", "{\"file\":*,\"rank\":*")},
    {TL_FOLDER_BUNDLE, TL_LIST(".json", ".py", ".md"),
     TL_LIST("event_replay_ir", "batched_replay", "utils", "batched_replay_readme"),
     TL_LIST("[\n    {\n        \"op_name\": *", "*\n\"\"\"Runs and times PyTorch ops *",
             "# From the arguments that a profiler recorded *", "# Replaying ops from a profile\n*")},
    {TL_FOLDER_PIECES, TL_LIST(".json.gz", ".tl.gz"),
     TL_LIST("*_annotation_iteration_*", "mixed_steady_state" PIECE_MIX,
             "decode_only_*" PIECE_MIX, "prefill*" PIECE_MIX),
     TL_LIST("{*\"traceEvents\":[\n*", "{\"schemaVersion\":1,\"*", (TL_OWN_TRACE_START "*"),
             "#tl\t*")},
    {TL_FOLDER_PIECES, TL_LIST(".json", ".csv"),
     TL_LIST("execution_details", "match_report", "match_notes"),
     TL_LIST("idx,output_path,*", "match_id,phase,*", "[]\n", "[\n  {\n    \"idx\": *",
             "[\n  {\n    \"match_id\": *", "[\n  {\n    \"phase\": *")},
};
/* clang-format on */

bool tl_is_result_subfolder(tl_folder_kind kind, tl_text name) {
    return kind == TL_FOLDER_PIECES &&
           tl_fits_any(name,
                       TL_LIST("decode_only", "prefill_only", "prefilldecode", "prefilldecodemix"),
                       tl_text_is);
}

static bool fits_name(const known_result *known, tl_folder_kind kind, tl_text name) {
    for (const char *const *suffix = known->suffixes; *suffix && known->kind == kind; suffix++)
        if (tl_text_ends(name, *suffix))
            return tl_matches_any(tl_text_without(name, *suffix), known->names);
    return false;
}

bool tl_is_result_name(tl_folder_kind kind, tl_text name) {
    for (size_t i = 0; i < TL_COUNT_OF(known_results); i++)
        if (fits_name(&known_results[i], kind, name))
            return true;
    return false;
}

bool tl_is_result(tl_folder_kind kind, tl_text name, tl_text beginning) {
    /* The sheets of several traces have a first column that tells them apart. */
    for (const char *const *column = TL_LIST("source,", "rank,"); *column; column++)
        if (tl_text_starts(beginning, *column))
            beginning = tl_text_after(beginning, strlen(*column));
    for (size_t i = 0; i < TL_COUNT_OF(known_results); i++)
        if (fits_name(&known_results[i], kind, name) &&
            tl_matches_any(beginning, known_results[i].beginnings))
            return true;
    return false;
}
