/* The table of reasons to distrust a trace. docs/limits.md explains each. */
#ifndef TL_STREAM_FAULT_H
#define TL_STREAM_FAULT_H

#include "stream/warning.h"

typedef enum {
    /* Found by tl-parse. Under --strict each is an error. */
    TL_FAULT_TRUNCATED,
    TL_FAULT_REPAIRED,
    TL_FAULT_GARBLED,
    TL_FAULT_NO_TIMESTAMP,
    TL_FAULT_BAD_DURATION,
    TL_FAULT_UNPAIRED,
    /* Found by tl-tree. */
    TL_FAULT_NO_GPU,
    TL_FAULT_UNLINKED,
    TL_FAULT_SHARED_CORRELATION,
    TL_FAULT_CROSSING,
    TL_FAULT_NO_SHAPES,
    TL_FAULT_COVERING,
    TL_FAULT_EMPTY_STEPS,
    TL_FAULT_STRAY,
    TL_FAULT_LOST_WORK,
    TL_FAULT_CAPTURE,
    TL_FAULT_GRAPHS,
    /* Found by any reader under --partial. */
    TL_FAULT_PARTIAL,
    TL_FAULT_COUNT
} tl_fault;

extern const tl_warning_type tl_fault_warnings[TL_FAULT_COUNT];

/* Whether a fact is that warning, and whether any is. */
bool tl_fact_is_fault(const tl_fact *fact, tl_fault what);
bool tl_facts_have_fault(const tl_facts *facts, tl_fault what);

/* A count for each row of the table, with the first case of each. All zeros is an empty tally. */
typedef struct {
    tl_warning warnings[TL_FAULT_COUNT];
    tl_arena arena;
} tl_faults;

/* Counts `count` more cases. The description is kept only for the first, and may be "". */
void tl_note_fault(tl_faults *faults, tl_fault what, int64_t count, int64_t time_ns,
                   const char *format, ...) TL_PRINTF(5, 6);

void tl_faults_free(tl_faults *faults);

#endif
