/* The fields of a JAX kernel as cells, and what the sheets of the JAX layouts share. */
#ifndef TL_TRACELENS_JAX_FIELDS_H
#define TL_TRACELENS_JAX_FIELDS_H

#include "report/fields.h"
#include "tracelens/jax/kernels.h"

/* A kernel that has a model also has the fields of tl_instance_model_field(), which lie below. */
enum {
    TL_JAX_NAME = TL_OF_PARAMETER,
    TL_JAX_NAME_WITHOUT_DIGITS,
    TL_JAX_UID,
    TL_JAX_CATEGORY,
    TL_JAX_DURATION,
    TL_JAX_ONE,
    TL_JAX_PID,
    TL_JAX_TID,
    TL_JAX_THREAD_NAME,
    TL_JAX_UNKNOWN,
    TL_JAX_DIMS,
    TL_JAX_TYPES,
    TL_JAX_STRIDES,
    TL_JAX_CONCRETE_INPUTS,
    TL_JAX_DETAILS,
    TL_JAX_LAUNCH_LATENCY,
    TL_JAX_INPUT_BYTES,
    TL_JAX_TRANSPOSITION,
    /* Of a group. */
    TL_JAX_CATEGORIES,
    TL_JAX_KERNEL_SUMMARY,
    TL_JAX_DETAILS_SUMMARY,
    /* A layout's own fields follow. */
    TL_JAX_FIELD_COUNT
};

/* An of_item and an of_group function, whose context is the table. */
tl_cell tl_jax_cell(void *context, uint32_t kernel, int field);
tl_cell tl_jax_group_cell(void *context, const uint32_t *kernels, size_t count, int field);

/* A parameter of the kernel's model, as TraceLens gives it; empty if there is none such. */
tl_cell tl_jax_parameter(const tl_jax_sort *sort, const char *name);

/* Adds a column: that of title `of`, times `factor`. */
void tl_jax_add_scaled_column(tl_sheet *sheet, const char *title, const char *of, double factor);

/* The sheet gpu_events_averages, which may have a row for the communication that is hidden. */
void tl_jax_add_averages(const tl_jax_kernels *table, bool with_overlap);

/* models.c. The sheets op_gemm to op_te. */
void tl_jax_add_model_sheets(tl_jax_kernels *table);

#endif
