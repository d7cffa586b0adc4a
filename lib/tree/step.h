/* A step as the host saw it, and the #step line that carries it to later stages. */
#ifndef TL_TREE_STEP_H
#define TL_TREE_STEP_H

#include "base/interval.h"
#include "stream/fact.h"
#include "tree/step_label.h"

/* What the steps were found by, in the order in which each is tried. */
typedef enum {
    TL_STEPS_BY_MARKER,
    TL_STEPS_BY_PROFILER,
    TL_STEPS_BY_ENGINE,
    TL_STEPS_BY_OPTIMIZER,
    TL_STEPS_BY_TAGS,
    TL_STEPS_BY_LOOP,
    TL_NO_STEPS,
} tl_step_source;

/* The value of the #meta key steps_from. */
const char *tl_step_source_name(tl_step_source source);

/* TL_NO_STEPS if the facts name none. */
tl_step_source tl_step_source_of(const tl_facts *facts);

typedef struct {
    int64_t number;
    tl_text pid;      /* of its process; absent if it is a step of all */
    tl_interval host; /* what the process launches in this time belongs to it */
    /* Where its period begins if the step before it is not there: for the first, its range's start,
     * and for the others the end of that step. Then its range's end. Either may be TL_MISSING. */
    int64_t begin_ns, range_end_ns;
    tl_step_phase phase;
    bool lost_work; /* some of its launches have no GPU event */
    /* Of a first step: until when each of its GPUs was busy with earlier work; or TL_MISSING. That
     * work may be cut from the stream. */
    int64_t backlog_end_ns;
    /* A JSON object: by pid, the GPUs on which the step before ends earlier than `begin_ns`, each
     * with that time. Absent if there is none. */
    tl_text earlier_begins;
} tl_host_step;

/* `begin_ns` as the GPU of this pid saw it. */
int64_t tl_step_begin_on(const tl_host_step *step, tl_text gpu);

void tl_put_step(tl_buffer *buffer, uint32_t rank, const tl_host_step *step);

/* False if the fact is no sound #step line. The pid lies in the fact or in the arena. */
bool tl_step_parse(const tl_fact *fact, tl_host_step *step, tl_arena *arena);

#endif
