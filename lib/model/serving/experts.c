/* Mixtures of experts. Routing is not recorded, so it is taken to be uniform. */
#include "model/model.h"
#include "stream/tags.h"

/* Which of an expert's two products a kernel does. */
enum { UP = 1, DOWN = 2, FUSED = UP | DOWN };

/* The parameters that follow the sizes. */
enum { GATED = 1, WEIGHT_TYPE = 2, OUTPUT_TYPE = 4 };

typedef struct {
    double tokens, top_k, experts, hidden, inner;
    bool gated;
    double packing; /* weights in one stored element */
    tl_text input_type, weight_type, output_type;
    double unknown_input_width;
} mixture;

typedef struct {
    int stages;
    void (*read)(tl_call *call, mixture *op);
    int noted;
    bool computes_in_weight_type;
} recipe;

/* Shapes here count single 4-bit values. */
static double logical_width(tl_call *call, tl_text type, double assumed, double packing) {
    bool four_bits = tl_text_is_any_case(type, "c10::Float4_e2m1fn_x2") || tl_text_is(type, "FP4");
    return four_bits ? 0.5 : tl_width_or(call, type, assumed) / fmax(packing, 1);
}

/* The expected number of experts that some token visits. */
static double active_experts(tl_call *call, double experts, double top_k, double tokens) {
    tl_require(call, experts > 0, TL_ZERO_SIZE);
    return tl_assume(call, experts * (1 - pow(1 - fmin(top_k, experts) / experts, tokens)));
}

static void read_weights(tl_call *call, int first, mixture *op) {
    const double *up = tl_ranked(call, first, 3).sizes;
    const double *down = tl_ranked(call, first + 1, 3).sizes;
    op->tokens = tl_size(call, 0, 0);
    op->experts = up[0];
    op->hidden = down[1];
    op->packing = tl_quotient(call, op->hidden, up[2]);
    op->inner = op->packing * down[2];
    op->gated = up[1] == 2 * op->inner;
}

static void fused(tl_call *call, mixture *op) {
    read_weights(call, 1, op);
    op->top_k = tl_size(call, 3, 1);
}

static void fused_assembly(tl_call *call, mixture *op) {
    read_weights(call, 2, op);
    op->top_k = tl_number(call, 8);
    op->input_type = tl_type(call, 1);
    op->weight_type = tl_type(call, 2);
    op->unknown_input_width = 1;
}

static void composable_up(tl_call *call, mixture *op) {
    read_weights(call, 1, op);
    op->top_k = tl_size(call, 6, 1);
    op->output_type = tl_type(call, 6);
}

static void composable_down(tl_call *call, mixture *op) {
    read_weights(call, 1, op);
    op->top_k = tl_size(call, 0, 1);
    op->weight_type = tl_type(call, 2);
    op->output_type = tl_type(call, 6);
}

static void tiled_up(tl_call *call, mixture *op) {
    const double *input = tl_ranked(call, 0, 2).sizes;
    op->tokens = input[0];
    op->hidden = input[1];
    op->experts = tl_size(call, 1, 0);
    op->top_k = tl_size(call, 2, 1);
    op->inner = tl_size(call, 2, 2);
    op->gated = tl_size(call, 1, 1) == 2 * op->inner;
    op->packing = tl_quotient(call, op->hidden, tl_size(call, 1, 2));
    op->output_type = tl_type(call, 2);
}

static void tiled_down(tl_call *call, mixture *op) {
    const double *input = tl_ranked(call, 0, 3).sizes;
    op->tokens = input[0];
    op->top_k = input[1];
    op->inner = input[2];
    op->experts = tl_size(call, 1, 0);
    op->hidden = tl_size(call, 1, 1);
    op->packing = tl_quotient(call, op->inner, tl_size(call, 1, 2));
    op->output_type = tl_type(call, 2);
}

/* A pseudo op has the arguments of the whole layer, and the rest in tags. */
static void read_pseudo_op(tl_call *call, mixture *op) {
    op->tokens = tl_size(call, 0, 0);
    op->hidden = tl_size(call, 0, 1);
    op->top_k = tl_tag_double(call->tags, "MoE topk", NAN);
    tl_require(call, op->top_k >= 0, "no top-k recorded");
    tl_text gated = tl_tag_text(call->tags, "MoE GEMM gated", &call->scratch);
    if (gated.data)
        op->gated = tl_text_is_any_case(gated, "true") || tl_text_is(gated, "1");
}

static void triton(tl_call *call, mixture *op) {
    read_pseudo_op(call, op);
    op->inner = op->hidden;
    op->experts = tl_size(call, 1, 1);
    tl_text kernel = call->op->first_kernel;
    bool eight_bits = tl_text_has_any_case(kernel, "fp8") || tl_text_has_any_case(kernel, "e4m3");
    op->weight_type = tl_text_has_any_case(kernel, "fp4") ? TL_TEXT("FP4")
                      : eight_bits                        ? TL_TEXT("FP8")
                                                          : op->input_type;
}

static void int4_up(tl_call *call, mixture *op) {
    op->gated = true;
    read_pseudo_op(call, op);
    op->experts = tl_size(call, 1, 0);
    op->inner = floor(tl_size(call, 1, 1) / (1 + op->gated));
    op->weight_type = TL_TEXT("FP4");
}

static void int4_down(tl_call *call, mixture *op) {
    read_pseudo_op(call, op);
    op->experts = tl_size(call, 2, 0);
    op->inner = 2 * tl_size(call, 2, 2);
    op->weight_type = TL_TEXT("FP4");
}

static tl_flops_bytes mixture_work(tl_call *call, int stages, const mixture *op) {
    double matrices = (stages & UP ? 1 + op->gated : 0) + (stages & DOWN ? 1 : 0);
    double weights = op->hidden * op->inner * matrices;
    double outer = op->tokens * op->hidden;
    double inner = op->tokens * op->top_k * op->inner;
    double combining = stages == FUSED ? outer * (2 * op->top_k - 1) : 0;
    double input_width = logical_width(call, op->input_type, op->unknown_input_width, 1);
    return (tl_flops_bytes){2 * op->tokens * op->top_k * weights + combining,
                            (stages & UP ? outer : inner) * input_width +
                                active_experts(call, op->experts, op->top_k, op->tokens) * weights *
                                    logical_width(call, op->weight_type, 1, op->packing) +
                                (stages & DOWN ? outer : inner) *
                                    logical_width(call, op->output_type, 2, 1)};
}

static void evaluate(tl_call *call, const void *data) {
    const recipe *how = data;
    mixture op = {.input_type = tl_type(call, 0),
                  .weight_type = tl_type(call, 1),
                  .output_type = tl_type(call, 0),
                  .unknown_input_width = 2};
    how->read(call, &op);
    tl_flops_bytes work = mixture_work(call, how->stages, &op);
    tl_matrix_work(call, how->computes_in_weight_type ? op.weight_type : op.input_type, work.flops,
                   work.bytes);
    tl_note_size(call, "num_tokens", op.tokens);
    tl_note_size(call, "hidden_dim", op.hidden);
    tl_note_size(call, "inter_dim", op.inner);
    tl_note_size(call, "num_experts", op.experts);
    tl_note_size(call, "topk", op.top_k);
    if (how->noted & GATED)
        tl_note_flag(call, "gated", op.gated);
    tl_note_text(call, "input_dtype", op.input_type);
    if (how->noted & WEIGHT_TYPE)
        tl_note_text(call, "weight_dtype", op.weight_type);
    if (how->noted & OUTPUT_TYPE)
        tl_note_text(call, "output_dtype", op.output_type);
}

/* SGLang launches one kernel for either product. */
static void grouped(tl_call *call, const void *how) {
    (void)how;
    const double *weights = tl_ranked(call, 1, 3).sizes;
    const double *routes = tl_ranked(call, 8, 2).sizes;
    double m = routes[0] * routes[1];
    double n = weights[1];
    double k = weights[2];
    tl_text output_type = tl_type(call, tl_type(call, 3).size ? 3 : 0);
    double active = active_experts(call, weights[0], routes[1], routes[0]);
    tl_matrix_work(call, tl_type(call, 1), 2 * m * n * k,
                   m * k * logical_width(call, tl_type(call, 0), 2, 1) +
                       active * n * k * logical_width(call, tl_type(call, 1), 1, 1) +
                       m * n * logical_width(call, output_type, 2, 1));
    tl_note_size(call, "m_work", m);
    tl_note_size(call, "num_tokens", routes[0]);
    tl_note_size(call, "topk", routes[1]);
    tl_note_size(call, "N", n);
    tl_note_size(call, "K", k);
    tl_note_size(call, "num_experts", weights[0]);
    tl_note_text(call, "input_dtype", tl_type(call, 0));
    tl_note_text(call, "weight_dtype", tl_type(call, 1));
    tl_note_text(call, "output_dtype", output_type);
}

#define WHOLE(name, ...)                                                                           \
    TL_MODEL(name, "MoE_fused", "MoE_fused", evaluate, recipe, FUSED, __VA_ARGS__)
#define HALF(name, ...) TL_MODEL(name, "MoE_unfused", "MoE_unfused", evaluate, recipe, __VA_ARGS__)

const tl_model tl_expert_models[] = {
    WHOLE("moe_fused", fused, GATED | WEIGHT_TYPE),
    WHOLE("moe_triton", fused, GATED | WEIGHT_TYPE, .computes_in_weight_type = true),
    WHOLE("moe_fused_asm", fused_assembly, GATED | WEIGHT_TYPE | OUTPUT_TYPE),
    HALF("moe_fly_up", UP, fused, GATED | WEIGHT_TYPE, .computes_in_weight_type = true),
    HALF("moe_fly_down", DOWN, fused, GATED | WEIGHT_TYPE, .computes_in_weight_type = true),
    HALF("moe_ck_up", UP, composable_up, GATED | WEIGHT_TYPE),
    HALF("moe_ck_down", DOWN, composable_down, WEIGHT_TYPE),
    HALF("moe_tile_up", UP, tiled_up, GATED | WEIGHT_TYPE | OUTPUT_TYPE),
    HALF("moe_tile_down", DOWN, tiled_down, WEIGHT_TYPE | OUTPUT_TYPE),
    HALF("moe_triton_up", UP, triton, GATED | WEIGHT_TYPE, .computes_in_weight_type = true),
    HALF("moe_triton_down", DOWN, triton, GATED | WEIGHT_TYPE, .computes_in_weight_type = true),
    HALF("moe_int4_up", UP, int4_up, GATED),
    HALF("moe_int4_down", DOWN, int4_down),
    {"moe_grouped", "MoE_unfused", "MoE_unfused", grouped},
    {0},
};
