/* A filter in C that gives a model to an op that tl does not know:
 * demo::gated_mlp(x, w), with x of shape (tokens, width) and w of shape (hidden, width).
 *
 *     cc -o new-op new-op.c $(pkg-config --cflags --libs tl)
 *     tl-tree trace.json.gz | ./new-op | tl-perf --sheet GatedMLP
 */
#include <string.h>
#include <tl.h>

enum { BYTES_PER_ELEMENT = 2 };

static void add_model(tl_filter *filter) {
    int64_t x[2];
    int64_t w[2];
    if (tl_filter_shape(filter, 0, x, 2) != 2 || tl_filter_shape(filter, 1, w, 2) != 2)
        return;
    double tokens = (double)x[0];
    double width = (double)x[1];
    double hidden = (double)w[0];
    /* Three matrices: the gate, up and down. */
    double weights = 3 * width * hidden;
    tl_filter_set_text(filter, "category", "GatedMLP");
    tl_filter_set_text(filter, "family", "GatedMLP");
    tl_filter_set_text(filter, "spec", "matrix_bf16");
    tl_filter_set_number(filter, "flops", 2 * tokens * weights);
    tl_filter_set_number(filter, "moved", BYTES_PER_ELEMENT * (weights + 2 * tokens * width));
    tl_filter_set_number(filter, "param.tokens", tokens);
    tl_filter_set_number(filter, "param.hidden", hidden);
}

int main(int argc, char **argv) {
    (void)argc;
    tl_filter *filter = tl_filter_open(argv, "Add a model of demo::gated_mlp.", 0);
    for (const tl_item *event; (event = tl_filter_next(filter));)
        if (strcmp(event->kind, "op") == 0 && strcmp(event->name, "demo::gated_mlp") == 0)
            add_model(filter);
    return tl_filter_close(filter);
}
