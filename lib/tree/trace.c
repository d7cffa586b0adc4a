#include "tree/trace.h"

#include "base/map.h"
#include "tree/names.h"
#include "tree/tags.h"
#include "tree/thread_names.h"

/* A node whose descendants may still come. */
typedef struct {
    uint32_t node;
    int64_t last;
    bool needed; /* even if nothing below it is */
} open_node;

/* A backward op whose forward op is so far only a uid. */
typedef struct {
    uint32_t wrapper, forward_uid;
} pending_link;

typedef struct {
    tl_trace *trace;
    const tl_trace_content *content;
    TL_VECTOR(open_node) open;
    TL_VECTOR(pending_link) links;
    int64_t place;
    tl_threads threads;
    tl_map class_of_name;
    tl_map is_kept; /* by name and tags */
    tl_tag_picker picker;
} builder;

void tl_trace_free(tl_trace *trace) {
    tl_facts_free(&trace->facts);
    tl_strings_free(&trace->strings);
    TL_RELEASE(trace->nodes);
    TL_RELEASE(trace->threads);
    TL_RELEASE(trace->gpu);
    TL_RELEASE(trace->backward);
    tl_arena_free(&trace->arena);
    *trace = (tl_trace){0};
}

static bool is_kept(builder *build, const tl_node *op) {
    const tl_trace_content *content = build->content;
    if (op->kind != TL_KIND_OP || !content->keeps)
        return false;
    uint32_t kept = tl_map_get(&build->is_kept, tl_pair(op->name, op->tags));
    if (kept == TL_NONE) {
        const tl_strings *strings = &build->trace->strings;
        kept = content->keeps(content->context, tl_string(strings, op->name),
                              tl_string(strings, op->tags));
        tl_map_set(&build->is_kept, tl_pair(op->name, op->tags), kept);
    }
    return kept;
}

static void close_nodes_before(builder *build, int64_t place) {
    tl_trace *trace = build->trace;
    while (build->open.count && TL_LAST(build->open).last < place) {
        open_node closed = build->open.items[--build->open.count];
        tl_node *node = &trace->nodes.items[closed.node];
        node->end = (uint32_t)trace->nodes.count;
        if (node->end == closed.node + 1 && !closed.needed && !is_kept(build, node))
            trace->nodes.count--;
    }
}

static bool is_wanted(const tl_trace_content *content, tl_kind kind) {
    switch (kind) {
    case TL_KIND_FRAME: return content->frames;
    case TL_KIND_RANGE:
    case TL_KIND_GPU_RANGE:
    case TL_KIND_SYNC: return content->marks;
    case TL_KIND_MEMORY: return content->memory;
    default: return kind != TL_KIND_OTHER;
    }
}

static tl_gpu_class class_of(builder *build, const tl_event *event, tl_id name) {
    if (event->kind == TL_KIND_MEMCPY)
        return TL_CLASS_MEMCPY;
    uint32_t known = tl_map_get(&build->class_of_name, tl_pair(event->kind, name));
    if (known == TL_NONE) {
        bool is_copy = event->kind == TL_KIND_KERNEL && tl_is_copy_kernel(event->name);
        known = is_copy                          ? TL_CLASS_MEMCPY
                : tl_is_comm_kernel(event->name) ? TL_CLASS_COMM
                                                 : TL_CLASS_COMPUTE;
        tl_map_set(&build->class_of_name, tl_pair(event->kind, name), known);
    }
    return known;
}

static bool says(tl_text value, const char *word) {
    return tl_text_is(
        value.size == strlen(word) + 2 ? (tl_text){value.data + 1, value.size - 2} : value, word);
}

static uint8_t flags_of(const tl_event *event, const tl_text *tags) {
    return (says(tags[TL_TAG_RECOMPUTE], "true") ? TL_NODE_RECOMPUTE : 0) |
           (says(tags[TL_TAG_BLEEDS], "true") ? TL_NODE_BLEEDS : 0) |
           (says(tags[TL_TAG_CATEGORY], "cuda_driver") ? TL_NODE_DRIVER : 0) |
           (says(tags[TL_TAG_PSEUDO], "isolate") ? TL_NODE_ISOLATING : 0) |
           (event->start_ns == TL_MISSING ? TL_NODE_UNTIMED : 0);
}

static bool tells_of_waiting(const tl_trace *trace, const tl_node *node, tl_text name) {
    bool outermost =
        node->parent == TL_NONE || tl_node_at(trace, node->parent)->kind == TL_KIND_FRAME;
    return node->kind != TL_KIND_FRAME &&
           (outermost || (node->kind == TL_KIND_API && tl_is_waiting_call(name)));
}

static void add_node(builder *build, const tl_event *event, const tl_tree_tags *found, tl_id tags) {
    tl_trace *trace = build->trace;
    uint32_t index = (uint32_t)trace->nodes.count;
    bool is_gpu = tl_kind_is_gpu(event->kind);
    bool is_host = tl_kind_is_host(event->kind);
    bool on_device = is_gpu || event->kind == TL_KIND_GPU_RANGE || event->kind == TL_KIND_SYNC;
    tl_node node = {
        .start_ns = event->start_ns,
        .dur_ns = event->dur_ns,
        .link = tl_link_of(event->kind, found),
        .uid = event->uid,
        .parent = build->open.count ? TL_LAST(build->open).node : TL_NONE,
        .end = index + 1,
        .first_gpu = (uint32_t)trace->gpu.count,
        .name = tl_intern(&trace->strings, event->name),
        .tags = tags,
        .thread = tl_thread_number(&build->threads, on_device, event->pid, event->tid),
        .kind = (uint8_t)event->kind,
        .flags = flags_of(event, found->values),
    };
    if (node.flags & TL_NODE_UNTIMED) {
        node.start_ns = node.parent == TL_NONE ? 0 : tl_node_at(trace, node.parent)->start_ns;
        node.dur_ns = 0;
    }
    if (is_gpu) {
        node.gpu_class = (uint8_t)class_of(build, event, node.name);
        TL_PUSH(trace->gpu, index);
    }
    TL_PUSH(trace->nodes, node);
    int64_t forward = tl_value_integer(found->values[TL_TAG_FORWARD], -1);
    bool is_wrapper = is_host && forward >= 0 && forward < TL_ROOT;
    if (is_wrapper)
        TL_PUSH(build->links, (pending_link){index, (uint32_t)forward});
    /* Any op with a sequence number may be the forward op of a later one. */
    bool needed = build->content->idle || is_wrapper ||
                  (event->kind == TL_KIND_OP && node.link != TL_MISSING);
    if (is_host && !needed && build->content->waits)
        needed = tells_of_waiting(trace, &node, event->name);
    if (is_host) {
        int64_t last = tl_value_integer(found->values[TL_TAG_LAST], build->place);
        TL_PUSH(build->open, (open_node){index, TL_MIN(last, INT64_MAX - 1), needed});
    }
}

/* Returns NULL, or what is wrong with the line's place. */
static const char *add_event(builder *build, const tl_event *event) {
    tl_trace *trace = build->trace;
    trace->kind_counts[event->kind]++;
    if (event->uid != TL_NONE)
        trace->next_uid = TL_MAX(trace->next_uid, event->uid + 1);
    if (!is_wanted(build->content, event->kind))
        return NULL;
    tl_tree_tags found;
    tl_text tags = tl_tree_tags_pick(&build->picker, event->tags, TL_TAG_DIMS, &found);
    int64_t place = tl_value_integer(found.values[TL_TAG_PLACE], -1);
    if (place < 0 || !found.values[TL_TAG_LAST].data)
        return "this line has no place in the tree, so it was inserted or cut after tl-tree; pass "
               "the stream through tl-tree again";
    if (place == build->place)
        return "duplicate line; remove repeated lines (awk '!seen[$0]++')";
    if (place < build->place)
        return "this line is out of tree order, so lines were sorted or repeated; pass the stream "
               "through tl-tree again";
    build->place = place;
    close_nodes_before(build, place);
    add_node(build, event, &found,
             found.id != TL_NONE ? found.id : tl_intern(&trace->strings, tags));
    return NULL;
}

static int by_forward_op(const void *a, const void *b) {
    const tl_backward_link *left = a;
    const tl_backward_link *right = b;
    return TL_COMPARE(tl_pair(left->forward, left->wrapper),
                      tl_pair(right->forward, right->wrapper));
}

static void resolve_links(builder *build) {
    tl_trace *trace = build->trace;
    tl_map op_with_uid = {0};
    for (uint32_t node = 0; node < trace->nodes.count && build->links.count; node++)
        if (tl_node_at(trace, node)->kind == TL_KIND_OP)
            tl_map_set(&op_with_uid, tl_node_at(trace, node)->uid, node);
    TL_EACH(link, build->links) {
        uint32_t forward = tl_map_get(&op_with_uid, link->forward_uid);
        if (forward != TL_NONE)
            TL_PUSH(trace->backward, (tl_backward_link){link->wrapper, forward});
    }
    if (trace->backward.count)
        qsort(trace->backward.items, trace->backward.count, sizeof(tl_backward_link),
              by_forward_op);
    tl_map_free(&op_with_uid);
}

bool tl_trace_read(tl_trace *trace, tl_reader *reader, const tl_trace_content *content,
                   tl_error *error) {
    *trace = (tl_trace){0};
    tl_line line;
    if (!tl_reader_next(reader, &line, error))
        return false;
    trace->rank = line.rank;
    builder build = {trace, content, .place = -1, .picker = {&trace->strings, SIZE_MAX}};
    while (tl_reader_next(reader, &line, error) && line.kind != TL_LINE_END) {
        const char *problem = line.kind == TL_LINE_EVENT ? add_event(&build, &line.event) : NULL;
        if (problem)
            tl_reader_fail(reader, problem, error);
        else if (line.kind == TL_LINE_FACT)
            tl_facts_add(&trace->facts, line.text);
    }
    close_nodes_before(&build, INT64_MAX);
    resolve_links(&build);
    tl_trace_name_threads(trace, &build.threads);
    int64_t stated = tl_value_integer(tl_facts_meta(&trace->facts, "next_uid"), 0);
    if (stated > trace->next_uid && stated < TL_ROOT)
        trace->next_uid = (uint32_t)stated;
    TL_RELEASE(build.open);
    TL_RELEASE(build.links);
    tl_threads_free(&build.threads);
    tl_map_free(&build.class_of_name);
    tl_map_free(&build.is_kept);
    tl_tag_picker_free(&build.picker);
    return !error->failed;
}

bool tl_is_step(const tl_trace *trace, uint32_t node) {
    const tl_node *at = tl_node_at(trace, node);
    return (at->kind == TL_KIND_RANGE || at->kind == TL_KIND_OP) &&
           !(at->flags & TL_NODE_UNTIMED) &&
           tl_profiler_step(tl_node_name(trace, node)) != TL_MISSING;
}

int64_t tl_busy_ns(const tl_trace *trace, tl_span nodes, tl_intervals *scratch) {
    scratch->count = 0;
    TL_EACH(node, nodes)
        TL_PUSH(*scratch, tl_node_interval(trace, *node));
    return tl_intervals_merge(scratch);
}

int tl_by_uid(const void *trace, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_node_at(trace, a)->uid, tl_node_at(trace, b)->uid);
}

int tl_by_start(const void *trace, uint32_t a, uint32_t b) {
    int order = TL_COMPARE(tl_node_at(trace, a)->start_ns, tl_node_at(trace, b)->start_ns);
    return order ? order : tl_by_uid(trace, a, b);
}
