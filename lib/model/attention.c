/* Scaled dot-product attention, forward and backward. */
#include "model/attention.h"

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
    NOT_FLASH = 1 << 3, /* it masks from the top left */
    Q_ONLY = 1 << 4,    /* K and V are taken to equal Q */
    WINDOW = 1 << 5,    /* a window's left and right size follow the causal flag */
    MASK_TYPE = 1 << 6, /* for a flag it has 1, from the top left, or 2; its window is one size */
};

/* A position after `traits` is 0 if the op has no such argument. */
typedef struct recipe {
    const layout *layout;
    int query; /* K and V follow it */
    int dropout, causal;
    int traits;
    int offsets, longest; /* of packed sequences: for Q, with that for K next */
    int window;           /* where it does not follow the causal flag */
    int pages;            /* the table of a paged cache */
    /* For a name that several signatures share: sets the positions of this call's. */
    void (*adapt)(tl_call *call, struct recipe *how);
} recipe;

typedef struct {
    double batch, length, heads, head_size;
} operand;

typedef struct {
    operand q, k, v;
    bool causal;
    tl_mask mask;
} attention;

static operand read_operand(tl_call *call, const layout *places, int argument) {
    double *sizes = tl_ranked(call, argument, places->rank).sizes;
    return (operand){tl_elements((tl_shape){sizes, places->batch_rank}), sizes[places->length],
                     sizes[places->heads], sizes[places->rank - 1]};
}

/* The integral up to `end` of a count of keys that grows from 0 and stops at `keys`. */
static double ramp(double end, double keys) {
    double slope = fmin(fmax(end, 0), keys);
    return slope * slope / 2 + keys * fmax(end - keys, 0);
}

/* The pairs whose key lies before the diagonal that starts at key `first`. */
static double pairs_before(double first, double queries, double keys) {
    if (isinf(first))
        return first > 0 ? queries * keys : 0;
    return ramp(first + queries, keys) - ramp(first, keys);
}

double tl_unmasked_pairs(tl_mask mask, double queries, double keys) {
    double diagonal = mask.from_top_left ? 0 : keys - queries;
    return pairs_before(diagonal + mask.ahead, queries, keys) -
           pairs_before(diagonal - mask.behind, queries, keys);
}

/* No fused kernel keeps the scores, so each backward pass computes them again. */
static double flops(const attention *op, bool backward, double queries, double keys) {
    double scores = op->q.batch * tl_unmasked_pairs(op->mask, queries, keys);
    double qk = op->q.head_size;
    double v = op->v.head_size;
    if (!backward)
        return 2 * scores * op->q.heads * (qk + v);
    /* Query heads that share a key head add their gradients up. */
    double sharing = floor(op->q.heads / op->k.heads) - 1;
    return 2 * scores * op->q.heads * (3 * qk + 2 * v) +
           (queries > 0 ? (qk + v) * sharing * scores / queries : 0);
}

/* Single lengths are not recorded: one sequence is the longest, and the rest share what is left. */
static double packed_flops(tl_call *call, const recipe *how, const attention *op, bool backward) {
    double other_queries = tl_size(call, how->offsets, 0) - 2;
    double other_keys = tl_size(call, how->offsets + 1, 0) - 2;
    double longest_queries = fmin(tl_number(call, how->longest), op->q.length);
    double longest_keys = fmin(tl_number(call, how->longest + 1), op->k.length);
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
    double reach = op->q.length + op->mask.behind - 1;
    bool reads_all = how->offsets || op->mask.from_top_left;
    double keys = (reads_all ? op->k.length : fmin(op->k.length, reach)) * op->k.heads;
    double elements =
        backward ? queries * (2 * qk + v) + 2 * keys * (qk + v) : (queries + keys) * (qk + v);
    return (tl_flops_bytes){how->offsets ? packed_flops(call, how, op, backward)
                                         : flops(op, backward, op->q.length, op->k.length),
                            tl_width_or(call, tl_type(call, how->query), 2) * op->q.batch *
                                elements};
}

static void note_sequences(tl_call *call, int offsets, int longest) {
    tl_note_size(call, "num_seqs_q", tl_size(call, offsets, 0) - 1);
    tl_note_size(call, "num_seqs_kv", tl_size(call, offsets + 1, 0) - 1);
    tl_note(call, "max_seqlen_q", tl_number_cell(tl_number(call, longest)));
    tl_note(call, "max_seqlen_kv", tl_number_cell(tl_number(call, longest + 1)));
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
    tl_note_flag(call, "flash_impl", !(how->traits & NOT_FLASH));
    if (how->traits & Q_ONLY)
        TL_NOTE_TYPES(call, "dtype_A_B", tl_type(call, 0));
    else if (how->traits & TYPES)
        TL_NOTE_TYPES(call, "dtype_A_B", tl_type(call, 0), tl_type(call, 1));
    if (how->offsets)
        note_sequences(call, how->offsets, how->longest);
    if (isfinite(op->mask.behind))
        tl_note_size(call, "sliding_window", op->mask.behind);
}

/* A size that is blank or negative sets no limit. */
static double limit_at(const tl_call *call, int argument) {
    int64_t size;
    bool given = tl_parse_integer(tl_optional_value(call, argument), &size) && size >= 0;
    return given ? (double)size : INFINITY;
}

static void read_mask(tl_call *call, const recipe *how, attention *op) {
    op->mask = (tl_mask){INFINITY, INFINITY, how->traits & NOT_FLASH};
    int window = how->traits & WINDOW ? how->causal + 1 : how->window;
    if (how->traits & MASK_TYPE) {
        double type = tl_number_or(call, how->causal, 0);
        op->causal = type != 0;
        op->mask.from_top_left = type != 2;
        op->mask.behind = limit_at(call, window) > 0 ? limit_at(call, window) : INFINITY;
    } else {
        op->causal = how->causal != TL_NO_ARGUMENT && tl_flag(call, how->causal);
        if (window && tl_text_starts(tl_optional_value(call, window), "[")) {
            tl_shape sides = tl_numbers(call, window);
            op->mask.behind =
                sides.rank == 2 && sides.sizes[0] >= 0 ? sides.sizes[0] + 1 : INFINITY;
            op->mask.ahead = sides.rank == 2 && sides.sizes[1] >= 0 ? sides.sizes[1] : INFINITY;
        } else if (window) {
            op->mask.behind = limit_at(call, window) + 1;
            op->mask.ahead = limit_at(call, window + 1);
        }
    }
    if (op->causal)
        op->mask.ahead = 0;
}

static bool is_flag(tl_text value) {
    return tl_text_is(value, "True") || tl_text_is(value, "False");
}

/* Releases and overloads add arguments before the causal flag, but never another flag. */
static void find_causal(tl_call *call, recipe *how) {
    int place = how->query + 3;
    while (place < call->recorded_count && !is_flag(tl_optional_value(call, place)))
        place++;
    if (place < call->recorded_count && place != how->causal) {
        how->dropout = how->dropout == how->causal - 1 ? place - 1 : TL_NO_ARGUMENT;
        how->causal = place;
    }
}

/* The offsets are its first vectors, and the longest lengths its first integers. */
static void find_sequences(tl_call *call, recipe *how) {
    find_causal(call, how);
    for (int place = how->causal - 1; place > how->query + 2; place--) {
        if (tl_optional_shape(call, place).rank == 1 &&
            tl_optional_shape(call, place - 1).rank != 1)
            how->offsets = place;
        if (isfinite(limit_at(call, place)) && isfinite(limit_at(call, place + 1)))
            how->longest = place;
    }
}

/* The overload for 8-bit inputs has their three scales before the window. */
static void skip_scales(tl_call *call, recipe *how) {
    if (tl_width(call, how->query) == 1) {
        how->window += 3;
        how->pages = 0;
    }
}

static recipe recipe_of_call(tl_call *call, const recipe *usual) {
    recipe how = *usual;
    if (how.adapt)
        how.adapt(call, &how);
    tl_require_recordable(call, !how.pages || !tl_has(call, how.pages),
                          "the lengths in a paged cache are not recorded");
    if (how.layout != &packed && how.offsets && !tl_has(call, how.offsets))
        how.offsets = 0;
    if (how.offsets && tl_optional_shape(call, how.query).rank == packed.rank)
        how.layout = &packed;
    return how;
}

static void evaluate(tl_call *call, const void *data) {
    const recipe adapted = recipe_of_call(call, data);
    const recipe *how = &adapted;
    int step = !(how->traits & Q_ONLY);
    attention op = {0};
    op.q = read_operand(call, how->layout, how->query);
    op.k = read_operand(call, how->layout, how->query + step);
    op.v = read_operand(call, how->layout, how->query + 2 * step);
    read_mask(call, how, &op);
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
    FORWARD("sdpa_flash", &heads_first, 0, 3, 4, TYPES, .adapt = find_causal),
    FORWARD("sdpa", &heads_first, 0, 4, 5, TYPES),
    FORWARD("sdpa_efficient", &heads_first, 0, 5, 6, TYPES | NOT_FLASH),
    FORWARD("sdpa_cudnn", &heads_first, 0, 5, 6, TYPES | NOT_FLASH),
    FORWARD("sdpa_other", &heads_first, 0, 4, 5, TYPES | NOT_FLASH),
    FORWARD("fa_func", &length_first, 0, 3, 5, STRIDES | TYPES | WINDOW, .adapt = find_causal),
    FORWARD("fa_varlen_func", &packed, 0, 7, 9, STRIDES | TYPES | WINDOW, 3, 5,
            .adapt = find_sequences),
    FORWARD("fa_fwd", &length_first, 0, 3, 5, STRIDES | TYPES | WINDOW),
    FORWARD("fa_varlen_fwd", &packed, 0, 7, 9, STRIDES | TYPES | WINDOW, 3, 5),
    FORWARD("fa3_fwd", &length_first, 0, TL_NO_ARGUMENT, 24, WINDOW, 7, 12, .pages = 14),
    FORWARD("aiter_fwd", &length_first, 0, 3, 5, WINDOW),
    FORWARD("aiter_wrap_fwd", &length_first, 1, 4, 6, WINDOW),
    FORWARD("evoformer", &two_batches, 0, TL_NO_ARGUMENT, TL_NO_ARGUMENT, NOT_FLASH | Q_ONLY),
    FORWARD("aten_flash", &length_first, 0, 7, 8, TYPES, 3, 5, 11, 15, skip_scales),
    FORWARD("aten_flash_out", &length_first, 1, 8, 9, TYPES, 4, 6, 12, 16),
    FORWARD("aten_cudnn_out", &heads_first, 1, TL_NO_ARGUMENT, 8, TYPES | NOT_FLASH, 4, 6,
            .pages = 11),
    FORWARD("varlen", &packed, 0, TL_NO_ARGUMENT, 7, TYPES, 3, 5, 9, 12),
    FORWARD("varlen_out", &packed, 1, TL_NO_ARGUMENT, 8, TYPES, 4, 6, 10, 13),
    FORWARD("aten_efficient", &length_first, 0, 8, 9, TYPES | NOT_FLASH | MASK_TYPE, 4, 6, 13),
    FORWARD("aten_cudnn", &heads_first, 0, 9, 10, TYPES | NOT_FLASH, 4, 6, .pages = 14),
    GRADIENT("fa_bwd", &length_first, 1, 9, 11, BACKWARD | STRIDES | TYPES | WINDOW),
    GRADIENT("fa_varlen_bwd", &packed, 1, 13, 15, BACKWARD | STRIDES | TYPES | WINDOW, 9, 11),
    GRADIENT("aiter_fa_bwd", &length_first, 1, 10, 12, BACKWARD | WINDOW),
    GRADIENT("aiter_wrap_bwd", &length_first, 1, 7, 9, BACKWARD | WINDOW),
    GRADIENT("aiter_mha_bwd", &length_first, 1, 6, 8, BACKWARD | WINDOW),
    UNLISTED("sdpa_flash_bwd", &heads_first, 1, 10, 11, BACKWARD | TYPES),
    UNLISTED("sdpa_efficient_bwd", &heads_first, 1, 9, 11, BACKWARD | TYPES | NOT_FLASH),
    UNLISTED("sdpa_cudnn_bwd", &heads_first, 1, 13, 14, BACKWARD | TYPES | NOT_FLASH),
    UNLISTED("sdpa_other_bwd", &heads_first, 1, 12, 13, BACKWARD | TYPES | NOT_FLASH),
    UNLISTED("fa3_bwd", &length_first, 1, TL_NO_ARGUMENT, 16, BACKWARD | WINDOW, 9, 13),
    UNLISTED("aten_flash_bwd", &length_first, 1, 10, 11, BACKWARD | TYPES, 6, 8, 15),
    UNLISTED("aten_efficient_bwd", &length_first, 1, 11, 14,
             BACKWARD | TYPES | NOT_FLASH | MASK_TYPE, 6, 8, 18),
    UNLISTED("varlen_bwd", &packed, 1, TL_NO_ARGUMENT, 10, BACKWARD | TYPES, 6, 8, 13),
    UNLISTED("aten_cudnn_bwd", &heads_first, 1, 13, 14, BACKWARD | TYPES | NOT_FLASH, 9, 11),
    {0},
};
