#include "select/modules.h"

#include "tree/lineage.h"

/* A class's totals. A call inside a call of the same class adds only to `calls` and `own_ns`. */
typedef struct {
    tl_text name;
    int64_t calls, gpu_ns, own_ns, backward_ns;
    uint32_t covered_until; /* the end of its last outermost call */
} class_total;

bool tl_fail_without_modules(const tl_facts *facts, tl_error *error) {
    tl_arena arena = {0};
    tl_text file = tl_facts_file(facts, &arena);
    tl_fail(error, "%.*s: there are no nn.Module frames; %s", TL_SPELL(file),
            tl_facts_left_out(facts, "frames") ? "add --frames to tl-parse"
                                               : "record the trace with with_stack=True");
    tl_arena_free(&arena);
    return false;
}

/* Returns, by node, the module that it is or lies in; or TL_NONE. */
static uint32_t *list_modules(const tl_trace *trace, tl_modules *modules) {
    uint32_t *module_of = TL_NEW(uint32_t, trace->nodes.count);
    int64_t *busy_ns = tl_subtree_busy_ns(trace);
    for (uint32_t index = 0; index < trace->nodes.count; index++) {
        const tl_node *node = tl_node_at(trace, index);
        uint32_t above = module_of[index] =
            node->parent == TL_NONE ? TL_NONE : module_of[node->parent];
        if (node->kind != TL_KIND_FRAME || !tl_is_module_frame(tl_node_name(trace, index)))
            continue;
        tl_module module = {index, above, .gpu_ns = busy_ns[index], .own_ns = TL_MISSING};
        if (above != TL_NONE) {
            module.depth = modules->items[above].depth + 1;
            modules->items[above].has_children = true;
        }
        module_of[index] = (uint32_t)modules->count;
        TL_PUSH(*modules, module);
    }
    tl_free(busy_ns);
    return module_of;
}

/* The GPU events by the module that `module_of` gives them. The last group is of the rest. */
static tl_groups group_events(const tl_trace *trace, const uint32_t *module_of, size_t count) {
    uint32_t *numbers = TL_NEW(uint32_t, trace->gpu.count);
    for (size_t i = 0; i < trace->gpu.count; i++)
        numbers[i] = TL_MIN(module_of[trace->gpu.items[i]], (uint32_t)count);
    tl_groups groups = tl_group_by_number(numbers, count + 1, trace->gpu.items, trace->gpu.count);
    tl_free(numbers);
    return groups;
}

static void measure_own(const tl_trace *trace, tl_modules *modules, const uint32_t *module_of) {
    tl_groups own = group_events(trace, module_of, modules->count);
    tl_intervals scratch = {0};
    for (size_t i = 0; i < modules->count; i++) {
        tl_span events = {own.items + own.starts[i], own.starts[i + 1] - own.starts[i]};
        if (events.count)
            modules->items[i].own_ns = tl_busy_ns(trace, events, &scratch);
    }
    TL_RELEASE(scratch);
    tl_groups_free(&own);
}

/* By node: the module of the forward op of the nearest backward op above it that has one. */
static uint32_t *charge_backward(const tl_trace *trace, const uint32_t *module_of) {
    uint32_t *charged = TL_NEW(uint32_t, trace->nodes.count);
    memset(charged, 0xFF, trace->nodes.count * sizeof *charged);
    TL_EACH(link, trace->backward)
        charged[link->wrapper] = module_of[link->forward];
    for (uint32_t node = 0; node < trace->nodes.count; node++)
        if (charged[node] == TL_NONE && tl_node_at(trace, node)->parent != TL_NONE)
            charged[node] = charged[tl_node_at(trace, node)->parent];
    return charged;
}

/* A tree of only the modules, with each one's backward events below it, gives their unions in one
 * pass, however deep the modules nest. */
static void measure_backward(const tl_trace *trace, tl_modules *modules,
                             const uint32_t *module_of) {
    uint32_t *charged = charge_backward(trace, module_of);
    tl_groups events = group_events(trace, charged, modules->count);
    tl_trace mirror = {0};
    for (uint32_t i = 0; i < modules->count; i++) {
        uint32_t parent = modules->items[i].parent;
        uint32_t place = (uint32_t)mirror.nodes.count;
        TL_PUSH(mirror.nodes,
                (tl_node){.parent = parent == TL_NONE ? TL_NONE : parent + events.starts[parent],
                          .end = place + 1,
                          .first_gpu = (uint32_t)mirror.gpu.count,
                          .kind = TL_KIND_FRAME});
        for (uint32_t at = events.starts[i]; at < events.starts[i + 1]; at++) {
            tl_node event = *tl_node_at(trace, events.items[at]);
            event.parent = place;
            event.end = (uint32_t)mirror.nodes.count + 1;
            event.first_gpu = (uint32_t)mirror.gpu.count;
            TL_PUSH(mirror.gpu, (uint32_t)mirror.nodes.count);
            TL_PUSH(mirror.nodes, event);
        }
    }
    tl_node *nodes = mirror.nodes.items;
    for (size_t i = mirror.nodes.count; i-- > 0;)
        if (nodes[i].parent != TL_NONE)
            nodes[nodes[i].parent].end = TL_MAX(nodes[nodes[i].parent].end, nodes[i].end);
    int64_t *busy_ns = tl_subtree_busy_ns(&mirror);
    for (uint32_t i = 0; i < modules->count; i++)
        modules->items[i].backward_ns = busy_ns[i + events.starts[i]];
    tl_free(busy_ns);
    tl_free(charged);
    tl_groups_free(&events);
    tl_trace_free(&mirror);
}

tl_modules tl_modules_of(const tl_trace *trace) {
    tl_modules modules = {0};
    uint32_t *module_of = list_modules(trace, &modules);
    measure_own(trace, &modules, module_of);
    if (modules.count && trace->backward.count)
        measure_backward(trace, &modules, module_of);
    tl_free(module_of);
    return modules;
}

#define VIEW ((const tl_module_view *)at->context)
#define MODULE ((const tl_module *)at->item)
#define PARENT (VIEW->modules->items[MODULE->parent])

TL_GETTER(name_of, tl_text_cell(tl_node_name(VIEW->trace, MODULE->node)))
TL_GETTER(uid_of, tl_integer_cell(tl_node_at(VIEW->trace, MODULE->node)->uid))
TL_GETTER(own_time, tl_time_cell(MODULE->has_children ? MODULE->own_ns : TL_MISSING))
TL_GETTER(share_of,
          MODULE->parent == TL_NONE
              ? TL_EMPTY
              : tl_number_cell(100 * tl_ratio((double)MODULE->gpu_ns, (double)PARENT.gpu_ns)))
TL_GETTER(parent_uid, MODULE->parent == TL_NONE
                          ? TL_EMPTY
                          : tl_integer_cell(tl_node_at(VIEW->trace, PARENT.node)->uid))

/* clang-format off */
static const tl_field module_fields[] = {
    {"name", TL_VALUE, TL_GET(name_of), TL_IS_NAME, TL_NO_UNIT, "the module's frame"},
    {"depth", TL_VALUE, TL_MEMBER(tl_module, depth), TL_IS_DEPTH, TL_NO_UNIT, "modules above it"},
    {"GPU Time", TL_VALUE, TL_MEMBER(tl_module, gpu_ns), TL_IS_SUBTREE_TIME, TL_US, "of all that it launches"},
    {"Pct Parent", TL_VALUE, TL_GET(share_of), TL_IS_SHARE, TL_PERCENT, "of its parent's GPU time"},
    {"Non-nn.Module GPU Time", TL_VALUE, TL_GET(own_time), TL_IS_GPU_TIME, TL_US, "of a module with children, the part under none of them"},
    {"Backward GPU Time", TL_VALUE, TL_MEMBER(tl_module, backward_ns), TL_IS_BACKWARD_TIME, TL_US, "of the backward ops of its forward ops"},
    {"UID", TL_VALUE, TL_GET(uid_of), TL_IS_UID, TL_NO_UNIT, "its frame's uid"},
    {"parent_UID", TL_VALUE, TL_GET(parent_uid), TL_IS_UID, TL_NO_UNIT, "its parent's"},
    {0},
};

static const tl_field class_fields[] = {
    {"class", TL_VALUE, TL_MEMBER(class_total, name), TL_NO_ROLE, TL_NO_UNIT, "the module's class"},
    {"calls", TL_VALUE, TL_MEMBER(class_total, calls), TL_NO_ROLE, TL_NO_UNIT, "calls of its objects"},
    {"GPU Time", TL_VALUE, TL_MEMBER(class_total, gpu_ns), TL_IS_SUBTREE_TIME, TL_US, "of all that they launch, nested calls counted once"},
    {"Own GPU Time", TL_VALUE, TL_MEMBER(class_total, own_ns), TL_NO_ROLE, TL_US, "the part under no child module"},
    {"Backward GPU Time", TL_VALUE, TL_MEMBER(class_total, backward_ns), TL_IS_BACKWARD_TIME, TL_US, "of the backward ops of their forward ops"},
    {0},
};
/* clang-format on */

static tl_sheet *make_modules(const tl_sheet_def *def, void *context) {
    const tl_module_view *view = context;
    return tl_list_sheet(def, &(tl_items){context, view->modules->items, sizeof(tl_module),
                                          view->listed.count, view->listed.items});
}

static tl_sheet *make_classes(const tl_sheet_def *def, void *context) {
    const tl_module_view *view = context;
    const tl_trace *trace = view->trace;
    tl_strings names = {0};
    class_total *totals = TL_NEW(class_total, view->listed.count);
    TL_EACH(number, view->listed) {
        const tl_module *module = &view->modules->items[*number];
        tl_text name = tl_module_class(tl_node_name(trace, module->node));
        class_total *total = &totals[tl_intern(&names, name)];
        total->name = name;
        total->calls++;
        total->own_ns = tl_add(total->own_ns, TL_MAX(module->own_ns, 0));
        if (module->node < total->covered_until)
            continue;
        total->covered_until = tl_node_at(trace, module->node)->end;
        total->gpu_ns = tl_add(total->gpu_ns, module->gpu_ns);
        total->backward_ns = tl_add(total->backward_ns, module->backward_ns);
    }
    tl_sheet *sheet =
        tl_list_sheet(def, &(tl_items){NULL, totals, sizeof *totals, tl_strings_count(&names)});
    tl_strings_free(&names);
    tl_free(totals);
    return sheet;
}

const tl_sheet_def *const tl_module_sheets[] = {
    &(const tl_sheet_def){"module_classes", "GPU time by class of module.", class_fields,
                          make_classes, "GPU Time", .even_if_empty = true},
    &(const tl_sheet_def){"modules", "Every call of a module, in tree order.", module_fields,
                          make_modules, .even_if_empty = true},
    NULL,
};
