/* Where the time of a GPU goes. At each instant it is computing, else communicating, else copying,
 * else idle. GPUs are never pooled: a figure for several is their mean. */
#ifndef TL_ACCOUNT_BUDGET_H
#define TL_ACCOUNT_BUDGET_H

#include "account/account.h"

/* Of some events of one GPU, which are in the order of its `events`. */
tl_budget tl_budget_of(const tl_account *account, tl_span events, tl_interval window);

/* Of any GPU events, given as nodes, from their first start to their last end. `class_of` replaces
 * the account's classes, and may be NULL. */
typedef tl_gpu_class (*tl_class_of)(const tl_node *event);
tl_budget tl_budget_of_nodes(const tl_account *account, tl_span nodes, tl_class_of class_of);

static inline tl_span tl_gpu_events(const tl_gpu_account *gpu) {
    return (tl_span){gpu->events.items, gpu->events.count};
}

/* Sets the budget of each step. */
void tl_measure_steps(const tl_account *account, tl_gpu_account *gpu);

/* The mean over a GPU's steady steps; without steps, the budget of the whole window. */
tl_budget tl_steady_budget(const tl_account *account, const tl_gpu_account *gpu);

/* The mean of `count` budgets, from their sum. Its parts still add up. */
void tl_budget_add(tl_budget *sum, const tl_budget *more);
tl_budget tl_budget_mean(tl_budget sum, size_t count);

/* An instant is shared equally among the events of its class that are in their own time. */
typedef struct {
    double wall_ns;
    double steady_ns; /* the part that lies in steady steps */
} tl_share;

/* By event. The account owns the array. */
const tl_share *tl_shares_of(tl_account *account);

#endif
