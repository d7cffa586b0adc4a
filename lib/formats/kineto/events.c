#include "formats/kineto/kineto.h"

#include "json/quote.h"

/* Kineto writes "ph" and "cat" first; even deeply indented they lie within this. */
enum { PREFIX_BYTES = 192 };

/* Passes blanks and then `token`. NULL if something else comes, or if `at` is NULL. */
static inline const char *expect(const char *at, const char *end, const char *token) {
    if (!at)
        return NULL;
    while (at < end && tl_is_blank(*at))
        at++;
    size_t size = strlen(token);
    return (size_t)(end - at) >= size && memcmp(at, token, size) == 0 ? at + size : NULL;
}

/* Over half of a trace is frames, flows and marks that nobody asked for. Their first bytes show
 * it, so they need not be split into members. */
bool tl_kineto_is_plainly_unwanted(const tl_kineto *reader) {
    const tl_source *source = reader->source;
    if (source->settings->raw || reader->fused == TL_FUSED_UNKNOWN)
        return false;
    tl_text head = tl_text_first(tl_input_peek(source->input, PREFIX_BYTES), PREFIX_BYTES);
    const char *end = head.data + head.size;
    const char *phase = expect(expect(expect(head.data, end, "{"), end, "\"ph\":"), end, "\"");
    if (!phase || end - phase < 3 || phase[1] != '"' || phase[2] != ',')
        return false;
    if (*phase == 's' || *phase == 'f')
        return true;
    if (*phase == 'i')
        return !tl_source_wants(source, TL_KIND_MEMORY);
    const char *category = expect(expect(phase + 3, end, "\"cat\":"), end, "\"");
    const char *quote = category ? memchr(category, '"', (size_t)(end - category)) : NULL;
    if (*phase != 'X' || !quote)
        return false;
    tl_kineto_category found = tl_kineto_category_of(tl_text_between(category, quote), TL_ABSENT);
    /* The kind of a named category can depend on the event's name. */
    return found.bookkeeping || (!found.named && !tl_source_wants(source, found.kind));
}

static tl_kineto_span read_members(tl_kineto *reader) {
    tl_kineto_span item = {
        .event = {.parent = TL_NONE, .start_ns = TL_MISSING, .dur_ns = TL_MISSING}};
    tl_event *event = &item.event;
    TL_EACH(pair, reader->element.members) {
        if (tl_text_is(pair->key, "ph"))
            item.phase = (char)(pair->value.size == strlen("\"X\"") ? pair->value.data[1] : 0);
        else if (tl_text_is(pair->key, "cat"))
            item.category = pair->value;
        else if (tl_text_is(pair->key, "name"))
            event->name = tl_json_unquote(pair->value, &reader->texts.name);
        else if (tl_text_is(pair->key, "pid"))
            event->pid = tl_json_unquote(pair->value, &reader->texts.pid);
        else if (tl_text_is(pair->key, "tid"))
            event->tid = tl_json_unquote(pair->value, &reader->texts.tid);
        else if (tl_text_is(pair->key, "ts"))
            event->start_ns = tl_kineto_time(reader, pair->value);
        else if (tl_text_is(pair->key, "dur"))
            event->dur_ns = tl_kineto_time(reader, pair->value);
    }
    return item;
}

/* Fusing gives every event a rank, so the first one tells whether an arg of that name means it. */
static uint32_t rank_of(tl_kineto *reader, char phase, tl_text pid) {
    const tl_source *source = reader->source;
    if (pid.size && pid.data[0] == '[' && source->settings->rank < 0) {
        uint32_t merged = tl_merged_rank(&reader->merged, pid);
        if (merged != TL_NONE)
            return merged;
    }
    if (reader->fused == TL_NOT_FUSED)
        return source->rank;
    int64_t rank = tl_value_integer(tl_kineto_arg_value(reader, "rank"), -1);
    bool has_rank = rank >= 0 && rank < TL_ROOT && source->settings->rank < 0;
    if (reader->fused == TL_FUSED_UNKNOWN && phase && phase != 'M')
        reader->fused = has_rank ? TL_FUSED : TL_NOT_FUSED;
    return has_rank ? (uint32_t)rank : source->rank;
}

void tl_kineto_put_tags(tl_kineto *reader, const tl_kineto_span *span, tl_buffer *buffer) {
    if (span->is_leftover && span->phase)
        tl_put_tag_text(buffer, "ph", (tl_text){&span->phase, 1});
    tl_kineto_put_args(reader, span->event.kind, buffer);
    if (span->named && span->category.size)
        tl_put_tag(buffer, "cat", span->category);
    if (reader->source->settings->raw)
        tl_put_tag(buffer, "raw", reader->element.text);
}

static void put_line(tl_kineto *reader, tl_kineto_span *item) {
    tl_kineto_put_tags(reader, item, &reader->source->tags);
    tl_source_put(reader->source, &item->event, reader->error);
}

/* Under --raw, an element that is no event of ours still gets a line. False if it gets none. */
static bool make_leftover(const tl_kineto *reader, tl_kineto_span *item) {
    if (!reader->source->settings->raw || !tl_source_wants(reader->source, TL_KIND_OTHER))
        return false;
    item->event.kind = TL_KIND_OTHER;
    item->event.dur_ns = item->event.dur_ns == TL_MISSING ? 0 : item->event.dur_ns;
    item->named = item->is_leftover = true;
    return true;
}

static void put_leftover(tl_kineto *reader, tl_kineto_span *item) {
    tl_event *event = &item->event;
    if (!make_leftover(reader, item))
        return;
    if (event->start_ns == TL_MISSING)
        event->dur_ns = TL_MISSING;
    else if (event->dur_ns < 0 || event->start_ns + event->dur_ns >= TL_TIME_LIMIT_NS)
        event->dur_ns = 0;
    put_line(reader, item);
}

static void put_capitalised(tl_buffer *name, const char *before, tl_text word) {
    tl_put_string(name, before);
    size_t start = name->size;
    tl_put(name, word);
    if (word.size && word.data[0] >= 'a' && word.data[0] <= 'z')
        name->data[start] = (char)(word.data[0] - 'a' + 'A');
}

/* PyTorch's Python collector calls every copy "Memcpy", and puts in args what Kineto's name says.
 */
static void name_copy(tl_kineto *reader, tl_event *event) {
    if (event->kind != TL_KIND_MEMCPY || !tl_text_is(event->name, "Memcpy"))
        return;
    static const struct {
        const char *arg, *before, *after;
    } parts[] = {{"copy kind", " ", ""}, {"src kind", " (", ""}, {"dst kind", " -> ", ")"}};
    for (size_t i = 0; i < TL_COUNT_OF(parts); i++)
        if (!tl_kineto_arg_value(reader, parts[i].arg).data)
            return;
    tl_buffer *name = &reader->texts.name;
    name->size = 0;
    tl_put_string(name, "Memcpy");
    for (size_t i = 0; i < TL_COUNT_OF(parts); i++) {
        put_capitalised(
            name, parts[i].before,
            tl_json_unquote(tl_kineto_arg_value(reader, parts[i].arg), &reader->scratch));
        tl_put_string(name, parts[i].after);
    }
    event->name = tl_buffer_text(name);
}

/* Sets the kind. Returns the phase that the element has in effect. */
static char classify(tl_kineto *reader, tl_kineto_span *item) {
    tl_event *event = &item->event;
    tl_kineto_category category =
        tl_kineto_category_of(tl_json_unquote(item->category, &reader->scratch), event->name);
    /* PyTorch's Python exporter writes an allocation as a span, whose length means nothing. */
    bool is_memory =
        (tl_lower(item->phase) == 'i' || (item->phase == 'X' && category.kind == TL_KIND_OTHER)) &&
        tl_text_is(event->name, "[memory]");
    event->kind = is_memory ? TL_KIND_MEMORY : category.kind;
    event->dur_ns = is_memory ? 0 : event->dur_ns;
    item->named = category.named && !is_memory;
    item->wanted = tl_source_wants(reader->source, event->kind) && !category.bookkeeping;
    return (char)(is_memory ? 'X' : item->phase);
}

bool tl_kineto_read_span(tl_kineto *reader, tl_kineto_span *span) {
    *span = read_members(reader);
    if (strchr("BEM", span->phase)) /* or none */
        return false;
    span->event.rank = rank_of(reader, span->phase, span->event.pid);
    if (classify(reader, span) != 'X' || !span->wanted)
        span->wanted = make_leftover(reader, span);
    name_copy(reader, &span->event);
    return true;
}

/* False if the element gave no event. */
static bool put_event(tl_kineto *reader, tl_kineto_span *item) {
    tl_event *event = &item->event;
    switch (classify(reader, item)) {
    case 'X':
        if (!item->wanted || !tl_kineto_check_times(reader, event))
            return false;
        name_copy(reader, event);
        put_line(reader, item);
        return true;
    case 'B':
        reader->tags.size = 0;
        tl_kineto_put_tags(reader, item, &reader->tags);
        tl_kineto_open_mark(reader, event, tl_buffer_text(&reader->tags), item->wanted);
        return item->wanted;
    case 'E':
        if (!tl_kineto_close_mark(reader, event))
            tl_note_fault(&reader->source->faults, TL_FAULT_UNPAIRED, 1, 0, "first: event %u",
                          event->uid);
        return false;
    case 'M': tl_kineto_put_metadata(reader, event); return false;
    default: return false;
    }
}

tl_json_result tl_kineto_read_element(tl_kineto *reader) {
    bool unwanted = tl_kineto_is_plainly_unwanted(reader);
    tl_json_result result = unwanted ? tl_json_skip(&reader->cursor)
                                     : tl_json_read_members(&reader->cursor, &reader->element);
    if (result != TL_JSON_READ)
        return result;
    uint32_t uid = reader->source->next_uid++;
    if (unwanted)
        return result;
    tl_kineto_span item = read_members(reader);
    /* Args whose end was lost take in the rest of their event, and then look like one. */
    if (reader->cursor.before_item == ':' && item.phase == 'X' && !item.category.data)
        return result;
    bool is_metadata = item.phase == 'M' || (!item.phase && item.event.start_ns == TL_MISSING);
    if (is_metadata && !tl_kineto_screen_metadata(reader))
        return result;
    item.event.uid = uid;
    item.event.rank = rank_of(reader, item.phase, item.event.pid);
    if (!put_event(reader, &item))
        put_leftover(reader, &item);
    return result;
}
