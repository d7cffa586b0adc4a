#include "comm/call.h"

#include "formats/element_type.h"
#include "stream/tags.h"
#include "table/literal.h"

static const struct {
    const char *name;
    size_t name_size;
    bool is_number;
} args[TL_ARG_COUNT] = {
#define ARG(name, is_number)                                                                       \
    { name, sizeof(name) - 1, is_number }
    [TL_ARG_GROUP_NAME] = ARG(TL_KEY_GROUP_NAME, false),
    [TL_ARG_GROUP_RANKS] = ARG(TL_KEY_GROUP_RANKS, false),
    [TL_ARG_COLLECTIVE] = ARG(TL_KEY_COLLECTIVE, false),
    [TL_ARG_GROUP_SIZE] = ARG("Group size", true),
    [TL_ARG_DTYPE] = ARG("dtype", false),
    [TL_ARG_IN_ELEMENTS] = ARG("In msg nelems", true),
    [TL_ARG_OUT_ELEMENTS] = ARG("Out msg nelems", true),
    [TL_ARG_IN_SPLITS] = ARG("In split size", false),
    [TL_ARG_OUT_SPLITS] = ARG("Out split size", false),
    [TL_ARG_STREAM] = ARG("stream", true),
    [TL_ARG_SOURCE_RANK] = ARG("Src Rank", true),
    [TL_ARG_DESTINATION_RANK] = ARG("Dst Rank", true),
    [TL_ARG_KIND] = ARG("collective", false),
#undef ARG
};

/* A count is a number even if the trace quotes it or spells it 8.0. */
static tl_cell as_count(tl_cell value) {
    if (value.kind == TL_CELL_INTEGER)
        return value;
    double number = tl_cell_number(value);
    if (value.kind == TL_CELL_TEXT && !tl_parse_double(tl_cell_text(value), &number))
        return value;
    bool whole = fabs(number) < 0x1p53 && number == floor(number);
    return whole ? tl_integer_cell((int64_t)number) : value;
}

static tl_id add_value(tl_calls *table, tl_call_arg arg, tl_text json) {
    tl_cell value = tl_cell_from_json(json, TL_AS_TUPLES, &table->scratch);
    if (args[arg].is_number)
        value = as_count(value);
    else if (tl_cell_is_number(value))
        value = tl_text_cell(json);
    if (value.kind == TL_CELL_EMPTY || (tl_cell_is_text(value) && !value.size))
        return TL_NONE;
    table->key.size = 0;
    tl_put_char(&table->key, (char)value.kind);
    tl_put(&table->key, tl_cell_is_text(value) ? tl_cell_text(value) : TL_BYTES_OF(value.integer));
    tl_id id = tl_intern(&table->value_keys, tl_buffer_text(&table->key));
    if (id == table->values.count) {
        if (tl_cell_is_text(value))
            value.data = tl_string(&table->value_keys, id).data + 1;
        TL_PUSH(table->values, value);
    }
    return id;
}

tl_call_arg tl_call_arg_named(tl_text name) {
    tl_call_arg arg = 0;
    while (arg < TL_ARG_COUNT &&
           !tl_text_equal(name, (tl_text){args[arg].name, args[arg].name_size}))
        arg++;
    return arg;
}

uint32_t tl_calls_add(tl_calls *table, tl_text kernel_name, tl_text tags) {
    tl_comm_call call = {0};
    for (tl_call_arg arg = 0; arg < TL_ARG_COUNT; arg++)
        call.args[arg] = TL_NONE;
    for (tl_tag tag; tl_tags_next(&tags, &tag);) {
        tl_call_arg arg = tl_call_arg_named(tag.key);
        if (arg < TL_ARG_COUNT)
            call.args[arg] = add_value(table, arg, tl_text_trim(tag.value));
    }
    if (call.args[TL_ARG_COLLECTIVE] == TL_NONE)
        call.args[TL_ARG_COLLECTIVE] =
            add_value(table, TL_ARG_COLLECTIVE, tl_implied_collective(kernel_name));
    uint32_t number = tl_intern(&table->call_keys, TL_BYTES_OF(call.args));
    if (number == table->calls.count) {
        tl_text name = tl_cell_text(tl_call_value(table, &call, TL_ARG_COLLECTIVE));
        tl_collective_kind kind = tl_collective_kind_of(name);
        if (kind == TL_COLLECTIVE_UNKNOWN)
            kind = tl_collective_kind_of(tl_cell_text(tl_call_value(table, &call, TL_ARG_KIND)));
        call.kind = (uint8_t)kind;
        call.type = (uint8_t)tl_collective_type_of(name, kind);
        call.element_bytes = (uint8_t)tl_collective_element_bytes(
            tl_cell_text(tl_call_value(table, &call, TL_ARG_DTYPE)));
        TL_PUSH(table->calls, call);
    }
    return number;
}

void tl_calls_free(tl_calls *table) {
    TL_RELEASE(table->calls);
    TL_RELEASE(table->values);
    tl_strings_free(&table->call_keys);
    tl_strings_free(&table->value_keys);
    tl_buffer_free(&table->key);
    tl_buffer_free(&table->scratch);
}

const char *tl_call_arg_name(tl_call_arg arg) {
    return args[arg].name;
}

double tl_call_bytes(const tl_calls *table, const tl_comm_call *call, tl_call_arg elements) {
    int64_t count = tl_call_integer(table, call, elements);
    return count >= 0 && call->element_bytes ? (double)count * call->element_bytes : NAN;
}

/* One backend records the list that an all-gather fills as its input. */
tl_call_arg tl_call_full_elements(const tl_calls *table, const tl_comm_call *call) {
    int64_t output = tl_call_integer(table, call, TL_ARG_OUT_ELEMENTS);
    bool is_swapped = output > 0 && tl_call_integer(table, call, TL_ARG_IN_ELEMENTS) > output;
    return call->kind == TL_COLLECTIVE_ALL_GATHER && !is_swapped ? TL_ARG_OUT_ELEMENTS
                                                                 : TL_ARG_IN_ELEMENTS;
}

double tl_call_full_bytes(const tl_calls *table, const tl_comm_call *call) {
    if (call->type != TL_SYNCHRONISING && !tl_call_is_rooted(call))
        return NAN;
    return tl_call_bytes(table, call, tl_call_full_elements(table, call));
}

double tl_call_bus_factor(const tl_calls *table, const tl_comm_call *call) {
    int64_t size = tl_call_integer(table, call, TL_ARG_GROUP_SIZE);
    if (tl_call_is_rooted(call))
        return 1;
    if (call->type != TL_SYNCHRONISING || size < 1)
        return NAN;
    return tl_collective_kinds[call->kind].passes * (double)(size - 1) / (double)size;
}

bool tl_call_list(const tl_calls *table, const tl_comm_call *call, tl_call_arg arg,
                  tl_integers *numbers) {
    tl_text list = tl_text_trim(tl_cell_text(tl_call_value(table, call, arg)));
    numbers->count = 0;
    bool whole = list.size >= 2 && (list.data[0] == '[' || list.data[0] == '(');
    if (!whole)
        return false;
    tl_text rest = {list.data + 1, list.size - 2};
    for (tl_text item; tl_text_split(&rest, ',', &item);) {
        int64_t number;
        item = tl_text_trim(item);
        if (tl_parse_integer(item, &number) && number >= 0)
            TL_PUSH(*numbers, number);
        else if (item.size || rest.data)
            whole = false;
    }
    return whole;
}
