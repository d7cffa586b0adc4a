/* tl-advise's findings and the steps, for a report that is made in the same pass. */
#include "report/layout.h"

#include "advise/advice.h"
#include "path/waits.h"

struct tl_advised {
    tl_waits waits;
    tl_advice advice; /* all zeros until it is asked for */
};

static void free_advised(struct tl_advised *advised) {
    if (advised->advice.seen.report)
        tl_advice_close(&advised->advice);
    tl_waits_close(&advised->waits);
    free(advised);
}

static tl_waits *waits_of(tl_report *report) {
    if (!report->advised) {
        report->advised = TL_NEW(struct tl_advised, 1);
        report->free_advised = free_advised;
        tl_waits_open(&report->advised->waits, report->account);
    }
    return &report->advised->waits;
}

tl_advice *tl_report_advice(tl_report *report) {
    const tl_causes *causes = waits_of(report)->causes;
    if (!report->advised->advice.seen.report)
        tl_advice_open(&report->advised->advice, report, causes, (tl_job_gain){0});
    return &report->advised->advice;
}

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    if (tl_writer_offer(&report->writer, &tl_findings_def))
        tl_writer_add(&report->writer, &tl_findings_def,
                      tl_findings_def.make(&tl_findings_def, tl_report_advice(report)));
    if (tl_writer_offer(&report->writer, &tl_steps_def))
        tl_writer_add(&report->writer, &tl_steps_def,
                      tl_waits_sheet(waits_of(report), &tl_steps_def));
}

const tl_layout tl_layout_findings = {"findings", .write = write_sheets};
