/* The calls that hold the host, and what each waited for. */
#include "formats/vendor.h"
#include "path/waits.h"
#include "tree/names.h"

typedef enum { UNSEEN, PASSES, WAITS, COPIES, COPIES_LATER } call_behaviour;

enum { OF_CALL, OF_ROOT, OF_SITE, OF_TIME, OF_AWAITED, OF_AWAITED_TIME, OF_UID };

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

static tl_cell field_of(void *context, uint32_t item, int field) {
    tl_waits *waits = context;
    const tl_trace *trace = waits->trace;
    tl_blocking_call block = waits->blocks.items[item];
    const tl_node *call = tl_node_at(trace, block.call);
    switch (field) {
    case OF_CALL: return tl_text_cell(tl_node_name(trace, block.call));
    case OF_ROOT: {
        uint32_t root = tl_site_of(&waits->sites, TL_SITE_ROOT, block.call);
        return root != TL_NONE && tl_node_at(trace, root)->kind == TL_KIND_OP
                   ? tl_text_cell(tl_node_name(trace, root))
                   : TL_EMPTY;
    }
    case OF_SITE: {
        uint32_t site = tl_site_of(&waits->sites, TL_SITE_FRAME, block.call);
        return tl_text_cell(tl_node_name(trace, site == TL_NONE ? block.call : site));
    }
    case OF_TIME: return tl_time_cell(call->dur_ns);
    case OF_AWAITED: return tl_integer_cell(block.awaited != TL_NONE);
    case OF_AWAITED_TIME: return tl_time_cell(block.awaited == TL_NONE ? 0 : call->dur_ns);
    default: return tl_integer_cell(call->uid);
    }
}

tl_sheet *tl_syncs_sheet(tl_waits *waits) {
    static const tl_column columns[] = {
        {"call", TL_KEY, OF_CALL},
        {"root_op", TL_KEY, OF_ROOT},
        {"site", TL_KEY, OF_SITE},
        {"count", TL_COUNT},
        {"host_us", TL_SUM, OF_TIME},
        {"awaited", TL_SUM, OF_AWAITED},
        {"awaited_us", TL_SUM, OF_AWAITED_TIME},
        {"ex_UID", TL_FIRST, OF_UID},
        {0},
    };
    static const tl_sort_key by_time[] = {{"host_us", true}, {0}};
    tl_sheet *sheet =
        tl_summarize("syncs", columns, &(tl_fields){waits, field_of}, NULL, waits->blocks.count);
    tl_sheet_sort(sheet, by_time);
    return sheet;
}
