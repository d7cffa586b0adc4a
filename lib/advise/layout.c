/* tl-advise's findings and the steps, for a report that is made in the same pass. */
#include "report/layout.h"

#include "advise/advice.h"
#include "path/waits.h"

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    bool findings = tl_writer_offer(&report->writer, &tl_findings_def);
    bool steps = tl_writer_offer(&report->writer, &tl_steps_def);
    if (!findings && !steps)
        return;
    tl_waits waits;
    tl_waits_open(&waits, report->account);
    if (findings) {
        tl_advice advice;
        tl_advice_open(&advice, report, waits.causes);
        tl_writer_add(&report->writer, &tl_findings_def,
                      tl_findings_def.make(&tl_findings_def, &advice));
        tl_advice_close(&advice);
    }
    if (steps) {
        tl_steps compared = tl_steps_of(&waits);
        tl_writer_add(&report->writer, &tl_steps_def, tl_steps_sheet(&compared));
        TL_RELEASE(compared);
    }
    tl_waits_close(&waits);
}

const tl_layout tl_layout_findings = {"findings", .write = write_sheets};
