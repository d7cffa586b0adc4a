#include "report/layout.h"

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    tl_report_wants(report, "phase_summary");
}

const tl_layout tl_layout_phases = {"phases", .write = write_sheets};
