/* tl-perf's job: the sheets of the layouts that the command line names. */
#ifndef TL_PERF_PERF_H
#define TL_PERF_PERF_H

#include "report/layout.h"

typedef struct {
    tl_words layout_names; /* none means the standard one */
    tl_report_settings report;
    tl_given_options given; /* the options of the report and of its layouts */
    /* Private. */
    tl_layout_use *layouts; /* every one, each with settings of its own; ends with a row of zeros */
    TL_VECTOR(tl_option_group) groups;
} tl_perf_settings;

/* The defaults of the report and of every layout. The caller frees them. */
tl_perf_settings tl_perf_settings_new(void);
void tl_perf_settings_free(tl_perf_settings *settings);

/* The options of the report and of its layouts, and then a program's own groups. The settings own
 * the list. */
const tl_option_group *tl_perf_option_groups(tl_perf_settings *settings,
                                             const tl_option_group *own);

bool tl_perf(tl_words files, tl_perf_settings *settings, tl_error *error);

/* The same into an empty book. */
bool tl_perf_book(tl_book *book, tl_words files, tl_perf_settings *settings, tl_error *error);

#endif
