#include "report/sheets.h"

#include "comm/analysis.h"

bool tl_report_has_ops(const tl_report *report) {
    return report->trace->kind_counts[TL_KIND_OP] && report->trace->gpu.count;
}

void tl_report_add_standard_sheets(tl_report *report) {
    tl_report_add_timeline(report);
    tl_report_add_launcher_sheets(report);
    tl_report_add_unified_sheets(report);
    tl_report_add_roofline_sheets(report);
    tl_report_add_kernel_sheets(report);
    bool collectives = !report->settings->no_collectives && !report->serving &&
                       (tl_report_has_ops(report) || report->costs.op_set == TL_OPS_ALL);
    if (tl_report_wants_optional(report, "coll_analysis", collectives))
        tl_report_add(report, tl_coll_analysis(report->trace));
    tl_report_add_coverage(report);
}
