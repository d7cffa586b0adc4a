/* One record of a stream, as stages hand it to each other. Every source comes between a
 * TL_LINE_BEGIN and a TL_LINE_END, whether or not its text had header lines. */
#ifndef TL_STREAM_LINE_H
#define TL_STREAM_LINE_H

#include "stream/event.h"
#include "stream/fact.h"

typedef enum {
    TL_LINE_BEGIN,
    TL_LINE_FACT,
    TL_LINE_EVENT,
    TL_LINE_SHEET, /* a sheet's header or one of its rows */
    TL_LINE_END,
} tl_line_kind;

/* Its texts are borrowed, and last until the next line. */
typedef struct {
    tl_line_kind kind;
    uint32_t rank;
    /* Without the newline. Absent at a source's beginning and end, and for an event that a stage of
     * this process made, which has never been printed. */
    tl_text text;
    union {
        tl_event event;
        tl_fact fact;
    };
    const char *file; /* for messages; it outlives the source */
    uint64_t number;  /* of the line in that file; 0 if it is no stream */
    /* If not 0: the source's events of this number differ only in uid, parent, times, and the
     * ids (tree/tags.h) that their tags begin with. A stage that changes an event clears it. */
    uint32_t pattern;
} tl_line;

#define TL_SHEET_AMONG_EVENTS                                                                      \
    "this is a sheet, but events are needed; give the trace, or the output of tl-parse or tl-tree"

/* Whether a text is this mark, "#tl" or "#end", with or without fields. */
bool tl_is_mark(tl_text text, const char *mark);

/* Reads a text that is no mark into a fact or a line of a sheet. False if it is neither. */
bool tl_line_parse_other(tl_text text, tl_line *line);

/* Appends the line and its newline. */
void tl_put_line(tl_buffer *buffer, const tl_line *line);

/* Fails with "FILE:LINE: problem". Always false. */
bool tl_line_fail(const tl_line *line, const char *problem, tl_error *error);

#endif
