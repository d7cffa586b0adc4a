#include "report/layout.h"

#include "path/waits.h"

static bool prepare(void *settings, tl_report_plan *plan, tl_error *error) {
    (void)settings;
    (void)error;
    plan->content.marks = plan->content.waits = true;
    return true;
}

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    if (!tl_report_wants(report, "steps"))
        return;
    tl_waits waits;
    tl_waits_open(&waits, report->trace);
    tl_steps steps = tl_steps_of(&waits);
    tl_report_add(report, tl_steps_sheet(&steps));
    TL_RELEASE(steps);
    tl_waits_close(&waits);
}

const tl_layout tl_layout_findings = {"findings", .prepare = prepare, .write = write_sheets};
