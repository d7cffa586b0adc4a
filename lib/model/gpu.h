/* A GPU's limits, and the roofline that they set. */
#ifndef TL_MODEL_GPU_H
#define TL_MODEL_GPU_H

#include "model/cost.h"
#include "stream/fact.h"

typedef struct {
    const char *spec; /* such as matrix_bf16 */
    double tflops;
} tl_rate;

/* A figure that is not known is 0. */
typedef struct tl_gpu {
    const char *name;
    const char *basis; /* where the figures come from, in words */
    double bandwidth_gbps;
    double units;
    const tl_rate *rates; /* ends with a row of zeros */
    double cache_mb;      /* of its last level */
    const char *source;   /* who published the figures; NULL for an arch file */
    double clock_mhz, l1_bandwidth_gbps, matrix_cores_per_unit; /* for simulators */
} tl_gpu;

/* Ends with a row of zeros. */
extern const tl_gpu tl_built_in_gpus[];

/* The built-in GPU of this name, in any case; or NULL. */
const tl_gpu *tl_gpu_named(tl_text name);

/* The built-in GPU that the tags of a #device line describe; or NULL. */
const tl_gpu *tl_gpu_of_device(tl_text tags);

/* The same for all the #device lines of a trace; NULL if they are of several kinds. */
const tl_gpu *tl_gpu_of_facts(const tl_facts *facts);

/* The GPU that `choice` asks for: a built-in name, an arch JSON file, "none", or NULL for the one
 * that the #device lines of `facts` (which may be NULL) describe. `*gpu` lies in `arena`, and is
 * NULL for "none" and for a device that is not known. */
bool tl_gpu_choose(const char *choice, const tl_facts *facts, tl_arena *arena, const tl_gpu **gpu,
                   tl_error *error);

/* The same GPU with its datasheet's figures, if its own are measured ones. Accepts NULL. */
const tl_gpu *tl_gpu_at_peak(const tl_gpu *gpu);

/* In TFLOP/s; 0 if it has none for the spec, or is NULL. */
double tl_gpu_rate(const tl_gpu *gpu, tl_text spec);

/* Its compute units; 0 if unknown. Without a GPU, or a figure for it, those of the first device. */
int64_t tl_gpu_units(const tl_gpu *gpu, const tl_facts *facts);

/* Appends the tags that tell a report's reader which limits it used: roofline_gpu, roofline_basis
 * (datasheet peaks or measured, in words), mem_bw_gbps, and max_achievable_tflops as an object. */
void tl_put_gpu_tags(tl_buffer *buffer, const tl_gpu *gpu);

typedef struct {
    double time_us;
    bool compute_bound;
} tl_roofline;

/* False if the GPU is NULL or lacks a figure, or the work is unknown or has no FLOPs. */
bool tl_gpu_roofline(const tl_gpu *gpu, tl_text spec, tl_flops_bytes work, tl_roofline *roofline);

#endif
