/* Puts the pseudo ops of one rule into the tree. */
#include "base/sort.h"
#include "tree/serving/graphs.h"
#include "tree/serving/rules.h"

/* A rule at work. Places are those of the order in which it began; parents are current. */
typedef struct {
    const tl_pseudo_rule *rule;
    tl_forest *forest;
    tl_pseudo_op op;
    tl_indices hosts, gpu, donors;
    tl_indices picked[TL_MOST_PICKS], clues[TL_MOST_CLUES];
    uint32_t *graft_of_host, *donor_above_host;
} application;

static bool is_pseudo_op(const tl_forest *forest, uint32_t record, const char *name) {
    return record < TL_ROOT && tl_record_at(forest, record)->kind == TL_KIND_OP &&
           tl_text_starts(tl_record_name(forest, record), name);
}

/* Returns the new record, or TL_NONE on failure. It has the times of `span`; none for NULL. */
static uint32_t insert(application *work, const tl_pseudo_pick *pick, uint32_t parent,
                       const tl_tree_record *span) {
    static const char *const copied_tags[] = {"dims", "types", "strides", "values"};
    tl_pseudo_op *op = &work->op;
    tl_event event;
    op->name.size = op->tags.size = 0;
    tl_put_string(&op->name, pick->name);
    tl_put_tag(&op->tags, "pseudo", span ? TL_TEXT("true") : TL_TEXT("isolate"));
    if (pick->describe)
        pick->describe(op);
    if (!tl_forest_event(work->forest, work->forest->order[op->donor], &event, op->editor->error))
        return TL_NONE;
    for (size_t i = 0; i < TL_COUNT_OF(copied_tags); i++) {
        tl_text value = tl_tag_find(event.tags, copied_tags[i]);
        if (value.data)
            tl_put_tag(&op->tags, copied_tags[i], value);
    }
    const tl_tree_record *donor = tl_record_in_order(work->forest, op->donor);
    tl_put_tag_integer(&op->tags, "seq", donor->link == TL_MISSING ? donor->uid : donor->link);
    if (!span && tl_record_in_order(work->forest, op->kernel)->link != TL_MISSING)
        tl_put_tag_integer(&op->tags, "ext", tl_record_in_order(work->forest, op->kernel)->link);
    event.uid = work->forest->next_uid;
    event.parent = parent;
    event.start_ns = span ? span->start_ns : TL_MISSING;
    event.dur_ns = span ? span->dur_ns : TL_MISSING;
    event.name = tl_buffer_text(&op->name);
    event.tags = tl_text_after(tl_buffer_text(&op->tags), 1);
    return tl_edit_insert(op->editor, event);
}

static bool is_isolated(const tl_forest *forest, uint32_t event) {
    uint32_t parent = tl_record_in_order(forest, event)->parent;
    if (tl_record_at(forest, parent)->kind == TL_KIND_API)
        parent = tl_record_at(forest, parent)->parent;
    return is_pseudo_op(forest, parent, "pseudo_op::") &&
           tl_record_at(forest, parent)->start_ns == TL_MISSING;
}

/* A launch goes with its kernel unless it has others too. */
static void isolate(application *work, const tl_pseudo_pick *pick, uint32_t event) {
    tl_forest *forest = work->forest;
    uint32_t call = tl_record_in_order(forest, event)->parent;
    bool has_call = tl_record_at(forest, call)->kind == TL_KIND_API;
    bool is_alone =
        has_call && forest->order[event - 1] == call && forest->last[event - 1] == event;
    work->op.kernel = event;
    uint32_t added = insert(work, pick, has_call ? tl_record_at(forest, call)->parent : call, NULL);
    if (added != TL_NONE)
        tl_record_at(forest, is_alone ? call : forest->order[event])->parent = added;
}

static bool has_gpu_work(const application *work, uint32_t place) {
    return tl_found_below(work->forest, &work->gpu, place).count > 0;
}

/* Whether no op is a child of the host, or of anything below it that leads to GPU work. */
static bool is_leaf(const application *work, uint32_t host) {
    const tl_forest *forest = work->forest;
    for (uint32_t place = host + 1; place <= forest->last[host];) {
        if (tl_record_in_order(forest, place)->kind == TL_KIND_OP)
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
        tl_sort(events, found.count, tl_places_by_start, work->forest);
        for (work->op.index = 0; work->op.index < found.count; work->op.index++)
            if (!is_isolated(work->forest, events[work->op.index]))
                isolate(work, pick, events[work->op.index]);
        tl_free(events);
    }
}

static void wrap(application *work, uint32_t host) {
    tl_forest *forest = work->forest;
    const tl_pseudo_pick *pick = work->rule->picks;
    if (!has_gpu_work(work, host) || is_pseudo_op(forest, forest->order[host + 1], pick->name))
        return;
    tl_tree_record frame = *tl_record_in_order(forest, host);
    uint32_t added = insert(work, pick, forest->order[host], &frame);
    for (uint32_t child = host + 1; added != TL_NONE && child <= forest->last[host];
         child = forest->last[child] + 1)
        tl_record_in_order(forest, child)->parent = added;
}

static void put_above(application *work, uint32_t host) {
    tl_tree_record frame = *tl_record_in_order(work->forest, host);
    if (is_pseudo_op(work->forest, frame.parent, work->rule->picks->name))
        return;
    uint32_t added = insert(work, work->rule->picks, frame.parent, &frame);
    if (added != TL_NONE)
        tl_record_in_order(work->forest, host)->parent = added;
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
    return order     ? order
           : grafted ? TL_COMPARE(tl_record_in_order(work->forest, left)->uid,
                                  tl_record_in_order(work->forest, right)->uid)
                     : tl_places_by_start(work->forest, left, right);
}

static int compare_ids(tl_text a, tl_text b) {
    return a.size != b.size ? TL_COMPARE(a.size, b.size) : tl_text_compare(a, b);
}

static int by_thread(const void *context, uint32_t a, uint32_t b) {
    const application *work = context;
    const tl_threads *threads = &work->forest->threads;
    uint32_t left = tl_record_in_order(work->forest, work->hosts.items[a])->thread;
    uint32_t right = tl_record_in_order(work->forest, work->hosts.items[b])->thread;
    int order = compare_ids(tl_thread_pid(threads, left), tl_thread_pid(threads, right));
    if (!order)
        order = compare_ids(tl_thread_tid(threads, left), tl_thread_tid(threads, right));
    return order ? order
                 : tl_places_by_start(work->forest, work->hosts.items[a], work->hosts.items[b]);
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
        tl_id name = tl_record_in_order(work->forest, work->hosts.items[turns[i]])->name;
        if (tl_map_get(&firsts, name) == TL_NONE)
            tl_map_set(&firsts, name, i);
        first_of_name[turns[i]] = tl_map_get(&firsts, name);
    }
    tl_sort(turns, count, by_key, first_of_name);
    tl_map_free(&firsts);
    tl_free(first_of_name);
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
    tl_free(work->graft_of_host);
    tl_free(work->donor_above_host);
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
    tl_free(turns);
}

void tl_apply_pseudo_rule(const tl_pseudo_rule *rule, tl_editor *editor) {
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
