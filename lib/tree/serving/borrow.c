/* In a graph's replay, the eager ops are grafted below the launch as a capture's would be.
 * Elsewhere the ops that the trace has get their shapes, and those that it lacks are put above. */
#include "tree/serving/borrow.h"

#include "tree/names.h"
#include "tree/serving/edit.h"
#include "tree/serving/graphs.h"
#include "tree/serving/match.h"
#include "tree/serving/mismatches.h"

static const char *const shape_tags[] = {"dims", "types", "strides", "values", NULL};

/* The copy of an eager node. It serves the events of one pass that hang from one record. */
typedef struct {
    uint32_t record, pass, base;
} copy;

typedef struct {
    int64_t number;
    uint32_t forward_uid;
    bool went_backward;
} sequence;

typedef struct {
    tl_editor editor;
    const tl_eager_run *eager;
    uint32_t own_count; /* of the records that the forest came with */
    copy *copies;       /* by node */
    tl_map root_of_launch;
    tl_map sequence_of_eager;
    TL_VECTOR(sequence) sequences;
    int64_t next_sequence;
    tl_indices chain;
    tl_buffer tags;
} borrower;

static tl_tree_record *at(const borrower *self, uint32_t record) {
    return tl_record_at(self->editor.forest, record);
}

static bool is_in_replay(const tl_forest *forest, const tl_keyed_event *event) {
    return tl_record_at(forest, event->record)->parent == event->launch &&
           tl_is_graph_launch(tl_record_name(forest, event->launch));
}

/* Each time that a forward op comes round again, it and its backward op get a new number. In one
 * graph both have the same times, so the link between them is stated. */
static void put_sequence(borrower *self, const tl_eager_node *node) {
    uint32_t place = tl_map_get(&self->sequence_of_eager, (uint64_t)node->sequence);
    if (place == TL_NONE) {
        place = (uint32_t)self->sequences.count;
        tl_map_set(&self->sequence_of_eager, (uint64_t)node->sequence, place);
        TL_PUSH(self->sequences, (sequence){self->next_sequence++, TL_NONE});
    }
    sequence *its = &self->sequences.items[place];
    bool is_wrapper = tl_is_autograd_wrapper(node->name);
    if (its->went_backward && (is_wrapper || !node->is_backward))
        *its = (sequence){self->next_sequence++, TL_NONE};
    its->went_backward = node->is_backward;
    tl_put_tag_integer(&self->tags, "seq", its->number);
    if (!node->is_backward)
        its->forward_uid = self->editor.forest->next_uid;
    else if (is_wrapper && its->forward_uid != TL_NONE)
        tl_put_tag_integer(&self->tags, "fwd", its->forward_uid);
}

/* The new record has the thread and times of `like`, or no times if that is a GPU event. */
static uint32_t insert(borrower *self, tl_event event, uint32_t like) {
    const tl_forest *forest = self->editor.forest;
    const tl_tree_record *model = at(self, like);
    bool is_timed = !tl_kind_is_gpu(model->kind);
    event.uid = forest->next_uid;
    event.pid = tl_thread_pid(&forest->threads, model->thread);
    event.tid = tl_thread_tid(&forest->threads, model->thread);
    event.start_ns = is_timed ? model->start_ns : TL_MISSING;
    event.dur_ns = is_timed ? model->dur_ns : TL_MISSING;
    return tl_edit_insert(&self->editor, event);
}

static uint32_t insert_copy(borrower *self, const tl_eager_node *node, uint32_t parent,
                            uint32_t like) {
    self->tags.size = 0;
    if (node->sequence != TL_MISSING)
        put_sequence(self, node);
    tl_put(&self->tags, node->tags);
    tl_put_tag(&self->tags, "borrowed", TL_TEXT("true"));
    return insert(self,
                  (tl_event){node->kind, .parent = parent, .name = node->name,
                             .tags = tl_text_after(tl_buffer_text(&self->tags), 1)},
                  like);
}

static void widen(tl_tree_record *span, const tl_tree_record *inner) {
    if (span->start_ns == TL_MISSING || inner->start_ns == TL_MISSING)
        return;
    int64_t end_ns = TL_MAX(tl_record_interval(span).end_ns, tl_record_interval(inner).end_ns);
    span->start_ns = TL_MIN(span->start_ns, inner->start_ns);
    span->dur_ns = end_ns - span->start_ns;
}

static bool lies_below(const borrower *self, uint32_t record, tl_text name) {
    for (; record < TL_ROOT; record = at(self, record)->parent)
        if (tl_text_equal(tl_record_name(self->editor.forest, record), name))
            return true;
    return false;
}

/* Puts copies of `node` and its ancestors between `base` and `child`, up to the first that is above
 * `base` already. They cover the times of `like`. */
static void hang(borrower *self, uint32_t child, uint32_t node, uint32_t base, uint32_t like,
                 uint32_t pass) {
    const tl_eager_node *nodes = self->eager->nodes.items;
    self->chain.count = 0;
    for (; node != TL_NONE && !lies_below(self, base, nodes[node].name); node = nodes[node].parent)
        TL_PUSH(self->chain, node);
    uint32_t parent = base;
    while (self->chain.count) {
        node = self->chain.items[--self->chain.count];
        copy *made = &self->copies[node];
        if (made->pass != pass || made->base != parent)
            *made = (copy){insert_copy(self, &nodes[node], parent, like), pass, parent};
        if (self->editor.error->failed)
            return;
        widen(at(self, made->record), at(self, like));
        parent = made->record;
    }
    at(self, child)->parent = parent;
}

static void graft_below_launch(borrower *self, const tl_keyed_event *event, uint32_t node,
                               uint32_t pass) {
    uint32_t root = tl_map_get(&self->root_of_launch, event->launch);
    if (root == TL_NONE) {
        root = insert(
            self,
            (tl_event){TL_KIND_API, .parent = event->launch, .name = TL_TEXT(TL_CAPTURE_ROOT)},
            event->launch);
        if (root == TL_NONE)
            return;
        tl_map_set(&self->root_of_launch, event->launch, root);
    }
    hang(self, event->record, node, root, event->launch, pass);
}

/* An op from an NVTX range may have its dims and lack the rest. */
static void give_shapes(borrower *self, uint32_t op, const tl_eager_node *node) {
    tl_text dims = tl_tag_find(node->tags, "dims");
    tl_event event;
    if (!dims.data || !tl_forest_event(self->editor.forest, op, &event, self->editor.error))
        return;
    tl_text own_dims = tl_tag_find(event.tags, "dims");
    if (own_dims.data && (!tl_text_equal(own_dims, dims) || tl_tag_find(event.tags, "types").data ||
                          !tl_tag_find(node->tags, "types").data))
        return;
    self->tags.size = 0;
    tl_text rest = node->tags;
    for (tl_tag tag; tl_tags_next(&rest, &tag);) {
        if (tl_fits_any(tag.key, shape_tags, tl_text_is) &&
            !(own_dims.data && tl_text_is(tag.key, "dims"))) {
            tl_put_char(&self->tags, '\t');
            tl_put(&self->tags, tl_tag_field(tag));
        }
    }
    tl_put_tag(&self->tags, "borrowed", TL_TEXT("true"));
    tl_edit_replace(&self->editor, op, event, tl_buffer_text(&self->tags));
}

static bool is_step(const borrower *self, uint32_t record) {
    return tl_profiler_step(tl_record_name(self->editor.forest, record)) != TL_MISSING;
}

/* Goes up both trees for as long as their ops have the same names, and fills in what lies
 * between those and above them. */
static void complete_own_ops(borrower *self, const tl_keyed_event *event, uint32_t node,
                             uint32_t pass) {
    const tl_eager_node *nodes = self->eager->nodes.items;
    uint32_t top = at(self, event->launch)->kind == TL_KIND_API ? event->launch : event->record;
    uint32_t first_missing = node;
    for (uint32_t above = at(self, top)->parent; above < TL_ROOT; above = at(self, above)->parent) {
        if (above >= self->own_count)
            return;
        if (at(self, above)->kind != TL_KIND_OP || is_step(self, above))
            continue;
        while (node != TL_NONE && nodes[node].kind != TL_KIND_OP)
            node = nodes[node].parent;
        if (node == TL_NONE ||
            !tl_text_equal(nodes[node].name, tl_record_name(self->editor.forest, above)))
            return;
        give_shapes(self, above, &nodes[node]);
        hang(self, top, first_missing, at(self, top)->parent, top, pass);
        top = above;
        first_missing = node = nodes[node].parent;
    }
    hang(self, top, first_missing, at(self, top)->parent, top, pass);
}

/* The caller frees the result. */
static bool *find_beginnings(const tl_forest *forest, const tl_keyed_events *events) {
    bool *begins = TL_NEW(bool, events->count);
    uint32_t last_step = TL_NONE;
    uint32_t last_replay = TL_NONE;
    for (size_t i = 0; i < events->count; i++) {
        const tl_keyed_event *event = &events->items[i];
        const tl_tree_record *launch = tl_record_at(forest, event->launch);
        uint32_t step =
            tl_forest_step_at(forest, tl_record_process(forest, launch), launch->start_ns);
        uint32_t replay = is_in_replay(forest, event) ? event->launch : TL_NONE;
        /* A loop that was found from the kernels alone may turn in the middle of an op. */
        begins[i] =
            replay != last_replay || (step != last_step && forest->step_source != TL_STEPS_BY_LOOP);
        last_step = step;
        last_replay = replay;
    }
    return begins;
}

static bool has_shapes_above(const borrower *self, uint32_t record) {
    while (record < TL_ROOT && !(at(self, record)->flags & TL_RECORD_HAS_SHAPES))
        record = at(self, record)->parent;
    return record < TL_ROOT;
}

static void lend(borrower *self, const tl_keyed_events *events, const tl_eager_match *matches,
                 tl_capture_mismatches *mismatches) {
    const tl_forest *forest = self->editor.forest;
    for (size_t i = 0; i < events->count && !self->editor.error->failed; i++) {
        const tl_keyed_event *event = &events->items[i];
        bool replays = is_in_replay(forest, event);
        if (matches[i].partner != TL_NONE) {
            (replays ? graft_below_launch : complete_own_ops)(
                self, event, self->eager->events.items[matches[i].partner].node, matches[i].pass);
        } else if (at(self, event->record)->kind == TL_KIND_KERNEL &&
                   (replays || !has_shapes_above(self, event->record))) {
            self->tags.size = 0;
            tl_put_format(&self->tags, "first: event %u, %.*s", at(self, event->record)->uid,
                          TL_BRIEF(tl_record_name(forest, event->record)));
            tl_capture_mismatch_add(mismatches, TL_EAGER_UNMATCHED, tl_buffer_text(&self->tags));
            tl_warning *warning = &mismatches->warnings[TL_EAGER_UNMATCHED];
            warning->time_ns = tl_add(warning->time_ns, at(self, event->record)->dur_ns);
        }
    }
}

/* Later stages refuse to list modules while the facts say that frames were left out. */
static void state_frames(borrower *self, tl_facts *facts) {
    const tl_forest *forest = self->editor.forest;
    if (!forest->kind_counts[TL_KIND_FRAME] || !tl_facts_left_out(facts, "frames"))
        return;
    self->tags.size = 0;
    tl_put_fact(&self->tags, TL_FACT_META, forest->rank);
    tl_put_tag(&self->tags, "left_out",
               tl_text_of(tl_facts_left_out(facts, "memory") ? "[\"memory\"]" : "[]"));
    tl_facts_add(facts, tl_buffer_text(&self->tags));
}

static const tl_eager_run *run_of_rank(const tl_eager_runs *runs, uint32_t rank) {
    TL_EACH(run, *runs)
        if (run->rank == rank)
            return run;
    return runs->items;
}

bool tl_forest_borrow(tl_forest *forest, const tl_eager_runs *runs, tl_facts *facts,
                      tl_error *error) {
    const tl_eager_run *eager = run_of_rank(runs, forest->rank);
    borrower self = {
        {forest, error}, eager, (uint32_t)forest->records.count, TL_NEW(copy, eager->nodes.count)};
    TL_EACH(record, forest->records)
        if (record->kind == TL_KIND_OP && record->link < INT64_MAX / 2)
            self.next_sequence = TL_MAX(self.next_sequence, record->link + 1);
    tl_keyed_events events = tl_list_keyed_events(forest, error);
    TL_EACH(event, events)
        event->key.name = tl_strings_find(&eager->texts, tl_matched_name(forest, event->record));
    bool *begins = find_beginnings(forest, &events);
    tl_eager_match *matches = tl_match_events(eager, &events, begins);
    tl_capture_mismatches mismatches = {0};
    lend(&self, &events, matches, &mismatches);
    tl_edit_finish(&self.editor);
    state_frames(&self, facts);
    tl_capture_mismatches_report(&mismatches, forest->rank, facts);
    tl_free(matches);
    tl_free(begins);
    TL_RELEASE(events);
    tl_free(self.copies);
    tl_map_free(&self.root_of_launch);
    tl_map_free(&self.sequence_of_eager);
    TL_RELEASE(self.sequences);
    TL_RELEASE(self.chain);
    tl_buffer_free(&self.tags);
    tl_editor_free(&self.editor);
    return !error->failed;
}
