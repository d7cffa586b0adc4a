#include "formats/report/known.h"

static const char *const sheet_order[] = {
    "answer",      "diff_waterfall",  "gpu_timeline",         "ops_summary_by_category",
    "ops_summary", "ops_unique_args", "unified_perf_summary",
};

tl_text tl_report_take_line(tl_text *text) {
    size_t size = 0;
    while (size < text->size && text->data[size] != '\n' && text->data[size] != '\r')
        size++;
    size += tl_text_starts(tl_text_after(*text, size), "\r\n") ? 2 : 1;
    tl_text line = tl_text_first(*text, size);
    *text = tl_text_after(*text, size);
    return line;
}

tl_text tl_report_header_line(tl_text text) {
    for (size_t row = 0; row < TL_HEADER_ROWS && text.size; row++) {
        tl_text line = tl_report_take_line(&text);
        if (memchr(line.data, '\0', line.size))
            break;
        if (tl_has_report_title(line))
            return line;
    }
    return TL_ABSENT;
}

size_t tl_report_sheet_place(tl_text name) {
    size_t place = 0;
    while (place < TL_COUNT_OF(sheet_order) && !tl_text_is(name, sheet_order[place]))
        place++;
    return place;
}
