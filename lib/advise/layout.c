/* tl-advise's findings and the steps, for a report that is made in the same pass. */
#include "report/layout.h"

#include "advise/advice.h"

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    bool findings = tl_report_wants(report, "findings");
    bool steps = tl_report_wants(report, "steps");
    if (!findings && !steps)
        return;
    tl_advice advice;
    tl_advice_open(&advice, report);
    if (findings)
        tl_report_add(report, tl_findings_sheet(&advice));
    if (steps)
        tl_report_add(report, tl_steps_sheet(&advice.steps));
    tl_advice_close(&advice);
}

const tl_layout tl_layout_findings = {"findings", .write = write_sheets};
