/* Many matrix products in one kernel, one for each expert. */
#include "model/model.h"

typedef struct {
    tl_shapes left, right; /* matrices, as many on each side */
} pairs;

/* On failure there are none. */
static pairs read_pairs(tl_call *call) {
    pairs read = {tl_shapes_of(call, 0), tl_shapes_of(call, 1)};
    bool fit = read.left.count && read.left.count == read.right.count &&
               tl_is_list(call, 0) == tl_is_list(call, 1);
    for (size_t i = 0; fit && i < read.left.count; i++)
        fit = read.left.items[i].rank == 2 && read.right.items[i].rank == 2;
    return tl_require(call, fit, TL_SIZES_DISAGREE) ? read : (pairs){0};
}

static void note_sizes(tl_call *call, double m, double k, double n, double groups) {
    if (!tl_is_list(call, 0))
        tl_require(call, m > 0 && k > 0 && n > 0 && groups > 0, TL_ZERO_SIZE);
    tl_note_size(call, "M", m);
    tl_note_size(call, "K", k);
    tl_note_size(call, "N", n);
    tl_note_size(call, "G", groups);
    tl_note_size(call, "bpe_in", tl_width(call, 0));
    tl_note_size(call, "bpe_out", tl_width(call, 1));
}

static void same_k(tl_call *call, const void *recipe) {
    (void)recipe;
    double m = 0;
    double k = 0;
    double n = 0;
    double groups = 0;
    if (tl_is_list(call, 0)) {
        pairs read = read_pairs(call);
        groups = (double)read.left.count;
        for (size_t i = 0; i < read.left.count; i++) {
            const double *left = read.left.items[i].sizes;
            const double *right = read.right.items[i].sizes;
            tl_require(call, left[1] == right[0] && (!i || (left[1] == k && right[1] == n)),
                       TL_SIZES_DISAGREE);
            m += left[0];
            k = left[1];
            n = right[1];
        }
    } else {
        const double *left = tl_ranked(call, 0, 2).sizes;
        const double *right = tl_ranked(call, 1, 3).sizes;
        m = left[0];
        k = left[1];
        n = right[right[1] == k ? 2 : 1];
        groups = right[0];
        tl_require(call, right[1] == k || right[2] == k, TL_SIZES_DISAGREE);
    }
    tl_matrix_work(call, tl_type(call, 0), 2 * m * k * n,
                   (m * k + groups * k * n) * tl_width(call, 0) + m * n * tl_width(call, 1));
    note_sizes(call, m, k, n, groups);
}

static void variable_k(tl_call *call, const void *recipe) {
    (void)recipe;
    pairs read = read_pairs(call);
    if (!read.left.count)
        return;
    double rows = 0;
    tl_flops_bytes work = {0};
    tl_spell_opening(call, '[');
    for (size_t i = 0; i < read.left.count; i++) {
        double m = read.left.items[i].sizes[0];
        double k = read.left.items[i].sizes[1];
        double n = read.right.items[i].sizes[1];
        rows += m;
        work.flops += 2 * m * k * n;
        work.bytes += (m * k + k * n) * tl_width(call, 0) + m * n * tl_width(call, 1);
        tl_spell_opening(call, '(');
        tl_spell_shape(call, read.left.items[i]);
        tl_spell_shape(call, (tl_shape){(double[]){k, n}, 2});
        tl_spell_closing(call, ')');
    }
    tl_spell_closing(call, ']');
    tl_matrix_work(call, tl_type(call, 0), work.flops, work.bytes);
    note_sizes(call, rows, read.left.items[0].sizes[1], read.right.items[0].sizes[1],
               (double)read.left.count);
    tl_note_literal(call, "group_pairs");
}

/* PyTorch's four forms. An operand of rank 3 has a matrix for each group; one of rank 2 is cut into
 * groups by the offsets: along M, along N, or along K if both are. */
static void by_offsets(tl_call *call, const void *recipe) {
    (void)recipe;
    int left_rank = tl_shape_of(call, 0).rank;
    int right_rank = tl_shape_of(call, 1).rank;
    double m = tl_size(call, 0, -2);
    double k = tl_size(call, 0, -1);
    double n = tl_size(call, 1, -1);
    tl_require(call, left_rank <= 3 && right_rank <= 3, TL_WRONG_RANK);
    tl_require(call, k == tl_size(call, 1, -2), TL_SIZES_DISAGREE);
    int counted = left_rank == 3 ? 0 : 1;
    if (left_rank == 2 && right_rank == 2) {
        /* The offsets are its last vector of integers, after any scales. */
        counted = TL_NO_ARGUMENT;
        for (int i = 2; i < call->argument_count; i++)
            counted = tl_text_is(tl_type(call, i), "int") ? i : counted;
    }
    double groups = tl_size(call, counted, 0);
    double outputs = m * n * (left_rank == right_rank ? groups : 1);
    double width = tl_width(call, 0);
    k *= 1 + tl_type_is_pair(tl_type(call, 0));
    m *= left_rank == 3 && right_rank == 3 ? groups : 1;
    tl_matrix_work(call, tl_type(call, 0), 2 * m * k * n,
                   tl_bytes(call, 0) + tl_bytes(call, 1) +
                       outputs * (width == 1 ? tl_assume(call, 2) : width));
    note_sizes(call, m, k, n, groups);
}

const tl_model tl_grouped_gemm_models[] = {
    {"grouped", "GroupedGEMM_fwd", "GroupedGEMM", same_k},
    {"grouped_mm", "GroupedGEMM_fwd", "GroupedGEMM", by_offsets},
    {"grouped_vark", "GroupedGEMM_fwd", "GroupedGEMM", variable_k},
    {0},
};
