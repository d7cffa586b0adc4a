/* What tl-report has been asked to do. */
#ifndef TL_PERF_JOB_H
#define TL_PERF_JOB_H

#include "perf/perf.h"

/* A form of report, and the renderer that writes it. */
typedef struct {
    unsigned type;              /* of file (base/suffix.h); 0 for a folder */
    const char *const *command; /* all but the report's name */
    bool (*write)(tl_book *book, const char *path, tl_error *error);
} tl_report_form;

typedef struct {
    tl_perf_settings perf;
    const char *filter; /* a user's program, or NULL */
    bool dry_run, quiet;
    /* The options of each stage as they were given, for a dry run to print. */
    tl_given_options parse_options, tree_options;
    /* Set by tl_report_job_settle(). */
    const tl_report_form *form;
    bool has_usual_layouts;
    tl_arena arena;
} tl_report_job;

#endif
