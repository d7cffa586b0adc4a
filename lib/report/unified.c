/* Chooses the instances of unified_perf_summary, so that each linked GPU event that is no
 * collective belongs to exactly one. */
#include "report/report.h"
#include "tree/names.h"

enum { FURTHEST_KERNEL = 10 };

/* What lies below a node. */
typedef struct {
    bool modelled : 1;      /* an op with a model and GPU events, through ops and frames */
    bool backward_work : 1; /* one of those that does the work of a backward op */
    bool comm : 1;
    bool taken : 1; /* a GPU event that an instance owns; any other node that was walked from */
    unsigned kernel_depth : 4; /* of the nearest GPU event through calls and frames; 0 if too far */
} below;

typedef struct {
    tl_report *report;
    const tl_trace *trace;
    below *nodes;
    tl_map forward_ops; /* from a backward op to the forward op whose model may stand for its own */
} chooser;

static void look_below(chooser *choice) {
    const tl_trace *trace = choice->trace;
    for (uint32_t index = (uint32_t)trace->nodes.count; index-- > 0;) {
        const tl_node *node = tl_node_at(trace, index);
        if (node->parent == TL_NONE || !tl_node_gpu(trace, index).count)
            continue;
        below own = choice->nodes[index];
        below *parent = &choice->nodes[node->parent];
        bool is_gpu = tl_kind_is_gpu(node->kind);
        parent->comm |= own.comm || node->flags & TL_NODE_COLLECTIVE;
        if (node->kind == TL_KIND_OP || node->kind == TL_KIND_FRAME) {
            const tl_op_model *op =
                node->kind == TL_KIND_OP ? tl_costs_by_name(&choice->report->costs, index) : NULL;
            parent->modelled |= own.modelled || (op && op->cost.has_model);
            parent->backward_work |= own.backward_work || (op && op->does_backward_work);
        }
        bool passes = node->kind != TL_KIND_OP && !(node->flags & TL_NODE_DRIVER);
        unsigned depth = is_gpu ? 1 : passes && own.kernel_depth ? own.kernel_depth + 1U : 0;
        if (depth && depth <= FURTHEST_KERNEL &&
            (!parent->kernel_depth || depth < parent->kernel_depth))
            parent->kernel_depth = depth & 0xF;
    }
}

static void find_forward_ops(chooser *choice) {
    TL_EACH(link, choice->trace->backward) {
        uint32_t backward = tl_costs_backward_op(&choice->report->costs, *link);
        if (backward != TL_NONE)
            tl_map_set(&choice->forward_ops, backward, link->forward);
    }
}

static int by_call(const void *trace, uint32_t a, uint32_t b) {
    int order = tl_by_uid(trace, tl_node_at(trace, a)->parent, tl_node_at(trace, b)->parent);
    return order ? order : tl_by_uid(trace, a, b);
}

/* `modelled` is the op whose model applies: the node itself, its forward op, or TL_NONE. */
static void take(chooser *choice, uint32_t node, uint32_t modelled) {
    tl_report *report = choice->report;
    tl_instance instance = tl_report_instance(report, node);
    instance.model = modelled == TL_NONE ? NULL : tl_costs_of(&report->costs, modelled);
    instance.backward = instance.model && modelled != node;
    instance.category = instance.backward
                            ? tl_intern(&report->labels, instance.model->cost.backward_category)
                            : tl_report_category(report, node);
    tl_span events = tl_node_gpu(choice->trace, node);
    TL_EACH(event, events)
        choice->nodes[*event].taken = true;
    tl_report_add_instance(report, &report->unified, instance, events, by_call);
}

/* True if the walk goes on to the op's children. */
static bool visit_op(chooser *choice, uint32_t op) {
    below under = choice->nodes[op];
    uint32_t forward = tl_map_get(&choice->forward_ops, op);
    if (tl_costs_by_name(&choice->report->costs, op)->cost.has_model)
        take(choice, op, op);
    else if (forward != TL_NONE && !under.backward_work)
        take(choice, op, forward);
    else if (under.modelled || !under.kernel_depth)
        return true;
    else if (!under.comm)
        take(choice, op, TL_NONE);
    return false;
}

static void walk(chooser *choice, uint32_t root) {
    const tl_trace *trace = choice->trace;
    for (uint32_t index = root; index < tl_node_at(trace, root)->end;) {
        const tl_node *node = tl_node_at(trace, index);
        bool enters = tl_kind_is_host(node->kind) && tl_node_gpu(trace, index).count;
        if (node->kind == TL_KIND_OP) {
            choice->nodes[index].taken = true;
            enters = enters && visit_op(choice, index);
        } else {
            enters = enters && choice->report->settings->frames;
        }
        index = enters ? index + 1 : node->end;
    }
}

static void walk_roots(chooser *choice) {
    const tl_trace *trace = choice->trace;
    tl_indices frames = {0};
    tl_indices ops = {0};
    for (uint32_t index = 0; index < trace->nodes.count;) {
        const tl_node *node = tl_node_at(trace, index);
        if (node->kind == TL_KIND_FRAME && node->parent == TL_NONE)
            TL_PUSH(frames, index);
        else if (node->kind == TL_KIND_OP && tl_node_gpu(trace, index).count)
            TL_PUSH(ops, index);
        index = node->kind == TL_KIND_OP ? node->end : index + 1;
    }
    tl_sort_by_keys(frames.items, frames.count, tl_uid_keys, trace);
    tl_sort_by_keys(ops.items, ops.count, tl_start_keys, trace);
    TL_EACH(frame, frames)
        walk(choice, *frame);
    TL_EACH(op, ops)
        if (!choice->nodes[*op].taken)
            walk(choice, *op);
    TL_RELEASE(frames);
    TL_RELEASE(ops);
}

/* The events that no instance owns: first those with no op above, call by call; then the others. */
static tl_indices list_leftovers(chooser *choice) {
    const tl_trace *trace = choice->trace;
    tl_indices events = {0};
    TL_EACH(event, trace->gpu) {
        const tl_node *node = tl_node_at(trace, *event);
        if (node->parent != TL_NONE && !(node->flags & TL_NODE_COLLECTIVE) &&
            !choice->nodes[*event].taken)
            TL_PUSH(events, *event);
    }
    tl_sort_by_keys(events.items, events.count, tl_uid_keys, trace);
    tl_map place_of_call = {0};
    uint32_t *places = TL_NEW(uint32_t, events.count);
    for (size_t i = 0; i < events.count; i++) {
        uint32_t call = tl_node_at(trace, events.items[i])->parent;
        places[i] = tl_report_nearest_op(choice->report, events.items[i]) != TL_NONE
                        ? (uint32_t)events.count
                        : tl_map_get(&place_of_call, call);
        if (places[i] == TL_NONE)
            tl_map_set(&place_of_call, call, places[i] = (uint32_t)i);
    }
    tl_groups ordered = tl_group_by_number(places, events.count + 1, events.items, events.count);
    for (size_t i = 0; i < events.count; i++)
        events.items[i] = ordered.items[i];
    tl_groups_free(&ordered);
    tl_map_free(&place_of_call);
    tl_free(places);
    return events;
}

/* So that each is spelled once. */
typedef struct {
    tl_map label_of_names;
    tl_buffer text;
} synthetic_names;

/* An instance for one linked GPU event, with no category yet. */
static tl_instance synthetic_op(tl_report *report, uint32_t event, uint32_t uid,
                                synthetic_names *names) {
    const tl_trace *trace = report->trace;
    uint32_t op = tl_report_nearest_op(report, event);
    uint32_t host = op == TL_NONE ? tl_node_at(trace, event)->parent : op;
    uint64_t key = tl_pair(tl_node_at(trace, host)->name, tl_node_at(trace, event)->name);
    tl_id label = tl_map_get(&names->label_of_names, key);
    if (label == TL_NONE) {
        names->text.size = 0;
        tl_put(&names->text, tl_node_name(trace, host));
        tl_put_string(&names->text, "->");
        tl_put(&names->text, tl_node_name(trace, event));
        tl_put_string(&names->text, TL_SYNTHETIC_SUFFIX);
        label = tl_intern(&report->labels, tl_buffer_text(&names->text));
        tl_map_set(&names->label_of_names, key, label);
    }
    return (tl_instance){host, uid, label, .synthetic = true};
}

static void free_names(synthetic_names *names) {
    tl_map_free(&names->label_of_names);
    tl_buffer_free(&names->text);
}

/* TraceLens gives every kernel of a launcher the category of the first. */
static tl_id unnamed_category(tl_report *report, uint32_t host, uint32_t event) {
    tl_op_categories *categories = tl_report_categories(report);
    return tl_intern(&report->labels, report->costs.op_set == TL_OPS_TRACELENS
                                          ? tl_launched_category(categories, host)
                                          : tl_event_category(categories, event));
}

static void take_leftovers(chooser *choice) {
    tl_report *report = choice->report;
    tl_indices events = list_leftovers(choice);
    synthetic_names names = {0};
    tl_map named_categories = {0}; /* by label: 1 + the category that the name gives, or 0 */
    uint32_t uid = choice->trace->next_uid;
    TL_RESERVE(report->unified, report->unified.count + events.count);
    TL_EACH(event, events) {
        tl_instance instance = synthetic_op(report, *event, uid++, &names);
        uint32_t named = tl_map_get(&named_categories, instance.name);
        if (named == TL_NONE) {
            tl_text category = tl_op_cost(&(tl_op){tl_report_label(report, instance.name)},
                                          report->costs.op_set, &report->costs.arena)
                                   .category;
            named = category.data ? tl_intern(&report->labels, category) + 1 : 0;
            tl_map_set(&named_categories, instance.name, named);
        }
        instance.category = named ? named - 1 : unnamed_category(report, instance.host, *event);
        tl_report_add_instance(report, &report->unified, instance, (tl_span){event, 1}, tl_by_uid);
    }
    tl_map_free(&named_categories);
    free_names(&names);
    TL_RELEASE(events);
}

const tl_instances *tl_report_unified(tl_report *report) {
    if (!report->has_unified) {
        chooser choice = {report, report->trace, TL_NEW(below, report->trace->nodes.count)};
        look_below(&choice);
        find_forward_ops(&choice);
        walk_roots(&choice);
        take_leftovers(&choice);
        tl_map_free(&choice.forward_ops);
        tl_free(choice.nodes);
    }
    report->has_unified = true;
    return &report->unified;
}

void tl_report_lend_unified(tl_report *report, tl_report *borrower) {
    borrower->unified = report->lent = *tl_report_unified(report);
    borrower->has_unified = borrower->borrows_unified = report->borrows_unified = true;
    TL_EACH(label, report->labels.texts)
        tl_intern(&borrower->labels, *label);
}

void tl_report_unify_collectives(tl_report *report) {
    const tl_trace *trace = report->trace;
    if (report->borrows_unified) {
        report->unified = (tl_instances){0};
        report->has_unified = report->borrows_unified = false;
    }
    const tl_instances *ops = tl_report_unified(report);
    bool *owned = TL_NEW(bool, trace->nodes.count);
    TL_EACH(event, ops->events)
        owned[*event] = true;
    uint32_t uid = trace->next_uid;
    TL_EACH(op, *ops)
        uid += op->synthetic;
    synthetic_names names = {0};
    TL_EACH(event, trace->gpu) {
        if (owned[*event] || tl_node_at(trace, *event)->parent == TL_NONE)
            continue;
        tl_instance instance = synthetic_op(report, *event, uid++, &names);
        instance.category = tl_report_category(report, instance.host);
        tl_report_add_instance(report, &report->unified, instance, (tl_span){event, 1}, tl_by_uid);
    }
    free_names(&names);
    tl_free(owned);
}
