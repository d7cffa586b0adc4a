#include "model/tagged.h"

#include "base/intern.h"
#include "stream/tags.h"
#include "table/literal.h"
#include "json/quote.h"

static const char parameter_prefix[] = "param.";

/* Appends the Python string at the start of `rest` as a JSON one, and gives what follows it. */
static tl_text put_json_of_string(tl_buffer *buffer, tl_text rest) {
    tl_buffer plain = {0};
    size_t i = 1;
    for (; i < rest.size && rest.data[i] != rest.data[0]; i++) {
        i += rest.data[i] == '\\' && i + 1 < rest.size;
        tl_put_char(&plain, rest.data[i]);
    }
    tl_put_json_string(buffer, tl_buffer_text(&plain));
    tl_buffer_free(&plain);
    return tl_text_after(rest, i + 1);
}

static void put_json_of_literal(tl_buffer *buffer, tl_text rest) {
    static const struct {
        const char *python, *json;
    } spellings[] = {{"(", "["},       {",)", "]"},      {")", "]"},        {" ", ""},
                     {"None", "null"}, {"True", "true"}, {"False", "false"}};
    while (rest.size) {
        size_t i = 0;
        while (i < TL_COUNT_OF(spellings) && !tl_text_starts(rest, spellings[i].python))
            i++;
        if (i < TL_COUNT_OF(spellings)) {
            tl_put_string(buffer, spellings[i].json);
            rest = tl_text_after(rest, strlen(spellings[i].python));
        } else if (rest.data[0] == '\'' || rest.data[0] == '"') {
            rest = put_json_of_string(buffer, rest);
        } else {
            tl_put_char(buffer, rest.data[0]);
            rest = tl_text_after(rest, 1);
        }
    }
}

static void put_json(tl_buffer *buffer, tl_cell cell) {
    switch (cell.kind) {
    case TL_CELL_EMPTY: tl_put_string(buffer, "null"); break;
    case TL_CELL_FLAG: tl_put_string(buffer, cell.integer ? "true" : "false"); break;
    case TL_CELL_TEXT: tl_put_json_string(buffer, tl_cell_text(cell)); break;
    case TL_CELL_LITERAL: put_json_of_literal(buffer, tl_cell_text(cell)); break;
    default: tl_put_cell(buffer, cell); break;
    }
}

/* JSON cannot tell a tuple from a list, so a tag that only repeats the model's value leaves it. */
static void override_parameter(tl_call *call, tl_cell *value, tl_text json) {
    call->literal.size = 0;
    put_json(&call->literal, *value);
    if (tl_text_equal(tl_buffer_text(&call->literal), json))
        return;
    *value = tl_cell_from_json(json, TL_AS_TUPLES, &call->literal);
    if (tl_cell_is_text(*value))
        value->data = tl_arena_copy(call->arena, tl_cell_text(*value)).data;
}

static void override_parameters(tl_call *call) {
    tl_strings names = {0};
    tl_text rest = call->op->tags;
    for (tl_tag tag; tl_tags_next(&rest, &tag);) {
        if (!tl_text_starts(tag.key, parameter_prefix))
            continue;
        for (size_t i = tl_strings_count(&names); i < call->parameters.count; i++)
            tl_intern(&names, call->parameters.items[i].name);
        tl_text name = tl_text_after(tag.key, strlen(parameter_prefix));
        tl_id place = tl_intern(&names, name);
        if (place == call->parameters.count)
            TL_PUSH(call->parameters, (tl_parameter){name});
        override_parameter(call, &call->parameters.items[place].value, tag.value);
    }
    tl_strings_free(&names);
}

/* An empty value or null removes the text. */
static void override_text(tl_call *call, const char *key, tl_text *text) {
    tl_text given = tl_tag_text(call->op->tags, key, call->arena);
    if (given.data)
        *text = given.size && !tl_text_is(given, "null") ? given : TL_ABSENT;
}

/* False if there is no such tag. A value that is not a count gives NaN. */
static bool override_count(tl_text tags, const char *key, double *count) {
    if (!tl_tag_find(tags, key).data)
        return false;
    double given = tl_tag_double(tags, key, NAN);
    *count = given >= 0 && isfinite(given) ? given : NAN;
    return true;
}

static void override_work(tl_call *call) {
    tl_cost *cost = &call->cost;
    tl_text tags = call->op->tags;
    bool has_flops = override_count(tags, "flops", &cost->work.flops);
    bool has_bytes = override_count(tags, "moved", &cost->work.bytes);
    if (!has_flops && !has_bytes)
        return;
    if (!has_flops && !cost->evaluated && !isnan(cost->work.bytes))
        cost->work.flops = 0;
    cost->has_model = true;
    cost->evaluated = !isnan(cost->work.flops);
    cost->failure =
        cost->evaluated ? TL_ABSENT : TL_TEXT("a flops= or moved= tag that is no count");
}

void tl_override_by_tags(tl_call *call) {
    tl_cost *cost = &call->cost;
    tl_text tags = call->op->tags;
    override_text(call, "category", &cost->category);
    override_text(call, "family", &cost->family);
    override_work(call);
    if (!cost->evaluated)
        return;
    override_text(call, "spec", &cost->spec);
    override_text(call, "bwd.category", &cost->backward_category);
    override_count(tags, "bwd.moved", &cost->backward.bytes);
    if (override_count(tags, "bwd.flops", &cost->backward.flops)) {
        if (!cost->has_backward && !cost->backward_category.data) {
            tl_text stem = cost->category.data ? cost->category : TL_TEXT("other");
            stem.size -= tl_text_ends(stem, "_fwd") ? strlen("_fwd") : 0;
            cost->backward_category = tl_arena_format(call->arena, "%.*s_bwd", TL_SPELL(stem));
        }
        cost->has_backward = !isnan(cost->backward.flops);
    }
    tl_text inferred = tl_tag_find(tags, "inferred");
    if (inferred.data)
        cost->inferred = tl_text_is(inferred, "true");
    override_parameters(call);
}

/* A word needs no quotes, which spares awk scripts from removing them. */
static void put_word(tl_buffer *buffer, tl_text tags, const char *key, tl_text word) {
    if (word.data && !tl_tag_find(tags, key).data)
        tl_put_tag(buffer, key, word);
}

static void put_count(tl_buffer *buffer, tl_text tags, const char *key, double count) {
    if (!isnan(count) && !tl_tag_find(tags, key).data)
        tl_put_tag_double(buffer, key, count);
}

static void put_parameters(tl_buffer *buffer, const tl_cost *cost, tl_text tags) {
    tl_strings given = {0};
    for (tl_tag tag; tl_tags_next(&tags, &tag);)
        if (tl_text_starts(tag.key, parameter_prefix))
            tl_intern(&given, tl_text_after(tag.key, strlen(parameter_prefix)));
    for (size_t i = 0; i < cost->parameter_count; i++) {
        const tl_parameter *parameter = &cost->parameters[i];
        if (tl_strings_find(&given, parameter->name) != TL_NONE)
            continue;
        tl_put_format(buffer, "\t%s%.*s=", parameter_prefix, TL_SPELL(parameter->name));
        put_json(buffer, parameter->value);
    }
    tl_strings_free(&given);
}

void tl_put_cost_tags(tl_buffer *buffer, const tl_cost *cost, tl_text tags) {
    put_word(buffer, tags, "category", cost->category);
    put_word(buffer, tags, "family", cost->family);
    if (!cost->evaluated)
        return;
    put_count(buffer, tags, "flops", cost->work.flops);
    put_count(buffer, tags, "moved", cost->work.bytes);
    put_word(buffer, tags, "spec", cost->spec);
    put_word(buffer, tags, "inferred", cost->inferred ? TL_TEXT("true") : TL_ABSENT);
    if (cost->has_backward) {
        put_count(buffer, tags, "bwd.flops", cost->backward.flops);
        put_count(buffer, tags, "bwd.moved", cost->backward.bytes);
    }
    put_parameters(buffer, cost, tags);
}
