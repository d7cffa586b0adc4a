/* The calls that hold the host, and what each waited for. */
#include "path/waits.h"
#include "tree/names.h"

typedef enum { UNSEEN, PASSES, WAITS, COPIES, COPIES_LATER } call_behaviour;

static call_behaviour behaviour_of(tl_text name) {
    if (tl_is_waiting_call(name))
        return WAITS;
    if (!tl_text_has(name, "Memcpy"))
        return PASSES;
    return tl_text_has(name, "Async") ? COPIES_LATER : COPIES;
}

/* The driver can fill pageable memory only while the caller waits. */
static bool reads_into_pageable(const tl_trace *trace, tl_span events) {
    TL_EACH(event, events) {
        tl_text name = tl_node_name(trace, *event);
        if (tl_copy_is_pageable(name) && tl_copy_direction(name, TL_ABSENT) == TL_DEVICE_TO_HOST)
            return true;
    }
    return false;
}

static uint32_t last_to_end(const tl_trace *trace, tl_span events, tl_interval during) {
    uint32_t last = TL_NONE;
    TL_EACH(event, events) {
        int64_t end_ns = tl_node_end_ns(trace, *event);
        if (end_ns > during.start_ns && end_ns <= during.end_ns &&
            (last == TL_NONE || end_ns >= tl_node_end_ns(trace, last)))
            last = *event;
    }
    return last;
}

/* The events that a call may be waiting for, by end. `record` is its sync record, or TL_NONE. */
static tl_span candidates(tl_schedule *schedule, uint32_t record) {
    static const char *const tags[] = {"wait_on_stream", "stream"};
    for (size_t i = 0; i < TL_COUNT_OF(tags) && record != TL_NONE; i++) {
        int64_t number = tl_tag_integer(tl_node_tags(schedule->trace, record), tags[i], -1);
        if (number < 0 || number > INT32_MAX)
            continue;
        uint32_t stream = tl_stream_named_by(schedule, record, tags[i]);
        return stream == TL_NONE ? (tl_span){0}
                                 : tl_schedule_list(schedule, TL_PER_STREAM, stream, TL_AT_END);
    }
    return tl_schedule_list(schedule, TL_AS_ONE, 0, TL_AT_END);
}

static uint32_t awaited_by(tl_schedule *schedule, uint32_t call, const tl_map *records) {
    const tl_trace *trace = schedule->trace;
    tl_interval during = tl_node_interval(trace, call);
    tl_span events =
        candidates(schedule, tl_text_has(tl_node_name(trace, call), "Device")
                                 ? TL_NONE
                                 : tl_map_get(records, (uint64_t)tl_node_at(trace, call)->link));
    size_t ended = tl_count_until(schedule, events, TL_AT_END, during.end_ns);
    return ended ? last_to_end(trace, (tl_span){events.items + ended - 1, 1}, during) : TL_NONE;
}

void tl_find_blocks(tl_waits *waits) {
    const tl_trace *trace = waits->trace;
    tl_map records = {0};
    TL_EACH_ROOT(root, trace)
        if (tl_node_at(trace, root)->kind == TL_KIND_SYNC &&
            tl_node_at(trace, root)->link != TL_MISSING)
            tl_map_set(&records, (uint64_t)tl_node_at(trace, root)->link, root);
    uint8_t *behaviours = TL_NEW(uint8_t, tl_strings_count(&trace->strings));
    for (uint32_t call = 0, block_end = 0; call < trace->nodes.count; call++) {
        const tl_node *node = tl_node_at(trace, call);
        /* A driver call inside a blocking call is the same wait. */
        if (node->kind != TL_KIND_API || node->flags & TL_NODE_UNTIMED || call < block_end)
            continue;
        if (behaviours[node->name] == UNSEEN)
            behaviours[node->name] = (uint8_t)behaviour_of(tl_node_name(trace, call));
        call_behaviour behaviour = behaviours[node->name];
        tl_span own = tl_node_gpu(trace, call);
        if (behaviour == WAITS)
            TL_PUSH(waits->blocks,
                    (tl_blocking_call){call, awaited_by(&waits->schedule, call, &records)});
        else if (behaviour == COPIES ? own.count > 0
                                     : behaviour == COPIES_LATER && reads_into_pageable(trace, own))
            TL_PUSH(
                waits->blocks,
                (tl_blocking_call){call, last_to_end(trace, own, tl_node_interval(trace, call))});
        else
            continue;
        block_end = node->end;
    }
    free(behaviours);
    tl_map_free(&records);
}

typedef struct {
    tl_text call, root, site;
    int64_t host_ns, awaited, awaited_ns, uid;
} sync_row;

/* clang-format off */
static const tl_field fields[] = {
    {"call", TL_KEY, TL_MEMBER(sync_row, call), TL_IS_CALL, TL_NO_UNIT, "the runtime call that blocks"},
    {"root_op", TL_KEY, TL_MEMBER(sync_row, root), TL_IS_PARENT, TL_NO_UNIT, "the outermost op above it"},
    {"site", TL_KEY, TL_MEMBER(sync_row, site), TL_IS_NAME, TL_NO_UNIT, "where the host was"},
    {"count", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "calls"},
    {"host_us", TL_SUM, TL_MEMBER(sync_row, host_ns), TL_IS_HOST_TIME, TL_US, "their durations"},
    {"awaited", TL_SUM, TL_MEMBER(sync_row, awaited), TL_IS_AWAITED, TL_NO_UNIT, "the calls during which a GPU event ended"},
    {"awaited_us", TL_SUM, TL_MEMBER(sync_row, awaited_ns), TL_IS_TIME, TL_US, "the durations of those"},
    {"ex_UID", TL_FIRST, TL_MEMBER(sync_row, uid), TL_IS_UID, TL_NO_UNIT, "one of the calls"},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_waits *waits = context;
    const tl_trace *trace = waits->trace;
    TL_VECTOR(sync_row) rows = {0};
    TL_EACH(block, waits->blocks) {
        const tl_node *call = tl_node_at(trace, block->call);
        uint32_t root = tl_site_of(&waits->sites, TL_SITE_ROOT, block->call);
        uint32_t site = tl_site_of(&waits->sites, TL_SITE_FRAME, block->call);
        bool in_op = root != TL_NONE && tl_node_at(trace, root)->kind == TL_KIND_OP;
        bool awaited = block->awaited != TL_NONE;
        TL_PUSH(rows, (sync_row){tl_node_name(trace, block->call),
                                 in_op ? tl_node_name(trace, root) : TL_ABSENT,
                                 tl_node_name(trace, site == TL_NONE ? block->call : site),
                                 call->dur_ns, awaited, awaited ? call->dur_ns : 0, call->uid});
    }
    tl_sheet *sheet = tl_group_sheet(def, &(tl_items){TL_ITEMS(NULL, rows)});
    TL_RELEASE(rows);
    return sheet;
}

const tl_sheet_def tl_syncs_def = {
    "syncs",   "The calls that block the host until the GPU catches up.",
    fields,    make,
    "host_us", .ranked = true};
