/* The work of one GPU in a pass of some tokens through a transformer. */
#ifndef TL_MODEL_PASS_H
#define TL_MODEL_PASS_H

#include "model/gpu.h"
#include "model/workload.h"

/* Requests that each bring q new tokens and attend to k keys: the sums of q, k, q * q and q * k. */
typedef struct {
    double count, sq, sk, sqsq, sqsk;
} tl_requests;

static inline tl_requests tl_equal_requests(double count, double q, double k) {
    return (tl_requests){count, count * q, count * k, count * q * q, count * q * k};
}

/* Where the keys are not known their sums are NaN, and so are the figures of attention. */
typedef struct {
    tl_requests prefill, decode;
    bool trains;           /* its prefill requests go forward and backward */
    bool assumes_lengths;  /* their sums are estimates */
    double spared_experts; /* the share of those that random routing hits which were not read */
} tl_pass;

/* That of --tokens and --length. */
tl_pass tl_training_pass(const tl_stated_workload *workload);

typedef enum {
    TL_PROJECTIONS,
    TL_FULL_ATTENTION,
    TL_SLIDING_ATTENTION,
    TL_MLP,
    TL_ROUTER,
    TL_SHARED_EXPERTS,
    TL_EXPERTS,
    TL_LM_HEAD,
    TL_PASS_PARTS
} tl_pass_part;

const char *tl_pass_part_name(tl_pass_part part);

/* "GEMM", "attention" or "MoE". */
const char *tl_pass_part_work(tl_pass_part part);

/* What a figure assumes; one bit each. */
enum {
    TL_ASSUMES_ROUTING = 1 << 0,
    TL_ASSUMES_FEWER_EXPERTS = 1 << 1,
    TL_ASSUMES_LENGTHS = 1 << 2,
    TL_ASSUMES_CHUNKS = 1 << 3,
    TL_ASSUMES_BACKWARD = 1 << 4,
};

/* In words; NULL for none. */
const char *tl_assumptions(unsigned bits, tl_arena *arena);

typedef struct {
    double flops;
    double bytes, weight_bytes, cache_bytes; /* the first holds the others, and the activations */
    const char *spec;                        /* NULL if the pass has no such part */
    unsigned assumes;
} tl_part_cost;

typedef struct {
    tl_part_cost parts[TL_PASS_PARTS];
} tl_pass_cost;

/* Adds the work of a layer. The one after the last is the head. */
void tl_add_layer(tl_pass_cost *sum, const tl_stated_workload *workload, const tl_pass *pass,
                  size_t layer);
void tl_add_pass(tl_pass_cost *sum, const tl_stated_workload *workload, const tl_pass *pass);

/* The sum takes the spec of whichever has more FLOPs. */
void tl_add_part(tl_part_cost *sum, const tl_part_cost *more);
tl_part_cost tl_pass_total(const tl_pass_cost *cost);

/* The time that bytes take at a GPU's bandwidth; NaN if that is not known. */
double tl_bandwidth_floor_us(const tl_gpu *gpu, double bytes);

/* The sum of the parts' rooflines; NaN if the GPU lacks a figure for one. */
double tl_pass_floor_us(const tl_gpu *gpu, const tl_pass_cost *cost);

#endif
