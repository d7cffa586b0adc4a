/* Reads streams line by line, from any number of files.
 *
 * Every source comes between a TL_LINE_BEGIN and a TL_LINE_END, whether or not it has header lines.
 * One that was cut off gives an error in place of its TL_LINE_END. So a filter is:
 *
 *     tl_reader *reader = tl_reader_open(files, &needs);
 *     for (tl_line line; tl_reader_next(reader, &line, error);)
 *         ...
 *     return tl_reader_close(reader, error);
 */
#ifndef TL_STREAM_READER_H
#define TL_STREAM_READER_H

#include "base/options.h"
#include "stream/event.h"
#include "stream/fact.h"
#include "stream/upstream.h"

enum { TL_LONGEST_LINE = 256 << 20 };

typedef enum {
    TL_LINE_BEGIN,
    TL_LINE_FACT,
    TL_LINE_EVENT,
    TL_LINE_SHEET, /* #sheet, #types or row: see stream/book.h */
    TL_LINE_END,
} tl_line_kind;

/* Its texts last until the next line is read. */
typedef struct {
    tl_line_kind kind;
    uint32_t rank; /* of the source, at its beginning */
    tl_text text;  /* without the newline; absent at the beginning and the end */
    tl_event event;
    tl_fact fact;
} tl_line;

/* The options of every filter that reads a stream. */
typedef struct {
    const char *output;
    bool partial;
} tl_filter_settings;

extern const tl_option tl_filter_options[];

typedef struct tl_reader tl_reader;

/* No files means standard input. The files and the options in `needs` must outlive the reader. */
tl_reader *tl_reader_open(tl_words files, const tl_needs *needs);

/* False after the last line, or once `error` holds a failure from anywhere. */
bool tl_reader_next(tl_reader *reader, tl_line *line, tl_error *error);

/* For a filter that takes either, with `or_sheets`, before its first line: whether the input is
 * sheets. If so, they are what the reader gives from now on. */
bool tl_reader_has_sheets(tl_reader *reader, tl_error *error);

/* True unless `error` holds a failure. */
bool tl_reader_close(tl_reader *reader, tl_error *error);

/* The file that is being read, and the number of the last line read from it. */
const char *tl_reader_name(const tl_reader *reader);
uint64_t tl_reader_line_number(const tl_reader *reader);

/* Fails with "FILE:LINE: problem". Always false. */
bool tl_reader_fail(const tl_reader *reader, const char *problem, tl_error *error);

/* Appends a line unchanged. */
void tl_put_line(tl_buffer *buffer, const tl_line *line);

#endif
