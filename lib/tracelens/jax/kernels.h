/* The GPU events of a JAX profile as its layouts see them: each kernel is its own launcher, and has
 * the shapes and the work of its HLO instruction. */
#ifndef TL_TRACELENS_JAX_KERNELS_H
#define TL_TRACELENS_JAX_KERNELS_H

#include "tracelens/events.h"
#include "tracelens/jax/variant.h"

typedef struct {
    tl_instance execution; /* the instruction's cost, and the time of all the kernels that ran it */
    const tl_jax_variant *variant;
} tl_jax_kernel;

typedef struct {
    tl_text pid;
    tl_budget times;
} tl_jax_gpu;

typedef struct {
    tl_event_table table; /* its kernels come by pid, stream and start, without copies and fills */
    const void *settings;
    tl_jax_kernel *by_node;
    tl_jax_variants known;
    TL_VECTOR(tl_jax_gpu) gpus; /* those that have events, by pid */
    tl_strings parameters;      /* the names of those of the op_* sheet that is being made */
} tl_jax_profile;

/* Fails, through the report's error, if there is no GPU event. Free the profile either way. */
bool tl_jax_read(tl_jax_profile *jax, tl_report *report, const void *settings);
void tl_jax_free(tl_jax_profile *jax);

static inline const tl_jax_variant *tl_variant_at(const tl_at *at) {
    return ((const tl_jax_kernel *)at->item)->variant;
}

static inline bool tl_on_one_gpu(const tl_trace *trace, uint32_t a, uint32_t b) {
    return tl_text_equal(tl_node_thread(trace, a)->pid, tl_node_thread(trace, b)->pid);
}

#endif
