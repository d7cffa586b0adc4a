#include "formats/xplane/work.h"

#include <math.h>

#include "formats/xplane/fusion.h"
#include "stream/tags.h"
#include "json/value.h"

typedef struct {
    const char *category, *family; /* the family may be NULL */
    double flops, bytes;
    const char *unit; /* matrix or vector */
    const tl_element_type *type;
} figures;

static void put_figures(tl_buffer *tags, figures work) {
    tl_put_tag_text(tags, "category", tl_text_of(work.category));
    if (!isfinite(work.flops + work.bytes))
        return;
    if (work.family)
        tl_put_tag_text(tags, "family", tl_text_of(work.family));
    tl_put_tag_double(tags, "flops", work.flops);
    tl_put_tag_double(tags, "moved", work.bytes);
    if (work.type->precision)
        tl_put_format(tags, "\tspec=\"%s_%s\"", work.unit, work.type->precision);
}

static void put_flag(tl_buffer *tags, const char *key, bool value) {
    tl_put_tag(tags, key, value ? TL_TEXT("true") : TL_TEXT("false"));
}

static void put_list(tl_buffer *tags, const char *key, tl_hlo_numbers numbers) {
    tl_put_tag(tags, key, TL_TEXT(""));
    tl_put_hlo_numbers(tags, numbers, "[]");
}

static bool is_fp8(const tl_element_type *type) {
    return type->precision && strcmp(type->precision, "fp8") == 0;
}

/* ---- Matrix products ---- */

enum { LHS_CONTRACTING, RHS_CONTRACTING, LHS_BATCH, RHS_BATCH, DOT_LIST_COUNT };

static const char *const dot_list_names[DOT_LIST_COUNT] = {
    "lhs_contracting_dimensions",
    "rhs_contracting_dimensions",
    "lhs_batch_dimensions",
    "rhs_batch_dimensions",
};

typedef struct {
    tl_hlo_numbers lists[DOT_LIST_COUNT];
    double beta;      /* the factor of the matrix that is added */
    bool adds_vector; /* the epilogue adds a bias */
} product;

static product product_of_dot(const Hlo__DotDimensions *dot) {
    if (!dot)
        return (product){0};
    return (product){{
        {dot->lhs_contracting, dot->n_lhs_contracting},
        {dot->rhs_contracting, dot->n_rhs_contracting},
        {dot->lhs_batch, dot->n_lhs_batch},
        {dot->rhs_batch, dot->n_rhs_batch},
    }};
}

/* A library call has its dimension numbers in JSON. */
static bool read_library_product(const tl_hlo_op *op, product *gemm) {
    tl_json_document document = {0};
    tl_json config = tl_json_parse(&document, op->backend_config);
    if (tl_json_member(config, "gemm_backend_config").document)
        config = tl_json_member(config, "gemm_backend_config");
    tl_json numbers = tl_json_member(config, "dot_dimension_numbers");
    for (size_t i = 0; i < DOT_LIST_COUNT; i++) {
        tl_json list = tl_json_member(numbers, dot_list_names[i]);
        int64_t *items =
            tl_unpacker_allocate(&op->programs->unpacker, tl_json_size(list), sizeof *items);
        gemm->lists[i] = (tl_hlo_numbers){items, 0};
        TL_JSON_EACH(item, list)
            items[gemm->lists[i].count++] = tl_json_integer(item, -1);
    }
    gemm->beta = tl_json_double(tl_json_member(config, "beta"), 0);
    gemm->adds_vector = tl_text_starts(tl_json_raw(tl_json_member(config, "epilogue")), "\"BIAS");
    bool found = tl_json_type_of(numbers) == TL_JSON_OBJECT;
    tl_json_free(&document);
    return found;
}

typedef struct {
    double batch, contracting, free;
} factors;

/* False if a list names a dimension that the operand lacks, or one twice. */
static bool factor(const tl_hlo_shape *operand, tl_hlo_numbers contracting, tl_hlo_numbers batch,
                   factors *result) {
    enum { MOST_DIMENSIONS = 64 };
    if (operand->dims.count > MOST_DIMENSIONS || !operand->type->bits)
        return false;
    uint64_t used = 0;
    *result = (factors){1, 1, 1};
    for (size_t i = 0; i < contracting.count + batch.count; i++) {
        bool contracts = i < contracting.count;
        int64_t axis = contracts ? contracting.items[i] : batch.items[i - contracting.count];
        if ((uint64_t)axis >= operand->dims.count || used >> axis & 1)
            return false;
        used |= UINT64_C(1) << axis;
        *(contracts ? &result->contracting : &result->batch) *= (double)operand->dims.items[axis];
    }
    for (size_t axis = 0; axis < operand->dims.count; axis++)
        if (!(used >> axis & 1))
            result->free *= (double)operand->dims.items[axis];
    return true;
}

static bool is_column_major(const tl_hlo_shape *shape) {
    const int64_t *order = shape->minor_to_major.items;
    for (size_t i = 1; i < shape->minor_to_major.count; i++)
        if (order[i - 1] == 0 && order[i] == 1)
            return true;
    return false;
}

static void put_product_types(tl_buffer *tags, const tl_element_type *a, const tl_element_type *b) {
    const char *first = is_fp8(a) ? "fp8" : a->xla;
    tl_put_format(tags, "\tparam.dtype_A_B=[\"%s\",\"%s\"]", first, is_fp8(b) ? "fp8" : b->xla);
    bool renamed = strcmp(first, "f32") == 0 || strcmp(first, "f16") == 0;
    tl_put_tag_text(tags, "param.simulation_dtype", tl_text_of(renamed ? a->precision : first));
}

static void put_product(tl_buffer *tags, const tl_hlo_op *op, const product *gemm) {
    factors lhs;
    factors rhs;
    if (op->operand_count < 2 ||
        !factor(&op->operands[0], gemm->lists[LHS_CONTRACTING], gemm->lists[LHS_BATCH], &lhs) ||
        !factor(&op->operands[1], gemm->lists[RHS_CONTRACTING], gemm->lists[RHS_BATCH], &rhs))
        return;
    for (size_t i = 0; i < DOT_LIST_COUNT; i++)
        if (gemm->lists[i].count)
            put_list(tags, dot_list_names[i], gemm->lists[i]);
    bool adds_matrix = gemm->beta != 0;
    bool bias = adds_matrix || gemm->adds_vector;
    double outputs = lhs.batch * lhs.free * rhs.free;
    double bytes = tl_hlo_bytes(&op->operands[0]) + tl_hlo_bytes(&op->operands[1]) +
                   tl_hlo_bytes(&op->result) * (1 + adds_matrix) +
                   (gemm->adds_vector ? ceil(rhs.free * op->result.type->bits / 8) : 0);
    put_figures(tags, (figures){"GEMM", "GEMM", outputs * (2 * lhs.contracting + bias), bytes,
                                "matrix", op->operands[0].type});
    /* M and N are those of the row-major product, as for PyTorch. */
    bool as_written = !is_column_major(&op->result);
    tl_put_tag_double(tags, "param.B", lhs.batch);
    tl_put_tag_double(tags, "param.M", as_written ? lhs.free : rhs.free);
    tl_put_tag_double(tags, "param.N", as_written ? rhs.free : lhs.free);
    tl_put_tag_double(tags, "param.K", lhs.contracting);
    put_flag(tags, "param.bias", bias);
    put_product_types(tags, op->operands[0].type, op->operands[1].type);
}

static void put_dot(tl_buffer *tags, const tl_hlo_op *op) {
    product gemm = product_of_dot(op->fields->dot);
    put_product(tags, op, &gemm);
}

static void put_library_product(tl_buffer *tags, const tl_hlo_op *op) {
    product gemm;
    if (!read_library_product(op, &gemm))
        return;
    tl_put_tag_double(tags, "beta", gemm.beta);
    put_product(tags, op, &gemm);
}

/* ---- Convolutions ---- */

enum { RESULT = -1 };

/* Where a call has the filter and the output: an operand's number, or RESULT. */
typedef struct {
    const char *target, *category;
    int filter, output;
} convolution;

static const convolution convolutions[] = {
    {"__cudnn$convForward", "CONV_fwd", 1, RESULT},
    {"__cudnn$convBiasActivationForward", "CONV_fwd", 1, RESULT},
    {"__cudnn$convBackwardInput", "CONV_bwd", 1, 0},
    {"__cudnn$convBackwardFilter", "CONV_bwd", RESULT, 1},
};

static void put_convolution(tl_buffer *tags, const tl_hlo_op *op, const convolution *call) {
    if (op->operand_count < 2 || !op->fields->convolution)
        return;
    const tl_hlo_shape *first = &op->operands[0];
    const tl_hlo_shape *filter = call->filter == RESULT ? &op->result : &op->operands[call->filter];
    const tl_hlo_shape *output = call->output == RESULT ? &op->result : &op->operands[call->output];
    int64_t axis = op->fields->convolution->kernel_output_feature;
    if ((uint64_t)axis >= filter->dims.count || first->dims.count < 2)
        return;
    double channels = (double)filter->dims.items[axis];
    bool bias = op->operand_count > 2;
    double flops = tl_hlo_elements(output) * (2 * tl_hlo_elements(filter) / channels + bias);
    double bytes = tl_hlo_bytes(first) + tl_hlo_bytes(&op->operands[1]) +
                   tl_hlo_bytes(&op->result) + (bias ? channels * first->type->bits / 8 : 0);
    tl_put_tag_integer(tags, "kernel_output_feature_dimension", axis);
    put_figures(tags, (figures){call->category, "CONV", flops, bytes, "matrix", first->type});
    tl_put_format(tags, "\tparam.convNd=\"conv%zud\"", first->dims.count - 2);
    put_list(tags, "param.input_shape", first->dims);
    put_list(tags, "param.filter_shape", filter->dims);
    put_list(tags, "param.output_shape", op->result.dims);
    put_flag(tags, "param.bias", bias);
    tl_put_tag_double(tags, "param.bytes_per_element", first->type->bits / 8.0);
    put_flag(tags, "param.transposed_conv", false);
}

/* ---- Transformer Engine's fused attention ---- */

/* One of Q, K and V, which is [B, N, H, d], or [B, N, 2 or 3, H, d] if it is packed with others. */
typedef struct {
    double batch, tokens, heads, width;
    const tl_element_type *type;
} attention_input;

static bool read_attention_input(const tl_hlo_shape *shape, attention_input *input) {
    size_t rank = shape->dims.count;
    const int64_t *dims = shape->dims.items;
    if (rank != 4 && rank != 5)
        return false;
    *input = (attention_input){(double)dims[0], (double)dims[1], (double)dims[rank - 2],
                               (double)dims[rank - 1], shape->type};
    return true;
}

static double elements_of(attention_input input) {
    return input.batch * input.tokens * input.heads * input.width;
}

/* The configuration is not JSON: "{attn_heads = 16 : i64, mask_type = 2 : i64, ...}". */
static bool is_causal(tl_text config) {
    static const char key[] = "mask_type = ";
    const char *at = tl_text_find(config, key);
    if (!at)
        return false;
    tl_text value = tl_text_after(tl_text_between(at, tl_text_end(config)), strlen(key));
    return value.size > 1 && value.data[0] >= '2' && value.data[0] <= '5' &&
           !tl_is_digit(value.data[1]);
}

static const char *torch_name(const tl_element_type *type) {
    static const char *const names[][2] = {
        {"f32", "float"}, {"f64", "double"}, {"f16", "c10::half"}, {"bf16", "c10::bfloat16"}};
    for (size_t i = 0; i < TL_COUNT_OF(names); i++)
        if (strcmp(type->xla, names[i][0]) == 0)
            return names[i][1];
    return is_fp8(type) ? "fp8" : type->xla;
}

static void put_attention_parameters(tl_buffer *tags, const tl_hlo_op *op, attention_input q,
                                     attention_input k, attention_input v) {
    tl_put_tag_double(tags, "param.B", q.batch);
    tl_put_tag_double(tags, "param.N_Q", q.tokens);
    tl_put_tag_double(tags, "param.H_Q", q.heads);
    tl_put_tag_double(tags, "param.N_KV", k.tokens);
    tl_put_tag_double(tags, "param.H_KV", k.heads);
    tl_put_tag_double(tags, "param.d_h_qk", q.width);
    tl_put_tag_double(tags, "param.d_h_v", v.width);
    tl_put_tag(tags, "param.bias", TL_TEXT("["));
    if (op->operand_count > 3)
        tl_put_hlo_numbers(tags, op->operands[3].dims, "[]");
    tl_put_format(tags, "]\tparam.dtype_A_B=[\"%s\",\"%s\"]", torch_name(q.type),
                  torch_name(k.type));
    put_flag(tags, "param.causal", is_causal(op->backend_config));
    put_flag(tags, "param.flash_impl", true);
    put_flag(tags, "param.fused", true);
    tl_put_tag_double(tags, "param.bytes_per_element", q.type->bits / 8.0);
}

static void put_attention(tl_buffer *tags, const tl_hlo_op *op) {
    if (op->operand_count < 3)
        return;
    size_t k_place = op->operands[0].dims.count == 5 ? 0 : 1;
    size_t v_place = op->operands[k_place].dims.count == 5 ? k_place : 2;
    attention_input q;
    attention_input k;
    attention_input v;
    if (!read_attention_input(&op->operands[0], &q) ||
        !read_attention_input(&op->operands[k_place], &k) ||
        !read_attention_input(&op->operands[v_place], &v))
        return;
    bool backward = tl_text_has(op->target, "backward");
    double pairs = 2 * q.batch * q.heads * q.tokens * k.tokens;
    double widths = q.width + v.width;
    double flops = backward ? pairs * (3 * q.width + 2 * v.width) +
                                  q.batch * k.tokens * widths * (q.heads / k.heads - 1)
                            : pairs * widths;
    if (is_causal(op->backend_config) && q.tokens == k.tokens)
        flops /= 2;
    double elements = (elements_of(q) + elements_of(k) + elements_of(v)) * (1 + backward) +
                      q.batch * q.tokens * q.heads * v.width;
    put_figures(tags, (figures){backward ? "SDPA_bwd" : "SDPA_fwd", "SDPA", flops,
                                elements * q.type->bits / 8, "matrix", q.type});
    put_attention_parameters(tags, op, q, k, v);
}

static bool is_attention(tl_text target) {
    return tl_text_has(target, "te_fused_attn_forward_ffi") ||
           tl_text_has(target, "te_fused_attn_backward_ffi");
}

/* ---- Choosing a model ---- */

static void put_fusion(tl_buffer *tags, const tl_hlo_op *op) {
    const tl_hlo_fusion *fusion = tl_hlo_fusion_survey(op);
    tl_hlo_op dot;
    if (fusion->dot) {
        if (tl_hlo_op_read(&dot, op->programs, op->program, fusion->dot))
            put_dot(tags, &dot);
    } else if (fusion->category) {
        put_figures(tags, (figures){fusion->category, NULL, fusion->flops,
                                    tl_hlo_operand_bytes(op, true) + fusion->output_bytes, "vector",
                                    op->result.type});
    }
}

void tl_put_hlo_work(tl_buffer *tags, const tl_hlo_op *op) {
    if (tl_text_is(op->opcode, "fusion") && op->called)
        put_fusion(tags, op);
    else if (tl_text_is(op->opcode, "dot"))
        put_dot(tags, op);
    else if (tl_text_is(op->opcode, "convolution"))
        put_convolution(tags, op, &convolutions[0]);
    else if (tl_text_is(op->target, "__cublas$gemm") ||
             tl_text_starts(op->target, "__cublas$lt$matmul"))
        put_library_product(tags, op);
    else if (is_attention(op->target))
        put_attention(tags, op);
    for (size_t i = 0; i < TL_COUNT_OF(convolutions); i++)
        if (tl_text_starts(op->target, convolutions[i].target))
            put_convolution(tags, op, &convolutions[i]);
}
