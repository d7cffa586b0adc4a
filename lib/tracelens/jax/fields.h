/* The fields of a JAX kernel as cells, and what the sheets of the JAX layouts share. */
#ifndef TL_TRACELENS_JAX_FIELDS_H
#define TL_TRACELENS_JAX_FIELDS_H

#include "report/fields.h"
#include "tracelens/jax/kernels.h"

/* What the argument of tl_jax_get_details() may be. */
enum { TL_DETAILS_OF_ONE, TL_DETAILS_OF_ROW, TL_DURATIONS_OF_ROW };

tl_getter tl_jax_get_details, tl_jax_get_uid, tl_jax_get_dims, tl_jax_get_types,
    tl_jax_get_plain_name;

/* A parameter of the kernel's model, as TraceLens gives it; empty if there is none such. */
tl_cell tl_jax_parameter(const tl_jax_variant *variant, const char *name);

/* Fills a column with that of title `of`, times `factor`. */
void tl_jax_scale_column(tl_sheet *sheet, const char *title, const char *of, double factor);

/* Sorts a summary by time, and those that tie by uid and name. Then fills in its shares. */
void tl_jax_rank_rows(const tl_sheet_def *def, tl_sheet *sheet);

/* gpu_events_averages. If the argument is true, it has a row for overlapped communication. */
tl_sheet *tl_jax_averages(const tl_sheet_def *def, void *context);

#endif
