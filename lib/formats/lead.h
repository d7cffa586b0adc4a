/* The fields before an event's name, for readers whose processes and threads are numbers.
 *
 * Many lines share a kind and a rank, or a pid and a tid, so each such pair is spelled once:
 * tl_put_event() would spend a quarter of a reader's time on them. Nothing here needs freeing. */
#ifndef TL_FORMATS_LEAD_H
#define TL_FORMATS_LEAD_H

#include "base/digits.h"
#include "stream/event.h"

typedef struct {
    char text[2 * TL_DIGITS_ROOM];
    size_t size;
} tl_field_pair;

/* The first two fields of each kind of event. */
typedef struct {
    tl_field_pair of_kind[TL_KIND_COUNT];
} tl_leads;

void tl_leads_set(tl_leads *leads, uint32_t rank);

/* All zeros is no thread. */
typedef struct {
    int64_t pid, tid;
    tl_field_pair fields;
} tl_lead_thread;

void tl_lead_thread_set(tl_lead_thread *thread, int64_t pid, int64_t tid);

/* Appends eight fields, each with a tab after it. `parent` may be TL_NONE, and `start_ns`
 * TL_MISSING for a line without times. */
void tl_put_lead(tl_buffer *buffer, const tl_leads *leads, tl_kind kind, uint32_t uid,
                 uint32_t parent, const tl_lead_thread *thread, int64_t start_ns, int64_t dur_ns);

#endif
