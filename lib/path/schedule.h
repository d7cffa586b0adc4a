/* The GPU events of a trace as their queues saw them: by stream and by device, each with the call
 * that asked for it. A schedule borrows its account and owns the rest. */
#ifndef TL_PATH_SCHEDULE_H
#define TL_PATH_SCHEDULE_H

#include "account/account.h"
#include "base/map.h"
#include "table/field.h"

/* Starting queued work takes less than this; a longer gap has another cause. */
enum { TL_START_COST_NS = 30000 };

/* Ways to divide the GPU events. */
typedef enum { TL_PER_STREAM, TL_PER_DEVICE, TL_PARTITION_COUNT } tl_partition;

/* The moment of an event that a list is ordered by. */
typedef enum { TL_AT_START, TL_AT_CALL, TL_MOMENT_COUNT } tl_moment;

typedef struct {
    const tl_trace *trace;
    const tl_account *account;
    /* Private. */
    uint32_t *call_of; /* by an event's place in the trace's `gpu` */
    tl_map call_of_correlation;
    bool has_correlations;
    tl_groups lists[TL_PARTITION_COUNT][TL_MOMENT_COUNT];
} tl_schedule;

void tl_schedule_open(tl_schedule *schedule, const tl_account *account);
void tl_schedule_close(tl_schedule *schedule);

static inline uint32_t tl_stream_of(const tl_schedule *schedule, uint32_t event) {
    return schedule->account->events[tl_node_at(schedule->trace, event)->first_gpu].stream;
}

static inline uint32_t tl_device_of(const tl_schedule *schedule, uint32_t event) {
    return tl_event_gpu(schedule->account, tl_node_at(schedule->trace, event)->first_gpu);
}

/* The runtime call of a GPU event; TL_NONE if it has none. */
static inline uint32_t tl_call_of(const tl_schedule *schedule, uint32_t event) {
    return schedule->call_of[tl_node_at(schedule->trace, event)->first_gpu];
}

/* The events of one stream or of one device, by that moment and then by uid.
 * By call, the events that have none come first. */
tl_span tl_schedule_list(tl_schedule *schedule, tl_partition partition, uint32_t number,
                         tl_moment moment);

/* How many events of such a list have their moment at or before `time_ns`. */
size_t tl_count_until(const tl_schedule *schedule, tl_span list, tl_moment moment, int64_t time_ns);

tl_cell tl_device_cell(const tl_schedule *schedule, uint32_t device);

/* The start of a row about a stream or a device; tl_stream_fields read it. */
typedef struct {
    tl_cell device, stream;
} tl_stream_label;

extern const tl_field tl_stream_fields[];

/* TL_NONE for `stream` reads "all". */
tl_stream_label tl_label_stream(const tl_schedule *schedule, uint32_t device, uint32_t stream);

/* The streams by device and number; release with tl_free(). */
uint32_t *tl_streams_in_order(const tl_schedule *schedule);

#endif
