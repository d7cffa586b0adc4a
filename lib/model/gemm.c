#include "model/gemm.h"

typedef struct recipe {
    int left, right;
    /* Sets the sizes, and whatever differs from a plain product in the left operand's type. */
    void (*measure)(tl_call *call, const struct recipe *how, tl_gemm *gemm);
    bool bias;
    bool lists_scales; /* their types are parameters */
    int left_scale, right_scale;
    int optional_bias;       /* its position; or 0 */
    const char *computes_in; /* where that is not the left operand's type */
} recipe;

void tl_gemm_work(tl_call *call, tl_text type, const tl_gemm *gemm) {
    double outputs = gemm->m * gemm->n;
    double flops = 2 * outputs * gemm->k + gemm->bias * outputs;
    double bytes = gemm->m * gemm->k * gemm->left_width + gemm->k * gemm->n * gemm->right_width +
                   (outputs + gemm->bias * gemm->n) * gemm->output_width + gemm->scale_bytes;
    tl_matrix_work(call, type, gemm->batch * flops, gemm->batch * bytes + gemm->further_bytes);
}

void tl_note_gemm(tl_call *call, const tl_gemm *gemm) {
    tl_note_size(call, "M", gemm->m);
    tl_note_size(call, "N", gemm->n);
    tl_note_size(call, "K", gemm->k);
    tl_note_flag(call, "bias", gemm->bias);
}

static void require_inner_size(tl_call *call, double left, double right) {
    tl_require(call, left == right, TL_SIZES_DISAGREE);
}

static void plain(tl_call *call, const recipe *how, tl_gemm *gemm) {
    const double *left = tl_ranked(call, how->left, 2).sizes;
    const double *right = tl_ranked(call, how->right, 2).sizes;
    gemm->m = left[0];
    gemm->k = left[1];
    gemm->n = right[1];
    require_inner_size(call, gemm->k, right[0]);
}

/* The type of the output is not recorded; with 8-bit inputs it is nearly always 16 bits wide. */
static void widen_output(tl_call *call, tl_gemm *gemm) {
    if (gemm->left_width == 1)
        gemm->output_width = tl_assume(call, 2);
}

static void batched(tl_call *call, const recipe *how, tl_gemm *gemm) {
    const double *left = tl_ranked(call, how->left, 3).sizes;
    const double *right = tl_ranked(call, how->right, 3).sizes;
    gemm->batch = left[0];
    gemm->m = left[1];
    gemm->k = left[2];
    gemm->n = right[2];
    require_inner_size(call, gemm->k, right[1]);
    widen_output(call, gemm);
}

/* Shapes count pairs of 4-bit values. */
static void unpack_pairs(tl_call *call, const recipe *how, tl_gemm *gemm) {
    gemm->k *= 2;
    gemm->left_width /= 2;
    gemm->right_width = tl_width(call, how->right) / 2;
    gemm->output_width = tl_assume(call, 2);
}

/* Of a tensor or a list of them, whose type is not recorded. Block scales take a byte each. */
static double block_scale_bytes(tl_call *call, int argument) {
    tl_shapes scales = tl_shapes_of(call, argument);
    double count = 0;
    for (size_t i = 0; i < scales.count; i++)
        count += tl_elements(scales.items[i]);
    return count;
}

static void scaled(tl_call *call, const recipe *how, tl_gemm *gemm) {
    plain(call, how, gemm);
    widen_output(call, gemm);
    if (!tl_type_is_pair(tl_type(call, how->left)))
        return;
    unpack_pairs(call, how, gemm);
    gemm->scale_bytes =
        block_scale_bytes(call, how->left_scale) + block_scale_bytes(call, how->right_scale);
}

/* The weight is stored as (N, K). */
static void linear(tl_call *call, const recipe *how, tl_gemm *gemm) {
    gemm->m = tl_leading_size(call, how->left);
    gemm->k = tl_size(call, how->left, -1);
    gemm->n = tl_ranked(call, how->right, 2).sizes[0];
    gemm->right_width = tl_width(call, how->right);
    require_inner_size(call, gemm->k, tl_size(call, how->right, 1));
    widen_output(call, gemm);
}

/* However the weight is packed, its own size counts, and it has a scale for each column. */
static void weight_only(tl_call *call, const recipe *how, tl_gemm *gemm) {
    gemm->m = tl_leading_size(call, how->left);
    gemm->k = tl_size(call, how->left, -1);
    gemm->n = tl_size(call, how->right_scale, tl_shape_of(call, how->right_scale).rank > 1);
    gemm->right_width = 0;
    gemm->scale_bytes = tl_bytes(call, how->right) + tl_bytes(call, how->right_scale);
}

static void integer(tl_call *call, const recipe *how, tl_gemm *gemm) {
    plain(call, how, gemm);
    gemm->output_width = 4;
}

static void integer_linear(tl_call *call, const recipe *how, tl_gemm *gemm) {
    gemm->m = tl_leading_size(call, how->left);
    gemm->k = tl_size(call, how->left, -1);
    gemm->n = tl_size(call, how->right, 0);
    gemm->output_width = 4;
}

/* The weight is packed, so its own size counts. */
static void dynamically_quantised(tl_call *call, const recipe *how, tl_gemm *gemm) {
    (void)how;
    int matrices[2] = {TL_NO_ARGUMENT, TL_NO_ARGUMENT};
    for (int i = 0, found = 0; i < call->argument_count && found < 2; i++)
        if (!tl_is_list(call, i) && tl_shape_of(call, i).rank == 2)
            matrices[found++] = i;
    gemm->m = tl_size(call, matrices[0], 0);
    gemm->k = tl_size(call, matrices[0], 1);
    gemm->n = tl_size(call, matrices[1], 0);
    gemm->right_width = 0;
    gemm->scale_bytes = tl_bytes(call, matrices[1]);
}

static void engine(tl_call *call, const recipe *how, tl_gemm *gemm) {
    const double *left = tl_ranked(call, how->left, 2).sizes;
    bool as_stored = tl_flag(call, 4);
    gemm->m = left[!as_stored];
    gemm->k = left[as_stored];
    gemm->n = tl_size(call, how->right, tl_flag(call, 9));
    gemm->bias = tl_has(call, 14);
    gemm->right_width = tl_width(call, how->right);
    gemm->output_width = tl_width(call, 10);
}

static void engine_layer(tl_call *call, const recipe *how, tl_gemm *gemm) {
    plain(call, how, gemm);
    gemm->right_width = tl_width(call, how->right);
    gemm->output_width = tl_assume(call, 2);
}

/* Arguments 5, 6 and 7 say whether the left operand, the right one and the result are transposed.
 */
static void flagged(tl_call *call, const recipe *how, tl_gemm *gemm) {
    bool swapped = tl_optional_flag(call, 7);
    const double *left = tl_ranked(call, swapped ? how->right : how->left, 2).sizes;
    const double *right = tl_ranked(call, swapped ? how->left : how->right, 2).sizes;
    bool left_transposed = swapped ? !tl_optional_flag(call, 6) : tl_optional_flag(call, 5);
    bool right_transposed = swapped ? !tl_optional_flag(call, 5) : tl_optional_flag(call, 6);
    gemm->m = left[left_transposed];
    gemm->k = left[!left_transposed];
    gemm->n = right[!right_transposed];
    gemm->right_width = tl_width(call, how->right);
    widen_output(call, gemm);
}

/* Each block of 4-bit values has a scale. */
static void unpack_fp4(tl_call *call, const recipe *how, tl_gemm *gemm) {
    unpack_pairs(call, how, gemm);
    gemm->scale_bytes = ceil(gemm->k / TL_FP4_SCALE_BLOCK) *
                        (gemm->m * tl_width_or(call, tl_type(call, how->left_scale), 1) +
                         gemm->n * tl_width_or(call, tl_type(call, how->right_scale), 1));
}

static void flagged_fp4(tl_call *call, const recipe *how, tl_gemm *gemm) {
    flagged(call, how, gemm);
    unpack_fp4(call, how, gemm);
}

static void linear_fp4(tl_call *call, const recipe *how, tl_gemm *gemm) {
    gemm->m = tl_size(call, how->left, 0);
    gemm->k = tl_size(call, how->left, 1);
    gemm->n = tl_size(call, how->right, 0);
    unpack_fp4(call, how, gemm);
}

/* Its operands are recorded as bytes, and its scales are for smaller blocks. */
static void cutlass_fp4(tl_call *call, const recipe *how, tl_gemm *gemm) {
    linear_fp4(call, how, gemm);
    gemm->scale_bytes = tl_bytes(call, how->left_scale) + tl_bytes(call, how->right_scale);
}

/* The same, with the weight as (K, N). */
static void transposed_fp4(tl_call *call, const recipe *how, tl_gemm *gemm) {
    plain(call, how, gemm);
    unpack_pairs(call, how, gemm);
    gemm->scale_bytes = tl_bytes(call, how->left_scale) + tl_bytes(call, how->right_scale);
}

/* What an expanded operand's shape counts more than once. */
static double repeated_bytes(tl_call *call, int argument) {
    double repeats = tl_count(call, argument) - tl_stored_count(call, argument);
    return repeats > 0 ? repeats * tl_width(call, argument) : 0;
}

/* The first argument may be a row or a whole matrix, and is not read if its factor is 0. */
static double bias_beyond_rows(tl_call *call, const tl_gemm *gemm) {
    double elements = tl_optional_number(call, 3, 1) != 0 ? tl_stored_count(call, 0) : 0;
    return (elements - gemm->batch * gemm->n) * gemm->output_width;
}

static void evaluate(tl_call *call, const void *data) {
    const recipe *how = data;
    tl_text left = tl_type(call, how->left);
    tl_text right = tl_type(call, how->right);
    double width = tl_type_width(left);
    tl_gemm gemm = {.batch = 1,
                    .bias = how->bias || (how->optional_bias && tl_has(call, how->optional_bias)),
                    .left_width = width,
                    .right_width = width,
                    .output_width = width};
    how->measure(call, how, &gemm);
    if (how->bias)
        gemm.further_bytes = bias_beyond_rows(call, &gemm);
    if (how->measure == plain || how->measure == batched)
        gemm.further_bytes -= repeated_bytes(call, how->left) + repeated_bytes(call, how->right);
    tl_gemm_work(call, how->computes_in ? tl_text_of(how->computes_in) : left, &gemm);

    if (how->measure == batched)
        tl_note_size(call, "B", gemm.batch);
    tl_note_gemm(call, &gemm);
    tl_note_strides(call, "stride_A", how->left);
    tl_note_strides(call, "stride_B", how->right);
    if (how->measure == engine)
        TL_NOTE_TYPES(call, "dtype_A_B", left, right, tl_type(call, 10), tl_type(call, 18));
    else
        TL_NOTE_TYPES(call, "dtype_A_B", left, right);
    if (how->lists_scales) {
        tl_note_text(call, "dtype_scaleA", tl_type(call, how->left_scale));
        tl_note_text(call, "dtype_scaleB", tl_type(call, how->right_scale));
    }
    if (how->measure != batched)
        tl_note_size(call, "B", gemm.batch);
    tl_note_transposition(call);
}

#define GEMM(name, ...) TL_MODEL(name, "GEMM", "GEMM", evaluate, recipe, __VA_ARGS__)

const tl_model tl_gemm_models[] = {
    GEMM("mm", 0, 1, plain),
    GEMM("addmm", 1, 2, plain, .bias = true),
    GEMM("bmm", 0, 1, batched),
    GEMM("baddbmm", 1, 2, batched, .bias = true),
    GEMM("scaled_mm", 0, 1, scaled, .left_scale = 2, 3, 4),
    GEMM("scaled_mm_v2", 0, 1, scaled, .left_scale = 2, 5, 8),
    GEMM("sgl_scaled_mm", 0, 1, scaled, .left_scale = 2, 3, 5),
    GEMM("cutlass_mm", 1, 2, scaled, .left_scale = 3, 4, 5),
    GEMM("cutlass_azp_mm", 1, 2, scaled, .left_scale = 3, 4, 7),
    GEMM("cutlass_fp4_mm", 1, 2, cutlass_fp4, .left_scale = 3, 4, 6, "fp4"),
    GEMM("flashinfer_fp4_mm", 0, 1, transposed_fp4, .left_scale = 2, 3, .computes_in = "fp4"),
    GEMM("scaled_addmm", 1, 2, scaled, .bias = true, .left_scale = 3, 6),
    GEMM("linear_mm", 0, 1, linear),
    GEMM("quantising_mm", 0, 1, linear, .computes_in = "c10::Float8_e4m3fn"),
    GEMM("deep_gemm", 0, 2, linear),
    GEMM("skinny_mm", 1, 0, linear),
    GEMM("fp8_mm", 0, 1, scaled, .left_scale = 2, 3),
    GEMM("weight_only_mm", 0, 1, weight_only, .right_scale = 2),
    GEMM("int4_mm", 0, 1, weight_only, .right_scale = 3),
    GEMM("marlin_mm", 0, 2, weight_only, .right_scale = 4, 3),
    GEMM("int_mm", 0, 1, integer),
    GEMM("int8_mm", 0, 1, integer_linear),
    GEMM("dq_gemm", 0, 1, dynamically_quantised),
    GEMM("te_gemm", 0, 5, engine),
    GEMM("te2_gemm", 0, 1, engine_layer),
    GEMM("fp8_gemm", 0, 2, flagged, .lists_scales = true, 1, 3),
    GEMM("fp4_gemm", 0, 2, flagged_fp4, .lists_scales = true, 1, 3),
    GEMM("a4w4_gemm", 0, 1, linear_fp4, .lists_scales = true, 2, 3),
    {0},
};
