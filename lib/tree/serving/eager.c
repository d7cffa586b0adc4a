#include "tree/serving/eager.h"

#include "base/sort.h"
#include "formats/parse.h"
#include "tree/linker.h"
#include "tree/names.h"
#include "tree/serving/graphs.h"

/* These mean something only in the run that recorded them. */
static const char *const own_tags[] = {"ext", "corr",   "seq",        "fwd",       "step", "bleeds",
                                       "raw", "pseudo", "annotation", "recompute", NULL};

void tl_eager_runs_free(tl_eager_runs *runs) {
    TL_EACH(run, *runs) {
        TL_RELEASE(run->nodes);
        TL_RELEASE(run->events);
        tl_strings_free(&run->texts);
    }
    TL_RELEASE(*runs);
}

static uint64_t hash_of_tag(tl_text tags, const char *key) {
    tl_text value = tl_tag_find(tags, key);
    return value.size ? tl_text_hash(value) | 1 : 0;
}

typedef struct {
    const tl_forest *forest;
    const tl_keyed_event *events;
} ordering;

static int by_graph_node(const void *context, uint32_t a, uint32_t b) {
    const ordering *its = context;
    int order = TL_COMPARE(its->events[a].graph_node, its->events[b].graph_node);
    return order ? order
                 : tl_records_by_start(its->forest, its->events[a].record, its->events[b].record);
}

/* The calls of a grafted capture all have the times of their graph's launch. */
static void order_within_launches(const tl_forest *forest, tl_keyed_events *events) {
    uint32_t *order = tl_identity(events->count);
    for (size_t first = 0, end = 0; first < events->count; first = end) {
        int64_t start_ns = tl_record_at(forest, events->items[first].launch)->start_ns;
        bool all_numbered = true;
        for (; end < events->count &&
               tl_record_at(forest, events->items[end].launch)->start_ns == start_ns;
             end++)
            all_numbered &= events->items[end].graph_node > 0;
        for (size_t i = first; i < end && !all_numbered; i++)
            events->items[i].graph_node = TL_MISSING;
        tl_sort(order + first, end - first, by_graph_node, &(ordering){forest, events->items});
    }
    tl_keyed_event *sorted = TL_NEW(tl_keyed_event, events->count);
    for (size_t i = 0; i < events->count; i++)
        sorted[i] = events->items[order[i]];
    tl_free(order);
    tl_free(events->items);
    *events = (tl_keyed_events){sorted, events->count, events->count};
}

/* In a graph, copies and fills lose the kinds of memory from their names. */
tl_text tl_matched_name(const tl_forest *forest, uint32_t record) {
    tl_kind kind = tl_record_at(forest, record)->kind;
    return kind == TL_KIND_KERNEL ? tl_record_name(forest, record) : tl_text_of(tl_kind_name(kind));
}

tl_keyed_events tl_list_keyed_events(tl_forest *forest, tl_error *error) {
    tl_launch_list launches = tl_list_launches(forest);
    tl_keyed_events events = {0};
    TL_EACH(launched, launches) {
        tl_event event;
        if (!tl_forest_event(forest, launched->event, &event, error))
            break;
        TL_PUSH(events, (tl_keyed_event){launched->event,
                                         launched->call,
                                         {TL_NONE, hash_of_tag(event.tags, "grid"),
                                          hash_of_tag(event.tags, "block")},
                                         tl_tag_integer(event.tags, "graph node id", TL_MISSING)});
    }
    TL_RELEASE(launches);
    order_within_launches(forest, &events);
    return events;
}

static tl_text keep(tl_eager_run *run, tl_text text) {
    return text.size ? tl_string(&run->texts, tl_intern(&run->texts, text)) : TL_TEXT("");
}

static void add_node(tl_eager_run *run, tl_forest *forest, uint32_t record, uint32_t parent,
                     tl_buffer *tags, tl_error *error) {
    tl_event event = {0};
    tl_forest_event(forest, record, &event, error);
    tags->size = 0;
    for (tl_tag tag; tl_tags_next(&event.tags, &tag);) {
        if (!tl_fits_any(tag.key, own_tags, tl_text_is)) {
            tl_put_char(tags, '\t');
            tl_put(tags, tl_tag_field(tag));
        }
    }
    const tl_tree_record *its = tl_record_at(forest, record);
    if (its->flags & TL_RECORD_RECOMPUTE)
        tl_put_tag(tags, "recompute", TL_TEXT("true"));
    bool is_backward = tl_is_autograd_wrapper(event.name) ||
                       (parent != TL_NONE && run->nodes.items[parent].is_backward &&
                        run->nodes.items[parent].sequence == its->link);
    tl_eager_node node = {its->kind,
                          parent,
                          keep(run, event.name),
                          keep(run, tl_buffer_text(tags)),
                          its->kind == TL_KIND_OP ? its->link : TL_MISSING,
                          is_backward};
    TL_PUSH(run->nodes, node);
}

/* Returns the nearest node at or above each record. */
static uint32_t *add_nodes(tl_eager_run *run, tl_forest *forest, tl_error *error) {
    size_t count = forest->records.count;
    bool *launches = TL_NEW(bool, count);
    for (size_t place = count; place-- > 0;) {
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_at(forest, index);
        if (record->parent < TL_ROOT)
            launches[record->parent] |= launches[index] || tl_kind_is_gpu(record->kind);
    }
    uint32_t *node_of = TL_NEW(uint32_t, count);
    tl_buffer tags = {0};
    for (size_t place = 0; place < count; place++) {
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_at(forest, index);
        node_of[index] = record->parent < TL_ROOT ? node_of[record->parent] : TL_NONE;
        tl_text name = tl_record_name(forest, index);
        /* Older profilers file a step as an op, and pseudo ops are added afresh. */
        bool is_op = record->kind == TL_KIND_OP && tl_profiler_step(name) == TL_MISSING &&
                     !tl_text_starts(name, "pseudo_");
        if (launches[index] &&
            (is_op || (record->kind == TL_KIND_FRAME && tl_is_module_frame(name)))) {
            add_node(run, forest, index, node_of[index], &tags, error);
            node_of[index] = (uint32_t)run->nodes.count - 1;
        }
    }
    tl_buffer_free(&tags);
    tl_free(launches);
    return node_of;
}

static bool take_source(void *context, tl_linker *linked, tl_error *error) {
    tl_eager_runs *runs = context;
    TL_EACH(forest, linked->forests) {
        tl_eager_run run = {forest->rank};
        uint32_t *node_of = add_nodes(&run, forest, error);
        tl_keyed_events events = tl_list_keyed_events(forest, error);
        TL_EACH(event, events) {
            event->key.name = tl_intern(&run.texts, tl_matched_name(forest, event->record));
            tl_eager_event made = {event->key, node_of[event->record],
                                   tl_record_at(forest, event->record)->kind == TL_KIND_KERNEL};
            TL_PUSH(run.events, made);
            if (made.node != TL_NONE)
                run.nodes.items[made.node].kernel_count += made.is_kernel;
        }
        TL_RELEASE(events);
        tl_free(node_of);
        TL_PUSH(*runs, run);
    }
    return !error->failed;
}

bool tl_eager_runs_read(tl_eager_runs *runs, const char *path, int64_t memory_limit,
                        tl_error *error) {
    tl_linker linker = {memory_limit, take_source, runs};
    tl_parse_settings settings = {.rank = -1, .frames = true, .are_job = true};
    tl_operands files = {0};
    tl_find_traces((tl_words){&path, 1}, &settings, &files, error);
    for (size_t place = 0; place < files.count && !error->failed; place++)
        tl_parse_operand(&files, place, settings, &(tl_routes){tl_linker_sink(&linker)}, error);
    tl_operands_free(&files);
    tl_linker_free(&linker);
    bool has_ops = false;
    TL_EACH(run, *runs)
        has_ops |= run->nodes.count > 0;
    return !error->failed &&
           (has_ops || tl_fail(error,
                               "%s: no op of this trace launches GPU work, so it has none to lend; "
                               "record it with both ProfilerActivity.CPU and CUDA",
                               path));
}
