/* Instances: the calls that the rows of op sheets are made of, each with the GPU events it owns. */
#ifndef TL_REPORT_INSTANCE_H
#define TL_REPORT_INSTANCE_H

#include "model/costs.h"

typedef struct {
    uint32_t host; /* the node that gives its thread, args and duration */
    uint32_t uid;
    tl_id name, category; /* in the report's `labels` */
    uint32_t first_event, event_count;
    int64_t time_ns;    /* the length of the union of its events */
    tl_op_model *model; /* NULL unless it has a model, its own or its forward op's */
    bool backward;      /* the model's backward formulas apply */
    bool synthetic;     /* it stands for one GPU event that no op of its sheet owns */
    bool owns_all;      /* it has as many events as lie below its host */
} tl_instance;

/* All zeros is an empty list; the holder frees it. */
typedef struct {
    tl_instance *items;
    size_t count, capacity;
    tl_indices events;
} tl_instances;

static inline tl_span tl_instance_events(const tl_instances *list, const tl_instance *instance) {
    return (tl_span){instance->event_count ? list->events.items + instance->first_event : NULL,
                     instance->event_count};
}

static inline bool tl_instance_evaluated(const tl_instance *instance) {
    return instance->model && instance->model->cost.evaluated;
}

/* NaN for what is unknown. */
static inline tl_flops_bytes tl_instance_work(const tl_instance *instance) {
    if (!tl_instance_evaluated(instance))
        return (tl_flops_bytes){NAN, NAN};
    return instance->backward ? instance->model->cost.backward : instance->model->cost.work;
}

/* NULL if it has none. */
static inline const tl_roofline *tl_instance_roofline(const tl_instance *instance) {
    const tl_op_model *model = instance->model;
    return model && model->has_roofline[instance->backward] ? &model->roofline[instance->backward]
                                                            : NULL;
}

/* The instances of a list, numbered so that like ones have the same keys in any sheet of ops. */
typedef struct {
    uint32_t *numbers;   /* by instance */
    tl_indices examples; /* by number: the first instance */
} tl_likes;

static inline void tl_likes_free(tl_likes *likes) {
    tl_free(likes->numbers);
    TL_RELEASE(likes->examples);
}

static inline void tl_instances_free(tl_instances *list) {
    TL_RELEASE(list->events);
    TL_RELEASE(*list);
}

#endif
