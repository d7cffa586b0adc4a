/* GPU events whose correlation id several calls have: a process that reuses ids, or processes that
 * each count from 1. An event belongs to the latest such call of its own process before it. */
#include "base/sort.h"
#include "tree/forest.h"

/* The owner of a GPU that several processes launch onto. */
#define SEVERAL (TL_NONE - 1)

typedef struct {
    tl_forest *forest;
    tl_map gpu_owners;  /* the process whose unshared ids a GPU runs, or SEVERAL */
    tl_id *process_of;  /* by record; TL_NONE for a GPU event whose process is not known */
    tl_map last_launch; /* within one id, by process */
} linker;

static tl_id pid_of(const linker *link, uint32_t record) {
    return tl_record_process(link->forest, tl_record_at(link->forest, record));
}

static bool is_call(const linker *link, uint32_t record) {
    return tl_record_at(link->forest, record)->kind == TL_KIND_API;
}

static int by_id_then_start(const void *forest, uint32_t a, uint32_t b) {
    int order = TL_COMPARE(tl_record_at(forest, a)->link, tl_record_at(forest, b)->link);
    return order ? order : tl_records_by_start(forest, a, b);
}

static void note_owner(linker *link, uint32_t event, uint32_t launch) {
    uint32_t before = tl_map_set(&link->gpu_owners, pid_of(link, event), pid_of(link, launch));
    if (before != TL_NONE && before != pid_of(link, launch))
        tl_map_set(&link->gpu_owners, pid_of(link, event), SEVERAL);
}

/* The process that an event names, else the only one that is seen to use its GPU; or TL_NONE. */
static tl_id known_process(linker *link, uint32_t record, tl_error *error) {
    tl_event event;
    tl_text named = tl_forest_event(link->forest, record, &event, error)
                        ? tl_tag_find(event.tags, "process")
                        : TL_ABSENT;
    tl_id owner = tl_map_get(&link->gpu_owners, pid_of(link, record));
    return named.data         ? tl_process_named(&link->forest->threads, named)
           : owner == SEVERAL ? TL_NONE
                              : owner;
}

/* Pairs the processes that no event has claimed with the GPUs of the other events, each in order of
 * first appearance. If those are fewer, the processes share a GPU, and single events are paired. */
static void pair_in_order(linker *link, tl_span calls, tl_span events) {
    tl_map claimed = {0};
    tl_map turn_of_gpu = {0};
    tl_indices processes = {0};
    TL_EACH(event, events)
        if (link->process_of[*event] != TL_NONE)
            tl_map_set(&claimed, link->process_of[*event], 0);
        else if (tl_map_get(&turn_of_gpu, pid_of(link, *event)) == TL_NONE)
            tl_map_set(&turn_of_gpu, pid_of(link, *event), (uint32_t)turn_of_gpu.count);
    TL_EACH(call, calls)
        if (tl_map_set(&claimed, pid_of(link, *call), 0) == TL_NONE)
            TL_PUSH(processes, pid_of(link, *call));
    size_t next = 0;
    TL_EACH(event, events) {
        if (link->process_of[*event] != TL_NONE || !processes.count)
            continue;
        size_t turn = turn_of_gpu.count < processes.count
                          ? next++
                          : tl_map_get(&turn_of_gpu, pid_of(link, *event));
        link->process_of[*event] = processes.items[turn % processes.count];
    }
    if (processes.count > 1 && turn_of_gpu.count)
        tl_note_fault(&link->forest->faults, TL_FAULT_SHARED_CORRELATION, 1, 0, "");
    tl_map_free(&claimed);
    tl_map_free(&turn_of_gpu);
    TL_RELEASE(processes);
}

/* `calls` and `events` have one id, and are in order of start. A GPU's clock may run a little
 * behind, so an event before every call of its process takes the first. */
static void link_id(linker *link, tl_span calls, tl_span events) {
    pair_in_order(link, calls, events);
    tl_map_free(&link->last_launch);
    for (size_t i = calls.count; i-- > 0;)
        tl_map_set(&link->last_launch, pid_of(link, calls.items[i]), calls.items[i]);
    size_t begun = 0;
    TL_EACH(index, events) {
        tl_tree_record *event = tl_record_at(link->forest, *index);
        for (; begun < calls.count &&
               tl_record_at(link->forest, calls.items[begun])->start_ns <= event->start_ns;
             begun++)
            tl_map_set(&link->last_launch, pid_of(link, calls.items[begun]), calls.items[begun]);
        uint32_t launch = tl_map_get(&link->last_launch, link->process_of[*index]);
        event->parent = launch == TL_NONE ? TL_ROOT : launch;
    }
}

/* Takes the leading records that have this id. */
static tl_span take_run(const tl_forest *forest, tl_span *rest, int64_t id) {
    tl_span run = {rest->items, 0};
    while (run.count < rest->count && tl_record_at(forest, rest->items[run.count])->link == id)
        run.count++;
    *rest = (tl_span){rest->items + run.count, rest->count - run.count};
    return run;
}

void tl_forest_link_shared_ids(tl_forest *forest, const tl_map *shared, tl_error *error) {
    linker link = {forest, .process_of = TL_NEW(tl_id, forest->records.count)};
    tl_indices calls = {0};
    tl_indices events = {0};
    for (uint32_t index = 0; index < forest->records.count; index++) {
        const tl_tree_record *record = tl_record_at(forest, index);
        if (tl_kind_is_gpu(record->kind) && record->parent < TL_ROOT)
            note_owner(&link, index, record->parent);
        else if (tl_kind_is_gpu(record->kind) && record->parent == TL_NONE)
            TL_PUSH(events, index);
        else if (is_call(&link, index) && tl_map_get(shared, (uint64_t)record->link) != TL_NONE)
            TL_PUSH(calls, index);
    }
    TL_EACH(event, events)
        link.process_of[*event] = known_process(&link, *event, error);
    tl_sort(calls.items, calls.count, by_id_then_start, forest);
    tl_sort(events.items, events.count, by_id_then_start, forest);
    tl_span calls_left = {calls.items, calls.count};
    for (tl_span events_left = {events.items, events.count}; events_left.count;) {
        int64_t id = tl_record_at(forest, events_left.items[0])->link;
        tl_span its_calls = take_run(forest, &calls_left, id);
        link_id(&link, its_calls, take_run(forest, &events_left, id));
    }
    TL_RELEASE(calls);
    TL_RELEASE(events);
    tl_free(link.process_of);
    tl_map_free(&link.gpu_owners);
    tl_map_free(&link.last_launch);
}
