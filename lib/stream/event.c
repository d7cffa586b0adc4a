#include "stream/event.h"

#include "base/digits.h"
#include "stream/escape.h"

enum { KIND, RANK, UID, PARENT, PID, TID, START, DUR, NAME, FIELD_COUNT };

static const tl_text kind_names[TL_KIND_COUNT] = {
    TL_STATIC_TEXT("op"),     TL_STATIC_TEXT("py"),       TL_STATIC_TEXT("api"),
    TL_STATIC_TEXT("kernel"), TL_STATIC_TEXT("memcpy"),   TL_STATIC_TEXT("memset"),
    TL_STATIC_TEXT("range"),  TL_STATIC_TEXT("gpurange"), TL_STATIC_TEXT("sync"),
    TL_STATIC_TEXT("mem"),    TL_STATIC_TEXT("other"),
};

const char *tl_kind_name(tl_kind kind) {
    return kind_names[kind].data;
}

tl_kind tl_kind_named(tl_text name) {
#pragma GCC unroll 16
    for (tl_kind kind = 0; kind < TL_KIND_COUNT; kind++)
        if (tl_text_equal(kind_names[kind], name))
            return kind;
    return TL_KIND_COUNT;
}

void tl_event_scratch_free(tl_event_scratch *scratch) {
    tl_buffer_free(&scratch->pid);
    tl_buffer_free(&scratch->tid);
    tl_buffer_free(&scratch->name);
}

/* A kind that a later version or a user's filter may add; not a known one that was mangled. */
static bool is_word(tl_text text) {
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        if (!(c >= 'a' && c <= 'z') && !(at && (tl_is_digit(c) || c == '_' || c == '-')))
            return false;
    }
    return text.size > 0;
}

static bool parse_index(tl_text field, uint32_t *index) {
    int64_t value;
    if (!tl_parse_integer(field, &value) || value < 0 || value >= TL_ROOT)
        return false;
    *index = (uint32_t)value;
    return true;
}

static bool parse_uid(tl_text field, uint32_t *uid) {
    *uid = tl_text_is(field, "-") ? TL_ROOT : TL_NONE;
    return *uid == TL_ROOT || tl_text_is(field, ".") || parse_index(field, uid);
}

static const char *parse_times(tl_text start, tl_text dur, tl_event *event) {
    if (tl_text_is(start, ".") && tl_text_is(dur, ".")) {
        event->start_ns = event->dur_ns = TL_MISSING;
        return tl_kind_is_gpu(event->kind) ? "a GPU event needs a start and a duration" : NULL;
    }
    if (!tl_parse_time(start, &event->start_ns) || !tl_parse_time(dur, &event->dur_ns))
        return "fields 7 and 8 must be a start and a duration in microseconds, with a decimal "
               "point and not a comma";
    /* An exponent ends the text, in its last four bytes. */
    for (size_t at = start.size > 4 ? start.size - 4 : 0; at < start.size; at++)
        if (tl_lower(start.data[at]) == 'e')
            return "the start is in exponent form, so it has lost digits; in awk, begin with "
                   "BEGIN {CONVFMT=OFMT=\"%.17g\"}";
    if (event->dur_ns < 0)
        return "the duration is negative; remove the line or correct it";
    return event->start_ns + event->dur_ns < TL_TIME_LIMIT_NS ? NULL : "the event ends too late";
}

/* Finds the tabs before the name, and returns how many there are. Each word is searched once,
 * so that finding one field need not wait for the field before. */
static size_t find_tabs(tl_text line, const char **tabs) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    size_t count = 0;
    size_t at = 0;
    for (uint64_t word; count < NAME && line.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, line.data + at, sizeof word);
        word = le64toh(word) ^ (ones * '\t');
        uint64_t zeros = ~(((word & ones * 0x7F) + ones * 0x7F) | word) & ones * 0x80;
        for (; zeros && count < NAME; zeros &= zeros - 1)
            tabs[count++] = line.data + at + __builtin_ctzll(zeros) / 8;
    }
    for (; count < NAME && at < line.size; at++)
        if (line.data[at] == '\t')
            tabs[count++] = line.data + at;
    return count;
}

const char *tl_event_parse(tl_text line, tl_event *event, tl_event_scratch *scratch) {
    const char *tabs[NAME];
    size_t count = find_tabs(line, tabs);
    tl_text fields[FIELD_COUNT];
    fields[KIND] = count ? tl_text_between(line.data, tabs[KIND]) : line;
    if (count < NAME && tl_text_has(fields[KIND], " "))
        return TL_TABS_LOST;
    if (count < NAME)
        return "an event needs nine fields split by tabs; cut fields only after the last tl "
               "program";
#pragma GCC unroll 8
    for (size_t field = RANK; field < NAME; field++)
        fields[field] = tl_text_between(tabs[field - 1] + 1, tabs[field]);
    tl_text rest = tl_text_between(tabs[DUR] + 1, tl_text_end(line));
    tl_text_split(&rest, '\t', &fields[NAME]);
    tl_kind kind = tl_kind_named(fields[KIND]);
    event->kind = kind == TL_KIND_COUNT ? TL_KIND_OTHER : kind;
    event->unknown_kind = kind == TL_KIND_COUNT ? fields[KIND] : TL_ABSENT;
    if ((kind == TL_KIND_COUNT && !is_word(fields[KIND])) ||
        !parse_index(fields[RANK], &event->rank) || !parse_uid(fields[UID], &event->uid) ||
        event->uid == TL_ROOT || !parse_uid(fields[PARENT], &event->parent))
        return "an event begins with its kind in lower case, rank, uid and parent; keep the first "
               "nine fields in place (see tl-stream(5))";
    bool escaped = memchr(line.data, '\\', (size_t)(tl_text_end(fields[NAME]) - line.data));
    event->pid = escaped ? tl_unescape(fields[PID], &scratch->pid) : fields[PID];
    event->tid = escaped ? tl_unescape(fields[TID], &scratch->tid) : fields[TID];
    event->name = escaped ? tl_unescape(fields[NAME], &scratch->name) : fields[NAME];
    event->tags = tl_text_without_last_spaces(rest);
    return parse_times(fields[START], fields[DUR], event);
}

/* Each of these writes a tab and a field, and returns their end. */
static inline char *write_uid(char *at, uint32_t uid) {
    at[0] = '\t';
    at[1] = uid == TL_ROOT ? '-' : '.';
    return uid >= TL_ROOT ? at + 2 : tl_write_unsigned(at + 1, uid);
}

static inline char *write_time(char *at, int64_t time_ns) {
    at[0] = '\t';
    at[1] = '.';
    return time_ns == TL_MISSING ? at + 2 : tl_write_time(at + 1, time_ns);
}

static inline char *write_text(char *at, tl_text text) {
    *at = '\t';
    return tl_write_escaped(at + 1, text);
}

void tl_put_event(tl_buffer *buffer, const tl_event *event) {
    tl_text kind = event->unknown_kind.data ? event->unknown_kind : kind_names[event->kind];
    size_t texts = event->pid.size + event->tid.size + event->name.size;
    char *at = tl_buffer_reserve(buffer, kind.size + FIELD_COUNT * (size_t)TL_DIGITS_ROOM +
                                             TL_LONGEST_ESCAPE * texts + event->tags.size);
    at = mempcpy(at, kind.data, kind.size);
    at = write_uid(write_uid(write_uid(at, event->rank), event->uid), event->parent);
    at = write_text(write_text(at, event->pid), event->tid);
    at = write_time(write_time(at, event->start_ns), event->dur_ns);
    at = write_text(at, event->name);
    if (event->tags.size) {
        *at = '\t';
        at = mempcpy(at + 1, event->tags.data, event->tags.size);
    }
    buffer->size = (size_t)(at - buffer->data);
}
