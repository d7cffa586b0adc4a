/* Nsight's synchronisations, as the sync records that PyTorch's profiler writes. */
#ifndef TL_FORMATS_NSIGHT_SYNCS_H
#define TL_FORMATS_NSIGHT_SYNCS_H

#include "formats/rows.h"

/* A call that records a CUDA event or waits for it. */
typedef struct {
    int64_t process, event;
    int64_t use; /* ties a wait to its record; TL_MISSING in older exports */
    int64_t correlation, stream;
} tl_event_use;

/* The calls of cudaEventRecord, sorted. The holder releases it. */
typedef TL_VECTOR(tl_event_use) tl_recorded_events;

tl_recorded_events tl_read_recorded_events(tl_database *database);

/* Sets the name, the stream and the tags, which lie in `tags`. */
void tl_describe_sync(tl_record *record, tl_event_use awaited, const tl_recorded_events *recorded,
                      tl_recorder *recorder, tl_buffer *tags);

#endif
