/* The linear layers of serving engines, whose weights are stored as (N, K) and often quantised. */
#include "model/gemm.h"

static const char bfloat16[] = "c10::bfloat16";

typedef struct {
    tl_gemm gemm;
    tl_text output_type, compute_type;
} layer;

typedef struct {
    void (*adjust)(tl_call *call, layer *op); /* may be NULL */
    int scales; /* where those of the input are, with those of the weight next; or 0 */
} recipe;

static void set_output(layer *op, tl_text type) {
    op->output_type = type;
    op->gemm.output_width = tl_type_width(type);
}

static void unquantised(tl_call *call, layer *op) {
    op->gemm.bias = tl_optional_shape(call, 2).rank > 0;
    op->output_type = tl_type(call, 2).data ? tl_type(call, 2) : TL_TEXT("");
    op->gemm.output_width = tl_width(call, op->gemm.bias ? 2 : 1);
}

static void biased(tl_call *call, layer *op) {
    op->gemm.bias = tl_optional_shape(call, 2).rank > 0;
    set_output(op, tl_type(call, 0));
}

static void atomic(tl_call *call, layer *op) {
    if (call->argument_count <= 3)
        return;
    set_output(op, tl_type(call, 3));
    if (!op->output_type.size)
        op->gemm.output_width = op->gemm.left_width;
}

static void assembly(tl_call *call, layer *op) {
    set_output(op, tl_type(call, isnan(tl_width(call, 2)) ? 0 : 2));
}

static void fp4_weights(layer *op) {
    op->gemm.right_width = 0.5;
    op->compute_type = TL_TEXT("fp4");
}

static void fp4(tl_call *call, layer *op) {
    (void)call;
    op->gemm.k *= 2;
    op->gemm.left_width = 0.5;
    fp4_weights(op);
}

static void batched_fp4(tl_call *call, layer *op) {
    const double *input = tl_ranked(call, 0, 3).sizes;
    op->gemm.batch = input[0];
    op->gemm.m = input[1];
    op->gemm.n = tl_size(call, 1, 1);
    fp4_weights(op);
}

/* The input has its batch first or second. */
static void batched_8_bits(tl_call *call, layer *op) {
    op->gemm.batch = tl_size(call, 1, 0);
    op->gemm.m = tl_size(call, 0, tl_size(call, 0, 0) == op->gemm.batch);
    op->gemm.n = tl_size(call, 1, 1);
    op->gemm.k = tl_size(call, 0, 2);
    op->compute_type = tl_type(call, 1);
}

static void note_block(tl_call *call, const char *name, double size, int scales, int dimension) {
    double blocks = tl_shape_of(call, scales).rank ? tl_size(call, scales, dimension) : 0;
    tl_note_size(call, name, ceil(tl_ratio(size, blocks)));
}

static void note_scales(tl_call *call, int scales, const tl_gemm *gemm) {
    if (call->argument_count > scales + 1) {
        tl_note_text(call, "quant_scheme", TL_TEXT("a8w8_blockscale"));
        tl_note_text(call, "quant_granularity", TL_TEXT("per_block"));
        note_block(call, "block_k", gemm->k, scales, -1);
        note_block(call, "block_n", gemm->n, scales + 1, 0);
        tl_note_text(call, "scale_dtype", tl_type(call, scales));
    }
    tl_note_shape(call, "output_shape", (tl_shape){(double[]){gemm->m, gemm->n}, 2});
    tl_note_text(call, "output_dtype", tl_text_of(bfloat16));
}

static void evaluate(tl_call *call, const void *data) {
    const recipe *how = data;
    layer op = {{.batch = 1, .left_width = tl_width(call, 0), .right_width = tl_width(call, 1)}};
    op.gemm.m = tl_leading_size(call, 0);
    op.gemm.n = tl_size(call, 1, 0);
    op.gemm.k = tl_size(call, 0, -1);
    op.compute_type = tl_type(call, 0);
    set_output(&op, tl_text_of(bfloat16));
    if (how->adjust)
        how->adjust(call, &op);
    call->cost.inferred = op.output_type.data == bfloat16;
    tl_gemm_work(call, op.compute_type, &op.gemm);

    if (how->adjust != unquantised)
        tl_note_size(call, "B", op.gemm.batch);
    tl_note_gemm(call, &op.gemm);
    TL_NOTE_TYPES(call, "dtype_A_B", tl_type(call, 0), tl_type(call, 1), op.output_type);
    if (how->adjust == unquantised)
        tl_note_size(call, "B", op.gemm.batch);
    if (how->scales)
        note_scales(call, how->scales, &op.gemm);
    tl_note_transposition(call);
}

#define GEMM(name, ...) TL_MODEL(name, "GEMM", "GEMM", evaluate, recipe, __VA_ARGS__)

const tl_model tl_linear_models[] = {
    GEMM("gemm_w8a8", .scales = 2),
    GEMM("gemm_w8a8_asm", .scales = 3),
    GEMM("gemm_linear", unquantised),
    GEMM("gemm_a16", biased),
    GEMM("gemm_a16_atomic", atomic),
    GEMM("gemm_a16_asm", assembly),
    GEMM("gemm_fp4", fp4),
    GEMM("bmm_fp4", batched_fp4),
    GEMM("bmm_w8", batched_8_bits),
    {0},
};
