#include "model/cost.h"

#include "model/model.h"
#include "model/ops.h"
#include "model/tagged.h"
#include "model/triton.h"
#include "stream/tags.h"

/* A profile with capture_overload_names has aten::mm.out for aten::mm. */
static tl_text without_overload(tl_text name) {
    size_t size = name.size;
    while (size && (tl_is_letter(name.data[size - 1]) || tl_is_digit(name.data[size - 1]) ||
                    name.data[size - 1] == '_'))
        size--;
    bool has_overload = size && name.data[size - 1] == '.' && tl_text_has(name, "::");
    return has_overload ? tl_text_first(name, size - 1) : name;
}

/* Absent for an op that the table lacks. */
static tl_text value_in(const tl_op_table *table, tl_text name) {
    const tl_op_row *row = tl_find_row(name, table->rows, table->count, sizeof *row);
    return row ? tl_text_of(row->value) : TL_ABSENT;
}

static tl_text listed_model(tl_text name, tl_op_set set) {
    tl_text model = value_in(&tl_shared_ops, name);
    if (model.data || set == TL_OPS_TRACELENS)
        return model;
    model = value_in(&tl_further_ops, name);
    return !model.data && tl_text_starts(name, "aten::_foreach_") ? TL_TEXT("foreach") : model;
}

static tl_text unmodelled_category(tl_text name) {
    static const char *const prefixes[] = {"triton", "record_param_comms"};
    tl_text category = value_in(&tl_categorised_ops, name);
    /* A row for a synthetic op may name only its kernel, whatever the host. */
    const char *arrow = tl_text_find(name, "->");
    if (!category.data && arrow && tl_text_ends(name, TL_SYNTHETIC_SUFFIX))
        category = value_in(&tl_categorised_ops, tl_text_between(arrow + 2, tl_text_end(name)));
    for (size_t i = 0; !category.data && i < TL_COUNT_OF(prefixes); i++)
        if (tl_text_starts(name, prefixes[i]))
            category = tl_text_of(prefixes[i]);
    return category;
}

const tl_model *tl_model_for(tl_text name) {
    name = without_overload(name);
    tl_text listed = listed_model(name, TL_OPS_ALL);
    if (!listed.data)
        listed = value_in(&tl_composite_ops, name);
    const tl_model *named = tl_model_named(listed.data ? listed : name);
    for (const tl_model *const *table = tl_model_tables; !named && *table; table++)
        for (const tl_model *model = *table; !named && model->name; model++)
            if (model->family && tl_text_is_any_case(name, model->family))
                named = model;
    return named;
}

/* NULL for none. */
static const tl_model *choose_model(tl_call *call) {
    const tl_op *op = call->op;
    tl_text bound = tl_tag_text(op->tags, "model", &call->scratch);
    if (bound.data) {
        const tl_model *model = tl_model_for(bound);
        call->cost.has_model = true;
        tl_require(call, model != NULL, "a model= tag that names no model");
        return model;
    }
    tl_text listed = listed_model(op->name, call->set);
    if (listed.data)
        return tl_model_named(listed);
    return tl_triton_has_model(op->name, op->tags) ? tl_triton_models : NULL;
}

static bool is_possible(tl_flops_bytes work) {
    return work.flops >= 0 && isfinite(work.flops) && !(work.bytes < 0) && !isinf(work.bytes);
}

static void run_model(tl_call *call, const tl_model *model) {
    tl_cost *cost = &call->cost;
    tl_cost named = {.category = tl_text_of(model->category),
                     .family = tl_text_of(model->family),
                     .model = tl_text_of(model->name),
                     .has_model = true,
                     .work = {NAN, NAN},
                     .backward = {NAN, NAN}};
    *cost = named;
    tl_call_read(call, call->op->tags);
    model->evaluate(call, model->recipe);
    tl_require(call, is_possible(cost->work), TL_ABSURD_SHAPES);
    cost->has_backward = cost->has_backward && is_possible(cost->backward);
    cost->evaluated = !cost->failure.data;
    if (!cost->evaluated) {
        named.failure = cost->failure;
        named.unrecordable = cost->unrecordable;
        *cost = named;
        call->parameters.count = 0;
    }
}

tl_cost tl_op_cost(const tl_op *op, tl_op_set set, tl_arena *arena) {
    tl_op plain = *op;
    plain.name = without_overload(op->name);
    tl_call call = {&plain, set, .cost = {.work = {NAN, NAN}, .backward = {NAN, NAN}},
                    .arena = arena};
    const tl_model *model = choose_model(&call);
    if (model)
        run_model(&call, model);
    else
        call.cost.category = unmodelled_category(plain.name);
    tl_override_by_tags(&call);
    tl_cost cost = call.cost;
    if (cost.evaluated && call.parameters.count) {
        cost.parameter_count = call.parameters.count;
        cost.parameters = TL_ARENA_NEW(arena, tl_parameter, cost.parameter_count);
        memcpy(cost.parameters, call.parameters.items, cost.parameter_count * sizeof(tl_parameter));
    }
    tl_call_free(&call);
    return cost;
}

bool tl_op_may_have_model(tl_text name, tl_text tags, tl_op_set set) {
    if (listed_model(without_overload(name), set).data)
        return true;
    tl_text rest = tags;
    for (tl_tag tag; tl_tags_next(&rest, &tag);)
        if (tl_text_is(tag.key, "flops") || tl_text_is(tag.key, "moved") ||
            tl_text_is(tag.key, "model"))
            return true;
    return tl_triton_has_model(name, tags);
}

static bool op_is_read_by_backward(tl_text name) {
    return tl_text_is(name, "ConvBias_") || tl_text_is(name, "ConvBiasReLU_");
}

tl_text tl_op_forward_name(tl_text name) {
    if (!tl_text_ends(name, "Backward"))
        return TL_ABSENT;
    name.size -= strlen("Backward");
    return op_is_read_by_backward(name) ? name : TL_ABSENT;
}
