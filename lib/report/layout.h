/* A layout is a set of sheets made from the node table, with options of its own.
 *
 * perf/layouts.c lists those that a user can name. A program may also bring its own. */
#ifndef TL_REPORT_LAYOUT_H
#define TL_REPORT_LAYOUT_H

#include "report/report.h"
#include "table/book.h"

/* What a report reads, which a layout may widen. */
typedef struct {
    tl_report_settings *settings;
    tl_trace_content content; /* `frames` is taken from the settings */
} tl_report_plan;

typedef struct {
    const char *name;
    const char *title;        /* above its options in the help */
    const tl_option *options; /* NULL for none */
    const void *defaults;     /* of the settings that they fill; NULL for zeros */
    size_t settings_size;
    /* May be NULL. Checks the options and widens the plan, before anything is read. */
    bool (*prepare)(void *settings, tl_report_plan *plan, tl_error *error);
    /* Adds its sheets for one source; a failure goes to report->error. */
    void (*write)(tl_report *report, const void *settings);
    const tl_sheet_def *const *sheets; /* for the manual */
    /* May be NULL. Starts work that goes on while the layouts before it write. */
    void (*begin)(tl_report *report);
} tl_layout;

typedef struct {
    const tl_layout *layout;
    void *settings;
} tl_layout_use;

extern const tl_layout tl_layout_standard;

/* The layout with its default settings, which the caller frees. */
tl_layout_use tl_layout_use_new(const tl_layout *layout);

/* The place in a list that ends with NULL; or NULL, with a usage error that lists the names. */
const tl_layout *const *tl_find_layout(const tl_layout *const *layouts, const char *name,
                                       tl_error *error);

/* Reads each source of the files, and writes a source of sheets for it: its facts, then the sheets
 * of each layout. `layouts` ends with a row of zeros. The caller opens and closes the output. */
bool tl_report_run(tl_words files, tl_report_settings *settings, const tl_layout_use *layouts,
                   tl_output *output, tl_error *error);

/* The same into an empty book, but a file that is a report already is read as it is. The
 * sources of a job become one report (report/job/reader.h). */
bool tl_report_into_book(tl_book *book, tl_words files, tl_report_settings *settings,
                         const tl_layout_use *layouts, tl_error *error);

/* The same for layouts with their default settings. NULL for the list means the standard one. */
bool tl_read_book(tl_book *book, tl_words files, tl_report_settings settings,
                  const tl_layout *const *layouts, tl_error *error);

#endif
