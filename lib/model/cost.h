/* What an op costs: its category, and the FLOPs and bytes that its model gives. */
#ifndef TL_MODEL_COST_H
#define TL_MODEL_COST_H

#include "base/arena.h"
#include "table/cell.h"

/* HOST->KERNEL and this is the name of a GPU event that no op owns. */
#define TL_SYNTHETIC_SUFFIX " (Synthetic Op)"

typedef enum {
    TL_OPS_ALL,
    TL_OPS_TRACELENS, /* only the ops, and so the categories, that TraceLens knows */
} tl_op_set;

/* The row of --ops, which fills an int with one of those. */
/* clang-format off */
#define TL_OPS_OPTION(offset) \
    {"ops", 0, TL_OPTION_CHOICE, offset, "all|tracelens", \
     "know every op that tl does, or only those that TraceLens does (default: all)"}
/* clang-format on */

/* One call of an op. Models read its tags: dims, types, strides, values, annotation and the rest.
 * Tags that a user's filter added (category, family, flops, moved, bwd.flops, bwd.moved,
 * bwd.category, spec, inferred, param.NAME, model, model.dims and so on) override the tables. */
typedef struct {
    tl_text name, tags;
    tl_text forward_tags; /* of the op that tl_op_forward_name() names; else absent */
    tl_text kernel;       /* its first GPU event that tl_kernel_tells_layout(); else absent */
    tl_text first_kernel; /* its earliest GPU event, descendants' included; or absent */
} tl_op;

typedef struct {
    tl_text name;
    tl_cell value;
} tl_parameter;

typedef struct {
    double flops, bytes; /* NaN if unknown */
} tl_flops_bytes;

/* Its texts are static, or lie in the arena or in the op's own texts. */
typedef struct {
    tl_text category; /* absent if the name does not settle it */
    tl_text family;   /* of the roofline sheets, without _fwd or _bwd; absent for none */
    tl_text model;    /* the name of its built-in model; absent for none */
    bool has_model;
    bool evaluated; /* the model gave figures; what follows is set only then */
    bool inferred;  /* they rest on a type or a shape that the trace does not state */
    tl_flops_bytes work;
    tl_text spec; /* such as matrix_bf16; absent for none */
    tl_parameter *parameters;
    size_t parameter_count;
    bool has_backward; /* its backward formulas evaluate, to `backward` */
    tl_flops_bytes backward;
    tl_text backward_category; /* absent for none */
    tl_text failure;           /* why a model gave no figures, in a few words */
    bool unrecordable; /* that failure is a limit of the profiler, and calls for no warning */
} tl_cost;

/* Callers ask once per distinct op; nothing here remembers. */
tl_cost tl_op_cost(const tl_op *op, tl_op_set set, tl_arena *arena);

/* The value of a parameter; empty if there is none of that name. */
static inline tl_cell tl_cost_parameter(const tl_cost *cost, const char *name) {
    for (size_t i = 0; i < cost->parameter_count; i++)
        if (tl_text_is(cost->parameters[i].name, name))
            return cost->parameters[i].value;
    return TL_EMPTY;
}

/* Whether the tables or its tags give an op a model. Cheap: it evaluates nothing. */
bool tl_op_may_have_model(tl_text name, tl_text tags, tl_op_set set);

/* The forward op, of the same sequence number, whose tags this op's model needs; or absent. */
tl_text tl_op_forward_name(tl_text name);

/* Whether a kernel's name shows that it multiplies floats as TF32. */
bool tl_kernel_uses_tf32(tl_text kernel);

/* Whether it may do so without its name showing it. */
bool tl_kernel_may_use_tf32(tl_text kernel);

/* Appends which of a GEMM's operands are transposed, as a Python pair; false if the name of its
 * kernel does not say. */
bool tl_put_transposition(tl_buffer *buffer, tl_text kernel);

/* Whether a kernel's name says how a GEMM's operands are laid out, or that it uses TF32. */
bool tl_kernel_tells_layout(tl_text kernel);

/* How well a GEMM fills its tiles and the GPU's waves. */
typedef struct {
    int64_t tile_m, tile_n, tiles;
    double tile_efficiency, wave_efficiency; /* the second is NaN if `units` is 0 */
} tl_tiling;

/* False unless the cost is a GEMM's and the kernel's name gives its tile. */
bool tl_gemm_tiling(const tl_cost *cost, tl_text kernel, int64_t units, tl_tiling *tiling);

#endif
