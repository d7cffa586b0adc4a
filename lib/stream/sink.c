#include "stream/sink.h"

static bool print_line(void *output, const tl_line *line, tl_error *error) {
    tl_put_line(&((tl_output *)output)->buffer, line);
    return line->kind == TL_LINE_END ? tl_output_flush(output, error)
                                     : tl_output_drain(output, error);
}

tl_sink tl_printing_sink(tl_output *output) {
    return (tl_sink){print_line, output};
}

static bool hand_over(void *context, tl_text lines, tl_error *error) {
    tl_feed *feed = context;
    for (tl_text text; tl_text_split(&lines, '\n', &text) && text.size;) {
        tl_line line = {.file = feed->line.file};
        if (tl_is_mark(text, "#tl"))
            line.rank = tl_begin_parse(text).rank;
        else if (tl_is_mark(text, "#end"))
            line.kind = TL_LINE_END;
        else
            tl_line_parse_other(text, &line);
        if (!tl_sink_put(feed->sink, &line, error))
            return false;
    }
    return true;
}

void tl_feed_open(tl_feed *feed, tl_sink sink, const char *file) {
    *feed = (tl_feed){.sink = sink, .line.file = file};
    tl_output_open_function(&feed->text, hand_over, feed);
}

bool tl_feed_close(tl_feed *feed, tl_error *error) {
    return tl_output_close(&feed->text, error);
}
