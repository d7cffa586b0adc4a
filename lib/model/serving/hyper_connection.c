/* Hyper-connections (mHC), in which each token has several residual streams. */
#include "model/model.h"

/* The projection has `rows` and `columns`, and is split in `parts`. NaN is a size not read. */
typedef struct {
    double tokens, streams, channels, rows, columns, parts;
    tl_text type;
} connection;

static connection read_tokens(tl_call *call, int argument, double streams, int typed) {
    const double *sizes = tl_ranked(call, argument, 2).sizes;
    return (connection){sizes[0], streams, sizes[1], NAN, NAN, NAN, tl_type(call, typed)};
}

static void read_projection(tl_call *call, int argument, connection *op) {
    const double *sizes = tl_ranked(call, argument, 2).sizes;
    op->rows = sizes[0];
    op->columns = sizes[1];
    op->parts = tl_size(call, 0, 0);
}

/* The bytes of `count` streams of every token. */
static double stream_bytes(const connection *op, double count) {
    return op->tokens * op->channels * count * tl_type_width(op->type);
}

static tl_flops_bytes mixing(const connection *op) {
    double weights = op->tokens * op->streams * (op->streams + 1);
    return (tl_flops_bytes){2 * weights * op->channels, TL_FLOAT_WIDTH * weights};
}

static tl_flops_bytes projection(const connection *op) {
    double weights = op->rows * op->columns;
    return (tl_flops_bytes){2 * op->tokens * weights,
                            TL_FLOAT_WIDTH * (weights + op->parts * op->tokens * (op->rows + 1))};
}

static void note_parameters(tl_call *call, const connection *op) {
    tl_note_size(call, "M", op->tokens);
    tl_note_size(call, "n", op->streams);
    tl_note_size(call, "C", op->channels);
    tl_note_size(call, "hc3", op->rows);
    if (!isnan(op->columns))
        tl_note_size(call, "K", op->columns);
    if (!isnan(op->parts))
        tl_note_size(call, "split_k", op->parts);
    tl_note_text(call, "dtype_in", op->type);
}

static void post(tl_call *call, const void *recipe) {
    (void)recipe;
    connection op = read_tokens(call, 1, tl_size(call, 0, 1), 1);
    tl_vector_work(call, op.type, mixing(&op).flops,
                   stream_bytes(&op, 2 * op.streams + 1) + mixing(&op).bytes);
    note_parameters(call, &op);
}

static void pre(tl_call *call, const void *recipe) {
    (void)recipe;
    const double *sizes = tl_ranked(call, 2, 3).sizes;
    connection op = {sizes[0], sizes[1], sizes[2], .type = tl_type(call, 2)};
    read_projection(call, 3, &op);
    tl_matrix_work(call, op.type, projection(&op).flops,
                   stream_bytes(&op, op.streams) + projection(&op).bytes);
    note_parameters(call, &op);
}

static void normalised(tl_call *call, const void *recipe) {
    (void)recipe;
    connection op = read_tokens(call, 2, tl_size(call, 0, 1), 7);
    op.rows = tl_size(call, 6, 0);
    op.parts = tl_size(call, 3, 0);
    tl_vector_work(call, op.type, op.tokens * op.channels * (2 * op.streams + 5),
                   stream_bytes(&op, op.streams + 1) + op.channels * tl_type_width(op.type) +
                       TL_FLOAT_WIDTH * op.parts * op.tokens * op.rows + mixing(&op).bytes);
    note_parameters(call, &op);
}

static void post_then_pre(tl_call *call, const void *recipe) {
    (void)recipe;
    connection op = read_tokens(call, 3, tl_size(call, 2, 1), 3);
    read_projection(call, 7, &op);
    tl_matrix_work(call, op.type, mixing(&op).flops + projection(&op).flops,
                   stream_bytes(&op, 3 * op.streams + 1) + mixing(&op).bytes +
                       projection(&op).bytes);
    note_parameters(call, &op);
}

const tl_model tl_hyper_connection_models[] = {
    {"mhc_post", "mHC", "mHC", post},
    {"mhc_pre", "mHC", "mHC", pre},
    {"mhc_norm", "mHC", "mHC", normalised},
    {"mhc_post_pre", "mHC", "mHC", post_then_pre},
    {0},
};
