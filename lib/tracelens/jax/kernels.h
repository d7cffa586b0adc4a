/* The GPU events of a JAX profile as its layouts see them: each kernel is its own launcher, and has
 * the shapes and the work of its HLO instruction. The table borrows the report and owns the rest.
 */
#ifndef TL_TRACELENS_JAX_KERNELS_H
#define TL_TRACELENS_JAX_KERNELS_H

#include "report/report.h"

/* In the order in which they are tried. */
typedef enum {
    TL_JAX_GEMM,
    TL_JAX_ATTENTION_BACKWARD,
    TL_JAX_ATTENTION_FORWARD,
    TL_JAX_ATTENTION_V3,
    TL_JAX_CONVOLUTION,
    TL_JAX_TRANSFORMER_ENGINE,
    TL_JAX_COMMUNICATION,
    TL_JAX_UNCATEGORIZED,
} tl_jax_category;

const char *tl_jax_category_name(tl_jax_category category);

/* What kernels with one name and one set of tags share. Absent texts are not known. */
typedef struct {
    tl_text name, tags;
    tl_jax_category category, category_of_name, category_of_instruction;
    tl_id instruction; /* equal for one instruction of one program; TL_NONE if it has none */
    tl_text path;      /* the scopes and the primitive that the instruction came from */
    tl_text metadata;
    tl_text dims, types, concrete_inputs; /* Python literals */
    tl_text details;                      /* the members of kernel_details that follow `dur` */
    double input_bytes;
    tl_priced *priced; /* NULL unless its category has a model for its instruction */
    tl_cell transposition;
} tl_jax_sort;

typedef struct {
    const tl_jax_sort *sort;
    uint32_t node;
    int64_t op_ns; /* the summed durations of the kernels of its instruction's execution */
} tl_jax_kernel;

typedef struct {
    tl_text pid;
    tl_gpu_times times;
} tl_jax_gpu;

typedef struct {
    tl_report *report;
    TL_VECTOR(tl_jax_kernel) kernels; /* by pid, stream and start; copies and fills are none */
    TL_VECTOR(tl_jax_gpu) gpus;       /* those that have events, by pid */
    tl_map sort_by_name_and_tags;
    TL_VECTOR(const tl_jax_sort *) sorts;
    tl_strings texts;
    tl_buffer text;
    tl_arena arena;
} tl_jax_kernels;

/* Fails, through the report's error, if there is no GPU event. Free the table either way. */
bool tl_jax_kernels_read(tl_jax_kernels *table, tl_report *report);
void tl_jax_kernels_free(tl_jax_kernels *table);

static inline const tl_node *tl_jax_node(const tl_jax_kernels *table, uint32_t kernel) {
    return tl_node_at(table->report->trace, table->kernels.items[kernel].node);
}

static inline const tl_thread *tl_jax_stream(const tl_jax_kernels *table, uint32_t kernel) {
    return tl_node_thread(table->report->trace, table->kernels.items[kernel].node);
}

/* sort.c. */
const tl_jax_sort *tl_jax_sort_of(tl_jax_kernels *table, uint32_t node);

#endif
