#include "stream/line.h"

static const char *const sheet_line_starts[] = {"row\t", "#sheet\t", "#types\t", "#fields\t", NULL};

bool tl_is_mark(tl_text text, const char *mark) {
    size_t size = strlen(mark);
    return tl_text_starts(text, mark) && (text.size == size || tl_is_blank(text.data[size]));
}

bool tl_line_parse_other(tl_text text, tl_line *line) {
    line->text = text;
    if (text.data[0] != '#' && text.data[0] != 'r')
        return false;
    if (tl_fits_any(text, sheet_line_starts, tl_text_starts)) {
        line->kind = TL_LINE_SHEET;
        line->rank = 0;
    } else if (text.data[0] == '#') {
        line->kind = TL_LINE_FACT;
        line->fact = tl_fact_parse(text);
        line->rank = line->fact.rank;
    } else {
        return false;
    }
    return true;
}

void tl_put_line(tl_buffer *buffer, const tl_line *line) {
    if (line->kind == TL_LINE_BEGIN) {
        tl_put_begin(buffer, line->rank);
    } else if (line->kind == TL_LINE_END) {
        tl_put_end(buffer);
    } else {
        if (line->text.data)
            tl_put(buffer, line->text);
        else
            tl_put_event(buffer, &line->event);
        tl_put_char(buffer, '\n');
    }
}

bool tl_line_fail(const tl_line *line, const char *problem, tl_error *error) {
    if (!line->number)
        return tl_fail(error, "%s: %s", line->file, problem);
    return tl_fail(error, "%s:%llu: %s", line->file, (unsigned long long)line->number, problem);
}
