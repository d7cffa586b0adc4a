/* Whatever is written to a stream is valid text, and reads back the same. */
#include "base/utf8.h"
#include "check.h"
#include "stream/event.h"
#include "table/literal.h"
#include "json/quote.h"

static tl_text random_text(tl_arena *arena, uint64_t *seed) {
    static const char *const parts[] = {"\t",       "\n",      "\r",           "\\", "\\n",
                                        "\\x41",    "=",       "\"",           "µ",  "\xff",
                                        "\xc2\x9b", "\033[2J", "aten::addmm_", " ",  "😀"};
    tl_text text = TL_TEXT("");
    for (uint64_t left = next_random(seed) % 6; left; left--)
        text = tl_arena_format(arena, "%s%s", text.data,
                               parts[next_random(seed) % TL_COUNT_OF(parts)]);
    return text;
}

static bool is_printable_but_for_tabs(tl_text text) {
    for (size_t size; text.size; text = tl_text_after(text, size))
        if (!(size = text.data[0] == '\t' ? 1 : tl_utf8_printable(text.data, tl_text_end(text))))
            return false;
    return true;
}

static void an_event_round_trips(uint64_t *seed) {
    tl_arena arena = {0};
    tl_event event = {.kind = next_random(seed) % TL_KIND_COUNT,
                      .rank = (uint32_t)(next_random(seed) % 2000)};
    event.uid = next_random(seed) % 9 ? (uint32_t)(next_random(seed) >> 33) : TL_NONE;
    event.parent = TL_NONE - (uint32_t)(next_random(seed) % 4);
    event.start_ns = (int64_t)next_random(seed) >> 3;
    event.dur_ns = (int64_t)(next_random(seed) >> 30);
    event.pid = random_text(&arena, seed);
    event.tid = random_text(&arena, seed);
    event.name = random_text(&arena, seed);
    tl_text note = random_text(&arena, seed);
    tl_buffer line = {0};
    tl_put_event(&line, &event);
    tl_put_tag_text(&line, "note", note);
    tl_put_foreign_key(&line, random_text(&arena, seed));
    tl_put_integer(&line, 1);
    CHECK(is_printable_but_for_tabs(tl_buffer_text(&line)));

    tl_event read;
    tl_event_scratch scratch = {0};
    if (CHECK(!tl_event_parse(tl_buffer_text(&line), &read, &scratch))) {
        CHECK(read.kind == event.kind && read.rank == event.rank && read.uid == event.uid &&
              read.parent == event.parent);
        CHECK(read.start_ns == event.start_ns && read.dur_ns == event.dur_ns);
        CHECK(tl_text_equal(read.pid, event.pid) && tl_text_equal(read.tid, event.tid) &&
              tl_text_equal(read.name, event.name));
        CHECK(tl_text_has(note, "\xff") ||
              tl_text_equal(tl_tag_text(read.tags, "note", &arena), note));
    }
    tl_event_scratch_free(&scratch);
    tl_buffer_free(&line);
    tl_arena_free(&arena);
}

static void cells_are_spelled_as_in_python(void) {
    const char *const cases[][2] = {
        {"[[8944,1024],[64],[]]", "((8944, 1024), (64,), ())"},
        {"[\"\",\"it's\"]", "('', \"it's\")"},
        {"[[[1]]]", "(((1,),),)"},
        {"{\"a\":[true,null]}", "{'a': (True, None)}"},
        {"\"caf\\u00e9 \\ud83d\\ude00\"", "café 😀"},
        {"bare word", "bare word"},
        {"007", "007"},
        {"2.500", "2.5"},
    };
    tl_buffer scratch = {0};
    tl_buffer text = {0};
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++) {
        text.size = 0;
        tl_put_cell(&text, tl_cell_from_json(tl_text_of(cases[i][0]), TL_AS_TUPLES, &scratch));
        CHECK_TEXT(tl_buffer_text(&text), cases[i][1]);
    }
    tl_buffer_free(&scratch);
    tl_buffer_free(&text);
}

int main(void) {
    uint64_t seed = 4;
    for (int round = 0; round < 20000; round++)
        an_event_round_trips(&seed);
    cells_are_spelled_as_in_python();
    CHECK_TEXT(tl_tag_find(TL_TEXT("a=1\tab=2\tjunk\ta=3"), "a"), "3");
    return check_status();
}
