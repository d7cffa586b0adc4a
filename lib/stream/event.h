/* Event lines: nine fixed fields, then tags. See tl-stream(5). */
#ifndef TL_STREAM_EVENT_H
#define TL_STREAM_EVENT_H

#include "stream/tags.h"

typedef enum {
    TL_KIND_OP,
    TL_KIND_FRAME,
    TL_KIND_API,
    TL_KIND_KERNEL,
    TL_KIND_MEMCPY,
    TL_KIND_MEMSET,
    TL_KIND_RANGE,
    TL_KIND_GPU_RANGE,
    TL_KIND_SYNC,
    TL_KIND_MEMORY,
    TL_KIND_OTHER, /* also any kind that this version does not know */
    TL_KIND_COUNT
} tl_kind;

/* The parent "-". A uid or parent of "." is TL_NONE. Real uids are smaller than both. */
#define TL_ROOT (TL_NONE - 1)

/* The texts are borrowed, and plain: reading undoes escapes and writing makes them. */
typedef struct {
    tl_kind kind;
    uint32_t rank, uid, parent;
    tl_text pid, tid;
    int64_t start_ns, dur_ns; /* both TL_MISSING on a line without times */
    tl_text name;
    tl_text tags;
    tl_text unknown_kind; /* the word of a kind that this version does not know; else absent */
} tl_event;

/* Ops, frames and runtime calls: the nodes of the host tree. */
static inline bool tl_kind_is_host(tl_kind kind) {
    return kind <= TL_KIND_API;
}

static inline bool tl_kind_is_gpu(tl_kind kind) {
    return kind >= TL_KIND_KERNEL && kind <= TL_KIND_MEMSET;
}

/* A bit for each of those. */
enum { TL_GPU_KINDS = 1 << TL_KIND_KERNEL | 1 << TL_KIND_MEMCPY | 1 << TL_KIND_MEMSET };

const char *tl_kind_name(tl_kind kind);

/* TL_KIND_COUNT if there is no such kind. */
tl_kind tl_kind_named(tl_text name);

/* Where the texts of a parsed event lie if they had escapes. The holder frees it. */
typedef struct {
    tl_buffer pid, tid, name;
} tl_event_scratch;

void tl_event_scratch_free(tl_event_scratch *scratch);

/* What is wrong with a line of any kind that has blanks for tabs. */
#define TL_TABS_LOST                                                                               \
    "the tabs between its fields have become blanks; in awk, begin with BEGIN {FS=OFS=\"\\t\"}"

/* Reads a line that has no newline. Returns NULL, or what is wrong with it and how to mend it. */
const char *tl_event_parse(tl_text line, tl_event *event, tl_event_scratch *scratch);

/* Appends the fields and `event->tags`. The caller may append more tags, and ends the line. */
void tl_put_event(tl_buffer *buffer, const tl_event *event);

#endif
