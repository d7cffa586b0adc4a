/* Attention over a paged cache. Shapes do not show how long a step's requests are, but the cost is
 * linear in sums that the step's label gives. */
#include "model/model.h"
#include "stream/tags.h"
#include "tree/step_label.h"

enum { ROTARY_CHANNELS = 64, LATENT_CHANNELS = 512, V4_WINDOW = 128 };

/* The sums of q, k, q * q and q * k over requests. */
typedef struct {
    double sq, sk, sqsq, sqsk;
} sums;

typedef struct {
    sums context, generation;
    double queries, heads, keys, key_heads, head_size, value_size;
    tl_text query_type, cache_type;
    bool latent;          /* one cached vector is both key and value */
    bool without_prefill; /* the step's context requests go to another op */
    double window;        /* the most keys that a generated token reads; 0 or less for all */
    bool sparse;          /* the window also holds for context requests */
    bool notes_window, hides_cache_type;
} paged;

typedef struct {
    void (*read)(tl_call *call, paged *op);
} recipe;

static sums sums_of(tl_step_side side) {
    return (sums){(double)side.sq, (double)side.sk, (double)side.sqsq, (double)side.sqsk};
}

static paged read_step(tl_call *call) {
    tl_step_label label =
        tl_parse_step_label(tl_tag_text(call->tags, "annotation", &call->scratch));
    tl_require(call, label.has_sums, "no detailed step label");
    return (paged){sums_of(label.context), sums_of(label.generation)};
}

static void read_query(tl_call *call, int argument, paged *op) {
    const double *sizes = tl_ranked(call, argument, 3).sizes;
    op->queries = sizes[0];
    op->heads = sizes[1];
    op->head_size = sizes[2];
    op->query_type = tl_type(call, argument);
}

static void query_and_key(tl_call *call, paged *op) {
    read_query(call, 0, op);
    op->keys = tl_size(call, 1, -3);
    op->key_heads = tl_size(call, 1, -2);
    op->value_size = tl_size(call, 1, -1);
    tl_text passed_up = tl_tag_text(call->tags, "kv_type", &call->scratch);
    op->cache_type = passed_up.size ? passed_up : tl_type(call, 1);
}

static void query_key_and_value(tl_call *call, paged *op) {
    query_and_key(call, op);
    if (tl_optional_shape(call, 2).rank)
        op->value_size = tl_size(call, 2, -1);
}

static void ragged(tl_call *call, paged *op) {
    read_query(call, 2, op);
    op->keys = op->context.sk + op->generation.sk;
    op->key_heads = tl_size(call, 3, -2);
    op->value_size = tl_size(call, 4, -1);
    op->cache_type = tl_type(call, 3);
    op->hides_cache_type = true;
}

static void decode_only(paged *op) {
    op->context = (sums){0};
    op->keys = op->generation.sk;
    op->value_size = op->head_size;
    op->notes_window = true;
}

static void gluon(tl_call *call, paged *op) {
    read_query(call, 0, op);
    decode_only(op);
    op->key_heads = tl_size(call, 2, 1);
    op->cache_type = tl_type(call, 2);
    op->window = tl_optional_number(call, 19, 0);
}

static void latent_decode(tl_call *call, paged *op) {
    query_and_key(call, op);
    op->latent = true;
    op->value_size = op->head_size - ROTARY_CHANNELS;
    op->without_prefill = op->queries < op->context.sq;
    tl_require(call, op->value_size > 0, "a head too small for latent attention");
}

static void latent_top_k(tl_call *call, paged *op) {
    query_and_key(call, op);
    op->latent = op->sparse = true;
    op->value_size = LATENT_CHANNELS;
    op->window = tl_size(call, 2, -1);
}

static bool is_v4_pro(tl_call *call) {
    return tl_text_has_any_case(tl_tag_text(call->tags, "v4_model_name", &call->scratch),
                                "deepseek-v4-pro");
}

/* The geometry of DeepSeek-V4 is in tags of its pseudo op. */
static void v4_sliding(tl_call *call, paged *op) {
    tl_shape query = tl_optional_shape(call, 0);
    op->queries = query.rank && query.sizes[0] > 0 ? query.sizes[0] : op->generation.sq;
    double shards = fmax(tl_tag_double(call->tags, "v4_tp", 1), 1);
    op->heads = tl_tag_double(call->tags, "v4_H_Q", 0);
    if (!(op->heads > 0))
        op->heads = fmax(floor((is_v4_pro(call) ? 128 : 64) / shards), 1);
    op->head_size = tl_tag_double(call->tags, "v4_d_h", 0);
    if (!(op->head_size > 0))
        op->head_size = LATENT_CHANNELS;
    decode_only(op);
    op->key_heads = 1;
    op->query_type = op->cache_type = TL_TEXT("c10::bfloat16");
    op->latent = call->cost.inferred = true;
    op->window = V4_WINDOW;
}

static void v4_compressed(tl_call *call, paged *op) {
    v4_sliding(call, op);
    op->window += fmin(tl_quotient_up(call, op->generation.sk, 4 * op->generation.sq),
                       is_v4_pro(call) ? 1024 : 512);
}

static void v4_heavily_compressed(tl_call *call, paged *op) {
    v4_sliding(call, op);
    op->window += tl_quotient_up(call, op->generation.sk, 128 * op->generation.sq);
}

static void note_geometry(tl_call *call, const paged *op) {
    tl_note_size(call, "B", 1);
    tl_note_size(call, "N_Q", op->queries);
    tl_note_size(call, "H_Q", op->heads);
    tl_note_size(call, "H_V", op->key_heads);
    tl_note_size(call, "H_K", op->key_heads);
    tl_note_size(call, "N_KV", op->keys);
    tl_note_size(call, "H_KV", op->key_heads);
    tl_note_size(call, "d_h_qk", op->head_size);
    tl_note_size(call, "d_h_v", op->value_size);
    tl_note(call, "dropout", tl_number_cell(0));
    tl_note_flag(call, "causal", false);
    tl_note_flag(call, "flash_impl", true);
}

static void note_sums(tl_call *call, sums context, sums generation) {
    tl_note_size(call, "c_sq", context.sq);
    tl_note_size(call, "c_sk", context.sk);
    tl_note_size(call, "c_sqsq", context.sqsq);
    tl_note_size(call, "c_sqsk", context.sqsk);
    tl_note_size(call, "g_sq", generation.sq);
    tl_note_size(call, "g_sk", generation.sk);
    tl_note_size(call, "g_sqsq", generation.sqsq);
    tl_note_size(call, "g_sqsk", generation.sqsk);
}

/* A context request covers its rectangle of queries and keys, less the masked half of its own
 * square. New keys and values move at the query's width, and cached ones at the cache's. */
static void paged_work(tl_call *call, const paged *op) {
    sums context = op->without_prefill ? (sums){0} : op->context;
    double generation_cap = op->window > 0 ? op->generation.sq * op->window : INFINITY;
    double context_cap = op->sparse && op->window > 0 ? context.sq * op->window : INFINITY;
    double twice_pairs = fmin(2 * context.sqsk - context.sqsq, 2 * context_cap) +
                         2 * fmin(op->generation.sqsk, generation_cap);
    double keys = fmin(context.sk, context_cap) + fmin(op->generation.sk, generation_cap);
    double tokens = context.sq + op->generation.sq;
    tl_require(call, tokens > 0, "no token in the step");

    double per_query = op->heads * (op->head_size + op->value_size);
    double per_key = op->key_heads * (op->head_size + (op->latent ? 0 : op->value_size));
    double query_width = tl_width_or(call, op->query_type, 2);
    double cache_width = tl_width_or(call, op->cache_type, query_width);
    tl_matrix_work(call, op->query_type, per_query * twice_pairs,
                   tokens * (per_query + per_key) * query_width +
                       (keys - tokens) * per_key * cache_width);
}

static void evaluate(tl_call *call, const void *how) {
    paged op = read_step(call);
    ((const recipe *)how)->read(call, &op);
    paged_work(call, &op);
    note_geometry(call, &op);
    note_sums(call, op.context, op.generation);
    tl_note_text(call, "dtype_Q", op.query_type);
    if (!op.hides_cache_type)
        tl_note_text(call, "dtype_KV", op.cache_type);
    if (op.notes_window)
        tl_note_size(call, "sliding_window", op.window);
}

/* Two index tensors list the pairs of query and key, so no label is needed. */
static void listed_pairs(tl_call *call, const void *how) {
    (void)how;
    paged op = {.keys = tl_size(call, 2, 0) + tl_size(call, 5, 0), .key_heads = 1};
    read_query(call, 0, &op);
    op.value_size = op.head_size;
    double query_width = tl_width_or(call, op.query_type, 2);
    double cache_width = tl_width_or(call, tl_type(call, 1), query_width);
    tl_matrix_work(call, op.query_type, 4 * op.keys * op.heads * op.head_size,
                   op.head_size *
                       (2 * op.queries * op.heads * query_width + op.keys * cache_width));
    note_geometry(call, &op);
    tl_note_size(call, "prefill_pairs", op.keys);
    tl_note_text(call, "dtype_Q", op.query_type);
    tl_note_text(call, "dtype_KV", tl_type(call, 1));
}

/* Linear attention, taken to have two value heads for each key head. */
static void gated_delta(tl_call *call, const void *how) {
    (void)how;
    paged step = read_step(call);
    double tokens = step.context.sq + step.generation.sq;
    tl_require(call, tokens > 0, "no token in the step");
    double value_heads = tl_size(call, 1, 1);
    double key_heads = tl_assume(call, floor(value_heads / 2));
    double value_size = tl_size(call, 3, 2);
    double key_size =
        tl_quotient(call, floor((tl_size(call, 0, 1) - value_heads * value_size) / 2), key_heads);
    tl_matrix_work(call, tl_type(call, 0), 7 * tokens * value_heads * key_size * value_size,
                   2 * tokens * value_heads * (key_size + 2 * value_size + 2));
    tl_note_size(call, "B", 1);
    tl_note_size(call, "N_Q", tokens);
    tl_note_size(call, "H_Q", key_heads);
    tl_note_size(call, "N_KV", 0);
    tl_note_size(call, "H_KV", key_heads);
    tl_note_size(call, "H_V", value_heads);
    tl_note_size(call, "H_K", key_heads);
    tl_note_size(call, "d_h_qk", key_size);
    tl_note_size(call, "d_h_v", value_size);
    note_sums(call, (sums){step.context.sq, step.context.sq},
              (sums){step.generation.sq, step.generation.sq});
    tl_note_text(call, "dtype_Q", tl_type(call, 0));
}

/* Reads a key and a value, and writes both. */
static void store_cache(tl_call *call, const void *how) {
    (void)how;
    double elements = tl_count(call, 0);
    tl_text type = tl_type(call, 0);
    tl_vector_work(call, type, 0, 4 * elements * tl_width_or(call, type, 2));
    tl_note_shape(call, "op_shape", tl_shape_of(call, 0));
    tl_note_size(call, "nelems", elements);
    tl_note_text(call, "dtype", type);
}

#define ATTENTION(name, ...)                                                                       \
    { name, "InferenceAttention", "InferenceAttention", __VA_ARGS__ }
#define PAGED(name, read) ATTENTION(name, evaluate, &(const recipe){read})

const tl_model tl_paged_attention_models[] = {
    PAGED("attn_qk", query_and_key),
    PAGED("attn_qkv", query_key_and_value),
    PAGED("attn_ragged", ragged),
    PAGED("attn_gluon", gluon),
    PAGED("attn_mla_decode", latent_decode),
    PAGED("attn_mla_topk", latent_top_k),
    PAGED("attn_v4_swa", v4_sliding),
    PAGED("attn_v4_csa", v4_compressed),
    PAGED("attn_v4_hca", v4_heavily_compressed),
    ATTENTION("attn_pairs", listed_pairs),
    ATTENTION("attn_gdn", gated_delta),
    ATTENTION("store_cache", store_cache),
    {0},
};
