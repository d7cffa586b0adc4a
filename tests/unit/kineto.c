/* Faults in any combination and at any offset lose no event, however the bytes arrive; and a trace
 * that is cut anywhere keeps the events that are whole. */
#include <fcntl.h>

#include "check.h"
#include "parse_bytes.h"

#define PICK(list, seed) (&(list)[next_random(seed) % TL_COUNT_OF(list)])

/* A name as a profiler writes it, and as it must be read. */
static const struct name {
    const char *written, *read;
} names[] = {
    {"aten::mm", "aten::mm"},
    {"a 19\" rack", "a 19\" rack"},
    {"\"", "\""},
    {"pick[\"rows\", \"cols\"]", "pick[\"rows\", \"cols\"]"},
    {"{\"mode\": \"fast\", \"id\": \"8\"}(3): build",
     "{\"mode\": \"fast\", \"id\": \"8\"}(3): build"},
    {"{\"A\": {\"B\": \"}\"}, \"C\": []}", "{\"A\": {\"B\": \"}\"}, \"C\": []}"},
    {"ends \"}", "ends \"}"},
    {"say \"a\", \"b\"", "say \"a\", \"b\""},
    {"C:\\data\\util\\", "C:\\data\\util\\"},
    {"sound \\\"escapes\\\" \\u00b5\\\\", "sound \"escapes\" µ\\"},
    {"raw\ttab\nand \033", "raw\ttab\nand \033"},
    {"cut \xe2\x82", "cut \xef\xbf\xbd\xef\xbf\xbd"},
    {"µs", "µs"},
};
static const char *const args[] = {"",
                                   "\"x\": -nan",
                                   "\"x\": Infinity,, \"y\": [1,,2,],",
                                   "\"x\": \"a \"b\" c\"",
                                   "\"x\": [\"say \"hi\"\", \"\"]",
                                   "\"x\": ,"};
static const char *const members[] = {"",
                                      "\"note\": \"the \"wide\" one\",",
                                      "\"phase\": warm up,",
                                      "\"odd\": \"19\" rack\",",
                                      "\"open\": {\"a\": [1,",
                                      "\"config\": {'a': 1},",
                                      "\"closed\": 1}},",
                                      "\"none\": ,"};
static const char *const gaps[] = {"", " ", "\r\n    "};

typedef struct {
    tl_buffer text;
    TL_VECTOR(const struct name *) ops;
    tl_indices ends; /* of the ops in the text */
} sample;

static sample make_sample(uint64_t *seed) {
    sample trace = {0};
    const char *gap = *PICK(gaps, seed);
    tl_put_format(&trace.text, "{%s%s\"traceEvents\": [", *PICK(members, seed), gap);
    for (int i = 0; i < 12; i++) {
        const struct name *name = PICK(names, seed);
        bool is_op = next_random(seed) % 3;
        tl_put_format(&trace.text,
                      "%s%s{%s\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\",%s\"pid\": 1, "
                      "\"tid\": 1, \"ts\": %d, \"dur\": 1, \"args\": {%s}%s}",
                      i ? "," : "", gap, gap, is_op ? "cpu_op" : "python_function", name->written,
                      gap, i, *PICK(args, seed), gap);
        if (is_op) {
            TL_PUSH(trace.ops, name);
            TL_PUSH(trace.ends, (uint32_t)trace.text.size);
        }
        tl_put_string(&trace.text, next_random(seed) % 9 ? "" : ",");
    }
    tl_put_format(&trace.text, "],%s\"last\": 1}", *PICK(members, seed));
    return trace;
}

/* Whether the stream holds just the first `count` ops, each with the uid that its start gives. */
static bool has_ops(tl_text stream, const sample *trace, size_t count) {
    tl_event_scratch scratch = {0};
    size_t seen = 0;
    bool same = true;
    for (tl_text line; tl_text_split(&stream, '\n', &line) && line.size;) {
        tl_event event;
        if (line.data[0] != '#')
            same &= !tl_event_parse(line, &event, &scratch) && seen < count &&
                    event.uid == event.start_ns / 1000 &&
                    tl_text_is(event.name, trace->ops.items[seen++]->read);
    }
    tl_event_scratch_free(&scratch);
    return same && seen == count;
}

static bool check_sample(const sample *trace, uint64_t *seed) {
    tl_text text = tl_buffer_text(&trace->text);
    tl_buffer whole = {0};
    tl_buffer other = {0};
    tl_parse_settings settings = {.rank = -1, .threads = 1};
    bool ok = parse_bytes(text, 0, &settings, &whole) &&
              has_ops(tl_buffer_text(&whole), trace, trace->ops.count);
    settings.threads = 1 + (int64_t)(next_random(seed) % 2);
    ok = ok && parse_bytes(text, 4 + next_random(seed) % 200, &settings, &other) &&
         tl_text_equal(tl_buffer_text(&whole), tl_buffer_text(&other));
    if (ok && trace->ops.count) {
        size_t count = 1 + next_random(seed) % trace->ops.count;
        text.size = trace->ends.items[count - 1] + next_random(seed) % 3;
        ok = parse_bytes(text, 0, &settings, &other) &&
             has_ops(tl_buffer_text(&other), trace, count) &&
             tl_text_has(tl_buffer_text(&other), "code=truncated");
    }
    if (!ok)
        printf("%.*s\n%s\n%s\n", TL_SPELL(text), tl_buffer_string(&whole),
               tl_buffer_string(&other));
    tl_buffer_free(&whole);
    tl_buffer_free(&other);
    return ok;
}

int main(void) {
    /* The warnings are checked in the stream. */
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    uint64_t seed = 6;
    for (int round = 0; round < 1500 && !check_status(); round++) {
        sample trace = make_sample(&seed);
        CHECK(check_sample(&trace, &seed));
        tl_buffer_free(&trace.text);
        TL_RELEASE(trace.ops);
        TL_RELEASE(trace.ends);
    }
    return check_status();
}
