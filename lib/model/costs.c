#include "model/costs.h"

#include "formats/vendor.h"
#include "table/literal.h"
#include "tree/names.h"

enum { TELLS_LAYOUT = 1 << 0, CROSSES_LINK = 1 << 1 };

typedef struct {
    int64_t name, sequence;
} sequence_key;

void tl_costs_free(tl_costs *costs) {
    tl_strings_free(&costs->keys);
    TL_RELEASE(costs->entries);
    tl_map_free(&costs->by_name_and_tags);
    tl_map_free(&costs->traits_of_event);
    tl_strings_free(&costs->sequence_keys);
    TL_RELEASE(costs->op_of_sequence);
    tl_free(costs->by_event);
    tl_arena_free(&costs->arena);
}

static tl_text spell_parameters(const tl_cost *cost, tl_arena *arena) {
    tl_buffer text = {0};
    tl_put_char(&text, '{');
    for (size_t i = 0; i < cost->parameter_count; i++) {
        tl_put_python_key(&text, cost->parameters[i].name);
        tl_put_python_cell(&text, cost->parameters[i].value);
    }
    tl_put_char(&text, '}');
    tl_text copy = tl_arena_copy(arena, tl_buffer_text(&text));
    tl_buffer_free(&text);
    return copy;
}

/* A fill, a copy or a sum only serves the backward op above it, though TraceLens lets any count. */
static bool does_backward_work(const tl_cost *cost, tl_op_set set) {
    bool is_main = tl_text_ends(cost->category, "_bwd") || tl_text_is(cost->category, "GEMM");
    return cost->has_model && (set == TL_OPS_TRACELENS || (cost->family.data && is_main));
}

static bool are_equal(const tl_cost_key *a, const tl_cost_key *b) {
    return a->name == b->name && a->tags == b->tags && a->forward_tags == b->forward_tags &&
           a->kernel == b->kernel && a->first_kernel == b->first_kernel &&
           a->crosses_link == b->crosses_link;
}

static tl_id add_model(tl_costs *costs, tl_cost_key key) {
    tl_id id = tl_intern(&costs->keys, TL_BYTES_OF(key));
    if (id < costs->entries.count)
        return id;
    const tl_strings *strings = &costs->trace->strings;
    tl_op_model *model = TL_ARENA_NEW(&costs->arena, tl_op_model, 1);
    model->key = key;
    model->op = (tl_op){.name = tl_string(strings, key.name),
                        .tags = tl_string(strings, key.tags),
                        .forward_tags = tl_string(strings, key.forward_tags),
                        .kernel = tl_string(strings, key.kernel),
                        .first_kernel = tl_string(strings, key.first_kernel)};
    const tl_cost *cost = &model->cost;
    model->cost = tl_op_cost(&model->op, costs->op_set, &costs->arena);
    model->does_backward_work = does_backward_work(cost, costs->op_set);
    if (cost->evaluated) {
        model->parameters = spell_parameters(cost, &costs->arena);
        /* A copy over a link is bound by that link, and not by the GPU's memory. */
        bool is_transfer = key.crosses_link && tl_text_is(cost->model, "unary");
        model->has_roofline[0] = !is_transfer && tl_gpu_roofline(costs->gpu, cost->spec, cost->work,
                                                                 &model->roofline[0]);
        model->has_roofline[1] =
            cost->has_backward &&
            tl_gpu_roofline(costs->gpu, cost->spec, cost->backward, &model->roofline[1]);
    }
    TL_PUSH(costs->entries, model);
    return id;
}

tl_op_model *tl_costs_by_name(tl_costs *costs, uint32_t node) {
    const tl_node *op = tl_node_at(costs->trace, node);
    tl_id id = tl_map_get(&costs->by_name_and_tags, tl_pair(op->name, op->tags));
    if (id == TL_NONE) {
        id = add_model(costs, (tl_cost_key){op->name, op->tags, TL_NONE, TL_NONE, TL_NONE});
        tl_map_set(&costs->by_name_and_tags, tl_pair(op->name, op->tags), id);
    }
    return costs->entries.items[id];
}

static void index_sequences(tl_costs *costs) {
    for (uint32_t node = 0; node < costs->trace->nodes.count; node++) {
        const tl_node *op = tl_node_at(costs->trace, node);
        sequence_key key = {op->name, op->link};
        if (op->kind == TL_KIND_OP && op->link != TL_MISSING &&
            tl_intern(&costs->sequence_keys, TL_BYTES_OF(key)) == costs->op_of_sequence.count)
            TL_PUSH(costs->op_of_sequence, node);
    }
}

static tl_id forward_tags(tl_costs *costs, uint32_t node) {
    const tl_trace *trace = costs->trace;
    int64_t sequence = tl_node_at(trace, node)->link;
    tl_text name =
        sequence == TL_MISSING ? TL_ABSENT : tl_op_forward_name(tl_node_name(trace, node));
    if (!name.data)
        return TL_NONE;
    if (!costs->op_of_sequence.count)
        index_sequences(costs);
    sequence_key key = {tl_strings_find(&trace->strings, name), sequence};
    tl_id found = tl_strings_find(&costs->sequence_keys, TL_BYTES_OF(key));
    return found == TL_NONE ? TL_NONE : tl_node_at(trace, costs->op_of_sequence.items[found])->tags;
}

static uint32_t traits_of(tl_costs *costs, uint32_t event) {
    const tl_node *node = tl_node_at(costs->trace, event);
    uint32_t traits = tl_map_get(&costs->traits_of_event, node->name);
    if (traits == TL_NONE) {
        tl_text name = tl_node_name(costs->trace, event);
        tl_direction direction = tl_copy_direction(name, TL_ABSENT);
        bool crosses = node->kind == TL_KIND_MEMCPY &&
                       (direction == TL_HOST_TO_DEVICE || direction == TL_DEVICE_TO_HOST ||
                        tl_text_has(name, "PtoP"));
        traits = (tl_kernel_tells_layout(name) ? TELLS_LAYOUT : 0) | (crosses ? CROSSES_LINK : 0);
        tl_map_set(&costs->traits_of_event, node->name, traits);
    }
    return traits;
}

/* The profiler does not record the tuple in which a Python function gets its window. The op that
 * the function calls, among its first few descendants, has it as two numbers. */
static uint32_t op_with_window(tl_costs *costs, uint32_t function) {
    enum { MOST_DESCENDANTS = 64 };
    uint32_t end = TL_MIN(tl_node_at(costs->trace, function)->end, function + MOST_DESCENDANTS);
    for (uint32_t node = function + 1; node < end; node++)
        if (tl_node_at(costs->trace, node)->kind == TL_KIND_OP &&
            tl_cost_parameter(&tl_costs_by_name(costs, node)->cost, "sliding_window").kind !=
                TL_CELL_EMPTY)
            return node;
    return function;
}

tl_op_model *tl_costs_of(tl_costs *costs, uint32_t node) {
    const tl_trace *trace = costs->trace;
    tl_op_model *by_name = tl_costs_by_name(costs, node);
    if (!by_name->cost.has_model)
        return by_name;
    if (tl_text_starts(by_name->op.name, "FlashAttn"))
        node = op_with_window(costs, node);
    uint32_t traits = 0;
    uint32_t first = TL_NONE;
    uint32_t telling = TL_NONE;
    tl_span events = tl_node_gpu(trace, node);
    TL_EACH(event, events) {
        if (first == TL_NONE || tl_by_start(trace, *event, first) < 0)
            first = *event;
        uint32_t own = traits_of(costs, *event);
        traits |= own;
        if ((telling == TL_NONE || tl_by_start(trace, *event, telling) < 0) && own & TELLS_LAYOUT)
            telling = *event;
    }
    const tl_node *op = tl_node_at(trace, node);
    tl_cost_key key = {op->name,
                       op->tags,
                       forward_tags(costs, node),
                       telling == TL_NONE ? TL_NONE : tl_node_at(trace, telling)->name,
                       first == TL_NONE ? TL_NONE : tl_node_at(trace, first)->name,
                       traits & CROSSES_LINK};
    if (!by_name->latest || !are_equal(&by_name->latest->key, &key)) {
        tl_id id = add_model(costs, key);
        by_name->latest = costs->entries.items[id];
    }
    return by_name->latest;
}

double tl_costs_simulate(tl_costs *costs, tl_op_model *model, bool backward) {
    if (!model->simulated[backward])
        model->simulated_us[backward] = tl_simulate(costs->simulator, &model->cost, backward);
    model->simulated[backward] = true;
    return model->simulated_us[backward];
}

/* The one op below a wrapper that bears the name of its autograd node and launches; or TL_NONE. */
static uint32_t main_op(const tl_trace *trace, uint32_t wrapper) {
    tl_text name = tl_node_name(trace, wrapper);
    const char *colon = tl_text_find(name, ": ");
    tl_id wanted =
        colon ? tl_strings_find(&trace->strings, tl_text_between(colon + 2, tl_text_end(name)))
              : TL_NONE;
    uint32_t found = TL_NONE;
    for (uint32_t index = wrapper + 1; index < tl_node_at(trace, wrapper)->end;) {
        const tl_node *node = tl_node_at(trace, index);
        bool launches = node->kind == TL_KIND_OP && tl_node_gpu(trace, index).count;
        if (launches && node->name == wanted && found != TL_NONE)
            return TL_NONE;
        found = launches && node->name == wanted ? index : found;
        /* A wrapper inside this one has a main op of its own. */
        index =
            launches && !tl_is_autograd_wrapper(tl_node_name(trace, index)) ? index + 1 : node->end;
    }
    return found;
}

uint32_t tl_costs_backward_op(tl_costs *costs, tl_backward_link link) {
    const tl_cost *cost = &tl_costs_by_name(costs, link.forward)->cost;
    return cost->has_backward && cost->backward_category.data ? main_op(costs->trace, link.wrapper)
                                                              : TL_NONE;
}
