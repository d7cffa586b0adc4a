#include "model/described_op.h"

#include "model/model.h"
#include "stream/tags.h"
#include "json/quote.h"

/* Values that are not given are blank, up to the last position that any model reads. */
enum { LEAST_VALUES = 32 };

typedef TL_VECTOR(tl_text) texts;

/* Splits at the commas that are outside brackets. */
static texts split_arguments(const char *list) {
    texts items = {0};
    int depth = 0;
    for (const char *start = list, *at = list; at; at = *at ? at + 1 : NULL) {
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        if (!*at || (*at == ',' && depth <= 0)) {
            TL_PUSH(items, tl_text_trim(tl_text_between(start, at)));
            start = at + 1;
        }
    }
    return items;
}

static tl_text item_at(const texts *items, size_t place) {
    return place < items->count ? items->items[place] : TL_TEXT("");
}

static void begin_item(tl_buffer *json) {
    if (json->data[json->size - 1] != '[')
        tl_put_char(json, ',');
}

static bool put_shape(tl_buffer *json, tl_text shape, tl_error *error) {
    begin_item(json);
    tl_put_char(json, '[');
    tl_text rest = shape.size ? shape : TL_ABSENT;
    for (tl_text part; tl_text_split(&rest, 'x', &part);) {
        int64_t size;
        if (!tl_parse_integer(tl_text_trim(part), &size) || size < 0)
            return tl_fail_usage(error, "--dims: '%.*s' is no shape; write one as 4096x1024",
                                 TL_BRIEF(shape));
        begin_item(json);
        tl_put_integer(json, size);
    }
    tl_put_char(json, ']');
    return true;
}

static bool put_dims(tl_buffer *tags, const texts *shapes, size_t count, tl_error *error) {
    tl_put_tag(tags, "dims", TL_TEXT("["));
    for (size_t i = 0; i < count; i++) {
        tl_text rest = item_at(shapes, i);
        bool is_list = tl_text_has(rest, "+");
        if (is_list) {
            begin_item(tags);
            tl_put_char(tags, '[');
        }
        for (tl_text shape; tl_text_split(&rest, '+', &shape);)
            if (!put_shape(tags, shape, error))
                return false;
        if (is_list)
            tl_put_char(tags, ']');
    }
    tl_put_char(tags, ']');
    return true;
}

/* The last type that is given goes for the tensors after it too. A type with no shape is a
 * tensor of rank 0. */
static bool put_types(tl_buffer *tags, const texts *types, const texts *shapes, const texts *values,
                      tl_error *error) {
    tl_put_tag(tags, "types", TL_TEXT("["));
    tl_text type = TL_TEXT("bf16");
    for (size_t i = 0; i < TL_MAX(shapes->count, values->count); i++) {
        if (item_at(types, i).size)
            type = types->items[i];
        tl_text spelling = tl_type_spelling(type);
        if (isnan(tl_type_width(spelling)))
            return tl_fail_usage(
                error,
                "unknown type '%.*s'; give fp64, fp32, bf16, fp16, fp8, fp4, int8, "
                "int32, int64, bool or a name from a trace",
                TL_BRIEF(type));
        begin_item(tags);
        if (item_at(values, i).size)
            spelling = TL_TEXT("Scalar");
        else if (!item_at(shapes, i).size && !item_at(types, i).size)
            spelling = TL_TEXT("");
        tl_put_json_string(tags, spelling);
    }
    tl_put_char(tags, ']');
    return true;
}

static void put_values(tl_buffer *tags, const texts *values) {
    tl_put_tag(tags, "values", TL_TEXT("["));
    for (size_t i = 0; i < TL_MAX(values->count, LEAST_VALUES); i++) {
        begin_item(tags);
        tl_put_json_string(tags, item_at(values, i));
    }
    tl_put_char(tags, ']');
}

static bool put_arguments(tl_buffer *tags, const char *dims, const char *type_list,
                          const char *value_list, tl_error *error) {
    texts shapes = split_arguments(dims);
    texts types = split_arguments(type_list);
    texts values = split_arguments(value_list);
    bool ok = put_dims(tags, &shapes, TL_MAX(shapes.count, values.count), error) &&
              put_types(tags, &types, &shapes, &values, error);
    put_values(tags, &values);
    TL_RELEASE(shapes);
    TL_RELEASE(types);
    TL_RELEASE(values);
    return ok;
}

static bool put_further_tags(tl_buffer *tags, tl_words given, tl_error *error) {
    TL_EACH(tag, given) {
        if (!strchr(*tag, '=') || strpbrk(*tag, "\t\n"))
            return tl_fail_usage(error, "--tag takes KEY=VALUE, not '%.80s'", *tag);
        tl_put_format(tags, "\t%s", *tag);
    }
    return true;
}

static void put_sizes(tl_buffer *dims, const int64_t *sizes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tl_put_string(dims, i ? "x" : dims->size ? "," : "");
        tl_put_integer(dims, sizes[i]);
    }
}

static bool describe_form(const tl_calculator_settings *given, tl_text *name, tl_buffer *tags,
                          tl_error *error) {
    bool is_gemm = given->form == TL_FORM_GEMM;
    if (is_gemm && !(given->types && given->m && given->n && given->k))
        return tl_fail_usage(error, "--op gemm needs --dtype and positive --M, --N and --K");
    if (!is_gemm && !(given->types && given->query_heads && given->key_heads && given->queries &&
                      given->keys && given->head_size))
        return tl_fail_usage(
            error, "--op sdpa needs --dtype and positive --H_Q, --H_KV, --N_Q, --N_KV and --d_h");
    tl_buffer dims = {0};
    if (is_gemm) {
        put_sizes(&dims, (int64_t[]){given->batch, given->m, given->k}, 3);
        put_sizes(&dims, (int64_t[]){given->batch, given->k, given->n}, 3);
    } else {
        const int64_t keys[] = {given->batch, given->keys, given->key_heads, given->head_size};
        put_sizes(&dims,
                  (int64_t[]){given->batch, given->queries, given->query_heads, given->head_size},
                  4);
        put_sizes(&dims, keys, 4);
        put_sizes(&dims, keys, 4);
    }
    *name = is_gemm ? TL_TEXT("aten::bmm") : TL_TEXT("flash_attn::_flash_attn_forward");
    put_arguments(tags, tl_buffer_string(&dims), given->types, given->causal ? ",,,,,True" : NULL,
                  error);
    tl_buffer_free(&dims);
    return !error->failed;
}

bool tl_describe_op(const tl_calculator_settings *settings, tl_words operands, tl_text *name,
                    tl_buffer *tags, tl_error *error) {
    if (settings->form != TL_FORM_NONE) {
        if (operands.count || settings->dims)
            return tl_fail_usage(error, "--op takes neither an op's name nor --dims; see --help");
        return describe_form(settings, name, tags, error);
    }
    if (operands.count != 1 || !settings->dims)
        return tl_fail_usage(error, "to model an op with no trace, give its name and --dims, as in "
                                    "aten::mm --dims 64x32,32x16; for the roofline of a trace, use "
                                    "tl-perf --gpu");
    *name = tl_text_of(operands.items[0]);
    const tl_model *model = tl_model_for(*name);
    if (!model)
        return tl_fail_usage(error, "%.*s has no model; --list shows the ops that have one",
                             TL_BRIEF(*name));
    tl_put_tag(tags, "model", tl_text_of(model->name));
    return put_arguments(tags, settings->dims, settings->types, settings->values, error) &&
           put_further_tags(tags, settings->tags, error);
}
