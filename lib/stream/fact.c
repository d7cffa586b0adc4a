#include "stream/fact.h"

#include "json/quote.h"

static const char *const fact_names[TL_FACT_OTHER] = {"#meta",  "#device",  "#process", "#thread",
                                                      "#group", "#warning", "#step"};

void tl_put_begin(tl_buffer *buffer, uint32_t rank) {
    tl_put_format(buffer, "#tl\tv%d\t%u\n", TL_STREAM_VERSION, rank);
}

void tl_put_end(tl_buffer *buffer) {
    tl_put_string(buffer, "#end\n");
}

tl_begin tl_begin_parse(tl_text line) {
    tl_text fields[3] = {0};
    for (size_t i = 0; i < TL_COUNT_OF(fields); i++)
        tl_text_split(&line, '\t', &fields[i]);
    int64_t rank = tl_value_integer(fields[2], 0);
    return (tl_begin){tl_value_integer(tl_text_after(fields[1], tl_text_starts(fields[1], "v")), 0),
                      rank > 0 && rank < UINT32_MAX - 1 ? (uint32_t)rank : 0};
}

void tl_put_fact(tl_buffer *buffer, tl_fact_kind kind, uint32_t rank) {
    tl_put_string(buffer, fact_names[kind]);
    tl_put_char(buffer, '\t');
    tl_put_integer(buffer, rank);
}

tl_fact tl_fact_parse(tl_text line) {
    tl_fact fact = {.kind = TL_FACT_OTHER, .tags = tl_text_without_last_spaces(line), .line = line};
    tl_text name = TL_ABSENT;
    tl_text rank = TL_ABSENT;
    int64_t number;
    tl_text_split(&fact.tags, '\t', &name);
    tl_text_split(&fact.tags, '\t', &rank);
    if (!tl_parse_integer(rank, &number) || number < 0 || number > UINT32_MAX)
        return fact;
    fact.rank = (uint32_t)number;
    fact.kind = 0;
    while (fact.kind < TL_FACT_OTHER && !tl_text_is(name, fact_names[fact.kind]))
        fact.kind++;
    return fact;
}

void tl_facts_add(tl_facts *facts, tl_text line) {
    tl_fact fact = tl_fact_parse(tl_arena_copy(&facts->arena, line));
    TL_PUSH(*facts, fact);
}

void tl_facts_add_lines(tl_facts *facts, tl_text lines) {
    for (tl_text line; tl_text_split(&lines, '\n', &line) && line.size;)
        tl_facts_add(facts, line);
}

void tl_facts_free(tl_facts *facts) {
    TL_RELEASE(*facts);
    tl_arena_free(&facts->arena);
}

tl_text tl_facts_meta(const tl_facts *facts, const char *key) {
    tl_text value = TL_ABSENT;
    for (size_t i = facts->count; i > 0 && !value.data; i--)
        if (facts->items[i - 1].kind == TL_FACT_META)
            value = tl_tag_find(facts->items[i - 1].tags, key);
    return value;
}

tl_text tl_facts_meta_text(const tl_facts *facts, const char *key, tl_arena *arena) {
    tl_buffer scratch = {0};
    tl_text value = tl_facts_meta(facts, key);
    tl_text text = value.data ? tl_arena_copy(arena, tl_json_unquote(value, &scratch)) : TL_ABSENT;
    tl_buffer_free(&scratch);
    return text;
}

tl_text tl_facts_file(const tl_facts *facts, tl_arena *arena) {
    tl_text file = TL_ABSENT;
    for (size_t i = 0; i < facts->count && !file.data; i++)
        if (facts->items[i].kind == TL_FACT_META)
            file = tl_tag_text(facts->items[i].tags, "file", arena);
    return file.data ? file : TL_TEXT("standard input");
}

int64_t tl_base_time_ns(const tl_facts *facts) {
    int64_t base_ns = tl_value_integer(tl_facts_meta(facts, "base_time"), 0);
    return base_ns > 0 && base_ns < TL_TIME_LIMIT_NS ? base_ns : 0;
}

tl_text tl_shared_name(tl_text path) {
    while (tl_text_ends(path, "/"))
        path.size--;
    return path.size ? tl_base_name(path) : TL_TEXT(".");
}

bool tl_facts_left_out(const tl_facts *facts, const char *what) {
    return tl_text_has(tl_facts_meta(facts, "left_out"), what);
}

bool tl_facts_count_unlinked(const tl_facts *facts) {
    return tl_text_is(tl_facts_meta(facts, "count_unlinked"), "true");
}

static bool goes_with_sheets(const tl_fact *fact) {
    tl_text tags = fact->tags;
    tl_tag first;
    if (fact->kind == TL_FACT_META && tl_tags_next(&tags, &first))
        return !tl_text_starts(first.value, "{") && !tl_text_starts(first.value, "[");
    return fact->kind != TL_FACT_STEP && fact->kind != TL_FACT_PROCESS &&
           fact->kind != TL_FACT_THREAD;
}

void tl_put_facts(tl_buffer *buffer, const tl_facts *facts) {
    TL_EACH(fact, *facts) {
        if (goes_with_sheets(fact)) {
            tl_put(buffer, fact->line);
            tl_put_char(buffer, '\n');
        }
    }
}
