/* GPU events whose times cannot be true. */
#include "tree/launches.h"
#include "tree/names.h"

/* Clocks of a host and its GPU differ by far less. */
static const int64_t far_ns = 1000000000;

/* Takes the events out of the GPU's work, if they are few; where most are, a clock is off. They
 * stay in the stream, as the kind "other". */
static void leave_out(tl_forest *forest, const tl_indices *strays, size_t event_count) {
    for (size_t i = 0; i < strays->count && 2 * strays->count < event_count; i++) {
        tl_tree_record *event = tl_record_at(forest, strays->items[i]);
        tl_note_fault(&forest->faults, TL_FAULT_STRAY, 1, event->dur_ns, "first: event %u, %.*s",
                      event->uid, TL_BRIEF(tl_string(&forest->names, event->name)));
        forest->kind_counts[event->kind]--;
        forest->kind_counts[TL_KIND_OTHER]++;
        event->kind = TL_KIND_OTHER;
    }
}

/* Returns whether any event ends so long after its launch that it may be late. */
static bool list_early(const tl_forest *forest, const tl_launch_list *launches,
                       tl_indices *strays) {
    bool may_be_late = false;
    for (size_t i = 0; i < launches->count; i++) {
        const tl_launched *launched = &launches->items[i];
        tl_interval time = tl_record_interval(tl_launched_event(forest, launches, i));
        if (time.start_ns < launched->time_ns - far_ns)
            TL_PUSH(*strays, launched->event);
        may_be_late |= time.end_ns - far_ns > launched->time_ns;
    }
    return may_be_late;
}

/* What is known of one process while its calls are read. */
typedef struct {
    size_t next; /* its first launch that no call has waited for */
    uint32_t stream;
    tl_id gpu;
    bool seen, one_stream, one_gpu;
} waiter;

/* A call is known to have waited for an event only if the process has no other GPU or stream that
 * the call could have meant. */
static void list_late(const tl_forest *forest, const tl_launch_list *launches, tl_indices *strays) {
    waiter *waiters = TL_NEW(waiter, tl_process_count(&forest->threads));
    for (size_t i = 0; i < launches->count && launches->items[i].process != TL_NONE; i++) {
        const tl_tree_record *event = tl_record_at(forest, launches->items[i].event);
        waiter *its = &waiters[launches->items[i].process];
        if (!its->seen)
            *its = (waiter){i, event->thread, tl_record_process(forest, event), true, true, true};
        its->one_stream &= its->stream == event->thread;
        its->one_gpu &= its->gpu == tl_record_process(forest, event);
    }
    uint8_t *scopes = TL_NEW(uint8_t, tl_strings_count(&forest->names));
    for (tl_id name = 0; name < tl_strings_count(&forest->names); name++) {
        tl_wait_kind kind = tl_wait_kind_named(tl_string(&forest->names, name));
        scopes[name] = kind == TL_WAIT_DEVICE || kind == TL_WAIT_STREAM ? (uint8_t)kind : 0;
    }
    TL_EACH(index, forest->by_time) {
        const tl_tree_record *call = tl_record_at(forest, *index);
        if (!scopes[call->name] || call->kind != TL_KIND_API || call->start_ns == TL_MISSING)
            continue;
        tl_id process = tl_record_process(forest, call);
        waiter *its = &waiters[process];
        if (!(scopes[call->name] == TL_WAIT_DEVICE ? its->one_gpu : its->one_stream))
            continue;
        for (size_t end = tl_first_launch_from(launches, process, call->start_ns);
             its->next < end;) {
            uint32_t index_of_event = launches->items[its->next++].event;
            const tl_tree_record *event = tl_record_at(forest, index_of_event);
            if (tl_kind_is_gpu(event->kind) &&
                tl_record_interval(event).end_ns - far_ns > tl_record_interval(call).end_ns)
                TL_PUSH(*strays, index_of_event);
        }
    }
    tl_free(scopes);
    tl_free(waiters);
}

/* By one call, or by the calls of one grafted capture, which all have the times of its replay. */
static bool launched_together(const tl_forest *forest, const tl_tree_record *a,
                              const tl_tree_record *b) {
    if (a->parent >= TL_ROOT || b->parent >= TL_ROOT)
        return false;
    const tl_tree_record *first = tl_record_at(forest, a->parent);
    const tl_tree_record *second = tl_record_at(forest, b->parent);
    return first->start_ns == second->start_ns && first->dur_ns == second->dur_ns;
}

static bool covers(const tl_forest *forest, const tl_tree_record *kernel,
                   const tl_tree_record *later) {
    return later->start_ns > kernel->start_ns &&
           tl_record_interval(later).end_ns < tl_record_interval(kernel).end_ns &&
           !launched_together(forest, kernel, later);
}

/* A stream runs one event after another. A kernel may start early and outlast the one before it by
 * waiting, and the branches of a graph may be shown on one stream; but otherwise a kernel cannot
 * outlast two later events. */
static bool end_runaways(tl_forest *forest) {
    typedef struct {
        tl_tree_record *before_last, *last;
    } stream;
    TL_VECTOR(stream) streams = {0};
    tl_map place_of_stream = {0};
    bool changed = false;
    for (size_t i = 0; i < forest->gpu_by_time.count; i++) {
        tl_tree_record *event = tl_record_among(forest, TL_SPAN(forest->gpu_by_time), i);
        if (!tl_kind_is_gpu(event->kind) || !event->dur_ns)
            continue;
        /* Each process numbers its streams by itself. */
        tl_id process = event->parent < TL_ROOT
                            ? tl_record_process(forest, tl_record_at(forest, event->parent))
                            : TL_NONE;
        uint32_t place = tl_map_get(&place_of_stream, tl_pair(event->thread, process));
        if (place == TL_NONE) {
            place = (uint32_t)streams.count;
            tl_map_set(&place_of_stream, tl_pair(event->thread, process), place);
            TL_PUSH(streams, (stream){0});
        }
        stream *its = &streams.items[place];
        tl_tree_record *kernel = its->before_last;
        if (kernel && kernel->kind == TL_KIND_KERNEL && covers(forest, kernel, event) &&
            covers(forest, kernel, its->last)) {
            int64_t dur_ns = its->last->start_ns - kernel->start_ns;
            tl_note_fault(&forest->faults, TL_FAULT_COVERING, 1, kernel->dur_ns - dur_ns,
                          "first: event %u, %.*s", kernel->uid,
                          TL_BRIEF(tl_string(&forest->names, kernel->name)));
            kernel->dur_ns = dur_ns;
            changed = true;
        }
        *its = (stream){its->last, event};
    }
    TL_RELEASE(streams);
    tl_map_free(&place_of_stream);
    return changed;
}

void tl_forest_repair_times(tl_forest *forest, tl_launch_list *launches) {
    tl_indices strays = {0};
    bool may_be_late = list_early(forest, launches, &strays);
    leave_out(forest, &strays, launches->count);
    bool changed = end_runaways(forest) || strays.count;
    strays.count = 0;
    if (may_be_late)
        list_late(forest, launches, &strays);
    leave_out(forest, &strays, launches->count);
    if (changed || strays.count) {
        tl_forest_order(forest);
        TL_RELEASE(*launches);
        *launches = tl_list_launches(forest);
    }
    TL_RELEASE(strays);
}
