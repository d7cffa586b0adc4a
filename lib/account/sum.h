/* tl-sum's job, and the sheet of any sums. */
#ifndef TL_ACCOUNT_SUM_H
#define TL_ACCOUNT_SUM_H

#include "account/load.h"
#include "account/sums.h"
#include "table/writer.h"

typedef struct {
    tl_words keys; /* each a list with commas; none means "work" */
    bool per_step, gpu_only;
    int64_t depth, top;
    tl_load_settings load;
    tl_account_settings account;
    tl_workload_settings workload;
    tl_filter_settings filter;
} tl_sum_settings;

bool tl_sum_run(tl_words files, const tl_sum_settings *settings, tl_error *error);

extern const tl_sheet_def *const tl_sum_sheets[];

/* The columns after the keys. Their items are the rows of finished sums. */
extern const tl_field tl_sum_figures[];

#endif
