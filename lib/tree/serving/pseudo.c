#include "tree/serving/pseudo.h"

#include "base/sort.h"
#include "tree/names.h"
#include "tree/serving/graphs.h"
#include "tree/serving/rules.h"
#include "json/value.h"

/* A rule at work. Places are those of the order in which it began; parents are current. */
typedef struct {
    const tl_pseudo_rule *rule;
    tl_forest *forest;
    tl_pseudo_op op;
    tl_indices hosts, gpu, donors;
    tl_indices picked[TL_MOST_PICKS], clues[TL_MOST_CLUES];
    uint32_t *graft_of_host, *donor_above_host;
} application;

static tl_record *record_in(const tl_forest *forest, uint32_t place) {
    return tl_record_at(forest, forest->order[place]);
}

static bool is_pseudo_op(const tl_forest *forest, uint32_t record, const char *name) {
    return record < TL_ROOT && tl_record_at(forest, record)->kind == TL_KIND_OP &&
           tl_text_starts(tl_record_name(forest, record), name);
}

/* Returns the new record, or TL_NONE on failure. It has the times of `span`, if that is not NULL.
 */
static uint32_t insert(application *work, const tl_pseudo_pick *pick, uint32_t parent,
                       const tl_record *span) {
    static const char *const lent_tags[] = {"dims", "types", "strides", "values"};
    tl_pseudo_op *op = &work->op;
    tl_event event;
    op->name.size = op->tags.size = 0;
    tl_put_string(&op->name, pick->name);
    tl_put_tag(&op->tags, "pseudo", span ? TL_TEXT("true") : TL_TEXT("isolate"));
    if (pick->describe)
        pick->describe(op);
    if (!tl_forest_event(work->forest, work->forest->order[op->donor], &event, op->editor->error))
        return TL_NONE;
    for (size_t i = 0; i < TL_COUNT_OF(lent_tags); i++) {
        tl_text value = tl_tag_find(event.tags, lent_tags[i]);
        if (value.data)
            tl_put_tag(&op->tags, lent_tags[i], value);
    }
    const tl_record *donor = record_in(work->forest, op->donor);
    tl_put_tag_integer(&op->tags, "seq", donor->link == TL_MISSING ? donor->uid : donor->link);
    if (!span && record_in(work->forest, op->kernel)->link != TL_MISSING)
        tl_put_tag_integer(&op->tags, "ext", record_in(work->forest, op->kernel)->link);
    event.uid = work->forest->next_uid;
    event.parent = parent;
    event.start_ns = span ? span->start_ns : TL_MISSING;
    event.dur_ns = span ? span->dur_ns : TL_MISSING;
    event.name = tl_buffer_text(&op->name);
    event.tags = tl_text_after(tl_buffer_text(&op->tags), 1);
    return tl_edit_insert(op->editor, event);
}

static bool is_isolated(const tl_forest *forest, uint32_t event) {
    uint32_t parent = record_in(forest, event)->parent;
    if (tl_record_at(forest, parent)->kind == TL_KIND_API)
        parent = tl_record_at(forest, parent)->parent;
    return is_pseudo_op(forest, parent, "pseudo_op::") &&
           tl_record_at(forest, parent)->start_ns == TL_MISSING;
}

/* A launch goes with its kernel unless it has others too. */
static void isolate(application *work, const tl_pseudo_pick *pick, uint32_t event) {
    tl_forest *forest = work->forest;
    uint32_t call = record_in(forest, event)->parent;
    bool has_call = tl_record_at(forest, call)->kind == TL_KIND_API;
    bool is_alone =
        has_call && forest->order[event - 1] == call && forest->last[event - 1] == event;
    work->op.kernel = event;
    uint32_t added = insert(work, pick, has_call ? tl_record_at(forest, call)->parent : call, NULL);
    if (added != TL_NONE)
        tl_record_at(forest, is_alone ? call : forest->order[event])->parent = added;
}

static int by_start(const void *forest, uint32_t a, uint32_t b) {
    int order = TL_COMPARE(record_in(forest, a)->start_ns, record_in(forest, b)->start_ns);
    return order ? order : TL_COMPARE(record_in(forest, a)->uid, record_in(forest, b)->uid);
}

static bool has_gpu_work(const application *work, uint32_t place) {
    return tl_found_below(work->forest, &work->gpu, place).count > 0;
}

/* Whether no op is a child of the host, or of anything below it that leads to GPU work. */
static bool is_leaf(const application *work, uint32_t host) {
    const tl_forest *forest = work->forest;
    for (uint32_t place = host + 1; place <= forest->last[host];) {
        if (record_in(forest, place)->kind == TL_KIND_OP)
            return false;
        place = has_gpu_work(work, place) ? place + 1 : forest->last[place] + 1;
    }
    return true;
}

static void isolate_kernels(application *work, uint32_t host) {
    if (work->rule->only_if_leaf && !is_leaf(work, host))
        return;
    for (size_t i = 0; i < TL_MOST_PICKS; i++) {
        const tl_pseudo_pick *pick = &work->rule->picks[i];
        tl_span found = tl_found_below(work->forest, &work->picked[i], host);
        if (!found.count || (pick->only_if_single && found.count > 1) ||
            is_isolated(work->forest, found.items[0]))
            return;
        uint32_t *events = TL_NEW(uint32_t, found.count);
        memcpy(events, found.items, found.count * sizeof *events);
        tl_sort(events, found.count, by_start, work->forest);
        for (work->op.index = 0; work->op.index < found.count; work->op.index++)
            if (!is_isolated(work->forest, events[work->op.index]))
                isolate(work, pick, events[work->op.index]);
        free(events);
    }
}

static void wrap(application *work, uint32_t host) {
    tl_forest *forest = work->forest;
    const tl_pseudo_pick *pick = work->rule->picks;
    if (!has_gpu_work(work, host) || is_pseudo_op(forest, forest->order[host + 1], pick->name))
        return;
    tl_record frame = *record_in(forest, host);
    uint32_t added = insert(work, pick, forest->order[host], &frame);
    for (uint32_t child = host + 1; added != TL_NONE && child <= forest->last[host];
         child = forest->last[child] + 1)
        record_in(forest, child)->parent = added;
}

static void put_above(application *work, uint32_t host) {
    tl_record frame = *record_in(work->forest, host);
    if (is_pseudo_op(work->forest, frame.parent, work->rule->picks->name))
        return;
    uint32_t added = insert(work, work->rule->picks, frame.parent, &frame);
    if (added != TL_NONE)
        record_in(work->forest, host)->parent = added;
}

static uint32_t donor_of(const application *work, uint32_t host) {
    uint32_t place = work->hosts.items[host];
    if (work->rule->ancestor.kinds)
        return work->donor_above_host[host];
    if (!work->rule->descendant.kinds)
        return place;
    tl_span below = tl_found_below(work->forest, &work->donors, place);
    return below.count ? below.items[0] : TL_NONE;
}

/* Grafted hosts come last, by uid, since their times are only those of the graph launch. */
static int by_turn(const void *context, uint32_t a, uint32_t b) {
    const application *work = context;
    bool grafted = work->graft_of_host[a] != TL_NONE;
    int order = TL_COMPARE(grafted, work->graft_of_host[b] != TL_NONE);
    uint32_t left = work->hosts.items[a];
    uint32_t right = work->hosts.items[b];
    return order ? order
           : grafted
               ? TL_COMPARE(record_in(work->forest, left)->uid, record_in(work->forest, right)->uid)
               : by_start(work->forest, left, right);
}

static int compare_ids(tl_text a, tl_text b) {
    return a.size != b.size ? TL_COMPARE(a.size, b.size) : tl_text_compare(a, b);
}

static int by_thread(const void *context, uint32_t a, uint32_t b) {
    const application *work = context;
    const tl_threads *threads = &work->forest->threads;
    uint32_t left = record_in(work->forest, work->hosts.items[a])->thread;
    uint32_t right = record_in(work->forest, work->hosts.items[b])->thread;
    int order = compare_ids(tl_thread_pid(threads, left), tl_thread_pid(threads, right));
    if (!order)
        order = compare_ids(tl_thread_tid(threads, left), tl_thread_tid(threads, right));
    return order ? order : by_start(work->forest, work->hosts.items[a], work->hosts.items[b]);
}

static int by_key(const void *keys, uint32_t a, uint32_t b) {
    return TL_COMPARE(((const uint32_t *)keys)[a], ((const uint32_t *)keys)[b]);
}

/* The order in which the hosts get their pseudo ops, and so their uids. */
static uint32_t *take_turns(const application *work) {
    size_t count = work->hosts.count;
    uint32_t *turns = tl_identity(count);
    tl_sort(turns, count, work->rule->by_thread ? by_thread : by_turn, work);
    if (work->rule->by_thread)
        return turns;
    uint32_t *first_of_name = TL_NEW(uint32_t, count);
    tl_map firsts = {0};
    for (uint32_t i = 0; i < count; i++) {
        tl_id name = record_in(work->forest, work->hosts.items[turns[i]])->name;
        if (tl_map_get(&firsts, name) == TL_NONE)
            tl_map_set(&firsts, name, i);
        first_of_name[turns[i]] = tl_map_get(&firsts, name);
    }
    tl_sort(turns, count, by_key, first_of_name);
    tl_map_free(&firsts);
    free(first_of_name);
    return turns;
}

static void look_around(application *work) {
    const tl_pseudo_rule *rule = work->rule;
    const tl_forest *forest = work->forest;
    work->gpu = tl_search(forest, &(tl_pattern){TL_FIND_GPU_EVENTS, ""});
    work->donors = tl_search(forest, rule->ancestor.kinds ? &rule->ancestor : &rule->descendant);
    work->donor_above_host = tl_found_above(forest, &work->donors, &work->hosts);
    for (size_t i = 0; i < TL_MOST_PICKS; i++)
        work->picked[i] = tl_search(forest, &rule->picks[i].events);
    for (size_t i = 0; i < TL_MOST_CLUES; i++)
        work->clues[i] = tl_search(forest, &rule->clues[i]);
    work->op.clues = work->clues;
    tl_indices grafts = tl_search(forest, &(tl_pattern){TL_FIND_CALLS, TL_CAPTURE_ROOT});
    work->graft_of_host = tl_found_above(forest, &grafts, &work->hosts);
    TL_RELEASE(grafts);
}

static void free_application(application *work) {
    TL_RELEASE(work->hosts);
    TL_RELEASE(work->gpu);
    TL_RELEASE(work->donors);
    for (size_t i = 0; i < TL_MOST_PICKS; i++)
        TL_RELEASE(work->picked[i]);
    for (size_t i = 0; i < TL_MOST_CLUES; i++)
        TL_RELEASE(work->clues[i]);
    free(work->graft_of_host);
    free(work->donor_above_host);
    tl_buffer_free(&work->op.name);
    tl_buffer_free(&work->op.tags);
}

static void visit_hosts(application *work) {
    static void (*const inserters[])(application *, uint32_t) = {
        [TL_ISOLATE] = isolate_kernels, [TL_WRAP] = wrap, [TL_ABOVE] = put_above};
    look_around(work);
    uint32_t *turns = take_turns(work);
    for (size_t i = 0; i < work->hosts.count && !work->op.editor->error->failed; i++) {
        work->op.donor = donor_of(work, turns[i]);
        work->op.index = i;
        if (work->op.donor != TL_NONE)
            inserters[work->rule->insertion](work, work->hosts.items[turns[i]]);
    }
    free(turns);
}

static void apply(const tl_pseudo_rule *rule, tl_editor *editor) {
    tl_forest *forest = editor->forest;
    size_t count = forest->records.count;
    application work = {rule, forest, {editor}, tl_search(forest, &rule->host)};
    if (work.hosts.count && !tl_search_finds(forest, &rule->if_absent) &&
        (!rule->if_present.kinds || tl_search_finds(forest, &rule->if_present)))
        visit_hosts(&work);
    free_application(&work);
    if (forest->records.count > count)
        tl_edit_finish(editor);
}

/* SGLang numbers each registration of an op. The tag keeps a name from being cut twice. */
static void drop_registration_numbers(tl_editor *editor) {
    tl_forest *forest = editor->forest;
    tl_indices ops = tl_search(
        forest, &(tl_pattern){TL_FIND_OPS, "sglang_profiler::", "^sglang_profiler::.+_[0-9]+$"});
    TL_EACH(place, ops) {
        uint32_t op = forest->order[*place];
        tl_event event;
        if (!tl_forest_event(forest, op, &event, editor->error))
            break;
        if (tl_tag_find(event.tags, "renamed").data)
            continue;
        event.name = tl_without_index(event.name);
        tl_edit_replace(editor, op, event, TL_TEXT("\trenamed=true"));
    }
    TL_RELEASE(ops);
}

/* Only the innermost op of paged attention has the KV cache among its arguments. */
static void pass_cache_types_up(tl_editor *editor) {
    enum { CACHE_ARGUMENT = 5 };
    tl_forest *forest = editor->forest;
    tl_indices ops = tl_search(forest, &(tl_pattern){TL_FIND_OPS, "_rocm_C::paged_attention"});
    bool *visited = ops.count ? TL_NEW(bool, forest->records.count) : NULL;
    tl_json_document document = {0};
    tl_buffer tag = {0};
    for (size_t i = 0; i < ops.count; i++) {
        uint32_t op = forest->order[ops.items[i]];
        tl_json types = tl_json_parse(&document, tl_edit_tag(editor, op, "types"));
        tl_text type = tl_json_raw(tl_json_item(types, CACHE_ARGUMENT));
        tag.size = 0;
        tl_put_tag(&tag, "kv_type", type);
        for (uint32_t above = tl_record_at(forest, op)->parent;
             type.data && above < TL_ROOT && !visited[above];
             above = tl_record_at(forest, above)->parent) {
            visited[above] = true;
            if (tl_record_at(forest, above)->kind == TL_KIND_OP)
                tl_edit_add_tag(editor, above, "kv_type", tl_buffer_text(&tag));
        }
    }
    tl_buffer_free(&tag);
    tl_json_free(&document);
    free(visited);
    TL_RELEASE(ops);
}

bool tl_forest_add_pseudo_ops(tl_forest *forest, tl_error *error) {
    tl_editor editor = {forest, error};
    drop_registration_numbers(&editor);
    for (const tl_pseudo_rule *rule = tl_pseudo_rules; rule->host.kinds && !error->failed; rule++)
        apply(rule, &editor);
    if (!error->failed)
        pass_cache_types_up(&editor);
    tl_editor_free(&editor);
    return !error->failed;
}

bool tl_forest_has_engine_ops(const tl_forest *forest) {
    static const char *const prefixes[] = {
        "vllm::", "_rocm_C::", "aiter::", "sgl_kernel::", "sglang_profiler::"};
    TL_EACH(name, forest->names.texts)
        for (size_t i = 0; i < TL_COUNT_OF(prefixes); i++)
            if (tl_text_starts(*name, prefixes[i]))
                return true;
    return false;
}
