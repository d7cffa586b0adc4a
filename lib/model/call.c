#include "model/call.h"

#include "stream/tags.h"
#include "json/value.h"

/* jsmn takes quadratic time on deep nesting, which no real argument has. */
enum { DEEPEST_NESTING = 16 };

static const char ragged[] = "ragged shapes";
static const char unreadable[] = "unreadable argument values";

typedef struct tl_argument {
    tl_shape shape;
    tl_shapes list;    /* if it is a list of tensors */
    const char *fault; /* why its shape cannot be used; or NULL */
    tl_text type, strides, value;
} recorded_argument;

bool tl_require(tl_call *call, bool holds, const char *otherwise) {
    if (!holds && !call->cost.failure.data)
        call->cost.failure = tl_text_of(otherwise);
    return holds;
}

bool tl_require_recordable(tl_call *call, bool holds, const char *otherwise) {
    call->cost.unrecordable |= !holds && !call->cost.failure.data;
    return tl_require(call, holds, otherwise);
}

static bool is_shallow(tl_text json) {
    int depth = 0;
    for (size_t i = 0; i < json.size && depth <= DEEPEST_NESTING; i++) {
        char c = json.data[i];
        depth += (c == '[' || c == '{') - (depth && (c == ']' || c == '}'));
    }
    return depth <= DEEPEST_NESTING;
}

/* The array in a tag, which `bound_key` overrides by its full name; or the missing value. */
static tl_json array_in(tl_text tags, const char *bound_key, tl_json_document *document) {
    tl_text json = tl_tag_find(tags, bound_key);
    if (!json.data)
        json = tl_tag_find(tags, strchr(bound_key, '.') + 1);
    tl_json array = tl_json_parse(document, is_shallow(json) ? json : TL_ABSENT);
    return tl_json_type_of(array) == TL_JSON_ARRAY ? array : (tl_json){0};
}

/* Returns NULL, or what is wrong. */
static const char *read_shape(tl_call *call, tl_json json, tl_shape *shape) {
    if (tl_json_type_of(json) != TL_JSON_ARRAY)
        return ragged;
    if (tl_json_size(json) > TL_HIGHEST_RANK)
        return TL_ABSURD_SHAPES;
    *shape = tl_new_shape(call, (int)tl_json_size(json));
    double *next = shape->sizes;
    double extent = 1;
    TL_JSON_EACH(item, json) {
        double size = tl_json_double(item, NAN);
        if (isnan(size))
            return ragged;
        extent *= fmax(size, 1);
        if (size < 0 || size != floor(size) || extent >= TL_MOST_ELEMENTS)
            return TL_ABSURD_SHAPES;
        *next++ = size;
    }
    return NULL;
}

static void read_shapes(tl_call *call, tl_json json, recorded_argument *argument) {
    if (tl_json_type_of(json) != TL_JSON_ARRAY ||
        tl_json_type_of(tl_json_first(json)) != TL_JSON_ARRAY) {
        argument->fault = read_shape(call, json, &argument->shape);
        return;
    }
    tl_shape *shapes = TL_ARENA_NEW(&call->scratch, tl_shape, tl_json_size(json));
    argument->list.items = shapes;
    TL_JSON_EACH(item, json)
        if (!argument->fault)
            argument->fault = read_shape(call, item, &shapes[argument->list.count++]);
}

void tl_call_read(tl_call *call, tl_text tags) {
    enum { DIMS, TYPES, STRIDES, VALUES, PARTS };
    static const char *const keys[PARTS] = {"model.dims", "model.types", "model.strides",
                                            "model.values"};
    tl_json_document documents[PARTS] = {0};
    tl_json parts[PARTS];
    size_t count = 0;
    for (int i = 0; i < PARTS; i++) {
        parts[i] = array_in(tags, keys[i], &documents[i]);
        count = TL_MAX(count, tl_json_size(parts[i]));
    }
    call->tags = tags;
    call->arguments = TL_ARENA_NEW(&call->scratch, recorded_argument, count + 1);
    call->argument_count = (int)tl_json_size(parts[DIMS]);
    call->recorded_count = (int)count;
    call->has_values = parts[VALUES].document != NULL;
    recorded_argument *next = call->arguments;
    TL_JSON_EACH(item, parts[DIMS])
        read_shapes(call, item, next++);
    next = call->arguments;
    TL_JSON_EACH(item, parts[TYPES])
        next++->type = tl_json_text(item, &call->scratch);
    next = call->arguments;
    TL_JSON_EACH(item, parts[STRIDES])
        next++->strides = tl_json_raw(item);
    next = call->arguments;
    TL_JSON_EACH(item, parts[VALUES])
        next++->value = tl_text_trim(tl_json_text(item, &call->scratch));
    for (int i = 0; i < PARTS; i++)
        tl_json_free(&documents[i]);
}

void tl_call_free(tl_call *call) {
    TL_RELEASE(call->parameters);
    tl_buffer_free(&call->literal);
    tl_arena_free(&call->scratch);
}

static const recorded_argument *argument_at(const tl_call *call, int place) {
    static const recorded_argument missing = {0};
    return place >= 0 && place < call->recorded_count ? &call->arguments[place] : &missing;
}

static void require_argument(tl_call *call, int argument) {
    tl_require(call, argument >= 0 && argument < call->argument_count,
               call->argument_count ? "too few arguments" : "no shapes recorded");
}

tl_shape tl_optional_shape(tl_call *call, int argument) {
    const recorded_argument *at = argument_at(call, argument);
    bool usable =
        tl_require(call, !at->fault, at->fault) && tl_require(call, !at->list.count, ragged);
    return usable ? at->shape : (tl_shape){0};
}

tl_shape tl_shape_of(tl_call *call, int argument) {
    require_argument(call, argument);
    return tl_optional_shape(call, argument);
}

tl_shape tl_ranked(tl_call *call, int argument, int rank) {
    tl_shape shape = tl_shape_of(call, argument);
    return tl_require(call, shape.rank == rank, TL_WRONG_RANK) ? shape : tl_new_shape(call, rank);
}

double tl_size(tl_call *call, int argument, int dimension) {
    tl_shape shape = tl_shape_of(call, argument);
    int place = dimension < 0 ? dimension + shape.rank : dimension;
    return tl_require(call, place >= 0 && place < shape.rank, TL_WRONG_RANK) ? shape.sizes[place]
                                                                             : 1;
}

double tl_count(tl_call *call, int argument) {
    return tl_elements(tl_shape_of(call, argument));
}

double tl_leading_size(tl_call *call, int argument) {
    tl_shape shape = tl_shape_of(call, argument);
    shape.rank -= tl_require(call, shape.rank > 0, TL_WRONG_RANK);
    return tl_elements(shape);
}

tl_shapes tl_shapes_of(tl_call *call, int argument) {
    require_argument(call, argument);
    const recorded_argument *at = argument_at(call, argument);
    if (!tl_require(call, !at->fault, at->fault))
        return (tl_shapes){0};
    return at->list.count ? at->list : (tl_shapes){&at->shape, at->shape.rank > 0};
}

bool tl_has(tl_call *call, int argument) {
    tl_shape shape = tl_optional_shape(call, argument);
    return shape.rank && tl_elements(shape) > 0;
}

bool tl_is_list(const tl_call *call, int argument) {
    return argument_at(call, argument)->list.count > 0;
}

bool tl_is_scalar(const tl_call *call, int argument) {
    return tl_text_is_any_case(tl_type(call, argument), "Scalar");
}

double tl_elements(tl_shape shape) {
    double product = 1;
    for (int i = 0; i < shape.rank; i++)
        product *= shape.sizes[i];
    return product;
}

tl_shape tl_new_shape(tl_call *call, int rank) {
    return (tl_shape){TL_ARENA_NEW(&call->scratch, double, (size_t)rank + 1), rank};
}

tl_shape tl_copy_shape(tl_call *call, tl_shape shape) {
    tl_shape copy = tl_new_shape(call, shape.rank);
    for (int i = 0; i < shape.rank; i++)
        copy.sizes[i] = shape.sizes[i];
    return copy;
}

tl_shape tl_broadcast(tl_call *call, tl_shape a, tl_shape b) {
    tl_shape result = tl_new_shape(call, TL_MAX(a.rank, b.rank));
    for (int back = 1; back <= result.rank; back++) {
        double left = back <= a.rank ? a.sizes[a.rank - back] : 1;
        double right = back <= b.rank ? b.sizes[b.rank - back] : 1;
        tl_require(call, left == right || left == 1 || right == 1, "shapes that do not broadcast");
        result.sizes[result.rank - back] = left == 1 ? right : left;
    }
    tl_require(call, tl_elements(result) < TL_MOST_ELEMENTS, TL_ABSURD_SHAPES);
    return result;
}

int tl_axis(tl_call *call, tl_shape shape, double dimension) {
    int rank = TL_MAX(shape.rank, 1);
    double place = dimension < 0 ? dimension + rank : dimension;
    return tl_require(call, place >= 0 && place < rank, "a dimension out of range") ? (int)place
                                                                                    : 0;
}

double tl_quotient(tl_call *call, double a, double b) {
    return tl_require(call, b > 0, TL_ZERO_SIZE) ? floor(a / b) : 1;
}

double tl_quotient_up(tl_call *call, double a, double b) {
    return tl_require(call, b > 0, TL_ZERO_SIZE) ? ceil(a / b) : 1;
}

tl_text tl_type(const tl_call *call, int argument) {
    return argument_at(call, argument)->type;
}

tl_text tl_strides(const tl_call *call, int argument) {
    return argument_at(call, argument)->strides;
}

double tl_width(const tl_call *call, int argument) {
    return tl_type_width(tl_type(call, argument));
}

double tl_stored_count(tl_call *call, int argument) {
    tl_shape shape = tl_shape_of(call, argument);
    tl_text strides = tl_strides(call, argument);
    tl_text rest = strides.size > 2 ? (tl_text){strides.data + 1, strides.size - 2} : TL_ABSENT;
    double count = 1;
    int rank = 0;
    for (tl_text stride; tl_text_split(&rest, ',', &stride); rank++)
        if (rank < shape.rank)
            count *= tl_text_is(tl_text_trim(stride), "0") ? fmin(shape.sizes[rank], 1)
                                                           : shape.sizes[rank];
    return rank == shape.rank ? count : tl_elements(shape);
}

double tl_bytes(tl_call *call, int argument) {
    return tl_stored_count(call, argument) * tl_width(call, argument);
}

double tl_assume(tl_call *call, double value) {
    call->cost.inferred = true;
    return value;
}

double tl_width_or(tl_call *call, tl_text type, double assumed) {
    double width = tl_type_width(type);
    return isnan(width) ? tl_assume(call, assumed) : width;
}

tl_text tl_optional_value(const tl_call *call, int argument) {
    return argument_at(call, argument)->value;
}

tl_text tl_value(tl_call *call, int argument) {
    tl_text value = tl_optional_value(call, argument);
    tl_require(call, value.data != NULL, call->has_values ? "too few arguments" : TL_NO_VALUES);
    return value;
}

/* C++ prints a whole double as "2.". */
static double parse_number(tl_call *call, tl_text text) {
    if (tl_text_is_any_case(text, "true") || tl_text_is_any_case(text, "false"))
        return tl_lower(text.data[0]) == 't';
    text.size -= tl_text_ends(text, ".");
    double number = 0;
    bool readable = tl_parse_double(text, &number) && fabs(number) < TL_MOST_ELEMENTS;
    return tl_require(call, readable, unreadable) ? number : 1;
}

double tl_optional_number(tl_call *call, int argument, double blank) {
    tl_text value = tl_optional_value(call, argument);
    return value.size ? parse_number(call, value) : blank;
}

double tl_number_or(tl_call *call, int argument, double blank) {
    tl_value(call, argument);
    return tl_optional_number(call, argument, blank);
}

double tl_number(tl_call *call, int argument) {
    tl_require(call, tl_value(call, argument).size > 0, TL_BLANK_VALUE);
    return tl_optional_number(call, argument, 1);
}

bool tl_optional_flag(const tl_call *call, int argument) {
    tl_text value = tl_optional_value(call, argument);
    return tl_text_is_any_case(value, "true") || tl_text_is(value, "1");
}

bool tl_flag(tl_call *call, int argument) {
    tl_value(call, argument);
    return tl_optional_flag(call, argument);
}

tl_shape tl_numbers(tl_call *call, int argument) {
    tl_text rest = tl_value(call, argument);
    if ((tl_text_starts(rest, "[") && tl_text_ends(rest, "]")) ||
        (tl_text_starts(rest, "(") && tl_text_ends(rest, ")")))
        rest = tl_text_trim((tl_text){rest.data + 1, rest.size - 2});
    tl_shape list = {tl_new_shape(call, TL_HIGHEST_RANK).sizes, 0};
    for (tl_text item; rest.size && tl_text_split(&rest, ',', &item);) {
        if (!tl_require(call, list.rank < TL_HIGHEST_RANK, unreadable))
            break;
        list.sizes[list.rank++] = parse_number(call, tl_text_trim(item));
    }
    return list;
}
