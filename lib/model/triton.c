#include "model/triton.h"

#include "model/model.h"
#include "model/ops.h"
#include "stream/tags.h"

enum { PREFIX_SIZE = sizeof "triton_poi_" - 1, LONGEST_WORD = 80 };

/* FLOPs per element. Any other op counts as none. */
static const struct {
    const char *word;
    double flops;
} weights[] = {
    {"add", 1}, {"sub", 1},     {"mul", 1},  {"div", 1},   {"relu", 1}, {"mean", 1},
    {"sum", 1}, {"abs", 1},     {"neg", 1},  {"ne", 1},    {"eq", 1},   {"lt", 1},
    {"gt", 1},  {"pow", 2},     {"sqrt", 2}, {"rsqrt", 2}, {"var", 2},  {"reciprocal", 2},
    {"exp", 4}, {"sigmoid", 4}, {"log", 4},  {"tanh", 4},  {"silu", 4}, {"gelu", 8},
};

typedef struct {
    double last, before_last;
    int count;
} integers;

static integers integer_arguments(const tl_call *call) {
    integers found = {0};
    for (int i = 0; i < call->recorded_count; i++) {
        int64_t value;
        if (tl_parse_integer(tl_optional_value(call, i), &value))
            found = (integers){(double)value, found.last, found.count + 1};
    }
    return found;
}

static bool is_pointwise(tl_text name) {
    return tl_text_starts(name, "triton_poi_");
}

static bool is_reduction(tl_text name) {
    return tl_text_starts(name, "triton_red_") || tl_text_starts(name, "triton_per_");
}

bool tl_triton_has_model(tl_text name, tl_text tags) {
    if (!is_pointwise(name) && !is_reduction(name))
        return false;
    tl_call call = {0};
    tl_call_read(&call, tags);
    bool suffices =
        call.argument_count && tl_type(&call, 0).data && integer_arguments(&call).count > 0;
    tl_call_free(&call);
    return suffices;
}

/* BODY of triton_KIND_fused_BODY_DIGITS; or absent. */
static tl_text body_of(tl_text name) {
    tl_text rest = tl_text_after(name, PREFIX_SIZE);
    if (!tl_text_starts(rest, "fused_"))
        return TL_ABSENT;
    tl_text body = tl_text_after(rest, strlen("fused_"));
    size_t size = body.size;
    while (size && tl_is_digit(body.data[size - 1]))
        size--;
    bool numbered = size && size < body.size && body.data[size - 1] == '_';
    return numbered ? tl_text_first(body, size - 1) : TL_ABSENT;
}

/* For each prefix of the body that splits into words: the size of its longest possible last word.
 * Words may themselves start or end with the _ that joins them. */
static const size_t *last_words(tl_call *call, tl_text body) {
    size_t *sizes = TL_ARENA_NEW(&call->scratch, size_t, body.size + 1);
    for (size_t end = 1; end <= body.size; end++) {
        if (end < body.size && body.data[end] != '_')
            continue;
        for (size_t size = TL_MIN(end, LONGEST_WORD); size && !sizes[end]; size--) {
            size_t start = end - size;
            if ((!start || sizes[start - 1]) &&
                tl_find_row((tl_text){body.data + start, size}, tl_triton_words,
                            tl_triton_word_count, sizeof *tl_triton_words))
                sizes[end] = size;
        }
    }
    return sizes;
}

/* Notes the fused ops, and gives their FLOPs per element. */
static double note_fused_ops(tl_call *call) {
    tl_text body = body_of(call->op->name);
    const size_t *sizes = last_words(call, body);
    TL_VECTOR(tl_text) words = {0};
    for (size_t end = body.size; sizes[end];) {
        size_t start = end - sizes[end];
        TL_PUSH(words, (tl_text){body.data + start, sizes[end]});
        end = start ? start - 1 : 0;
    }
    tl_buffer list = {0};
    double flops = 0;
    for (size_t i = words.count; i--;) {
        tl_put_string(&list, list.size ? ", aten." : "aten.");
        tl_put(&list, words.items[i]);
        for (size_t j = 0; j < TL_COUNT_OF(weights); j++)
            flops += tl_text_is(words.items[i], weights[j].word) * weights[j].flops;
    }
    tl_note_text(call, "fused_ops", tl_buffer_text(&list));
    tl_buffer_free(&list);
    TL_RELEASE(words);
    return flops;
}

/* Such a kernel touches no more elements of a table than it has iterations. */
static bool is_indexed(tl_text name) {
    static const char *const words[] = {"embedding", "index",    "gather",
                                        "scatter",   "_select_", NULL};
    return tl_fits_any(name, words, tl_text_has);
}

static void evaluate(tl_call *call, const void *recipe) {
    (void)recipe;
    integers sizes = integer_arguments(call);
    bool reduces = is_reduction(call->op->name) && sizes.count >= 2;
    double rows = reduces ? sizes.before_last : sizes.last;
    double reduced = reduces ? sizes.last : 1;
    tl_require(call, sizes.count > 0, TL_NO_VALUES);
    tl_require(call, rows >= 0 && reduced >= 0 && rows * reduced < TL_MOST_ELEMENTS,
               TL_ABSURD_SHAPES);

    /* The trace does not say whether a pointwise kernel updates its first tensor in place. */
    double rewritten = is_pointwise(call->op->name) ? tl_assume(call, rows) : 0;
    double most = is_indexed(call->op->name) ? rows * reduced : INFINITY;
    double bytes = 0;
    tl_text type = TL_ABSENT;
    for (int i = 0; i < call->argument_count; i++) {
        if (tl_is_scalar(call, i) || !tl_shape_of(call, i).rank)
            continue;
        double count = tl_stored_count(call, i);
        bytes += (fmin(count, most) + (count < rewritten || count > most ? 0 : rewritten)) *
                 tl_width_or(call, tl_type(call, i), 0);
        rewritten = 0;
        const char *precision = tl_type_precision(tl_type(call, i));
        if (!type.data && precision && strcmp(precision, "int8") != 0)
            type = tl_type(call, i);
    }
    tl_vector_work(call, type, rows * reduced * note_fused_ops(call), bytes);
    tl_note_size(call, "xnumel", rows);
    tl_note_size(call, "rnumel", reduced);
}

const tl_model tl_triton_models[] = {
    {"triton", "triton", NULL, evaluate},
    {0},
};
