/* The whole job of tl-compare: read the reports, then join their sheets or hold them to rules. */
#ifndef TL_COMPARE_COMPARE_H
#define TL_COMPARE_COMPARE_H

#include "report/layout.h"

typedef struct {
    tl_filter_settings filter;
    tl_words baselines;    /* none if the first file is the only one */
    tl_words names, steps; /* none, or one for each report */
    tl_words groups;       /* none for the usual ones */
    tl_words rules;
    int64_t top; /* rows of diff_ops; negative for the usual number */
    /* For the reports that are made of traces. */
    tl_account_settings account;
    const char *layout;
    const tl_layout *const *known_layouts; /* which that is one of */
    int op_set;                            /* a tl_op_set */
} tl_compare_settings;

/* Besides these it writes the answer, diff_waterfall and diff_ops of tl-diff. */
extern const tl_sheet_def *const tl_compare_sheets[];

/* A breached rule is a failure with the status TL_EXIT_GATE, which comes once all is written.
 * One that cannot be judged is a plain failure. */
bool tl_compare(tl_words files, const tl_compare_settings *settings, tl_error *error);

#endif
