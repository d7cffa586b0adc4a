/* Ops that move the elements that an index picks. Only those elements count, not the whole table,
 * and as in a copy each is one FLOP. */
#include "model/model.h"

/* `passes` is how often a picked element is read or written. */
static void report(tl_call *call, double picked, double passes, double other_bytes) {
    tl_vector_work(call, tl_type(call, 0), picked,
                   picked * passes * tl_width(call, 0) + other_bytes);
    tl_note_operand(call, 0);
    tl_note_size(call, "num_indexed_elems", picked);
}

/* The elements of one slice across a dimension, whose number is at `argument`. */
static double slice_elements(tl_call *call, int argument) {
    tl_shape table = tl_copy_shape(call, tl_shape_of(call, 0));
    double dimension = table.rank > 1 ? tl_number(call, argument) : 0;
    table.sizes[tl_axis(call, table, dimension)] = 1;
    return tl_elements(table);
}

/* In these three, `recipe` is the number of passes. */
static void by_slice(tl_call *call, const void *recipe) {
    report(call, tl_count(call, 2) * slice_elements(call, 1), *(const double *)recipe,
           tl_bytes(call, 2));
}

static void by_element(tl_call *call, const void *recipe) {
    report(call, tl_count(call, 2), *(const double *)recipe, tl_bytes(call, 2));
}

static void from_source(tl_call *call, const void *recipe) {
    report(call, tl_count(call, 3), *(const double *)recipe, tl_bytes(call, 2));
}

/* A scalar source is not read. */
static void scatter(tl_call *call, const void *recipe) {
    (void)recipe;
    report(call, tl_count(call, 2), tl_is_scalar(call, 3) ? 1 : 2, tl_bytes(call, 2));
}

static void embedding(tl_call *call, const void *recipe) {
    (void)recipe;
    report(call, tl_count(call, 1) * tl_ranked(call, 0, 2).sizes[1], 2, tl_bytes(call, 1));
}

/* Rows are summed into one for each offset. */
static void embedding_bag(tl_call *call, const void *recipe) {
    (void)recipe;
    double row = tl_ranked(call, 0, 2).sizes[1];
    report(call, tl_count(call, 1) * row, 1,
           tl_bytes(call, 1) + tl_bytes(call, 2) + tl_count(call, 2) * row * tl_width(call, 0));
}

/* Writes a gradient for the whole table. */
static void embedding_gradient(tl_call *call, const void *recipe) {
    (void)recipe;
    double table = tl_number(call, 2) * tl_size(call, 0, -1);
    report(call, tl_count(call, 0), 1, tl_bytes(call, 1) + table * tl_width(call, 0));
}

/* Few profilers record the indices. They are taken to be positions in the first dimensions. */
static void advanced_index(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_shape table = tl_shape_of(call, 0);
    tl_shapes indices = tl_shapes_of(call, 1);
    if (!tl_require_recordable(call, indices.count > 0, "the indices are not recorded") ||
        !tl_require(call, indices.count <= (size_t)table.rank, TL_WRONG_RANK))
        return;
    tl_shape picks = {0};
    double index_elements = 0;
    TL_EACH(index, indices) {
        picks = tl_broadcast(call, picks, *index);
        index_elements += tl_elements(*index);
    }
    tl_shape slice = {table.sizes + indices.count, table.rank - (int)indices.count};
    report(call, tl_assume(call, tl_elements(picks) * tl_elements(slice)), 2,
           index_elements * TL_INDEX_WIDTH);
}

/* The values may be broadcast, so they give the least that is written. */
static void advanced_put(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_require_recordable(call, tl_shape_of(call, 2).rank > 0, "the indices are not recorded");
    report(call, tl_assume(call, tl_count(call, 2)), 2 + tl_optional_flag(call, 3), 0);
}

/* Both write values and their positions. */
static void sort(tl_call *call, const void *recipe) {
    (void)recipe;
    report(call, tl_count(call, 0), 2, tl_count(call, 0) * TL_INDEX_WIDTH);
}

static void top_k(tl_call *call, const void *recipe) {
    (void)recipe;
    double kept = tl_number(call, 1) * slice_elements(call, 2);
    report(call, tl_count(call, 0), 1, kept * (tl_width(call, 0) + TL_INDEX_WIDTH));
}

const tl_model tl_index_models[] = {
    {"embedding", "Index_fwd", "Index", embedding},
    {"embedding_bag", "Index_fwd", "Index", embedding_bag},
    {"embedding_bwd", "Index_bwd", "Index", embedding_gradient},
    {"index_select", "Index_fwd", "Index", by_slice, &(const double){2}},
    {"index_fill", "Index_fwd", "Index", by_slice, &(const double){1}},
    {"index_copy", "Index_fwd", "Index", from_source, &(const double){2}},
    {"index_add", "Index_fwd", "Index", from_source, &(const double){3}},
    {"gather", "Index_fwd", "Index", by_element, &(const double){2}},
    {"scatter_add", "Index_fwd", "Index", by_element, &(const double){3}},
    {"scatter", "Index_fwd", "Index", scatter},
    {"index", "Index_fwd", "Index", advanced_index},
    {"index_put", "Index_fwd", "Index", advanced_put},
    {"sort", "Index_fwd", "Index", sort},
    {"topk", "Index_fwd", "Index", top_k},
    {0},
};
