#include "formats/kineto/kineto.h"

#include "json/quote.h"

/* Traces have a few dozen distinct keys. The bound keeps memory constant for one that has more. */
enum { MOST_KEYS = 4096, LONGEST_KEY = 256 };

/* A tag of NULL leaves the arg out: these only count the profiler's own records. */
static const struct {
    const char *arg, *tag;
} known_args[] = {
    {"Input Dims", "dims"},        {"Input type", "types"},        {"Input Strides", "strides"},
    {"Concrete Inputs", "values"}, {"correlation", "corr"},        {"External id", "ext"},
    {"external id", "ext"},        {"Sequence number", "seq"},     {"Ev Idx", NULL},
    {"Record function id", NULL},  {"Profiler Event Index", NULL}, {"Python id", NULL},
    {"Python parent id", NULL},    {"Trace name", NULL},           {"Trace iteration", NULL},
};

static bool is_id(tl_text tag) {
    return tl_fits_any(tag, TL_LIST("corr", "ext", "seq"), tl_text_is);
}

/* False if the arg is left out. */
static bool put_prefix(tl_buffer *buffer, tl_text key) {
    for (size_t i = 0; i < TL_COUNT_OF(known_args); i++) {
        if (tl_text_is(key, known_args[i].arg)) {
            if (known_args[i].tag)
                tl_put_tag(buffer, known_args[i].tag, TL_ABSENT);
            return known_args[i].tag != NULL;
        }
    }
    /* A key lies between its quotes in the element's text. */
    tl_buffer scratch = {0};
    tl_put_foreign_key(buffer, tl_json_unquote((tl_text){key.data - 1, key.size + 2}, &scratch));
    tl_buffer_free(&scratch);
    return true;
}

static tl_id learn(tl_kineto *reader, tl_text key) {
    tl_id id = tl_strings_find(&reader->arg_keys, key);
    if (id != TL_NONE || reader->args.count == MOST_KEYS || key.size > LONGEST_KEY)
        return id;
    tl_buffer prefix = {0};
    tl_kineto_arg arg = {TL_ABSENT, 0};
    if (put_prefix(&prefix, key))
        arg.prefix = tl_arena_copy(&reader->arg_keys.arena, tl_buffer_text(&prefix));
    arg.is_id = is_id(tl_text_without(tl_text_after(arg.prefix, 1), "="));
    tl_buffer_free(&prefix);
    TL_PUSH(reader->args, arg);
    return tl_intern(&reader->arg_keys, key);
}

/* The id of an arg's key, or TL_NONE. `previous` is that of the arg before it. */
static tl_id identify(tl_kineto *reader, tl_kind kind, tl_id previous, tl_text key) {
    tl_id id = previous == TL_NONE ? reader->first_arg[kind] : reader->args.items[previous].next;
    if (id < reader->args.count && tl_text_equal(tl_string(&reader->arg_keys, id), key))
        return id;
    id = learn(reader, key);
    *(previous == TL_NONE ? &reader->first_arg[kind] : &reader->args.items[previous].next) = id;
    return id;
}

static void put_arg(const tl_kineto *reader, tl_id id, const tl_json_pair *pair,
                    tl_buffer *buffer) {
    if (id != TL_NONE)
        tl_put(buffer, reader->args.items[id].prefix);
    if (id != TL_NONE ? reader->args.items[id].prefix.size > 0 : put_prefix(buffer, pair->key))
        tl_put(buffer, pair->value);
}

/* Ids go first. The rest of the line is then the same for like events, and later stages can take
 * it in one piece. */
void tl_kineto_put_args(tl_kineto *reader, tl_kind kind, tl_buffer *buffer) {
    const tl_json_pairs *pairs = &reader->element.inner;
    tl_indices *ids = &reader->arg_ids;
    TL_RESERVE(*ids, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        tl_id id = ids->items[i] =
            identify(reader, kind, i ? ids->items[i - 1] : TL_NONE, pairs->items[i].key);
        if (id != TL_NONE && reader->args.items[id].is_id)
            put_arg(reader, id, &pairs->items[i], buffer);
    }
    for (size_t i = 0; i < pairs->count; i++)
        if (ids->items[i] == TL_NONE || !reader->args.items[ids->items[i]].is_id)
            put_arg(reader, ids->items[i], &pairs->items[i], buffer);
}

bool tl_kineto_arg_counts(tl_text key) {
    for (size_t i = 0; i < TL_COUNT_OF(known_args); i++)
        if (tl_text_is(key, known_args[i].arg))
            return !known_args[i].tag || is_id(tl_text_of(known_args[i].tag));
    return false;
}

tl_text tl_kineto_arg_value(const tl_kineto *reader, const char *key) {
    tl_text value = TL_ABSENT;
    TL_EACH(pair, reader->element.inner)
        if (tl_text_is(pair->key, key))
            value = pair->value;
    return value;
}
