#include "compare/recipe.h"

#include "table/sheet.h"

#define SPREAD "*median", "*std", "*min", "*max"
#define FIRST_ARGUMENTS                                                                            \
    "Input Dims_first", "Input type_first", "Input Strides_first", "Concrete Inputs_first"

static const char *const by_name[] = {"name", NULL};
static const char *const by_arguments[] = {"name",          "Input type",      "Input Dims",
                                           "Input Strides", "Concrete Inputs", NULL};
static const char *const running_share[] = {TL_RUNNING_SHARE_COLUMN, NULL};
static const char *const hidden_of_ops[] = {SPREAD, "*kernel_names", "*ex_UID", NULL};

static const tl_join_rules timeline = {TL_JOIN_BY_KEY, TL_LIST("type"), TL_LIST("time ms")};

static const tl_join_rules op_names = {
    TL_JOIN_BY_TIME,
    by_name,
    TL_LIST("total_direct_kernel_time_ms", "Count"),
    .dropped = TL_LIST("total_direct_kernel_time_sum"),
    .dropped_from_variants = running_share,
};

static const tl_join_rules pytorch_kernels = {
    TL_JOIN_BY_TIME,
    TL_LIST("Kernel name"),
    TL_LIST("Kernel duration (µs)_sum", "Kernel duration (µs)_mean", "Kernel duration (µs)_count"),
    .dropped =
        TL_LIST("Kernel duration (µs)_min", "Kernel duration (µs)_max", "Parent op category"),
    .dropped_from_variants = running_share,
};

static const tl_join_rules rocprof_kernels = {
    TL_JOIN_BY_TIME,
    by_name,
    TL_LIST("Total Kernel Time (ms)", "Mean Kernel Time (µs)", "Count"),
    .dropped = TL_LIST("Total Kernel Time (µs)", "Median Kernel Time (µs)", "Std Kernel Time (µs)",
                       "Min Kernel Time (µs)", "Max Kernel Time (µs)", "Category"),
    .dropped_from_variants = running_share,
};

static const tl_join_rules perfetto_kernels = {
    TL_JOIN_BY_TIME,
    TL_LIST("Name"),
    TL_LIST("Total Time (ns)", "Avg (ns)", "Instances"),
    .dropped = TL_LIST("Time", "Total Time", "Avg", "Med", "Min", "Max", "StdDev"),
};

static const char *const per_gpu[] = {"time ms per gpu", "count", NULL};
static const tl_join_rules jax_categories = {TL_JOIN_BY_TIME, by_name, per_gpu};
static const tl_join_rules jax_fusions = {TL_JOIN_BY_TIME, TL_LIST("short_name_grouped"), per_gpu};

static const tl_join_rules jax_stages = {
    TL_JOIN_BY_TIME,
    by_name,
    TL_LIST("ms per token", "us per layer", "Count"),
    .dropped_from_variants = running_share,
};

static const tl_join_rules launchers = {
    TL_JOIN_SPLIT,
    by_arguments,
    TL_LIST("total_direct_kernel_time_sum", "total_direct_kernel_time_mean", "operation_count"),
    .hidden = hidden_of_ops,
};

static const tl_join_rules modelled_ops = {
    TL_JOIN_SPLIT,
    by_arguments,
    TL_LIST("Kernel Time (µs)_sum", "Kernel Time (µs)_mean", "operation_count"),
    .hidden = hidden_of_ops,
};

static const tl_join_rules roofline = {
    TL_JOIN_ROOFLINE,
    by_name,
    TL_LIST("Kernel Time (µs)_sum", "Kernel Time (µs)_mean", "name_count", "TFLOPS/s_mean",
            "TB/s_mean"),
    .dropped_from_variants =
        TL_LIST("GFLOPS_first", "Data Moved (MB)_first", "FLOPS/Byte_first", FIRST_ARGUMENTS),
    .hidden = TL_LIST(SPREAD, "*kernel_names_first", "*UID", FIRST_ARGUMENTS),
};

const tl_recipe tl_recipes[] = {
    {"gpu_timeline", "gpu_timeline", &timeline},
    {"gpu_timeline", "gpu_events_averages", &timeline},
    {"ops_summary", "ops_summary", &op_names},
    {"ops_summary", "kernel_launchers_summary", &op_names},
    {"ops_summary", "xla_summary", &op_names},
    {"ops_summary", "gpu_events_categorized_mean", &jax_categories},
    {"ops_summary", "xla_grouped", &jax_fusions},
    {"ops_summary", "token_summary", &jax_stages},
    {"ops_summary", "stage_summary", &jax_stages},
    {"kernel_summary", "kernel_summary", &pytorch_kernels},
    {"kernel_summary", "kernel_summary", &rocprof_kernels},
    {"kernel_summary", "kernel_summary", &perfetto_kernels},
    {"kernel_summary", "token_kernel_summary", &jax_stages},
    {"kernel_summary", "path_summary", &jax_stages},
    {"ops_all", "ops_all", &launchers},
    {"ops_all", "ops_unique_args", &launchers},
    {"ops_all", "unified_perf_summary", &modelled_ops},
    {"ops_all", "kernel_launchers_unique_args", &launchers, "launcher_args"},
    {"roofline", "GEMM", &roofline},
    {"roofline", "SDPA_fwd", &roofline},
    {"roofline", "SDPA_bwd", &roofline},
    {"roofline", "CONV_fwd", &roofline},
    {"roofline", "CONV_bwd", &roofline},
    {"roofline", "UnaryElementwise", &roofline, "un_eltwise"},
    {"roofline", "BinaryElementwise", &roofline, "bin_eltwise"},
    {"roofline", "op_gemm", &roofline},
    {"roofline", "op_fa_fwd", &roofline},
    {"roofline", "op_fa_bwd", &roofline},
    {"roofline", "op_fa_v3", &roofline},
    {"roofline", "op_conv", &roofline},
    {"roofline", "op_te", &roofline},
    {0},
};

const tl_recipe *tl_next_group(const tl_recipe *recipe) {
    const tl_recipe *next = recipe + 1;
    while (next->group && strcmp(next->group, recipe->group) == 0)
        next++;
    return next;
}
