/* Whatever befalls one event, in either order of keys, every other event is read as it is, and the
 * damaged one is read with its own kind and times or is reported as left out. */
#include <fcntl.h>

#include "check.h"
#include "parse_bytes.h"

enum { EVENT_COUNT = 6, ROUNDS = 20000 };

#define PICK(list, seed) ((list)[next_random(seed) % TL_COUNT_OF(list)])

static const struct {
    const char *category, *args;
    tl_kind kind;
} kinds[] = {
    {"cpu_op", "\"Input Dims\": [[4, 8], []], \"Input type\": [\"float\", \"\"]", TL_KIND_OP},
    {"kernel", "\"correlation\": 7, \"where\": {\"name\": \"a\"}, \"on\": [{\"id\": 1}]",
     TL_KIND_KERNEL},
    {"cuda_runtime", "", TL_KIND_API},
    {"python_function", "\"Python id\": 3", TL_KIND_FRAME},
};

static const char *const strays[] = {"\"", "{", "}", "[", "]", "]}", "}]", "}]}", "}}", "\\", "\n"};
static const char *const gaps[] = {",\n", ", ", ",\n  "};
static const char *const frames[][2] = {{"[", "]"},
                                        {"{\"traceEvents\": [\n", "\n]}\n"},
                                        {"{\"traceEvents\": [", "], \"trace_id\": \"1\"}"}};

static void put_event(tl_buffer *text, bool sorted, size_t kind, int number) {
    if (sorted)
        tl_put_format(text,
                      "{\"args\": {%s}, \"cat\": \"%s\", \"dur\": %d, \"name\": \"event%d\", "
                      "\"ph\": \"X\", \"pid\": 1, \"tid\": 1, \"ts\": %d}",
                      kinds[kind].args, kinds[kind].category, 200 + number, number, 100 + number);
    else
        tl_put_format(text,
                      "{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"event%d\", \"pid\": 1, "
                      "\"tid\": 1, \"ts\": %d, \"dur\": %d, \"args\": {%s}}",
                      kinds[kind].category, number, 100 + number, 200 + number, kinds[kind].args);
}

/* Cuts off its end or its start, drops a piece of punctuation, or adds some. */
static void put_damaged(tl_buffer *text, tl_text event, uint64_t *seed) {
    size_t at = 1 + next_random(seed) % (event.size - 1);
    uint64_t how = next_random(seed) % 4;
    while (how == 2 && !strchr("\"{}[],:", event.data[at]))
        at++;
    /* Within a word, most punctuation leaves valid JSON, in which no reader can see damage. */
    while (how == 3 && (tl_is_letter(event.data[at]) || tl_is_letter(event.data[at - 1]) ||
                        event.data[at] == '"'))
        at++;
    tl_put(text, tl_text_first(event, how == 1 ? 0 : at));
    tl_put_string(text, how == 3 ? PICK(strays, seed) : "");
    tl_put(text, tl_text_after(event, how == 0 ? event.size : at + (how == 2)));
}

static bool is_honest(tl_text stream, const size_t *kind_of, int damaged) {
    bool reported = tl_text_has(stream, "left out") || tl_text_has(stream, "code=truncated");
    tl_event_scratch scratch = {0};
    int seen[EVENT_COUNT] = {0};
    bool ok = true;
    for (tl_text line; ok && tl_text_split(&stream, '\n', &line) && line.size;) {
        tl_event event;
        if (line.data[0] == '#')
            continue;
        ok = !tl_event_parse(line, &event, &scratch);
        int64_t number = event.start_ns / 1000 - 100;
        ok = ok && number >= 0 && number < EVENT_COUNT && !seen[number]++ &&
             event.dur_ns == (200 + number) * 1000 &&
             (event.kind == kinds[kind_of[number]].kind ||
              (number == damaged && reported && event.kind == TL_KIND_OTHER)) &&
             (number == damaged ||
              (event.name.size == strlen("event0") && event.name.data[5] == '0' + number));
    }
    for (int i = 0; i < EVENT_COUNT; i++)
        ok &= seen[i] || kinds[kind_of[i]].kind == TL_KIND_FRAME || (i == damaged && reported);
    tl_event_scratch_free(&scratch);
    return ok;
}

static bool check_round(uint64_t *seed) {
    tl_buffer text = {0};
    tl_buffer event = {0};
    tl_buffer stream = {0};
    size_t kind_of[EVENT_COUNT];
    bool sorted = next_random(seed) % 2;
    int damaged = (int)(next_random(seed) % EVENT_COUNT);
    const char *gap = PICK(gaps, seed);
    const char *const *frame = PICK(frames, seed);
    tl_put_string(&text, frame[0]);
    for (int i = 0; i < EVENT_COUNT; i++) {
        kind_of[i] = next_random(seed) % TL_COUNT_OF(kinds);
        event.size = 0;
        put_event(&event, sorted, kind_of[i], i);
        if (i == damaged)
            put_damaged(&text, tl_buffer_text(&event), seed);
        else
            tl_put(&text, tl_buffer_text(&event));
        bool comma_lost = i == damaged && next_random(seed) % 2;
        tl_put_string(&text, i + 1 == EVENT_COUNT ? frame[1] : gap + comma_lost);
    }
    tl_parse_settings settings = {.rank = -1, .threads = 1};
    size_t chunk_size = next_random(seed) % 2 ? 0 : 4 + next_random(seed) % 200;
    bool ok = parse_bytes(tl_buffer_text(&text), chunk_size, &settings, &stream) &&
              is_honest(tl_buffer_text(&stream), kind_of, damaged);
    if (!ok)
        printf("%s\n%s\n", tl_buffer_string(&text), tl_buffer_string(&stream));
    tl_buffer_free(&text);
    tl_buffer_free(&event);
    tl_buffer_free(&stream);
    return ok;
}

int main(void) {
    /* The warnings are checked in the stream. */
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    uint64_t seed = 16;
    for (int round = 0; round < ROUNDS; round++)
        CHECK(check_round(&seed));
    return check_status();
}
