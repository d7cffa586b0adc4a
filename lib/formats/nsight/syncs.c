#include "formats/nsight/syncs.h"

/* CUPTI's id of no stream and of no event, and Kineto's. */
#define CUPTI_NONE INT64_C(0xFFFFFFFF)
enum { KINETO_NONE = -1 };

static bool is_id(int64_t id) {
    return id >= 0 && id != CUPTI_NONE;
}

/* An event is recorded again and again. Within a process, correlations rise from call to call. */
static int by_event_and_turn(const void *a, const void *b) {
    const tl_event_use *left = a;
    const tl_event_use *right = b;
    int order = TL_COMPARE(left->process, right->process);
    order = order ? order : TL_COMPARE(left->event, right->event);
    order = order ? order : TL_COMPARE(left->use, right->use);
    return order ? order : TL_COMPARE(left->correlation, right->correlation);
}

tl_recorded_events tl_read_recorded_events(tl_database *database) {
    static const tl_database_column columns[] = {{"globalPid"},     {"eventId"},  {"eventSyncId"},
                                                 {"correlationId"}, {"streamId"}, {0}};
    tl_recorded_events recorded = {0};
    TL_EACH_ROW(rows, database, "CUPTI_ACTIVITY_KIND_CUDA_EVENT", columns)
        TL_PUSH(recorded, (tl_event_use){tl_row_integer(&rows, 0), tl_row_integer(&rows, 1),
                                         tl_row_integer(&rows, 2), tl_row_integer(&rows, 3),
                                         tl_row_integer(&rows, 4)});
    if (recorded.count)
        qsort(recorded.items, recorded.count, sizeof *recorded.items, by_event_and_turn);
    return recorded;
}

/* NULL if the event was recorded before the trace, or Nsight was not asked to trace events. */
static const tl_event_use *record_awaited_by(const tl_recorded_events *recorded,
                                             const tl_event_use *wait) {
    size_t after = 0;
    for (size_t high = recorded->count; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (by_event_and_turn(&recorded->items[middle], wait) <= 0)
            after = middle + 1;
        else
            high = middle;
    }
    const tl_event_use *last = after ? &recorded->items[after - 1] : NULL;
    return last && last->process == wait->process && last->event == wait->event &&
                   last->use == wait->use && is_id(last->stream) && is_id(last->correlation)
               ? last
               : NULL;
}

/* The numbers of syncType differ between versions, and some exports contradict their own table of
 * them. What a row names is enough to tell. */
void tl_describe_sync(tl_record *record, tl_event_use awaited, const tl_recorded_events *recorded,
                      tl_recorder *recorder, tl_buffer *tags) {
    static const char *const names[2][2] = {{"Context Sync", "Event Sync"},
                                            {"Stream Sync", "Stream Wait Event"}};
    int64_t *stream = &record->values[TL_RECORD_STREAM];
    record->name = tl_text_of(names[is_id(*stream)][is_id(awaited.event)]);
    *stream = is_id(*stream) ? *stream : KINETO_NONE;
    tags->size = 0;
    tl_put_tag_text(tags, "cuda_sync_kind", record->name);
    if (is_id(awaited.event)) {
        const tl_event_use *call = record_awaited_by(recorded, &awaited);
        tl_put_tag_integer(tags, "wait_on_stream", call ? call->stream : KINETO_NONE);
        tl_put_tag_integer(tags, "wait_on_cuda_event_record_corr_id",
                           call ? tl_recorder_correlation(recorder, record, call->correlation)
                                : KINETO_NONE);
        tl_put_tag_integer(tags, "wait_on_cuda_event_id", awaited.event);
    }
    record->tags = tl_buffer_text(tags);
}
