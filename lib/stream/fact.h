/* Lines about the stream: the marks around a source, and facts of the form "#KIND RANK TAGS...". */
#ifndef TL_STREAM_FACT_H
#define TL_STREAM_FACT_H

#include "stream/tags.h"

enum { TL_STREAM_VERSION = 1 };

typedef enum {
    TL_FACT_META,
    TL_FACT_DEVICE,
    TL_FACT_PROCESS,
    TL_FACT_THREAD,
    TL_FACT_GROUP,
    TL_FACT_WARNING,
    TL_FACT_STEP,
    TL_FACT_OTHER, /* a comment, or a kind that this version does not know */
} tl_fact_kind;

typedef struct {
    tl_fact_kind kind;
    uint32_t rank;
    tl_text tags;
    tl_text line; /* without its newline */
} tl_fact;

/* The "#tl" line that begins a source, and the "#end" line that a successful stage ends it with. */
void tl_put_begin(tl_buffer *buffer, uint32_t rank);
void tl_put_end(tl_buffer *buffer);

/* What a "#tl" line says. Either field is 0 if it is missing. */
typedef struct {
    int64_t version;
    uint32_t rank;
} tl_begin;

tl_begin tl_begin_parse(tl_text line);

/* Appends the kind and the rank. The caller appends tags and ends the line. */
void tl_put_fact(tl_buffer *buffer, tl_fact_kind kind, uint32_t rank);

/* Reads a line that starts with #. The fact borrows from it. */
tl_fact tl_fact_parse(tl_text line);

/* The facts of a source, in order. The list owns copies. All zeros is an empty one. */
typedef struct {
    tl_fact *items;
    size_t count, capacity;
    tl_arena arena;
} tl_facts;

void tl_facts_add(tl_facts *facts, tl_text line);
void tl_facts_add_lines(tl_facts *facts, tl_text lines);
void tl_facts_free(tl_facts *facts);

/* The last value that a #meta line gives to `key`, as it is written; or absent. */
tl_text tl_facts_meta(const tl_facts *facts, const char *key);

/* The same as a string, without its quotes and escapes, in the arena. */
tl_text tl_facts_meta_text(const tl_facts *facts, const char *key, tl_arena *arena);

/* The name of the source's file, for messages; "standard input" if it is not known. */
tl_text tl_facts_file(const tl_facts *facts, tl_arena *arena);

/* The instant, in nanoseconds since 1970, from which the source counts its times; or 0. */
int64_t tl_base_time_ns(const tl_facts *facts);

/* What a result that may be shared calls a file or folder: the last part of its path. */
tl_text tl_shared_name(tl_text path);

/* Whether tl-parse left out "frames" or "memory". */
bool tl_facts_left_out(const tl_facts *facts, const char *what);

/* Whether GPU events without a launch are normal for this source's profiler, and so count. */
bool tl_facts_count_unlinked(const tl_facts *facts);

/* Appends the facts that go on with sheets. Left out are the names of processes and threads, and
 * the trace's own nested members, which can hold a job's whole environment. */
void tl_put_facts(tl_buffer *buffer, const tl_facts *facts);

#endif
