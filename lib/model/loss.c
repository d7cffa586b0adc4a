/* Losses and their gradients. */
#include "model/model.h"

enum { MEAN = 1 };

typedef struct {
    double flops;  /* for each element */
    int reduction; /* its position; the value 0 keeps a loss for each element */
} loss_recipe;

static void paired_loss(tl_call *call, const void *recipe) {
    const loss_recipe *how = recipe;
    double elements = tl_elements(tl_broadcast(call, tl_shape_of(call, 0), tl_shape_of(call, 1)));
    double losses = tl_optional_number(call, how->reduction, MEAN) == 0 ? elements : 1;
    tl_vector_work(call, tl_type(call, 0), how->flops * elements,
                   tl_bytes(call, 0) + tl_bytes(call, 1) + losses * tl_width(call, 0));
    tl_note_operand(call, 0);
}

static void paired_loss_gradient(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_vector_work(call, tl_type(call, 1), 3 * tl_count(call, 1),
                   tl_bytes(call, 0) + 2 * tl_bytes(call, 1) + tl_bytes(call, 2));
    tl_note_operand(call, 1);
}

/* Reads one score for each target. */
static void class_loss(tl_call *call, const void *recipe) {
    (void)recipe;
    double targets = tl_count(call, 1);
    tl_vector_work(call, tl_type(call, 0), targets,
                   tl_bytes(call, 1) + (targets + 1) * tl_width(call, 0));
    tl_note_operand(call, 0);
}

/* Writes a gradient for every score. */
static void class_loss_gradient(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_vector_work(call, tl_type(call, 1), tl_count(call, 1),
                   tl_bytes(call, 0) + tl_bytes(call, 1) + tl_bytes(call, 2));
    tl_note_operand(call, 1);
}

const tl_model tl_loss_models[] = {
    {"distance_loss", "Loss_fwd", "Loss", paired_loss, &(const loss_recipe){3, 2}},
    {"binary_loss", "Loss_fwd", "Loss", paired_loss, &(const loss_recipe){7, 3}},
    {"paired_loss_bwd", "Loss_bwd", "Loss", paired_loss_gradient},
    {"nll_loss", "Loss_fwd", "Loss", class_loss},
    {"nll_loss_bwd", "Loss_bwd", "Loss", class_loss_gradient},
    {0},
};
