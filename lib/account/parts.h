/* The passes of tl_account_open(), in order. Only lib/account includes this. */
#ifndef TL_ACCOUNT_PARTS_H
#define TL_ACCOUNT_PARTS_H

#include "account/account.h"

/* streams.c. The GPUs and streams, and each event's stream, launch and own time. */
void tl_account_find_streams(tl_account *account);

/* classify.c. Each event's work and class, op and launcher. */
void tl_account_classify(tl_account *account, tl_trace *trace, const tl_kernel_rules *rules);

/* periods.c. Each GPU's steps, each event's step, and the window. */
void tl_account_find_periods(tl_account *account);

/* budget.c. Where the shares go once the account, or a view of it, asks for them. */
struct tl_shares *tl_shares_new(void);
void tl_shares_free(struct tl_shares *shares);

#endif
