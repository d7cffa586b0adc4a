#include "base/sort.h"
#include "path/critical.h"
#include "path/sheets.h"

/* Windows may nest, so the cost of their paths is counted, against this many times the graph. */
enum { MOST_PASSES = 64 };

static int longest_first(const void *context, uint32_t a, uint32_t b) {
    const tl_charge *charges = context;
    return TL_COMPARE(charges[b].time_ns, charges[a].time_ns);
}

/* The first `top` charges, longest first. */
static void add_rows(tl_critical_rows *rows, const tl_trace *trace, const tl_window *window,
                     const tl_critical_path *path, int64_t top) {
    uint32_t *order = tl_identity(path->charges.count);
    tl_sort(order, path->charges.count, longest_first, path->charges.items);
    for (size_t i = 0; i < path->charges.count && (top < 0 || i < (size_t)top); i++) {
        const tl_charge *charge = &path->charges.items[order[i]];
        TL_PUSH(*rows,
                (tl_critical_row){window->name, tl_site_name(trace, charge->example),
                                  tl_path_class_names[charge->class], charge->time_ns,
                                  path->span_ns, window->uid,
                                  tl_percent_cell(charge->time_ns, path->span_ns), path->inferred});
    }
    tl_free(order);
}

static tl_critical_path by_class(const tl_critical_path *path) {
    tl_critical_path sums = {path->span_ns, .inferred = path->inferred};
    for (tl_path_class each = 0; each < TL_PATH_CLASSES && path->span_ns; each++)
        TL_PUSH(sums.charges, (tl_charge){each, TL_NONE});
    TL_EACH(charge, path->charges)
        sums.charges.items[charge->class].time_ns += charge->time_ns;
    return sums;
}

bool tl_find_critical_paths(tl_path_source *source, const tl_windows *windows, int64_t top,
                            tl_error *error) {
    const tl_causes *causes = source->waits.causes;
    const tl_trace *trace = source->waits.trace;
    tl_walker *walker = tl_walker_open(causes);
    uint64_t cost = 0;
    int64_t reached_ns = TL_MISSING;
    for (size_t i = 0; i < windows->count && !error->failed; i++) {
        const tl_window *window = &windows->items[i];
        if (!window->is_next || window[-1].host.end_ns > window->host.start_ns)
            reached_ns = window->step ? window->step->begin_ns : TL_MISSING;
        tl_critical_path path = tl_walk(walker, window->host, reached_ns, NULL);
        reached_ns = TL_MAX(reached_ns, path.end_ns);
        cost += path.cost;
        if (cost > (uint64_t)MOST_PASSES * causes->graph->times_ns.count)
            tl_fail(error,
                    "the windows of the critical path overlap more than %d deep; choose fewer with "
                    "--step or --range",
                    MOST_PASSES);
        tl_critical_path sums = by_class(&path);
        add_rows(&source->critical_classes, trace, window, &sums, -1);
        add_rows(&source->critical_events, trace, window, &path, top);
        TL_RELEASE(path.charges);
        TL_RELEASE(sums.charges);
    }
    tl_walker_close(walker);
    return !error->failed;
}

enum { OF_CLASSES = 1, OF_EVENTS = 2 };

/* clang-format off */
static const tl_field fields[] = {
    {"window", TL_VALUE, TL_MEMBER(tl_critical_row, window), TL_NO_ROLE, TL_NO_UNIT, "the step or range, or trace"},
    {"class", TL_VALUE, TL_MEMBER(tl_critical_row, class), TL_IS_CATEGORY, TL_NO_UNIT, "what the path is in or waits for"},
    {"name", TL_VALUE, TL_MEMBER(tl_critical_row, name), TL_IS_NAME, TL_NO_UNIT, "the event, call or op", OF_EVENTS},
    {"time_us", TL_VALUE, TL_MEMBER(tl_critical_row, time_ns), TL_IS_TIME, TL_US, "its time on the path"},
    {"window (%)", TL_VALUE, TL_MEMBER(tl_critical_row, share), TL_IS_SHARE, TL_PERCENT, "of the window's path"},
    {"window_us", TL_VALUE, TL_MEMBER(tl_critical_row, window_ns), TL_NO_ROLE, TL_US, "the length of the window's path", OF_CLASSES},
    {"inferred", TL_VALUE, TL_MEMBER(tl_critical_row, inferred), TL_NO_ROLE, TL_NO_UNIT, "whether the path follows a wait that the trace does not state", OF_CLASSES},
    {"window_UID", TL_VALUE, TL_MEMBER(tl_critical_row, window_uid), TL_IS_UID, TL_NO_UNIT, "the window's event"},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    const tl_path_source *source = context;
    tl_critical_rows rows =
        def->argument == OF_EVENTS ? source->critical_events : source->critical_classes;
    return tl_list_sheet(def,
                         &(tl_items){TL_ITEMS(NULL, rows), .features = (unsigned)def->argument});
}

const tl_sheet_def tl_critical_path_def = {"critical_path",
                                           "The critical path of each window, by class.", fields,
                                           make, .argument = OF_CLASSES};
const tl_sheet_def tl_critical_events_def = {"critical_path_events",
                                             "The critical path of each window, by class and name.",
                                             fields, make, .argument = OF_EVENTS};
