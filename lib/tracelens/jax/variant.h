/* What a JAX kernel's name and tags say: its category, its input cells and its model. */
#ifndef TL_TRACELENS_JAX_VARIANT_H
#define TL_TRACELENS_JAX_VARIANT_H

#include "report/names.h"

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

extern const tl_name_category tl_jax_categories[];

/* What kernels with one name and one set of tags share. Absent texts are not known. */
typedef struct {
    tl_text name, tags;
    tl_id label; /* of the name */
    tl_jax_category category, category_of_name, category_of_instruction;
    tl_id instruction; /* equal for one instruction of one program; TL_NONE if it has none */
    tl_text path;      /* the scopes and the primitive that the instruction came from */
    tl_text metadata;
    tl_text dims, types, concrete_inputs; /* Python literals */
    tl_text details;                      /* the members of kernel_details that follow `dur` */
    double input_bytes;
    tl_op_model *model; /* NULL unless its category has a model for its instruction */
    tl_cell transposition;
} tl_jax_variant;

/* All but the report start as zeros. */
typedef struct {
    tl_report *report;
    TL_VECTOR(const tl_jax_variant *) variants;
    tl_map by_name_and_tags;
    tl_strings texts;
    tl_buffer text;
    tl_arena arena;
} tl_jax_variants;

const tl_jax_variant *tl_jax_variant_of(tl_jax_variants *table, uint32_t node);
void tl_jax_variants_free(tl_jax_variants *table);

#endif
