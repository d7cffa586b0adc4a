/* The passes of tl_account_open(), and what views share. Only lib/account includes this. */
#ifndef TL_ACCOUNT_PARTS_H
#define TL_ACCOUNT_PARTS_H

#include <pthread.h>

#include "account/budget.h"
#include "account/host.h"

/* streams.c. The GPUs and streams, and each event's stream and launch. */
void tl_account_find_streams(tl_account *account);

/* streams.c. Each GPU's events, and their own times. */
void tl_account_find_own_times(tl_account *account);

/* periods.c. Each GPU's steps, each event's step, and the window. */
void tl_account_find_periods(tl_account *account);

/* classify.c. Each event's work and class, op and launcher, and the labels. Those two passes read
 * nothing that this writes, nor the other way round. */
void tl_account_classify(tl_account *account, tl_trace *trace, const tl_kernel_rules *rules);

/* What is worked out once the account, or a view of it, asks. Each is NULL until then. */
struct tl_derived {
    pthread_mutex_t shares_lock, host_lock;
    tl_share *shares;
    tl_host *host;
};

#endif
