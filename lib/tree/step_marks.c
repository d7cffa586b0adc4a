#include "tree/step_marks.h"

#include "tree/names.h"
#include "tree/serving/steps.h"

typedef bool (*name_test)(tl_text name, const char *pattern);

/* The ranges and ops whose name passes, by start. Older profilers file every range as an op. */
static tl_indices list_named(const tl_forest *forest, name_test passes, const char *pattern) {
    size_t name_count = tl_strings_count(&forest->names);
    bool *passed = TL_NEW(bool, name_count);
    bool any = false;
    bool any_op = false;
    for (tl_id name = 0; name < name_count; name++)
        if (tl_name_has_kind(forest, name, TL_KIND_RANGE) ||
            tl_name_has_kind(forest, name, TL_KIND_OP)) {
            passed[name] = passes(tl_string(&forest->names, name), pattern);
            any |= passed[name];
            any_op |= passed[name] && tl_name_has_kind(forest, name, TL_KIND_OP);
        }
    tl_indices found = {0};
    tl_span records = any_op ? TL_SPAN(forest->by_time) : TL_SPAN(forest->marks);
    for (size_t i = 0; any && i < records.count; i++) {
        const tl_tree_record *record = tl_record_among(forest, records, i);
        if (passed[record->name] && record->start_ns != TL_MISSING &&
            (record->kind == TL_KIND_RANGE || record->kind == TL_KIND_OP))
            TL_PUSH(found, records.items[i]);
    }
    tl_free(passed);
    return found;
}

static tl_step_mark mark_of(const tl_forest *forest, uint32_t record, int64_t number) {
    const tl_tree_record *range = tl_record_at(forest, record);
    return (tl_step_mark){
        tl_record_process(forest, range), tl_record_interval(range), number, record, true, true};
}

int64_t tl_stated_step(tl_forest *forest, uint32_t record, tl_error *error) {
    tl_event event;
    return tl_record_at(forest, record)->flags & TL_RECORD_SAYS_STEP &&
                   tl_forest_event(forest, record, &event, error)
               ? tl_tag_integer(event.tags, "step", TL_MISSING)
               : TL_MISSING;
}

void tl_mark_by_marker(const tl_step_evidence *evidence, tl_step_marks *marks) {
    if (!evidence->marker)
        return;
    tl_indices ranges = list_named(evidence->forest, tl_text_matches, evidence->marker);
    TL_EACH(range, ranges)
        TL_PUSH(*marks, mark_of(evidence->forest, *range,
                                tl_profiler_step(tl_record_name(evidence->forest, *range))));
    TL_RELEASE(ranges);
}

static bool is_profiler_step(tl_text name, const char *unused) {
    (void)unused;
    return tl_profiler_step(name) != TL_MISSING;
}

void tl_mark_by_profiler(const tl_step_evidence *evidence, tl_step_marks *marks) {
    tl_indices ranges = list_named(evidence->forest, is_profiler_step, NULL);
    TL_EACH(range, ranges)
        TL_PUSH(*marks, mark_of(evidence->forest, *range,
                                tl_profiler_step(tl_record_name(evidence->forest, *range))));
    TL_RELEASE(ranges);
}

void tl_mark_by_engine(const tl_step_evidence *evidence, tl_step_marks *marks) {
    tl_engine_steps labels = tl_engine_steps_of(evidence->forest);
    TL_EACH(label, labels)
        TL_PUSH(*marks, mark_of(evidence->forest, label->event,
                                label->label.is_numbered ? label->label.number : TL_MISSING));
    TL_RELEASE(labels);
}

static bool is_optimizer_or_backward(tl_text name, const char *unused) {
    (void)unused;
    return tl_is_optimizer_step(name) || tl_is_autograd_wrapper(name);
}

/* What is known of one process while its optimiser steps are read. */
typedef struct {
    uint32_t mark; /* its latest, plus one */
    tl_id first_name;
    bool has_backward, backward_since;
} training;

/* A model may have several optimisers, which then end one step together. Where the trace shows no
 * backward pass, a step is over when the first of them comes round again. */
void tl_mark_by_optimizer(const tl_step_evidence *evidence, tl_step_marks *marks) {
    const tl_forest *forest = evidence->forest;
    tl_indices found = list_named(forest, is_optimizer_or_backward, NULL);
    training *states = TL_NEW(training, tl_process_count(&forest->threads));
    TL_EACH(index, found) {
        const tl_tree_record *record = tl_record_at(forest, *index);
        tl_step_mark mark = mark_of(forest, *index, TL_MISSING);
        training *state = &states[mark.process];
        if (!tl_is_optimizer_step(tl_record_name(forest, *index))) {
            state->has_backward = state->backward_since = true;
            continue;
        }
        tl_step_mark *last = state->mark ? &marks->items[state->mark - 1] : NULL;
        bool is_next =
            state->has_backward ? state->backward_since : record->name == state->first_name;
        if (last && (!is_next || record->start_ns < last->time.end_ns)) {
            last->time.end_ns = TL_MAX(last->time.end_ns, mark.time.end_ns);
        } else {
            mark.time.start_ns = last ? last->time.end_ns : tl_forest_start_ns(forest);
            mark.has_start = false;
            TL_PUSH(*marks, mark);
            state->mark = (uint32_t)marks->count;
            state->first_name = record->name;
        }
        state->backward_since = false;
    }
    tl_free(states);
    TL_RELEASE(found);
}

/* A stream that has lost its ranges and its # lines still has the tags of an earlier tl-tree. */
void tl_mark_by_tags(const tl_step_evidence *evidence, tl_step_marks *marks) {
    if (!(evidence->forest->seen_flags & TL_RECORD_SAYS_STEP))
        return;
    TL_EACH(launched, *evidence->launches) {
        int64_t number = tl_stated_step(evidence->forest, launched->event, evidence->error);
        tl_step_mark *last =
            marks->count && TL_LAST(*marks).process == launched->process ? &TL_LAST(*marks) : NULL;
        if (number == TL_MISSING || (last && number < last->number))
            continue;
        if (last && number == last->number)
            last->time.end_ns = launched->time_ns + 1;
        else
            TL_PUSH(*marks, (tl_step_mark){launched->process,
                                           {launched->time_ns, launched->time_ns + 1},
                                           number,
                                           TL_NONE});
    }
}
