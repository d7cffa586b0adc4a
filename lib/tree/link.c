#include "base/task.h"
#include "tree/forest.h"
#include "tree/names.h"

/* Old profilers gave launches no correlation, and tied them to GPU events by the external id. */
static bool links_by_external_id(const tl_forest *forest) {
    const tl_tree_record *first = NULL;
    bool *launches = TL_NEW(bool, tl_strings_count(&forest->names));
    for (tl_id name = 0; name < tl_strings_count(&forest->names); name++)
        launches[name] = tl_name_has_kind(forest, name, TL_KIND_API) &&
                         tl_text_has_any_case(tl_string(&forest->names, name), "launch");
    for (uint32_t index = 0; index < forest->records.count && (!first || forest->is_unsettled);
         index++) {
        const tl_tree_record *call = tl_record_at(forest, index);
        if (call->kind == TL_KIND_API && launches[call->name] && (!first || call->uid < first->uid))
            first = call;
    }
    tl_free(launches);
    return first && first->link == TL_MISSING;
}

static bool take_external_ids(tl_forest *forest, tl_error *error) {
    for (uint32_t index = 0; index < forest->records.count && !error->failed; index++) {
        tl_kind kind = tl_record_at(forest, index)->kind;
        if (kind == TL_KIND_API || tl_kind_is_gpu(kind))
            tl_forest_set_link(forest, index, tl_forest_external_id(forest, index, error), error);
    }
    return !error->failed;
}

#define NO_CALL (TL_NONE - 1)
#define SEVERAL_CALLS (TL_NONE - 2)

/* Ids are scattered over a map, so their slots are fetched early. */
static int64_t link_ahead(const tl_forest *forest, tl_span events, size_t place) {
    return tl_record_at(forest, events.items[TL_MIN(place + TL_FETCH_AHEAD, events.count - 1)])
        ->link;
}

/* From the id of each of the events to the call that has it. The ids that several calls have also
 * go into `shared`. */
static tl_map find_launches(const tl_forest *forest, tl_span events, tl_map *shared) {
    tl_map launches = {0};
    if (!forest->kind_counts[TL_KIND_API])
        return launches;
    tl_map_reserve(&launches, TL_MIN(events.count, forest->kind_counts[TL_KIND_API]));
    for (size_t i = 0; i < events.count; i++) {
        tl_map_prefetch(&launches, (uint64_t)link_ahead(forest, events, i));
        int64_t id = tl_record_at(forest, events.items[i])->link;
        if (id != TL_MISSING)
            tl_map_set(&launches, (uint64_t)id, NO_CALL);
    }
    for (uint32_t index = 0; index < forest->records.count; index++) {
        const tl_tree_record *later = tl_record_at(
            forest, TL_MIN(index + TL_FETCH_AHEAD, (uint32_t)forest->records.count - 1));
        if (later->kind == TL_KIND_API)
            tl_map_prefetch(&launches, (uint64_t)later->link);
        const tl_tree_record *call = tl_record_at(forest, index);
        uint32_t found =
            call->kind == TL_KIND_API ? tl_map_get(&launches, (uint64_t)call->link) : TL_NONE;
        if (found == TL_NONE)
            continue;
        tl_map_set(&launches, (uint64_t)call->link, found == NO_CALL ? index : SEVERAL_CALLS);
        if (found != NO_CALL)
            tl_map_set(shared, (uint64_t)call->link, index);
    }
    return launches;
}

static int64_t external_id(tl_forest *forest, uint32_t record, tl_error *error) {
    int64_t id = tl_forest_external_id(forest, record, error);
    return id == TL_MISSING ? 0 : id;
}

/* Kineto drops some calls, but the external id of their events still names the op. 0 names none. */
static void link_to_ops(tl_forest *forest, const tl_indices *unlinked, tl_error *error) {
    tl_map op_of_id = {0};
    TL_EACH(event, *unlinked)
        tl_map_set(&op_of_id, (uint64_t)external_id(forest, *event, error), TL_ROOT);
    bool any = op_of_id.count > (tl_map_get(&op_of_id, 0) != TL_NONE);
    for (uint32_t index = 0; any && index < forest->records.count; index++) {
        int64_t id =
            tl_record_at(forest, index)->kind == TL_KIND_OP ? external_id(forest, index, error) : 0;
        uint32_t rival = id ? tl_map_get(&op_of_id, (uint64_t)id) : TL_NONE;
        /* An id that several ops have says nothing. */
        if (rival != TL_NONE)
            tl_map_set(&op_of_id, (uint64_t)id, rival == TL_ROOT ? index : TL_ROOT - 1);
    }
    for (size_t i = 0; any && i < unlinked->count; i++) {
        uint32_t op =
            tl_map_get(&op_of_id, (uint64_t)external_id(forest, unlinked->items[i], error));
        tl_record_at(forest, unlinked->items[i])->parent = op < TL_ROOT - 1 ? op : TL_ROOT;
    }
    tl_map_free(&op_of_id);
}

/* Leaves the events whose id is among `shared`, which it fills. */
static void link_launches(tl_forest *forest, tl_map *shared, tl_error *error) {
    tl_indices events = {0};
    TL_RESERVE(events, forest->gpu_by_time.count);
    TL_EACH(index, forest->gpu_by_time)
        if (tl_record_at(forest, *index)->parent == TL_NONE)
            TL_PUSH(events, *index);
    tl_map launches = find_launches(forest, TL_SPAN(events), shared);
    tl_indices unlinked = {0};
    for (size_t i = 0; i < events.count; i++) {
        tl_map_prefetch(&launches, (uint64_t)link_ahead(forest, TL_SPAN(events), i));
        tl_tree_record *event = tl_record_at(forest, events.items[i]);
        uint32_t launch = tl_map_get(&launches, (uint64_t)event->link);
        if (launch == SEVERAL_CALLS)
            continue;
        event->parent = launch < SEVERAL_CALLS ? launch : TL_ROOT;
        if (event->parent == TL_ROOT && forest->kind_counts[TL_KIND_OP])
            TL_PUSH(unlinked, events.items[i]);
    }
    link_to_ops(forest, &unlinked, error);
    TL_RELEASE(events);
    TL_RELEASE(unlinked);
    tl_map_free(&launches);
}

static bool has_sequence(const tl_tree_record *record) {
    return record->kind == TL_KIND_OP && record->link != TL_MISSING;
}

/* Each thread counts by itself, and autograd's own runs forward ops only to recompute them. So one
 * of the wrapper's thread is the last resort. */
static bool is_better_forward(const tl_tree_record *op, const tl_tree_record *rival,
                              uint32_t thread) {
    if ((op->thread == thread) != (rival->thread == thread))
        return op->thread != thread;
    return op->start_ns != rival->start_ns ? op->start_ns > rival->start_ns : op->uid < rival->uid;
}

/* The wrapper of a sequence number, and the best forward op so far or TL_NONE. */
typedef struct {
    uint32_t wrapper, forward;
} backward_pair;

void tl_forest_link_backward(tl_forest *forest) {
    if (!tl_forest_has(forest, TL_KIND_OP, tl_is_autograd_wrapper))
        return;
    tl_indices ops = {0};
    tl_map pair_of_sequence = {0};
    TL_VECTOR(backward_pair) pairs = {0};
    for (uint32_t index = 0; index < forest->records.count; index++) {
        const tl_tree_record *op = tl_record_at(forest, index);
        if (!has_sequence(op))
            continue;
        TL_PUSH(ops, index);
        if (!tl_is_autograd_wrapper(tl_record_name(forest, index)))
            continue;
        uint32_t place = tl_map_get(&pair_of_sequence, (uint64_t)op->link);
        if (place == TL_NONE) {
            tl_map_set(&pair_of_sequence, (uint64_t)op->link, (uint32_t)pairs.count);
            TL_PUSH(pairs, (backward_pair){index, TL_NONE});
        } else if (op->uid < tl_record_at(forest, pairs.items[place].wrapper)->uid) {
            pairs.items[place].wrapper = index;
        }
    }
    TL_EACH(index, ops) {
        const tl_tree_record *op = tl_record_at(forest, *index);
        uint32_t place = tl_map_get(&pair_of_sequence, (uint64_t)op->link);
        if (place >= pairs.count)
            continue;
        backward_pair *pair = &pairs.items[place];
        const tl_tree_record *backward = tl_record_at(forest, pair->wrapper);
        if ((backward->thread != op->thread || op->start_ns < backward->start_ns) &&
            (pair->forward == TL_NONE ||
             is_better_forward(op, tl_record_at(forest, pair->forward), backward->thread)))
            pair->forward = *index;
    }
    TL_EACH(pair, pairs)
        if (pair->forward != TL_NONE)
            tl_map_set(&forest->forward, pair->wrapper, tl_record_at(forest, pair->forward)->uid);
    TL_RELEASE(ops);
    TL_RELEASE(pairs);
    tl_map_free(&pair_of_sequence);
}

typedef struct {
    tl_forest *forest;
    tl_map shared;
} linking;

/* It changes only the parents of GPU events, which nothing beside it reads. */
static void link_gpu_events(void *context, tl_error *error) {
    linking *job = context;
    link_launches(job->forest, &job->shared, error);
    tl_forest_sort_by_time(job->forest, job->forest->gpu_by_time);
}

bool tl_forest_link(tl_forest *forest, bool beside, tl_error *error) {
    forest->links_by_external_id = links_by_external_id(forest);
    if (forest->links_by_external_id && !take_external_ids(forest, error))
        return false;
    tl_forest_list_records(forest);
    linking job = {forest};
    tl_task task = {link_gpu_events, &job};
    if (beside && forest->records.count >= TL_WORTH_A_THREAD)
        tl_task_start(&task);
    tl_forest_sort_by_time(forest, forest->by_time);
    tl_forest_link_backward(forest);
    tl_indices crossing = tl_forest_nest(forest);
    tl_task_finish(&task, error);
    TL_EACH(record, crossing)
        tl_record_at(forest, *record)->flags |= TL_RECORD_BLEEDS;
    forest->seen_flags |= crossing.count ? TL_RECORD_BLEEDS : 0;
    TL_RELEASE(crossing);
    if (job.shared.count && !error->failed)
        tl_forest_link_shared_ids(forest, &job.shared, error);
    tl_map_free(&job.shared);
    return !error->failed;
}
