#include "compare/recipe.h"

/* clang-format off */
#define TOTAL(unit) {TL_IS_GPU_TIME, TL_VALUE, unit}
#define MEAN {TL_IS_GPU_TIME, TL_MEAN}
#define COUNT {TL_IS_COUNT}
#define ARGUMENTS {TL_IS_TYPES}, {TL_IS_SHAPES}, {TL_IS_STRIDES}, {TL_IS_VALUES}
#define RANGE {0, TL_LEAST}, {0, TL_GREATEST}
/* As in TraceLens, the deviation of the host's time stays visible. */
#define SELDOM_READ RANGE, {0, TL_MEDIAN}, {TL_IS_GPU_TIME, TL_STD}, {TL_IS_SUBTREE_TIME, TL_STD}, \
    {TL_IS_FLOP_RATE, TL_STD}, {TL_IS_BYTE_RATE, TL_STD}, {TL_IS_ROOFLINE_SHARE, TL_STD}, \
    {TL_IS_KERNEL_NAMES}
/* clang-format on */

static const tl_meaning by_name[] = {{TL_IS_NAME}, {0}};
static const tl_meaning running_share[] = {{TL_IS_RUNNING_SHARE}, {0}};

static const tl_join_rules timeline = {TL_JOIN_BY_KEY, by_name, TL_MEANINGS(TOTAL(TL_MS))};

static const tl_join_rules op_names = {
    TL_JOIN_BY_TIME,
    by_name,
    TL_MEANINGS(TOTAL(TL_MS), COUNT),
    .dropped = TL_MEANINGS(TOTAL(TL_US)),
    .dropped_from_variants = running_share,
};

static const tl_join_rules pytorch_kernels = {
    TL_JOIN_BY_TIME,
    by_name,
    TL_MEANINGS(TOTAL(TL_US), MEAN, COUNT),
    .dropped = TL_MEANINGS(RANGE, {TL_IS_CATEGORY}),
    .dropped_from_variants = running_share,
};

static const tl_join_rules rocprof_kernels = {
    TL_JOIN_BY_TIME,
    by_name,
    TL_MEANINGS(TOTAL(TL_MS), MEAN, COUNT),
    .dropped = TL_MEANINGS(TOTAL(TL_US), {0, TL_MEDIAN}, {0, TL_STD}, RANGE, {TL_IS_CATEGORY}),
    .dropped_from_variants = running_share,
};

static const tl_join_rules perfetto_kernels = {
    TL_JOIN_BY_TIME,
    by_name,
    TL_MEANINGS(TOTAL(TL_NS), MEAN, COUNT),
    .dropped = TL_MEANINGS({TL_IS_TIME_TEXT, TL_STATS}),
};

static const tl_join_rules jax_groups = {TL_JOIN_BY_TIME, by_name,
                                         TL_MEANINGS({TL_IS_DEVICE_TIME}, COUNT)};

static const tl_join_rules jax_stages = {
    TL_JOIN_BY_TIME,
    by_name,
    TL_MEANINGS({TL_IS_TOKEN_TIME}, {TL_IS_LAYER_TIME}, COUNT),
    .dropped_from_variants = running_share,
};

static const tl_join_rules op_shapes = {
    TL_JOIN_SPLIT,
    TL_MEANINGS({TL_IS_NAME}, ARGUMENTS),
    TL_MEANINGS(TOTAL(TL_US), MEAN, COUNT),
    .hidden = TL_MEANINGS(SELDOM_READ, {TL_IS_UID}),
};

static const tl_join_rules roofline = {
    TL_JOIN_ROOFLINE,
    by_name,
    TL_MEANINGS(TOTAL(TL_US), MEAN, COUNT, {TL_IS_FLOP_RATE, TL_MEAN}, {TL_IS_BYTE_RATE, TL_MEAN}),
    .dropped_from_variants =
        TL_MEANINGS({TL_IS_FLOPS}, {TL_IS_BYTES}, {TL_IS_INTENSITY}, ARGUMENTS),
    .hidden = TL_MEANINGS(SELDOM_READ, ARGUMENTS),
};

const tl_recipe tl_recipes[] = {
    {"gpu_timeline", "gpu_timeline", &timeline},
    {"gpu_timeline", "gpu_events_averages", &timeline},
    {"ops_summary", "ops_summary", &op_names},
    {"ops_summary", "kernel_launchers_summary", &op_names},
    {"ops_summary", "xla_summary", &op_names},
    {"ops_summary", "gpu_events_categorized_mean", &jax_groups},
    {"ops_summary", "xla_grouped", &jax_groups},
    {"ops_summary", "token_summary", &jax_stages},
    {"ops_summary", "stage_summary", &jax_stages},
    {"kernel_summary", "kernel_summary", &rocprof_kernels},
    {"kernel_summary", "kernel_summary", &pytorch_kernels},
    {"kernel_summary", "kernel_summary", &perfetto_kernels},
    {"kernel_summary", "token_kernel_summary", &jax_stages},
    {"kernel_summary", "path_summary", &jax_stages},
    {"ops_all", "ops_all", &op_shapes},
    {"ops_all", "ops_unique_args", &op_shapes},
    {"ops_all", "unified_perf_summary", &op_shapes},
    {"ops_all", "kernel_launchers_unique_args", &op_shapes, "launcher_args"},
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
