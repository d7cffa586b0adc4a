/* The line format as a source: reads one file of a stream, and checks that it is whole. A source
 * that was cut off gives an error in place of its TL_LINE_END. */
#ifndef TL_STREAM_READER_H
#define TL_STREAM_READER_H

#include "stream/sink.h"
#include "stream/stage.h"

enum { TL_LONGEST_LINE = 256 << 20 };

typedef struct tl_reader tl_reader;

/* `stage` is what the input holds; lines of a sheet among events are an error, and the reverse.
 * With `partial`, a stream that was cut off gives a warning. The input must outlive the reader. */
tl_reader *tl_reader_open(tl_input *input, tl_stage stage, bool partial);

/* False after the last line, or once `error` holds a failure from anywhere. */
bool tl_reader_next(tl_reader *reader, tl_line *line, tl_error *error);

void tl_reader_close(tl_reader *reader);

/* Puts every line of the input into a sink. */
bool tl_read_lines(tl_input *input, tl_stage stage, bool partial, tl_sink sink, tl_error *error);

#endif
