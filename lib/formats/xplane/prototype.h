/* The events of one plane, read one at a time.
 *
 * Most of an event, its name and its text stats, recurs thousands of times. That part is its
 * prototype, which is unpacked and written out once; only times and integer stats are read for each
 * event. */
#ifndef TL_FORMATS_XPLANE_PROTOTYPE_H
#define TL_FORMATS_XPLANE_PROTOTYPE_H

#include "formats/xplane/program.h"
#include "stream/event.h"

/* The number (see tl_line) of a prototype's events that have one thread and equal integer stats. */
typedef struct {
    uint32_t number; /* 0 until there has been one */
    uint32_t tid;
    bool has_correlation;
    tl_text numbers;
} tl_xpattern;

typedef struct {
    tl_kind kind;
    tl_id name;          /* equal for equal names */
    tl_id instruction;   /* equal for one instruction of one program; TL_NONE if it has none */
    int64_t correlation; /* if it is not an integer of the event's own; else TL_MISSING */
    bool launches_graph;
    tl_text title, tags;       /* its name in the stream, and the tags that come from stats */
    tl_text op_title, op_tags; /* the same for the op that stands for its instruction */
    tl_text hlo_tags;          /* those that describe the instruction */
    tl_text comm_tags;         /* those that tl-nccl reads */
    tl_xpattern *patterns;     /* the latest of its events, and that of its op */
} tl_prototype;

typedef struct {
    const tl_prototype *prototype;
    int64_t start_ns, dur_ns;
    int64_t correlation; /* or TL_MISSING */
} tl_xevent;

/* The holder sets the first four members, and frees it. */
typedef struct {
    const tl_xplane *plane;
    tl_hlo_programs *programs;
    int64_t gpu_rank; /* of a GPU's plane, among all hosts */
    bool trusts_registers;
    tl_strings keys; /* the fields of an event that its prototype rests on */
    TL_VECTOR(const tl_prototype *) prototypes;
    tl_strings names;
    tl_arena arena;
    tl_unpacker unpacker;
    tl_buffer key, text;
    uint32_t pattern_count; /* it goes on from plane to plane */
} tl_prototypes;

/* Ends the life of every prototype, but leaves the reader usable. */
void tl_prototypes_free(tl_prototypes *prototypes);

/* Whether events vary so much that the prototypes should be freed. */
static inline bool tl_prototypes_are_full(const tl_prototypes *prototypes) {
    enum { BUDGET_BYTES = 16 << 20 };
    return prototypes->arena.total + prototypes->keys.arena.total > BUDGET_BYTES;
}

/* Reads an event of a line and appends the tags of its integer stats to `numbers`. False for one
 * that has no place on a timeline, or is damaged, which is counted among the faults. */
bool tl_xevent_read(tl_prototypes *prototypes, const tl_xline *line, tl_text encoded,
                    tl_xevent *event, tl_buffer *numbers);

/* The event's pattern, as in tl_line, given those tags. It is even; ops have the odd ones. */
uint32_t tl_xevent_pattern(tl_prototypes *prototypes, const tl_xline *line, const tl_xevent *event,
                           tl_text numbers);

#endif
