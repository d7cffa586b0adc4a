/* Ops on lists of tensors: concatenation, foreach ops and fused optimisers.
 *
 * The profiler records no element type for a list, so it is taken from the kernel's name, else
 * assumed to be float. It records no shapes for a list of over 30 tensors. */
#include "model/model.h"

typedef struct {
    int first_read, last_read; /* of the lists among these arguments, each is read */
    unsigned written;          /* a bit for each list whose size is written */
    double flops;              /* for each element; 0 for one per list after the first */
} recipe;

static double list_elements(tl_call *call, int argument) {
    double elements = 0;
    tl_shapes list = tl_shapes_of(call, argument);
    TL_EACH(shape, list)
        elements += tl_elements(*shape);
    return elements;
}

static void evaluate(tl_call *call, const void *data) {
    const recipe *how = data;
    size_t tensors = tl_shapes_of(call, 0).count;
    tl_require_recordable(call, tensors > 0, "the shapes in a tensor list are not recorded");
    double elements = list_elements(call, 0);
    double moved = 0;
    double lists_read = 0;
    for (int i = 0; i <= TL_MAX(how->last_read, 0) && i < call->argument_count; i++) {
        double size = list_elements(call, i);
        bool read = i >= how->first_read && i <= how->last_read && size > 0;
        lists_read += read;
        moved += size * (read + (how->written >> i & 1));
    }
    tl_text type = tl_type(call, 0);
    if (isnan(tl_type_width(type))) {
        type = tl_kernel_element_type(call->op->first_kernel);
        type = type.data ? type : TL_TEXT("float");
        call->cost.inferred = true;
    }
    tl_vector_work(call, type, elements * (how->flops > 0 ? how->flops : fmax(lists_read - 1, 1)),
                   moved * tl_type_width(type));
    tl_note_size(call, "num_tensors", (double)tensors);
    tl_note_size(call, "num_elements", elements);
    tl_note_size(call, "bpe", tl_type_width(type));
}

#define FOREACH(name, ...)                                                                         \
    TL_MODEL(name, "multi_tensor_apply", "Optimizer", evaluate, recipe, __VA_ARGS__)
#define LIST(argument) (1U << (argument))

const tl_model tl_tensor_list_models[] = {
    {"cat", "Concat", "Concat", evaluate, &(const recipe){0, 0, LIST(0)}},
    FOREACH("foreach", 0, 2, LIST(0)),
    FOREACH("foreach_copy", 1, 1, LIST(0)),
    FOREACH("foreach_fill", 0, TL_NO_ARGUMENT, LIST(0)),
    FOREACH("foreach_reduce", 0, 0),
    /* Parameters, gradients, and then the optimiser's state. */
    FOREACH("fused_sgd", 0, 2, LIST(0) | LIST(2), .flops = 6),
    FOREACH("fused_adagrad", 0, 2, LIST(0) | LIST(2), .flops = 7),
    FOREACH("fused_adam", 0, 4, LIST(0) | LIST(2) | LIST(3) | LIST(4), .flops = 15),
    {0},
};
