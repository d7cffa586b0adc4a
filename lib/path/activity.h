/* How busy each stream is over time, in a few hundred bins, for a picture. */
#ifndef TL_PATH_ACTIVITY_H
#define TL_PATH_ACTIVITY_H

#include "account/account.h"
#include "table/field.h"

extern const tl_sheet_def tl_activity_def;

/* A row for each bin in which a stream did anything. Times count from the
 * first GPU event. The caller frees it. */
tl_sheet *tl_activity_sheet(const tl_account *account);

#endif
