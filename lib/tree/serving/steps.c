#include "tree/serving/steps.h"

#include "tree/serving/edit.h"

void tl_engine_steps_offer(tl_engine_steps *steps, tl_text name, tl_interval time, uint32_t event) {
    tl_step_label label = tl_parse_step_label(name);
    tl_step_tier best = steps->count ? steps->items[0].label.tier : TL_TIER_NATIVE;
    if (label.tier > best)
        steps->count = 0;
    if (label.tier >= best)
        TL_PUSH(*steps, (tl_engine_step){time, event, label});
}

static int by_start(const void *a, const void *b) {
    const tl_engine_step *left = a;
    const tl_engine_step *right = b;
    int order = TL_COMPARE(left->time.start_ns, right->time.start_ns);
    return order ? order : TL_COMPARE(left->event, right->event);
}

void tl_engine_steps_finish(tl_engine_steps *steps) {
    if (steps->count)
        qsort(steps->items, steps->count, sizeof *steps->items, by_start);
    int64_t latest_ns = INT64_MIN;
    TL_EACH(step, *steps)
        step->latest_end_ns = latest_ns = TL_MAX(latest_ns, step->time.end_ns);
}

tl_engine_steps tl_engine_steps_of(const tl_forest *forest) {
    tl_engine_steps steps = {0};
    TL_EACH(index, forest->marks) {
        const tl_tree_record *record = tl_record_at(forest, *index);
        if (record->kind == TL_KIND_RANGE && record->start_ns != TL_MISSING)
            tl_engine_steps_offer(&steps, tl_record_name(forest, *index),
                                  tl_record_interval(record), *index);
    }
    tl_engine_steps_finish(&steps);
    return steps;
}

tl_engine_steps tl_engine_steps_in(const tl_trace *trace) {
    tl_engine_steps steps = {0};
    TL_EACH_ROOT(root, trace) {
        const tl_node *node = tl_node_at(trace, root);
        /* Ranges are marks, which tree order puts first. */
        if (tl_kind_is_host(node->kind))
            break;
        if (node->kind == TL_KIND_RANGE && !(node->flags & TL_NODE_UNTIMED))
            tl_engine_steps_offer(&steps, tl_node_name(trace, root), tl_node_interval(trace, root),
                                  root);
    }
    tl_engine_steps_finish(&steps);
    return steps;
}

uint32_t tl_engine_step_around(const tl_engine_steps *steps, tl_interval time) {
    size_t low = 0;
    for (size_t high = steps->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (steps->items[middle].latest_end_ns < time.end_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low < steps->count && steps->items[low].time.start_ns <= time.start_ns ? (uint32_t)low
                                                                                  : TL_NONE;
}

/* An op must end before its step does. One without times lies where its parent lies. */
static uint32_t step_of_op(const tl_forest *forest, const tl_engine_steps *steps,
                           const tl_tree_record *op) {
    if (op->start_ns == TL_MISSING && op->parent < TL_ROOT)
        op = tl_record_at(forest, op->parent);
    if (op->start_ns == TL_MISSING)
        return TL_NONE;
    return tl_engine_step_around(steps, (tl_interval){op->start_ns, op->start_ns + op->dur_ns + 1});
}

bool tl_forest_label_steps(tl_forest *forest, const tl_engine_steps *steps, tl_error *error) {
    tl_editor editor = {forest, error};
    tl_buffer tag = {0};
    uint32_t spelled = TL_NONE;
    for (uint32_t index = 0; steps->count && index < forest->records.count; index++) {
        const tl_tree_record *op = tl_record_at(forest, index);
        uint32_t step = op->kind == TL_KIND_OP ? step_of_op(forest, steps, op) : TL_NONE;
        if (step == TL_NONE)
            continue;
        if (step != spelled) {
            tag.size = 0;
            tl_put_tag_text(&tag, "annotation", tl_record_name(forest, steps->items[step].event));
            spelled = step;
        }
        if (!tl_edit_add_tag(&editor, index, "annotation", tl_buffer_text(&tag)))
            break;
    }
    tl_buffer_free(&tag);
    tl_editor_free(&editor);
    return !error->failed;
}
