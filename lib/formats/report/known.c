#include "formats/report/known.h"

/* None has a µ, which an encoding may have changed. */
static const char *const report_titles[] = {
    "time ms",
    "total_direct_kernel_time",
    "total direct kernel time",
    "Kernel Time (",
    "Kernel duration (",
    "Short Kernel ",
    "Percentage (%)",
    "operation_count",
    "lowest_common_ancestor",
    "trace1_us",
    "Total runtime (ms)",
    "Fraction of XLA",
    "Time %",
    "TAvg_ns",
    "bin_start",
    "copy_bytes",
    "Collective name",
    NULL,
};

static const char *const sheet_order[] = {
    "answer",      "diff_waterfall",  "gpu_timeline",         "ops_summary_by_category",
    "ops_summary", "ops_unique_args", "unified_perf_summary",
};

/* The first row whose two titles a sheet has names it. */
static const struct {
    const char *name, *titles[2];
} signatures[] = {
    {"gpu_timeline", {"type", "time ms"}},
    {"ops_summary_by_category", {"op category", "total_direct_kernel_time_ms"}},
    {"ops_summary", {"name", "total_direct_kernel_time_ms"}},
    {"ops_unique_args", {"operation_count", "total_direct_kernel_time_sum"}},
    {"unified_perf_summary", {"operation_count", "Kernel Time (µs)_sum"}},
    {"kernel_summary", {"Kernel name", "Kernel duration (µs)_sum"}},
    {"kernel_summary", {"name", "Total Kernel Time (ms)"}},
};

/* Sheets that have the columns of one above. */
static const char *const lookalikes[] = {"kernel_launchers*", "kernel_summary_by_category",
                                         "xla_summary",       "gpu_events_averages",
                                         "*_kl_overlap",      NULL};

bool tl_has_report_title(tl_text text) {
    return tl_mentions(text, report_titles);
}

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

tl_text tl_lone_sheet_name(const tl_sheet *sheet, tl_text file_stem) {
    if (tl_matches_any(file_stem, lookalikes))
        return file_stem;
    for (size_t i = 0; i < TL_COUNT_OF(signatures); i++)
        if (tl_sheet_find(sheet, signatures[i].titles[0]) != TL_NONE &&
            tl_sheet_find(sheet, signatures[i].titles[1]) != TL_NONE)
            return tl_text_of(signatures[i].name);
    return file_stem;
}
