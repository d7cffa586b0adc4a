/* The sheets of the first screen: each GPU's step and its budget, the kinds of work, and the
 * phases. */
#ifndef TL_ACCOUNT_SUMMARY_H
#define TL_ACCOUNT_SUMMARY_H

#include "account/account.h"
#include "model/costs.h"
#include "table/writer.h"

/* Their context. */
typedef struct {
    tl_account *account;
    tl_costs *costs;
} tl_summary;

/* The feature of a writer that writes them unasked. */
enum { TL_WITH_SUMMARY = 1 << 30 };

extern const tl_sheet_def *const tl_summary_sheets[];

#endif
