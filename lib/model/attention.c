/* Scaled dot-product attention, forward and backward. */
#include "model/model.h"

/* Where the dimensions of Q, K and V are. Those before `batch_rank` multiply to the batch, and the
 * head size is last. */
typedef struct {
    int rank, batch_rank, length, heads;
} layout;

static const layout heads_first = {4, 1, 2, 1};
static const layout length_first = {4, 1, 1, 2};
static const layout packed = {3, 0, 0, 1};
static const layout two_batches = {5, 2, 2, 3};

enum {
    BACKWARD = 1 << 0,
    STRIDES = 1 << 1,   /* the strides are noted as parameters */
    TYPES = 1 << 2,     /* the types are noted as parameters */
    NOT_FLASH = 1 << 3, /* it keeps the scores for the backward pass, and masks from the top left */
    Q_ONLY = 1 << 4,    /* K and V are taken to equal Q */
};

typedef struct {
    const layout *layout;
    int query; /* K and V follow it */
    int dropout, causal;
    int traits;
    int offsets; /* of packed sequences: those of Q and K, then the longest of each */
} recipe;

typedef struct {
    double batch, length, heads, head_size;
} operand;

typedef struct {
    operand q, k, v;
    bool causal, flash;
} attention;

static operand read_operand(tl_call *call, const layout *places, int argument) {
    double *sizes = tl_ranked(call, argument, places->rank).sizes;
    return (operand){tl_elements((tl_shape){sizes, places->batch_rank}), sizes[places->length],
                     sizes[places->heads], sizes[places->rank - 1]};
}

/* The query-key pairs that the mask leaves. */
static double pairs(const attention *op, double queries, double keys) {
    if (!op->causal)
        return queries * keys;
    double triangle = fmin(queries, keys) * fmin(queries, keys) / 2;
    bool beside_rectangle = op->flash ? queries <= keys : queries > keys;
    return beside_rectangle ? queries * keys - triangle : triangle;
}

static double flops(const attention *op, bool backward, double queries, double keys) {
    double scores = op->q.batch * pairs(op, queries, keys);
    double qk = op->q.head_size;
    double v = op->v.head_size;
    if (!backward)
        return 2 * scores * op->q.heads * (qk + v);
    /* Query heads that share a key head add their gradients up. */
    double sharing = floor(op->q.heads / op->k.heads) - 1;
    return 2 * scores * op->q.heads * ((2 + op->flash) * qk + 2 * v) +
           (queries > 0 ? (qk + v) * sharing * scores / queries : 0);
}

/* Single lengths are not recorded: one sequence is the longest, and the rest share what is left. */
static double packed_flops(tl_call *call, const recipe *how, const attention *op, bool backward) {
    double other_queries = tl_size(call, how->offsets, 0) - 2;
    double other_keys = tl_size(call, how->offsets + 1, 0) - 2;
    double longest_queries = tl_number(call, how->offsets + 2);
    double longest_keys = tl_number(call, how->offsets + 3);
    double longest = flops(op, backward, longest_queries, longest_keys);
    if (other_queries == 0)
        return longest;
    double queries = tl_quotient(call, op->q.length - longest_queries, other_queries);
    double keys = tl_quotient(call, op->k.length - longest_keys, other_keys);
    return tl_assume(call, longest + other_queries *
                                         flops(op, backward, fmax(queries, 0), fmax(keys, 0)));
}

static tl_flops_bytes work_of(tl_call *call, const recipe *how, const attention *op,
                              bool backward) {
    double qk = op->q.head_size;
    double v = op->v.head_size;
    double queries = op->q.length * op->q.heads;
    double keys = op->k.length * op->k.heads;
    double elements =
        backward ? queries * (2 * qk + v) + 2 * keys * (qk + v) : (queries + keys) * (qk + v);
    return (tl_flops_bytes){how->offsets ? packed_flops(call, how, op, backward)
                                         : flops(op, backward, op->q.length, op->k.length),
                            tl_width_or(call, tl_type(call, how->query), 2) * op->q.batch *
                                elements};
}

static void note_sequences(tl_call *call, int offsets) {
    tl_note_size(call, "num_seqs_q", tl_size(call, offsets, 0) - 1);
    tl_note_size(call, "num_seqs_kv", tl_size(call, offsets + 1, 0) - 1);
    tl_note(call, "max_seqlen_q", tl_number_cell(tl_number(call, offsets + 2)));
    tl_note(call, "max_seqlen_kv", tl_number_cell(tl_number(call, offsets + 3)));
}

static void note_parameters(tl_call *call, const recipe *how, const attention *op) {
    tl_note_size(call, "B", op->q.batch);
    tl_note_size(call, "N_Q", op->q.length);
    tl_note_size(call, "H_Q", op->q.heads);
    tl_note_size(call, "N_KV", op->k.length);
    tl_note_size(call, "H_KV", op->k.heads);
    tl_note_size(call, "d_h_qk", op->q.head_size);
    tl_note_size(call, "d_h_v", op->v.head_size);
    if (how->traits & STRIDES) {
        tl_note_strides(call, "q_stride", how->query);
        tl_note_strides(call, "k_stride", how->query + 1);
        tl_note_strides(call, "v_stride", how->query + 2);
    }
    if (!(how->traits & Q_ONLY)) {
        bool recorded = how->dropout != TL_NO_ARGUMENT;
        tl_note(call, "dropout",
                tl_number_cell(recorded ? tl_number_or(call, how->dropout, 0) : 0));
    }
    tl_note_flag(call, "causal", op->causal);
    tl_note_flag(call, "flash_impl", op->flash);
    if (how->traits & Q_ONLY)
        TL_NOTE_TYPES(call, "dtype_A_B", tl_type(call, 0));
    else if (how->traits & TYPES)
        TL_NOTE_TYPES(call, "dtype_A_B", tl_type(call, 0), tl_type(call, 1));
    if (how->offsets)
        note_sequences(call, how->offsets);
}

static void evaluate(tl_call *call, const void *data) {
    const recipe *how = data;
    int step = !(how->traits & Q_ONLY);
    attention op = {.flash = !(how->traits & NOT_FLASH)};
    op.q = read_operand(call, how->layout, how->query);
    op.k = read_operand(call, how->layout, how->query + step);
    op.v = read_operand(call, how->layout, how->query + 2 * step);
    op.causal = how->causal != TL_NO_ARGUMENT && tl_flag(call, how->causal);
    tl_require(call,
               op.q.batch == op.k.batch && op.k.batch == op.v.batch && op.k.length == op.v.length &&
                   op.k.heads == op.v.heads && op.q.head_size == op.k.head_size,
               TL_SIZES_DISAGREE);
    tl_require(call, op.k.heads > 0, TL_ZERO_SIZE);
    tl_flops_bytes own = work_of(call, how, &op, how->traits & BACKWARD);
    tl_matrix_work(call, tl_type(call, how->query), own.flops, own.bytes);
    if (!(how->traits & BACKWARD))
        tl_backward_work(call, "SDPA_bwd", work_of(call, how, &op, true));
    note_parameters(call, how, &op);
}

#define FORWARD(name, ...) TL_MODEL(name, "SDPA_fwd", "SDPA", evaluate, recipe, __VA_ARGS__)
#define GRADIENT(name, ...) TL_MODEL(name, "SDPA_bwd", "SDPA", evaluate, recipe, __VA_ARGS__)
/* The sheet already lists these kernels under their forward op. */
#define UNLISTED(name, ...) TL_MODEL(name, "SDPA_bwd", NULL, evaluate, recipe, __VA_ARGS__)

const tl_model tl_attention_models[] = {
    FORWARD("sdpa_flash", &heads_first, 0, 3, 4, TYPES),
    FORWARD("sdpa", &heads_first, 0, 4, 5, TYPES),
    FORWARD("sdpa_efficient", &heads_first, 0, 5, 6, TYPES | NOT_FLASH),
    FORWARD("sdpa_cudnn", &heads_first, 0, 5, 6, TYPES | NOT_FLASH),
    FORWARD("fa_fwd", &length_first, 0, 3, 5, STRIDES | TYPES),
    FORWARD("fa_varlen_fwd", &packed, 0, 7, 9, STRIDES | TYPES, .offsets = 3),
    FORWARD("fa3_fwd", &length_first, 0, TL_NO_ARGUMENT, 24),
    FORWARD("aiter_fwd", &length_first, 0, 3, 5),
    FORWARD("aiter_wrap_fwd", &length_first, 1, 4, 6),
    FORWARD("evoformer", &two_batches, 0, TL_NO_ARGUMENT, TL_NO_ARGUMENT, NOT_FLASH | Q_ONLY),
    GRADIENT("fa_bwd", &length_first, 1, 9, 11, BACKWARD | STRIDES | TYPES),
    GRADIENT("fa_varlen_bwd", &packed, 1, 13, 15, BACKWARD | STRIDES | TYPES, .offsets = 9),
    GRADIENT("aiter_fa_bwd", &length_first, 1, 10, 12, BACKWARD),
    GRADIENT("aiter_wrap_bwd", &length_first, 1, 7, 9, BACKWARD),
    GRADIENT("aiter_mha_bwd", &length_first, 1, 6, 8, BACKWARD),
    UNLISTED("sdpa_flash_bwd", &heads_first, 1, 10, 11, BACKWARD | TYPES),
    UNLISTED("sdpa_efficient_bwd", &heads_first, 1, 9, 11, BACKWARD | TYPES | NOT_FLASH),
    UNLISTED("sdpa_cudnn_bwd", &heads_first, 1, 13, 14, BACKWARD | TYPES | NOT_FLASH),
    {0},
};
