/* The module view: the calls of nn.Module objects, each under the nearest one above it, with their
 * GPU time. The trace must have been read with `frames` and `idle`. */
#ifndef TL_SELECT_MODULES_H
#define TL_SELECT_MODULES_H

#include "table/field.h"
#include "tree/names.h"
#include "tree/trace.h"

/* Times are the lengths of unions. */
typedef struct {
    uint32_t node;
    uint32_t parent; /* an earlier module, or TL_NONE */
    uint32_t depth;
    bool has_children;
    int64_t gpu_ns;
    int64_t own_ns;      /* under no child module; TL_MISSING if no event is */
    int64_t backward_ns; /* of the backward ops whose forward op lies below it */
} tl_module;

/* In tree order. The holder releases it. */
typedef TL_VECTOR(tl_module) tl_modules;

tl_modules tl_modules_of(const tl_trace *trace);

/* Says why a source has no modules, and what to do. Always false. */
bool tl_fail_without_modules(const tl_facts *facts, tl_error *error);

typedef struct {
    const tl_trace *trace;
    const tl_modules *modules;
    tl_span listed;
} tl_module_view;

/* The `make` of each takes a tl_module_view. */
extern const tl_sheet_def *const tl_module_sheets[];

#endif
