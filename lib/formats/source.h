/* What tl-parse and the reader of a format share.
 *
 * A format is a folder lib/formats/NAME that defines `const tl_format tl_format_NAME`. The build
 * lists the folders, so nothing else needs to know of it. */
#ifndef TL_FORMATS_SOURCE_H
#define TL_FORMATS_SOURCE_H

#include "base/digits.h"
#include "base/input.h"
#include "base/options.h"
#include "stream/fault.h"
#include "stream/sink.h"
#include "stream/stage.h"

typedef struct {
    bool frames, memory, raw, all_metadata, strict;
    bool partial;         /* a stream that was cut off is no error */
    bool are_job;         /* the files that are named are one job, as those of a folder are */
    unsigned only;        /* a bit for each kind to give; none for the usual ones */
    bool only_times;      /* of those kinds: their uids and their other details are not read */
    int64_t rank;         /* -1 unless the user gave one */
    int64_t default_rank; /* of the first file, if nothing else gives one */
    int64_t threads;      /* 0 for as many as there are CPUs */
    bool no_templates;    /* for tests: parse each event in full, however often it repeats */
} tl_parse_settings;

/* Where the lines of an input go, by how far along the pipeline they are. A trace gives events, and
 * a saved report sheets. */
typedef struct {
    tl_sink events;
    tl_sink tree;    /* without one, a stream in tree order is taken as events */
    tl_sink sheets;  /* without one, sheets are an error */
    tl_output *copy; /* if not NULL, a stream is copied there unread */
} tl_routes;

/* One file or folder on its way to the stream. It owns its feed, tags and faults. */
typedef struct {
    const tl_parse_settings *settings;
    const tl_routes *routes;
    const struct tl_format *format;
    const char *path; /* NULL for standard input */
    const char *name; /* for messages */
    tl_input *input;  /* NULL for a folder */
    size_t place;     /* on the command line */
    tl_feed feed;     /* facts and sheets are spelled in its `text` */
    tl_buffer tags;   /* of the next event, each after a tab */
    bool begun;
    uint32_t rank;     /* once begun */
    uint32_t next_uid; /* the reader counts here every event of the source, written or not */
    tl_faults faults;  /* the reader counts damage here; it is reported at the source's end */
} tl_source;

typedef enum {
    TL_CLAIM_NONE,
    TL_CLAIM_LAST_RESORT, /* such as "any JSON", to give a better message than "unknown format" */
    TL_CLAIM_SURE,
} tl_claim;

enum { TL_HEAD_BYTES = 1 << 16 };

typedef struct tl_format {
    const char *name;
    /* `head` is the first TL_HEAD_BYTES of the plain text, and is absent for a folder. A claim may
     * look further with tl_input_peek() or tl_input_whole_file(). */
    tl_claim (*claim)(tl_source *source, tl_text head);
    /* Calls tl_source_begin() and then gives events and facts. The caller ends the source. */
    bool (*read)(tl_source *source, tl_error *error);
    bool gives_sheets;
} tl_format;

/* claim.c. Sets the source's format to the one with the strongest claim. */
tl_claim tl_claim_format(tl_source *source);

/* What a claim gets as `head`, as long as nothing has been consumed. */
tl_text tl_source_head(const tl_source *source);

/* Settles the rank and writes the first lines. `stated_rank` is what the file says, or -1.
 * Later calls do nothing. */
void tl_source_begin(tl_source *source, int64_t stated_rank);

/* Whether the user asked for events of this kind. */
bool tl_source_wants(const tl_source *source, tl_kind kind);

/* Whether no event of the host is wanted: no op, frame, call, range, sync or allocation. */
bool tl_source_wants_only_gpu(const tl_source *source);

/* The same, and its tables need not be counted either. */
static inline bool tl_source_skips_host(const tl_source *source) {
    return source->settings->only_times && tl_source_wants_only_gpu(source);
}

/* Appends a tag unless the value is TL_MISSING. `key` is a tab, the key and "=". */
static inline void tl_put_known_tag(tl_buffer *tags, tl_text key, int64_t value) {
    if (value == TL_MISSING)
        return;
    char *digits = mempcpy(tl_buffer_reserve(tags, key.size + TL_DIGITS_ROOM), key.data, key.size);
    tags->size = (size_t)(tl_write_integer(digits, value) - tags->data);
}

/* Gives an event, with the tags that were appended to `source->tags`, and empties those. `pattern`
 * is as in tl_line. */
static inline bool tl_source_put_like(tl_source *source, tl_event *event, uint32_t pattern,
                                      tl_error *error) {
    event->tags = tl_text_after(tl_buffer_text(&source->tags), 1);
    source->tags.size = 0;
    return tl_feed_like_event(&source->feed, event, pattern, error);
}

static inline bool tl_source_put(tl_source *source, tl_event *event, tl_error *error) {
    return tl_source_put_like(source, event, 0, error);
}

/* Begins a fact of the source, and gives the buffer. The caller appends tags and ends the line. */
tl_buffer *tl_source_begin_fact(tl_source *source, tl_fact_kind kind);

/* Writes and prints a warning that is no fault, and so no error under --strict. */
void tl_source_warn(tl_source *source, const tl_warning *warning);

/* Reports the faults and writes the last lines, unless reading failed or --strict forbids. */
bool tl_source_end(tl_source *source, tl_error *error);

#endif
