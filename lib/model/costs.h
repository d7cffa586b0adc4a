/* The costs of a trace's ops, each worked out once for all the ops that are alike. */
#ifndef TL_MODEL_COSTS_H
#define TL_MODEL_COSTS_H

#include "base/map.h"
#include "model/simulator.h"
#include "model/workload.h"
#include "tree/trace.h"

/* What a cost depends on, as ids in the trace's strings; TL_NONE for what is absent. */
typedef struct {
    tl_id name, tags, forward_tags, kernel, first_kernel;
    uint32_t crosses_link; /* a flag, as wide as the rest so that the key has no padding */
} tl_cost_key;

/* A cost, with what the sheets derive from it. The arrays hold the forward and the backward value.
 */
typedef struct tl_op_model {
    tl_op op;
    tl_cost cost;
    bool does_backward_work; /* so that an op above it need not take its forward op's model */
    tl_text parameters;      /* as a Python dictionary; absent unless the model evaluated */
    bool has_roofline[2];
    tl_roofline roofline[2];
    bool simulated[2];
    double simulated_us[2];
    /* Private. */
    tl_cost_key key;
    struct tl_op_model *latest; /* that of the last op with this name and these tags */
} tl_op_model;

/* Set the first five members; the rest start as zeros. It owns every tl_op_model that it gives. */
typedef struct {
    const tl_trace *trace;
    tl_op_set op_set;
    const tl_gpu *gpu;
    tl_simulator *simulator;
    const tl_stated_workload *workload; /* may be NULL */
    /* Private. */
    tl_strings keys;
    TL_VECTOR(tl_op_model *) entries; /* by the id of the key */
    tl_map by_name_and_tags, traits_of_event;
    tl_strings sequence_keys; /* the ops by name and sequence number, once one is asked for */
    tl_indices op_of_sequence;
    struct tl_event_cost *by_event; /* see account/flops.h */
    tl_arena arena;
} tl_costs;

void tl_costs_free(tl_costs *costs);

/* By name and tags alone, which settle the category, the family and whether there is a model. */
tl_op_model *tl_costs_by_name(tl_costs *costs, uint32_t node);

/* With what the op's kernels and its forward op add. Takes time in the number of its GPU events. */
tl_op_model *tl_costs_of(tl_costs *costs, uint32_t node);

/* The backward op whose figures the model of its forward op gives; or TL_NONE. */
uint32_t tl_costs_backward_op(tl_costs *costs, tl_backward_link link);

/* The simulator's time in microseconds, or NaN. */
double tl_costs_simulate(tl_costs *costs, tl_op_model *model, bool backward);

#endif
