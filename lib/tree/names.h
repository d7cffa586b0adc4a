/* What the name of an event says about it. A text that is returned lies in the name. */
#ifndef TL_TREE_NAMES_H
#define TL_TREE_NAMES_H

#include "base/buffer.h"
#include "base/options.h"
#include "stream/event.h"

typedef enum {
    TL_CALL_OTHER,
    TL_CALL_LAUNCHES_KERNEL,
    TL_CALL_LAUNCHES_GRAPH,
    TL_CALL_BEGINS_CAPTURE,
    TL_CALL_ENDS_CAPTURE,
} tl_call_role;

tl_call_role tl_call_role_of(tl_text name);

/* What a runtime call waits for. */
typedef enum {
    TL_WAIT_NONE,
    TL_WAIT_DEVICE,
    TL_WAIT_STREAM,
    TL_WAIT_EVENT,
    TL_WAIT_FREE, /* the device, unless there is nothing to free */
    /* No name says these. account/blocking.h and causes/causes.h find them. */
    TL_WAIT_COPY,
    TL_WAIT_QUEUE,
} tl_wait_kind;

tl_wait_kind tl_wait_kind_named(tl_text name);

static inline bool tl_is_waiting_call(tl_text name) {
    return tl_wait_kind_named(name) != TL_WAIT_NONE;
}

/* A call that does nothing but wait. */
static inline bool tl_is_sync(tl_wait_kind kind) {
    return kind == TL_WAIT_DEVICE || kind == TL_WAIT_STREAM || kind == TL_WAIT_EVENT;
}

/* A runtime call that makes a stream wait for an event. */
bool tl_is_stream_wait(tl_text name);

/* The range in which a PyTorch optimiser takes its step. */
bool tl_is_optimizer_step(tl_text name);

/* A runtime call that replays a graph. */
bool tl_is_graph_launch(tl_text name);

/* A runtime call that waits for the GPU, makes a stream wait, or records what they wait for. */
bool tl_is_ordering_call(tl_text name);

/* An op that only makes a view, allocates or converts lazily, and has no model. */
bool tl_is_bookkeeping_op(tl_text name);

/* An op of a serving engine, or of one of their libraries of kernels. */
bool tl_is_engine_op(tl_text name);

/* The op that autograd runs a backward node in. */
bool tl_is_autograd_wrapper(tl_text name);

/* The frame of an nn.Module. */
bool tl_is_module_frame(tl_text name);

/* The frame in which activation checkpointing runs a forward pass again. */
bool tl_is_recompute_frame(tl_text name);

/* The frame of a Python function outside PyTorch. */
bool tl_is_user_frame(tl_text name);

/* N for a range named ProfilerStep#N; else TL_MISSING. */
int64_t tl_profiler_step(tl_text name);

/* The name without a final _ and digits. */
tl_text tl_without_index(tl_text name);

/* Appends the name without any _ and digits. */
void tl_put_without_indices(tl_buffer *buffer, tl_text name);

/* "Linear_3", and "Linear", of the frame "nn.Module: Linear_3". */
tl_text tl_module_instance(tl_text frame);
tl_text tl_module_class(tl_text frame);

/* Whether a pattern (base/text.h) fits a name, or the instance or class of a module's frame. */
bool tl_name_fits(tl_text name, const char *pattern);
bool tl_name_fits_any(tl_text name, tl_words patterns);

#endif
