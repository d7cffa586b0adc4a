#include "select/modules.h"

#include "table/summary.h"
#include "tree/lineage.h"

/* A class's totals. A call inside a call of the same class adds only to `calls` and `own_ns`. */
typedef struct {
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
    free(busy_ns);
    return module_of;
}

/* The GPU events by the module that `module_of` gives them. The last group is of the rest. */
static tl_groups group_events(const tl_trace *trace, const uint32_t *module_of, size_t count) {
    uint32_t *numbers = TL_NEW(uint32_t, trace->gpu.count);
    for (size_t i = 0; i < trace->gpu.count; i++)
        numbers[i] = TL_MIN(module_of[trace->gpu.items[i]], (uint32_t)count);
    tl_groups groups = tl_group_by_number(numbers, count + 1, trace->gpu.items, trace->gpu.count);
    free(numbers);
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
    free(busy_ns);
    free(charged);
    tl_groups_free(&events);
    tl_trace_free(&mirror);
}

tl_modules tl_modules_of(const tl_trace *trace) {
    tl_modules modules = {0};
    uint32_t *module_of = list_modules(trace, &modules);
    measure_own(trace, &modules, module_of);
    if (modules.count && trace->backward.count)
        measure_backward(trace, &modules, module_of);
    free(module_of);
    return modules;
}

tl_sheet *tl_modules_sheet(const tl_trace *trace, const tl_modules *modules, tl_span listed) {
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("modules"));
    TL_EACH(number, listed) {
        const tl_module *module = &modules->items[*number];
        const tl_module *parent =
            module->parent == TL_NONE ? NULL : &modules->items[module->parent];
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "name", tl_text_cell(tl_node_name(trace, module->node)));
        tl_sheet_put(sheet, "depth", tl_integer_cell(module->depth));
        tl_sheet_put(sheet, "GPU Time", tl_time_cell(module->gpu_ns));
        tl_sheet_put(sheet, "Pct Parent",
                     tl_number_cell(100 * tl_ratio((double)module->gpu_ns,
                                                   parent ? (double)parent->gpu_ns : 0)));
        tl_sheet_put(sheet, "Non-nn.Module GPU Time",
                     tl_time_cell(module->has_children ? module->own_ns : TL_MISSING));
        tl_sheet_put(sheet, "Backward GPU Time", tl_time_cell(module->backward_ns));
        tl_sheet_put(sheet, "UID", tl_integer_cell(tl_node_at(trace, module->node)->uid));
        tl_sheet_put(sheet, "parent_UID",
                     parent ? tl_integer_cell(tl_node_at(trace, parent->node)->uid) : TL_EMPTY);
    }
    return sheet;
}

tl_sheet *tl_module_classes_sheet(const tl_trace *trace, const tl_modules *modules,
                                  tl_span listed) {
    static const tl_sort_key by_time[] = {{"GPU Time", true}, {0}};
    tl_strings names = {0};
    class_total *totals = TL_NEW(class_total, listed.count);
    TL_EACH(number, listed) {
        const tl_module *module = &modules->items[*number];
        class_total *total =
            &totals[tl_intern(&names, tl_module_class(tl_node_name(trace, module->node)))];
        total->calls++;
        total->own_ns = tl_add(total->own_ns, TL_MAX(module->own_ns, 0));
        if (module->node < total->covered_until)
            continue;
        total->covered_until = tl_node_at(trace, module->node)->end;
        total->gpu_ns = tl_add(total->gpu_ns, module->gpu_ns);
        total->backward_ns = tl_add(total->backward_ns, module->backward_ns);
    }
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("module_classes"));
    for (tl_id id = 0; id < tl_strings_count(&names); id++) {
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "class", tl_text_cell(tl_string(&names, id)));
        tl_sheet_put(sheet, "calls", tl_integer_cell(totals[id].calls));
        tl_sheet_put(sheet, "GPU Time", tl_time_cell(totals[id].gpu_ns));
        tl_sheet_put(sheet, "Own GPU Time", tl_time_cell(totals[id].own_ns));
        tl_sheet_put(sheet, "Backward GPU Time", tl_time_cell(totals[id].backward_ns));
    }
    tl_sheet_sort(sheet, by_time);
    tl_strings_free(&names);
    free(totals);
    return sheet;
}
