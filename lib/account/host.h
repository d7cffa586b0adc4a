/* What each thread of the host is in at any time: which ranges, which phase, and whether it waits
 * for the GPU. */
#ifndef TL_ACCOUNT_HOST_H
#define TL_ACCOUNT_HOST_H

#include "account/account.h"

typedef struct tl_host tl_host;

typedef struct {
    uint32_t ranges;   /* those that are open, without step labels; TL_NONE for none */
    const char *phase; /* that a step label or a range gives; else NULL */
    bool blocked;
    int64_t until_ns; /* when this may next change */
} tl_host_state;

extern const char tl_forward[], tl_backward[], tl_optimizer[], tl_other_phase[];

/* The account owns it. */
tl_host *tl_host_of(tl_account *account);

/* Accepts NULL. */
void tl_host_free(tl_host *host);

/* An autograd thread also stands in the ranges of its process's main thread. */
tl_host_state tl_host_at(tl_host *host, uint32_t thread, int64_t time_ns);

/* The thread that launched an event, which for a grafted call is that of its replay; or TL_NONE. */
uint32_t tl_launching_thread(const tl_host *host, uint32_t event);

/* Of an autograd thread, the main thread of its process, if it has one; else the thread itself. */
uint32_t tl_leading_thread(const tl_host *host, uint32_t thread);

/* Whether autograd launched it. */
bool tl_is_backward(const tl_host *host, uint32_t event);

/* Whether some range or label gives a phase, and whether one says when the optimiser runs. */
bool tl_host_marks_phases(const tl_host *host);
bool tl_host_marks_optimizer(const tl_host *host);

/* False only if no event can be of the backward pass or the optimiser by what the host did. */
bool tl_host_may_train(const tl_host *host);

/* Takes the innermost from some ranges, and gives its name as an id of the trace's strings. */
tl_id tl_take_innermost_range(const tl_host *host, uint32_t *ranges);

#endif
