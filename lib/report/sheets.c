#include "report/sheets.h"

#include "account/summary.h"
#include "comm/analysis.h"
#include "diff/comparison.h"
#include "report/layout.h"

static tl_sheet *op_sheet(const tl_sheet_def *def, void *context) {
    tl_report *report = context;
    if (!tl_report_has_ops(report) ||
        (tl_text_ends(tl_text_of(def->name), TL_OVERLAP_SUFFIX) && !report->settings->overlap))
        return NULL;
    /* The sheets of launchers come first, and only those of overlaps read them again. */
    if (def->fields == tl_unified_fields && !report->settings->overlap)
        tl_report_forget_launchers(report);
    const tl_instances *list =
        def->fields == tl_unified_fields ? tl_report_unified(report) : tl_report_launchers(report);
    tl_instances parts =
        def->fields == tl_category_fields ? tl_split_by_category(report, list) : (tl_instances){0};
    tl_instance_reader reader;
    tl_instance_reader_open(&reader, report, parts.count ? &parts : list);
    tl_sheet *sheet = tl_op_sheet_make(
        def, &reader, def->fields == tl_op_args_fields ? report->settings->top_ops : -1);
    tl_instance_reader_close(&reader);
    tl_instances_free(&parts);
    return sheet;
}

static tl_sheet *compared_events(const tl_sheet_def *def, void *context) {
    (void)def;
    const tl_report *report = context;
    return report->comparison ? tl_comparison_stats(report->comparison) : NULL;
}

static tl_sheet *collectives(const tl_sheet_def *def, void *report) {
    (void)def;
    return tl_coll_analysis(((tl_report *)report)->trace);
}

#define SHEET(...)                                                                                 \
    &(const tl_sheet_def) {                                                                        \
        __VA_ARGS__                                                                                \
    }
#define BY_OVERLAP                                                                                 \
    "The same, split by the kernels that run beside them, with `--include-overlap-info`."

/* clang-format off */
const tl_sheet_def tl_unified_sheet = {
    "unified_perf_summary", "The highest ops that have a model, by name, thread and arguments.",
    tl_unified_fields, op_sheet, .shares_of = TL_KERNEL_TIME "_sum"};

static const tl_sheet_def *const sheets[] = {
    &tl_timeline_sheet,
    SHEET("ops_summary_by_category", "Launchers by category.",
          tl_category_fields, op_sheet, .shares_of = TL_DIRECT_TIME "_ms", .argument = TL_TIES_BY_KEY),
    SHEET("ops_summary", "Launchers by name.",
          tl_op_name_fields, op_sheet, .shares_of = TL_DIRECT_TIME "_sum", .argument = TL_TIES_BY_KEY),
    SHEET("ops_unique_args", "Launchers by name, thread and arguments.",
          tl_op_args_fields, op_sheet, .shares_of = TL_DIRECT_TIME "_sum"),
    SHEET("ops_unique_args" TL_OVERLAP_SUFFIX, BY_OVERLAP,
          tl_op_args_fields, op_sheet, .shares_of = TL_DIRECT_TIME "_sum", .argument = TL_OWN_ORDER),
    &tl_unified_sheet,
    SHEET("diff_stats", "With `--against`: as in tl-diff.", NULL, compared_events),
    SHEET("unified_perf_summary" TL_OVERLAP_SUFFIX, BY_OVERLAP,
          tl_unified_fields, op_sheet, .shares_of = TL_KERNEL_TIME "_sum"),
    &tl_roofline_sheet,
    &tl_kernel_sheet,
    &tl_histogram_sheet,
    &tl_short_kernel_sheet,
    SHEET("coll_analysis", "Collectives by size and group.", tl_call_summary_fields, collectives, .needs = TL_WITH_COLLECTIVES),
    &tl_coverage_sheet,
    &tl_above_roofline_sheet,
    NULL,
};
/* clang-format on */

void tl_report_add_standard_sheets(tl_report *report) {
    bool all_ops = report->settings->op_set == TL_OPS_ALL;
    bool with_collectives = !report->settings->no_collectives && !report->serving &&
                            (tl_report_has_ops(report) || all_ops);
    tl_writer *writer = &report->writer;
    writer->features = (with_collectives ? TL_WITH_COLLECTIVES : 0) |
                       (all_ops ? TL_WITH_COVERAGE | TL_WITH_SUMMARY : 0);
    for (const tl_sheet_def *const *def = sheets; *def; def++)
        if (*def == &tl_roofline_sheet)
            tl_report_add_roofline_sheets(report);
        else if (tl_writer_offer(writer, *def))
            tl_writer_add(writer, *def, (*def)->make(*def, report));
    tl_writer_run(writer, tl_summary_sheets, &(tl_summary){report->account, &report->costs});
    tl_report_warn_of_failed_models(report);
}

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    tl_report_add_standard_sheets(report);
}

const tl_layout tl_layout_standard = {"standard", .write = write_sheets, .sheets = sheets};
