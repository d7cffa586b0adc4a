/* The small streams that stand for a rank's trace in the report of a job. */
#include "account/summary.h"
#include "comm/digest.h"
#include "report/job/reader.h"
#include "report/layout.h"

extern const tl_layout tl_layout_findings;

static void write_digest(tl_report *report, const void *settings) {
    (void)settings;
    bool wanted = false;
    for (const tl_sheet_def *const *def = tl_digest_sheets; *def; def++)
        wanted |= tl_writer_offer(&report->writer, *def);
    if (!wanted || report->account->is_capture)
        return;
    tl_digest digest =
        tl_digest_of(report->account, &report->costs,
                     (tl_digest_settings){report->trace->rank, .has_replicas = true});
    tl_writer_run(&report->writer, tl_digest_sheets, &digest);
    tl_digest_free(&digest);
}

static void write_job(tl_report *report, const void *settings) {
    tl_summary summary = {report->account, &report->costs};
    for (const tl_sheet_def *const *def = tl_summary_sheets; *def; def++) {
        report->writer.features = tl_is_brief_sheet(tl_text_of((*def)->name)) ? TL_WITH_SUMMARY : 0;
        tl_writer_run(&report->writer, (const tl_sheet_def *[]){*def, NULL}, &summary);
    }
    tl_layout_findings.write(report, NULL);
    write_digest(report, settings);
}

const tl_layout tl_layout_digest = {"digest", .write = write_digest, .sheets = tl_digest_sheets};
const tl_layout tl_layout_job = {"job", .write = write_job};
