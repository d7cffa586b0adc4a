#include "tree/serving/graphs.h"

#include "base/sort.h"
#include "formats/parse.h"
#include "tree/linker.h"

/* A record on its way into a graph. The root has no record. */
typedef struct {
    uint32_t record, depth;
    int64_t start_ns;
} member;

typedef struct {
    tl_graphs *graphs;
    tl_forest *forest;
    tl_error *error;
    uint32_t *place_of; /* by record: its place in tree order */
    uint32_t *node_of;  /* by record: its place in the graph that is being built */
    bool *is_busy;      /* by record: it is, or has below it, something other than a frame */
    TL_VECTOR(member) members;
} extractor;

void tl_graphs_free(tl_graphs *graphs) {
    TL_EACH(graph, *graphs) {
        TL_RELEASE(graph->nodes);
        TL_RELEASE(graph->dispatches);
    }
    TL_RELEASE(*graphs);
    tl_strings_free(&graphs->texts);
}

static bool is_dispatch(tl_kind kind, tl_text name) {
    return kind == TL_KIND_API &&
           (tl_text_has_any_case(name, "launch") || tl_text_has_any_case(name, "memcpy") ||
            tl_text_has_any_case(name, "memset"));
}

static bool lies_in(const tl_tree_record *record, tl_interval window) {
    return record->start_ns >= window.start_ns &&
           tl_record_interval(record).end_ns <= window.end_ns;
}

static int by_place(const void *place_of, uint32_t a, uint32_t b) {
    return TL_COMPARE(((const uint32_t *)place_of)[a], ((const uint32_t *)place_of)[b]);
}

/* Nesting lets a child outlast its parent a little, so one candidate can lie below another. */
static void drop_nested(const extractor *from, tl_indices *tops) {
    tl_sort(tops->items, tops->count, by_place, from->place_of);
    size_t kept = 0;
    TL_EACH(top, *tops)
        if (!kept ||
            from->place_of[*top] > from->forest->last[from->place_of[tops->items[kept - 1]]])
            tops->items[kept++] = *top;
    tops->count = kept;
}

/* The children of a window's root, in file order. Without stacks nothing encloses the window. */
static tl_indices find_tops(const extractor *from, tl_interval window) {
    const tl_forest *forest = from->forest;
    tl_indices enclosed = {0};
    tl_indices parentless = {0};
    for (size_t i = tl_forest_first_from(forest, window.start_ns); i < forest->by_time.count; i++) {
        uint32_t index = forest->by_time.items[i];
        const tl_tree_record *record = tl_record_at(forest, index);
        if (record->start_ns == TL_MISSING || record->start_ns > window.end_ns)
            break;
        if (!tl_kind_is_host(record->kind) || !lies_in(record, window))
            continue;
        if (record->parent < TL_ROOT) {
            if (record->kind != TL_KIND_API &&
                !lies_in(tl_record_at(forest, record->parent), window))
                TL_PUSH(enclosed, index);
        } else if (record->kind == TL_KIND_OP ||
                   is_dispatch(record->kind, tl_record_name(forest, index))) {
            TL_PUSH(parentless, index);
        }
    }
    tl_indices tops = enclosed.count ? enclosed : parentless;
    tl_free(enclosed.count ? parentless.items : enclosed.items);
    drop_nested(from, &tops);
    tl_sort(tops.items, tops.count, tl_records_by_uid, forest);
    return tops;
}

/* Lists the host events of a subtree. Until the graph is built, `node_of` holds their depths. */
static void list_members(extractor *from, uint32_t top) {
    const tl_forest *forest = from->forest;
    uint32_t first = from->place_of[top];
    int64_t start_ns = tl_record_at(forest, top)->start_ns;
    for (uint32_t place = first; place <= forest->last[first]; place++) {
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_at(forest, index);
        if (!tl_kind_is_host(record->kind))
            continue;
        from->node_of[index] = place == first ? 1 : from->node_of[record->parent] + 1;
        /* Whatever the times of given parents say, none may follow its child. */
        start_ns = TL_MAX(start_ns, record->start_ns);
        TL_PUSH(from->members, (member){index, from->node_of[index], start_ns});
    }
}

static int by_start_then_depth(const void *members, uint32_t a, uint32_t b) {
    const member *left = (const member *)members + a;
    const member *right = (const member *)members + b;
    int order = TL_COMPARE(left->start_ns, right->start_ns);
    return order ? order : TL_COMPARE(left->depth, right->depth);
}

static tl_text keep(extractor *from, tl_text text) {
    tl_strings *texts = &from->graphs->texts;
    return text.size ? tl_string(texts, tl_intern(texts, text)) : TL_TEXT("");
}

static void add_dispatch(extractor *from, tl_graph *graph, const tl_event *call) {
    tl_text kernel = tl_tag_text(call->tags, "kernel", &from->graphs->texts.arena);
    TL_PUSH(graph->dispatches,
            (tl_dispatch){(uint32_t)graph->nodes.count, kernel.size ? kernel : call->name,
                          kernel.size > 0, tl_text_has(call->name, "Memcpy"),
                          tl_text_has(call->name, "Memset"),
                          tl_tag_integer(call->tags, "corr", TL_MISSING)});
}

static bool add_node(extractor *from, tl_graph *graph, const member *next) {
    bool is_idle = !from->is_busy[next->record];
    if (is_idle && from->members.count >= TL_MOST_WHOLE_COPIES) {
        TL_PUSH(graph->nodes, (tl_graph_node){.is_idle = true});
        return true;
    }
    tl_event event;
    if (!tl_forest_event(from->forest, next->record, &event, from->error))
        return false;
    uint32_t parent = tl_record_at(from->forest, next->record)->parent;
    event.parent = next->depth == 1 ? 0 : from->node_of[parent];
    event.pid = keep(from, event.pid);
    event.tid = keep(from, event.tid);
    event.name = keep(from, event.name);
    event.tags = keep(from, event.tags);
    if (is_dispatch(event.kind, event.name))
        add_dispatch(from, graph, &event);
    from->node_of[next->record] = (uint32_t)graph->nodes.count;
    TL_PUSH(graph->nodes, (tl_graph_node){event, is_idle});
    return true;
}

static void add_graph(extractor *from, tl_interval window) {
    tl_indices tops = find_tops(from, window);
    from->members.count = 0;
    TL_EACH(top, tops)
        list_members(from, *top);
    TL_RELEASE(tops);

    tl_graph graph = {0};
    tl_event root = {TL_KIND_API, .parent = TL_NONE, .pid = TL_TEXT(""), .tid = TL_TEXT(""),
                     .name = TL_TEXT(TL_CAPTURE_ROOT)};
    TL_PUSH(graph.nodes, (tl_graph_node){root});
    uint32_t *sorted = tl_identity(from->members.count);
    tl_sort(sorted, from->members.count, by_start_then_depth, from->members.items);
    for (size_t i = 0; i < from->members.count; i++)
        if (!add_node(from, &graph, &from->members.items[sorted[i]]))
            break;
    tl_free(sorted);
    TL_PUSH(*from->graphs, graph);
}

static tl_indices calls_named(const tl_forest *forest, const char *word) {
    tl_indices calls = {0};
    for (uint32_t index = 0; index < forest->records.count; index++) {
        const tl_tree_record *record = tl_record_at(forest, index);
        if (record->kind == TL_KIND_API && record->start_ns != TL_MISSING &&
            tl_text_has(tl_record_name(forest, index), word))
            TL_PUSH(calls, index);
    }
    tl_sort(calls.items, calls.count, tl_records_by_uid, forest);
    return calls;
}

static void extract(tl_graphs *graphs, tl_forest *forest, tl_error *error) {
    size_t count = forest->records.count;
    extractor from = {graphs,
                      forest,
                      error,
                      TL_NEW(uint32_t, count),
                      TL_NEW(uint32_t, count),
                      TL_NEW(bool, count)};
    for (uint32_t place = (uint32_t)count; place-- > 0;) {
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_at(forest, index);
        from.place_of[index] = place;
        from.is_busy[index] |= record->kind != TL_KIND_FRAME;
        if (record->parent < TL_ROOT)
            from.is_busy[record->parent] |= from.is_busy[index];
    }
    tl_indices begins = calls_named(forest, "StreamBeginCapture");
    tl_indices ends = calls_named(forest, "StreamEndCapture");
    for (size_t i = 0; i < TL_MIN(begins.count, ends.count) && !error->failed; i++)
        add_graph(&from,
                  (tl_interval){tl_record_interval(tl_record_at(forest, begins.items[i])).end_ns,
                                tl_record_at(forest, ends.items[i])->start_ns});
    TL_RELEASE(begins);
    TL_RELEASE(ends);
    TL_RELEASE(from.members);
    tl_free(from.place_of);
    tl_free(from.node_of);
    tl_free(from.is_busy);
}

bool tl_capture_parse(const char *path, tl_sink sink, tl_error *error) {
    return tl_parse_file(path, 0, &(tl_parse_settings){.frames = true}, &(tl_routes){sink}, error);
}

static bool take_capture(void *graphs, tl_linker *linked, tl_error *error) {
    extract(graphs, &linked->forests.items[0], error);
    return !error->failed;
}

bool tl_graphs_read(tl_graphs *graphs, const char *path, int64_t memory_limit, tl_error *error) {
    tl_linker linker = {memory_limit, take_capture, graphs};
    tl_capture_parse(path, tl_linker_sink(&linker), error);
    tl_linker_free(&linker);
    return !error->failed;
}
