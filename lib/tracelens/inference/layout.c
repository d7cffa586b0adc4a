/* The standard sheets under the names and columns of TraceLens's inference report. */
#include "report/layout.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "comm/analysis.h"
#include "report/sheets.h"
#include "tracelens/inference/sanity.h"
#include "tree/names.h"

typedef struct {
    bool collectives;
    int64_t sanity_descriptor;
} inference_settings;

static const inference_settings defaults = {.sanity_descriptor = STDERR_FILENO};

#define AT(member) offsetof(inference_settings, member)

static const tl_option options[] = {
    {"enable-coll-analysis", 0, TL_OPTION_FLAG, AT(collectives), NULL,
     "add coll_analysis, and give collectives rows in unified_perf_summary"},
    {"sanity-fd", 0, TL_OPTION_COUNT, AT(sanity_descriptor), "N",
     "print the sanity check on this file descriptor (default: 2)"},
    {0},
};

static const tl_warning_type unmerged_graphs = {
    "unmerged-graphs", "the kernels of graph launches have no ops or shapes", "replay",
    "record the graph capture too and give its folder to --capture, or record with graphs off"};

static bool check_descriptor(void *settings, tl_report_plan *plan, tl_error *error) {
    int64_t descriptor = ((const inference_settings *)settings)->sanity_descriptor;
    (void)plan;
    return descriptor == STDERR_FILENO ||
           (descriptor > STDERR_FILENO && descriptor <= INT_MAX &&
            fcntl((int)descriptor, F_GETFD) >= 0) ||
           tl_fail_usage(error, "--sanity-fd takes 2, or a higher descriptor that is open");
}

/* tl-tree speaks up only when replays hide most of the GPU time. */
static void warn_of_unmerged_graphs(tl_report *report) {
    const tl_trace *trace = report->trace;
    if (tl_report_has_fault(report, TL_FAULT_GRAPHS))
        return;
    tl_warning warning = {&unmerged_graphs};
    const tl_instances *launchers = tl_report_launchers(report);
    TL_EACH(event, launchers->events) {
        const tl_node *node = tl_node_at(trace, *event);
        if (!tl_is_graph_launch(tl_node_name(trace, node->parent)))
            continue;
        warning.count += *event == node->parent + 1;
        warning.time_ns = tl_add(warning.time_ns, node->dur_ns);
    }
    if (warning.count)
        tl_report_warn(report, &warning);
}

/* The check changes neither the sheets nor the exit status, even if it cannot be printed. */
static void print_sanity_check(tl_report *report, int descriptor, bool collectives) {
    tl_buffer text = {0};
    tl_put_sanity_check(&text, report, collectives);
    tl_write_all(descriptor, tl_buffer_text(&text));
    tl_buffer_free(&text);
}

static void write_sheets(tl_report *report, const void *data) {
    const inference_settings *settings = data;
    bool collectives = settings->collectives && !report->settings->no_collectives;
    report->serving = true;
    warn_of_unmerged_graphs(report);
    if (collectives)
        tl_report_unify_collectives(report);
    tl_report_add_standard_sheets(report);
    /* The standard sheets include it if --sheet names it. */
    if (collectives && !report->settings->sheets.count && !report->error->failed)
        tl_writer_add(&report->writer, &(tl_sheet_def){0}, tl_coll_analysis(report->trace));
    bool has_host =
        report->trace->kind_counts[TL_KIND_OP] || report->trace->kind_counts[TL_KIND_API];
    if (has_host && !report->error->failed)
        print_sanity_check(report, (int)settings->sanity_descriptor, collectives);
    report->serving = false;
}

const tl_layout tl_layout_inference = {
    .name = "inference",
    .title = "With --layout inference",
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .prepare = check_descriptor,
    .write = write_sheets,
};
