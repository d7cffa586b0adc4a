/* The sheets op_*: for each category, the kernels that have a model, by name and parameters. */
#ifndef TL_TRACELENS_JAX_MODELS_H
#define TL_TRACELENS_JAX_MODELS_H

#include "table/field.h"

extern const tl_field tl_jax_model_fields[];

/* The definition's argument is the category. */
tl_sheet *tl_jax_model_sheet(const tl_sheet_def *def, void *context);

#endif
