#include "tree/builder.h"

#include "formats/vendor.h"
#include "tree/drain.h"
#include "tree/names.h"
#include "tree/thread_names.h"

enum { DRAIN_PLACES = 1 << 12 };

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

/* A node as its event gives it, before it has a place in the table. */
typedef struct {
    tl_node node;
    int64_t place, last;
    int64_t forward_uid; /* negative for none */
    int64_t step;        /* TL_MISSING for none */
} entry;

typedef struct {
    bool is_step, waits; /* if it is the name of a range or an op, and of a call */
} name_traits;

struct tl_builder {
    tl_trace_content content;
    tl_take_trace take;
    void *context;
    /* Of the source in hand. */
    tl_trace trace;
    TL_VECTOR(open_node) open;
    TL_VECTOR(pending_link) links;
    bool has_no_gpu; /* so the host is all there is to report on */
    int64_t place;
    tl_threads threads;
    TL_VECTOR(name_traits) traits; /* by name */
    tl_map is_kept;                /* by name and tags */
    tl_tag_picker picker;
};

static bool is_kept(tl_builder *build, const tl_node *op) {
    const tl_trace_content *content = &build->content;
    if (op->kind != TL_KIND_OP || !content->keeps)
        return false;
    uint32_t kept = tl_map_get(&build->is_kept, tl_pair(op->name, op->tags));
    if (kept == TL_NONE) {
        const tl_strings *strings = &build->trace.strings;
        kept = content->keeps(content->context, tl_string(strings, op->name),
                              tl_string(strings, op->tags));
        tl_map_set(&build->is_kept, tl_pair(op->name, op->tags), kept);
    }
    return kept;
}

static void close_nodes_before(tl_builder *build, int64_t place) {
    tl_trace *trace = &build->trace;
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
    case TL_KIND_MEMORY: return content->memory;
    default: return kind != TL_KIND_OTHER;
    }
}

static bool says(tl_text value, const char *word) {
    return tl_text_is(
        value.size == strlen(word) + 2 ? (tl_text){value.data + 1, value.size - 2} : value, word);
}

static uint8_t flags_of(const tl_text *tags) {
    return (says(tags[TL_TAG_RECOMPUTE], "true") ? TL_NODE_RECOMPUTE : 0) |
           (says(tags[TL_TAG_BLEEDS], "true") ? TL_NODE_BLEEDS : 0) |
           (tl_is_driver_category(tags[TL_TAG_CATEGORY]) ? TL_NODE_DRIVER : 0) |
           (says(tags[TL_TAG_PSEUDO], "isolate") ? TL_NODE_ISOLATING : 0) |
           (tags[TL_TAG_PSEUDO].data ? TL_NODE_PSEUDO : 0);
}

static void note_name(tl_builder *build, tl_id id, tl_kind kind) {
    tl_trace *trace = &build->trace;
    while (build->traits.count <= id) {
        TL_PUSH(build->traits, (name_traits){0});
        TL_PUSH(trace->kinds_of_name, 0);
    }
    trace->kinds_of_name.items[id] |= (uint16_t)(1U << kind);
    tl_text name = tl_string(&trace->strings, id);
    if (kind == TL_KIND_API)
        build->traits.items[id].waits =
            tl_is_ordering_call(name) || tl_memory_call_of(name) != TL_NO_MEMORY_CALL;
    else
        build->traits.items[id].is_step = tl_profiler_step(name) != TL_MISSING;
}

static name_traits traits_of(tl_builder *build, const tl_node *node) {
    if (node->name >= build->traits.count ||
        !(build->trace.kinds_of_name.items[node->name] >> node->kind & 1))
        note_name(build, node->name, node->kind);
    return build->traits.items[node->name];
}

static bool tells_of_waiting(const tl_trace *trace, const tl_node *node, name_traits name) {
    return node->kind != TL_KIND_FRAME &&
           (node->parent == TL_NONE || tl_node_at(trace, node->parent)->kind == TL_KIND_FRAME ||
            (node->kind == TL_KIND_API && name.waits));
}

static void add_node(tl_builder *build, const entry *given) {
    tl_trace *trace = &build->trace;
    close_nodes_before(build, given->place);
    uint32_t index = (uint32_t)trace->nodes.count;
    tl_node node = given->node;
    node.parent = build->open.count ? TL_LAST(build->open).node : TL_NONE;
    node.end = index + 1;
    node.first_gpu = (uint32_t)trace->gpu.count;
    name_traits name = traits_of(build, &node);
    if (node.start_ns == TL_MISSING) {
        node.flags |= TL_NODE_UNTIMED;
        node.start_ns = node.parent == TL_NONE ? 0 : tl_node_at(trace, node.parent)->start_ns;
        node.dur_ns = 0;
    } else if (name.is_step && (node.kind == TL_KIND_RANGE || node.kind == TL_KIND_OP)) {
        node.flags |= TL_NODE_STEP;
    }
    if (tl_kind_is_gpu(node.kind)) {
        TL_PUSH(trace->gpu, index);
        TL_PUSH(trace->gpu_steps, given->step);
    }
    TL_PUSH(trace->nodes, node);
    if (!tl_kind_is_host(node.kind))
        return;
    bool is_wrapper = given->forward_uid >= 0 && given->forward_uid < TL_ROOT;
    if (is_wrapper)
        TL_PUSH(build->links, (pending_link){index, (uint32_t)given->forward_uid});
    /* Any op with a sequence number may be the forward op of a later one. */
    bool needed = build->content.idle || build->has_no_gpu || is_wrapper ||
                  (node.kind == TL_KIND_OP && node.link != TL_MISSING) ||
                  tells_of_waiting(trace, &node, name);
    TL_PUSH(build->open, (open_node){index, TL_MIN(given->last, INT64_MAX - 1), needed});
}

/* Counts an event. False if it is to be no node. */
static bool admit(tl_builder *build, tl_kind kind, uint32_t uid) {
    build->trace.kind_counts[kind]++;
    if (uid != TL_NONE)
        build->trace.next_uid = TL_MAX(build->trace.next_uid, uid + 1);
    return is_wanted(&build->content, kind);
}

static bool is_on_device(tl_kind kind) {
    return tl_kind_is_gpu(kind) || kind == TL_KIND_GPU_RANGE || kind == TL_KIND_SYNC;
}

static entry entry_of(tl_builder *build, const tl_event *event) {
    tl_strings *strings = &build->trace.strings;
    tl_tree_tags found;
    tl_text tags = tl_tree_tags_pick(&build->picker, event->tags, TL_TAG_DIMS, &found);
    tl_id common = found.id != TL_NONE ? found.id : tl_intern(strings, tags);
    if (build->content.dispatch_ids && found.values[TL_TAG_DISPATCH_ID].data)
        common = tl_intern(strings, tl_tree_tags_scan(event->tags, TL_TAG_DISPATCH_ID, &found,
                                                      &build->picker.kept));
    return (entry){
        .node = {event->start_ns, event->dur_ns, tl_link_of(event->kind, &found), event->uid,
                 .name = tl_intern(strings, event->name), .tags = common,
                 .thread = tl_thread_number(&build->threads, is_on_device(event->kind), event->pid,
                                            event->tid),
                 .kind = (uint8_t)event->kind, .flags = flags_of(found.values)},
        .place = tl_value_integer(found.values[TL_TAG_PLACE], -1),
        .last = tl_value_integer(found.values[TL_TAG_LAST], -1),
        .forward_uid = tl_value_integer(found.values[TL_TAG_FORWARD], -1),
        .step = tl_value_integer(found.values[TL_TAG_STEP], TL_MISSING),
    };
}

/* Returns NULL, or what is wrong with the line's place. */
static const char *add_event(tl_builder *build, const tl_event *event) {
    if (!admit(build, event->kind, event->uid))
        return NULL;
    entry given = entry_of(build, event);
    if (given.place < 0 || given.last < 0)
        return "this line has no place in the tree, so it was inserted or cut after tl-tree; pass "
               "the stream through tl-tree again";
    if (given.place == build->place)
        return "duplicate line; remove repeated lines (awk '!seen[$0]++')";
    if (given.place < build->place)
        return "this line is out of tree order, so lines were sorted or repeated; pass the stream "
               "through tl-tree again";
    build->place = given.place;
    add_node(build, &given);
    return NULL;
}

/* The table's ids for a forest's, each plus one once it is known. */
typedef struct {
    tl_id *names, *tags;
    uint8_t *flags;    /* that those tags give */
    uint32_t *threads; /* two for each: on a host and on a device */
} translation;

/* A record whose name, tags and thread have all been seen needs no text to be read. */
static bool read_record(tl_builder *build, tl_forest *forest, uint32_t index, translation *known,
                        entry *given, tl_error *error) {
    const unsigned says_more = TL_RECORD_SAYS_RECOMPUTE | TL_RECORD_SAYS_BLEEDS |
                               TL_RECORD_SAYS_FORWARD | TL_RECORD_SAYS_STEP;
    const tl_tree_record *record = tl_record_at(forest, index);
    tl_id common =
        record->flags & says_more || forest->links_by_external_id || build->content.dispatch_ids
            ? TL_NONE
            : tl_record_common(forest, record, error);
    tl_id *name = &known->names[record->name];
    uint32_t *thread = &known->threads[2 * (size_t)record->thread + is_on_device(record->kind)];
    if (common != TL_NONE && known->tags[common] && *name && *thread) {
        *given = (entry){{record->start_ns, record->dur_ns, record->link, record->uid,
                          .name = *name - 1, .tags = known->tags[common] - 1, .thread = *thread - 1,
                          .kind = record->kind, .flags = known->flags[common]},
                         .forward_uid = -1,
                         .step = TL_MISSING};
        return true;
    }
    tl_event event;
    if (!tl_forest_event(forest, index, &event, error))
        return false;
    *given = entry_of(build, &event);
    *name = given->node.name + 1;
    *thread = given->node.thread + 1;
    if (common != TL_NONE) {
        known->tags[common] = given->node.tags + 1;
        known->flags[common] = given->node.flags;
    }
    return true;
}

bool tl_builder_add_forest(tl_builder *builder, tl_forest *forest, bool drains, tl_error *error) {
    size_t tags_count = tl_strings_count(&forest->store->common);
    translation known = {TL_NEW(tl_id, tl_strings_count(&forest->names)), TL_NEW(tl_id, tags_count),
                         TL_NEW(uint8_t, tags_count),
                         TL_NEW(uint32_t, 2 * tl_threads_count(&forest->threads))};
    uint32_t root = TL_NONE;
    TL_RESERVE(builder->trace.gpu, forest->gpu_by_time.count);
    TL_RESERVE(builder->trace.gpu_steps, forest->gpu_by_time.count);
    tl_drain drain = tl_drain_open(forest);
    for (uint32_t place = 0; place < forest->records.count && !error->failed; place++) {
        if (drains && place % DRAIN_PLACES == 0)
            tl_drain_before(&drain, place);
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_in_order(forest, place);
        root = record->parent < TL_ROOT ? root : index;
        entry given;
        if (record->flags & TL_RECORD_TRIMMED || !admit(builder, record->kind, record->uid) ||
            !read_record(builder, forest, index, &known, &given, error))
            continue;
        tl_findings found = tl_forest_findings(forest, index);
        given.place = place;
        given.last = forest->last[place];
        given.forward_uid = found.forward_uid == TL_NONE ? given.forward_uid : found.forward_uid;
        given.node.flags |=
            (found.recompute ? TL_NODE_RECOMPUTE : 0) | (found.bleeds ? TL_NODE_BLEEDS : 0);
        if (tl_kind_is_gpu(record->kind) && !(record->flags & TL_RECORD_SAYS_STEP))
            given.step = tl_forest_step_number(forest, index, root);
        add_node(builder, &given);
    }
    tl_drain_close(&drain);
    tl_free(known.names);
    tl_free(known.tags);
    tl_free(known.flags);
    tl_free(known.threads);
    return !error->failed;
}

static int by_forward_op(const void *a, const void *b) {
    const tl_backward_link *left = a;
    const tl_backward_link *right = b;
    return TL_COMPARE(tl_pair(left->forward, left->wrapper),
                      tl_pair(right->forward, right->wrapper));
}

static void resolve_links(tl_builder *build) {
    tl_trace *trace = &build->trace;
    tl_map op_with_uid = {0};
    TL_EACH(link, build->links)
        tl_map_set(&op_with_uid, link->forward_uid, TL_ROOT);
    for (uint32_t node = 0; node < trace->nodes.count && build->links.count; node++)
        if (tl_node_at(trace, node)->kind == TL_KIND_OP &&
            tl_map_get(&op_with_uid, tl_node_at(trace, node)->uid) != TL_NONE)
            tl_map_set(&op_with_uid, tl_node_at(trace, node)->uid, node);
    TL_EACH(link, build->links) {
        uint32_t forward = tl_map_get(&op_with_uid, link->forward_uid);
        if (forward != TL_ROOT)
            TL_PUSH(trace->backward, (tl_backward_link){link->wrapper, forward});
    }
    if (trace->backward.count)
        qsort(trace->backward.items, trace->backward.count, sizeof(tl_backward_link),
              by_forward_op);
    tl_map_free(&op_with_uid);
}

/* Frees all but the table. */
static void end_building(tl_builder *build) {
    TL_RELEASE(build->open);
    TL_RELEASE(build->links);
    tl_threads_free(&build->threads);
    TL_RELEASE(build->traits);
    tl_map_free(&build->is_kept);
    tl_tag_picker_free(&build->picker);
}

static bool end_source(tl_builder *build, tl_error *error) {
    tl_trace *trace = &build->trace;
    close_nodes_before(build, INT64_MAX);
    resolve_links(build);
    tl_trace_name_threads(trace, &build->threads);
    int64_t stated = tl_value_integer(tl_facts_meta(&trace->facts, "next_uid"), 0);
    if (stated > trace->next_uid && stated < TL_ROOT)
        trace->next_uid = (uint32_t)stated;
    stated = tl_value_integer(tl_facts_meta(&trace->facts, "stated_rank"), -1);
    if (stated >= 0 && stated < TL_ROOT)
        trace->rank = (uint32_t)stated;
    end_building(build);
    bool taken = build->take(build->context, trace, error);
    tl_trace_free(trace);
    return taken;
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    tl_builder *build = context;
    const char *problem = NULL;
    switch (line->kind) {
    case TL_LINE_BEGIN:
        build->trace.rank = line->rank;
        build->trace.input = tl_arena_copy(&build->trace.arena, tl_text_of(line->file)).data;
        build->place = -1;
        build->has_no_gpu = false;
        break;
    case TL_LINE_FACT:
        tl_facts_add(&build->trace.facts, line->text);
        build->has_no_gpu |= tl_fact_is_fault(&line->fact, TL_FAULT_NO_GPU);
        break;
    case TL_LINE_EVENT: problem = add_event(build, &line->event); break;
    case TL_LINE_SHEET: problem = TL_SHEET_AMONG_EVENTS; break;
    case TL_LINE_END: return end_source(build, error);
    }
    return !problem || tl_line_fail(line, problem, error);
}

tl_builder *tl_builder_open(tl_trace_content content, tl_take_trace take, void *context) {
    tl_builder *builder = TL_NEW(tl_builder, 1);
    *builder = (tl_builder){content, take, context, .picker = {&builder->trace.strings, SIZE_MAX}};
    return builder;
}

void tl_builder_close(tl_builder *builder) {
    end_building(builder);
    tl_trace_free(&builder->trace);
    tl_free(builder);
}

tl_sink tl_builder_sink(tl_builder *builder) {
    return (tl_sink){take_line, builder};
}
