/* Pooling. A FLOP is one element of one window. */
#include "model/model.h"

typedef struct {
    int rank;     /* of the pooled dimensions, which are the last */
    bool maximum; /* it records where each maximum lies, and has a dilation */
} recipe;

/* A list of one value applies to every dimension. */
static double setting(tl_call *call, int argument, int dimension, double blank) {
    tl_shape list = tl_numbers(call, argument);
    tl_require(call, list.rank <= 1 || dimension < list.rank, TL_WRONG_SETTINGS_RANK);
    return list.rank ? list.sizes[dimension < list.rank ? dimension : 0] : blank;
}

static double pooled_size(tl_call *call, const recipe *how, int dimension, double *window) {
    double size = tl_size(call, 0, dimension - how->rank);
    double kernel = setting(call, 1, dimension, 0);
    double stride = setting(call, 2, dimension, kernel);
    double padding = setting(call, 3, dimension, 0);
    double dilation = how->maximum ? setting(call, 4, dimension, 1) : 1;
    double slack = size + 2 * padding - dilation * (kernel - 1) - 1;
    tl_require(call, kernel > 0 && padding >= 0 && dilation > 0 && slack > -stride,
               TL_ABSURD_SETTINGS);
    *window *= kernel;
    if (!tl_flag(call, 4 + how->maximum))
        return tl_quotient(call, slack, stride) + 1;
    /* The last window must start inside the input or its left padding. */
    double steps = tl_quotient_up(call, slack, stride);
    return steps + (steps * stride < size + padding);
}

static void report(tl_call *call, const recipe *how, tl_shape input, tl_shape output,
                   double flops) {
    double width = tl_width(call, 0);
    tl_vector_work(call, tl_type(call, 0), flops,
                   tl_elements(input) * width +
                       tl_elements(output) * (width + how->maximum * TL_INDEX_WIDTH));
    tl_note_shape(call, "input_shape", input);
    tl_note_shape(call, "output_shape", output);
    tl_note_text(call, "dtype", tl_type(call, 0));
}

/* A copy of the input's shape; of rank 0 on failure. */
static tl_shape begin_output(tl_call *call, const recipe *how) {
    tl_shape input = tl_shape_of(call, 0);
    bool fits = tl_require(call, input.rank > how->rank, TL_WRONG_RANK);
    return fits ? tl_copy_shape(call, input) : (tl_shape){0};
}

static void windowed(tl_call *call, const void *data) {
    const recipe *how = data;
    tl_shape output = begin_output(call, how);
    double window = 1;
    for (int i = 0; output.rank && i < how->rank; i++)
        output.sizes[output.rank - how->rank + i] = pooled_size(call, how, i, &window);
    report(call, how, tl_shape_of(call, 0), output, window * tl_elements(output));
}

static void adaptive(tl_call *call, const void *data) {
    const recipe *how = data;
    tl_shape output = begin_output(call, how);
    for (int i = 0; output.rank && i < how->rank; i++) {
        double size = setting(call, 1, i, 0);
        tl_require(call, size > 0, TL_ABSURD_SETTINGS);
        output.sizes[output.rank - how->rank + i] = size;
    }
    report(call, how, tl_shape_of(call, 0), output, fmax(tl_count(call, 0), tl_elements(output)));
}

/* The gradient of the output comes first, and the input second. */
static void gradient(tl_call *call, const void *how) {
    report(call, how, tl_shape_of(call, 1), tl_shape_of(call, 0), tl_count(call, 1));
}

#define POOL(name, evaluate, ...) TL_MODEL(name, "Pool_fwd", "Pool", evaluate, recipe, __VA_ARGS__)

const tl_model tl_pool_models[] = {
    POOL("max_pool2d", windowed, 2, .maximum = true),
    POOL("max_pool3d", windowed, 3, .maximum = true),
    POOL("avg_pool2d", windowed, 2),
    POOL("avg_pool3d", windowed, 3),
    POOL("adaptive_max_pool2d", adaptive, 2, .maximum = true),
    POOL("adaptive_max_pool3d", adaptive, 3, .maximum = true),
    POOL("adaptive_avg_pool2d", adaptive, 2),
    POOL("adaptive_avg_pool3d", adaptive, 3),
    {"max_pool_bwd", "Pool_bwd", "Pool", gradient, &(const recipe){.maximum = true}},
    {"avg_pool_bwd", "Pool_bwd", "Pool", gradient, &(const recipe){0}},
    {0},
};
