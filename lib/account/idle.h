/* The time in which a GPU does nothing, and why. */
#ifndef TL_ACCOUNT_IDLE_H
#define TL_ACCOUNT_IDLE_H

#include "account/host.h"

typedef enum {
    TL_IDLE_HOST,    /* the next event's launch has not returned */
    TL_IDLE_BLOCKED, /* the same, but the host is itself waiting for the GPU: unexplained */
    TL_IDLE_QUEUED,  /* the next event is launched, or has no launch */
} tl_idle_cause;

/* A part of a gap in which nothing that it is labelled by changes. */
typedef struct {
    tl_interval time;
    tl_idle_cause cause;
    uint32_t gpu;
    uint32_t before, after; /* the events around the gap; TL_NONE at an edge of the window */
    const tl_step *step;    /* NULL if it lies in none */
    tl_host_state host;     /* unless the cause is TL_IDLE_QUEUED */
} tl_idle_time;

typedef void (*tl_take_idle)(void *context, const tl_idle_time *idle);

/* Gives the parts of a gap, in order. It may be one of a single stream. */
void tl_split_gap(tl_account *account, uint32_t gpu, tl_interval gap, uint32_t before,
                  uint32_t after, tl_take_idle take, void *context);

/* Gives all of a GPU's idle time in the account's window, in order. */
void tl_each_idle(tl_account *account, uint32_t gpu, tl_take_idle take, void *context);

/* The length of all that. */
int64_t tl_idle_ns(const tl_account *account, const tl_gpu_account *gpu);

#endif
