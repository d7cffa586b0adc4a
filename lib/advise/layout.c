/* tl-advise's findings and the steps, for a report that is made in the same pass. */
#include "report/layout.h"

#include "advise/advice.h"
#include "base/task.h"
#include "path/waits.h"
#include "whatif/ranks.h"

/* The advice has an account and a report of its own, so that it can be worked out on another thread
 * while the sheets before it are made. */
struct tl_advised {
    tl_account account;
    tl_report report;
    tl_task search, task; /* the first finds the causes, and the second ends it */
    tl_causes *causes;    /* NULL until they are asked for */
    tl_advice advice;     /* all zeros until then */
};

static void free_advised(struct tl_advised *advised) {
    tl_task_abandon(&advised->task);
    tl_task_abandon(&advised->search);
    if (advised->advice.seen.report)
        tl_advice_close(&advised->advice);
    if (advised->causes)
        tl_causes_close(advised->causes);
    tl_report_free(&advised->report);
    tl_account_close(&advised->account);
    tl_free(advised);
}

static const tl_causes *causes_of(struct tl_advised *advised) {
    if (!advised->causes)
        advised->causes = tl_settle_linked(tl_causes_add(NULL, &advised->account));
    return advised->causes;
}

static void find_causes(void *advised, tl_error *error) {
    (void)error;
    causes_of(advised);
}

static void advise(void *context, tl_error *error) {
    struct tl_advised *advised = context;
    tl_task_finish(&advised->search, error);
    advised->report.error = error;
    const tl_causes *causes = causes_of(advised);
    tl_advice_open(&advised->advice, tl_evidence_of(&advised->report), causes, (tl_job_gain){0});
}

static struct tl_advised *advised_of(tl_report *report) {
    if (!report->advised) {
        struct tl_advised *advised = report->advised = TL_NEW(struct tl_advised, 1);
        report->free_advised = free_advised;
        advised->account = tl_account_view(report->account);
        advised->report = tl_report_afresh(report, &advised->account);
        advised->task = (tl_task){advise, advised};
    }
    return report->advised;
}

tl_advice *tl_report_advice(tl_report *report) {
    struct tl_advised *advised = advised_of(report);
    tl_task_finish(&advised->task, report->error);
    advised->report.error = report->error;
    return &advised->advice;
}

/* A frame that launches nothing may still be where the GPU's time is lost. */
void tl_plan_findings(tl_report_plan *plan) {
    plan->content.idle |= plan->settings->frames;
}

static bool prepare(void *settings, tl_report_plan *plan, tl_error *error) {
    (void)settings, (void)error;
    tl_plan_findings(plan);
    return true;
}

/* A second trace has only one account, which the other layouts use. */
static void begin(tl_report *report) {
    if (!tl_writer_wants(&report->writer, &tl_findings_def) || report->second ||
        !tl_may_use_threads(report->settings->load.parse.threads))
        return;
    struct tl_advised *advised = advised_of(report);
    /* A whole report needs the unified instances too, so it finds them beside the causes. */
    if (tl_report_has_ops(report) && !report->writer.patterns.count) {
        advised->search = (tl_task){find_causes, advised};
        tl_task_start(&advised->search);
        tl_report_lend_unified(report, &advised->report);
    }
    tl_task_start(&advised->task);
}

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    if (tl_writer_offer(&report->writer, &tl_findings_def))
        tl_writer_add(&report->writer, &tl_findings_def,
                      tl_findings_def.make(&tl_findings_def, tl_report_advice(report)));
    if (tl_writer_offer(&report->writer, &tl_steps_def))
        tl_writer_add(&report->writer, &tl_steps_def,
                      tl_steps_sheet(causes_of(advised_of(report))));
}

const tl_layout tl_layout_findings = {"findings", .prepare = prepare, .write = write_sheets,
                                      .begin = begin};
