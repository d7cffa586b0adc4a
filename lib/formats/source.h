/* What tl-parse and the reader of a format share.
 *
 * A format is a folder lib/formats/NAME that defines `const tl_format tl_format_NAME`. The build
 * lists the folders, so nothing else needs to know of it. */
#ifndef TL_FORMATS_SOURCE_H
#define TL_FORMATS_SOURCE_H

#include "base/input.h"
#include "base/options.h"
#include "base/output.h"
#include "stream/event.h"
#include "stream/trust.h"

typedef struct {
    bool frames, memory, raw, all_metadata, strict;
    tl_words only;        /* the names of the kinds to write; none for the usual ones */
    int64_t rank;         /* -1 unless the user gave one */
    int64_t default_rank; /* of the first file, if nothing else gives one */
    int64_t threads;      /* 0 for as many as there are CPUs */
    const char *output;
} tl_parse_settings;

/* One file or folder on its way to the stream. It owns only its doubts. */
typedef struct {
    const tl_parse_settings *settings;
    const struct tl_format *format;
    const char *path; /* NULL for standard input */
    const char *name; /* for messages */
    tl_input *input;  /* NULL for a folder */
    tl_output *output;
    size_t place;  /* on the command line */
    unsigned only; /* a bit for each kind that the settings name */
    bool begun;
    uint32_t rank;     /* once begun */
    uint32_t next_uid; /* the reader counts here every event of the source, written or not */
    tl_doubts doubts;  /* the reader counts damage here; it is reported at the source's end */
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
    /* Calls tl_source_begin() and then appends lines to the output. The caller ends the source. */
    bool (*read)(tl_source *source, tl_error *error);
} tl_format;

/* What a claim gets as `head`, as long as nothing has been consumed. */
tl_text tl_source_head(const tl_source *source);

/* Settles the rank and writes the first lines. `stated_rank` is what the file says, or -1.
 * Later calls do nothing. */
void tl_source_begin(tl_source *source, int64_t stated_rank);

/* Whether the user asked for events of this kind. */
bool tl_source_wants(const tl_source *source, tl_kind kind);

/* Begins a fact of the source, and gives the buffer. The caller appends tags and ends the line. */
tl_buffer *tl_source_begin_fact(const tl_source *source, tl_fact_kind kind);

/* Writes and prints a warning that is no doubt, and so no error under --strict. */
void tl_source_warn(const tl_source *source, const tl_warning *warning);

/* Reports the doubts and writes the last lines, unless reading failed or --strict forbids. */
bool tl_source_end(tl_source *source, tl_error *error);

#endif
