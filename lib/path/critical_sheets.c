#include "base/sort.h"
#include "path/critical.h"

/* Windows may nest, so their nodes are counted, against this many times the trace's. */
enum { MOST_PASSES = 64 };

static const char *const class_names[TL_PATH_CLASSES] = {
    "compute", "comm", "memcpy", "kernel_gap", "stream_wait", "launch", "host", "sync", "untraced",
};

static tl_interval interval_of(const tl_trace *trace, uint32_t window) {
    return window == TL_NONE ? (tl_interval){INT64_MIN, INT64_MAX}
                             : tl_node_interval(trace, window);
}

static int longest_first(const void *context, uint32_t a, uint32_t b) {
    const tl_charge *charges = context;
    return TL_COMPARE(charges[b].time_ns, charges[a].time_ns);
}

/* The first `top` charges, longest first; with their names if `named`. */
static void add_rows(tl_sheet *sheet, const tl_trace *trace, uint32_t window,
                     const tl_critical_path *path, int64_t top, bool named) {
    uint32_t *order = tl_identity(path->charges.count);
    tl_sort(order, path->charges.count, longest_first, path->charges.items);
    for (size_t i = 0; i < path->charges.count && (top < 0 || i < (size_t)top); i++) {
        const tl_charge *charge = &path->charges.items[order[i]];
        tl_sheet_add_row(sheet);
        tl_sheet_put(
            sheet, "window",
            tl_text_cell(window == TL_NONE ? TL_TEXT("trace") : tl_node_name(trace, window)));
        tl_sheet_put(sheet, "class", tl_string_cell(class_names[charge->class]));
        if (named)
            tl_sheet_put(sheet, "name", tl_text_cell(tl_site_name(trace, charge->example)));
        tl_sheet_put(sheet, "time_us", tl_time_cell(charge->time_ns));
        tl_sheet_put(sheet, "window (%)", tl_percent_cell(charge->time_ns, path->span_ns));
        if (!named) {
            tl_sheet_put(sheet, "window_us", tl_time_cell(path->span_ns));
            tl_sheet_put(sheet, "inferred", tl_flag_cell(path->inferred));
        }
        tl_sheet_put(sheet, "window_UID",
                     window == TL_NONE ? TL_EMPTY
                                       : tl_integer_cell(tl_node_at(trace, window)->uid));
    }
    free(order);
}

static tl_critical_path by_class(const tl_critical_path *path) {
    tl_critical_path sums = {path->span_ns, path->inferred};
    for (tl_path_class each = 0; each < TL_PATH_CLASSES && path->span_ns; each++)
        TL_PUSH(sums.charges, (tl_charge){each, TL_NONE});
    TL_EACH(charge, path->charges)
        sums.charges.items[charge->class].time_ns += charge->time_ns;
    return sums;
}

bool tl_fill_critical_sheets(tl_waits *waits, tl_span windows, int64_t top, tl_sheet *classes,
                             tl_sheet *events, tl_error *error) {
    const tl_trace *trace = waits->trace;
    tl_walker *walker = tl_walker_open(waits);
    uint64_t visited = 0;
    TL_EACH(window, windows)
        visited += tl_window_nodes(walker, interval_of(trace, *window)).count;
    if (visited > (uint64_t)MOST_PASSES * trace->nodes.count)
        tl_fail(error,
                "the windows of the critical path overlap more than %d deep; choose fewer with "
                "--step or --range",
                MOST_PASSES);
    for (size_t i = 0; i < windows.count && !error->failed; i++) {
        tl_critical_path path = tl_walk(walker, interval_of(trace, windows.items[i]));
        tl_critical_path sums = by_class(&path);
        add_rows(classes, trace, windows.items[i], &sums, -1, false);
        add_rows(events, trace, windows.items[i], &path, top, true);
        TL_RELEASE(path.charges);
        TL_RELEASE(sums.charges);
    }
    tl_walker_close(walker);
    return !error->failed;
}
