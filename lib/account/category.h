/* The category of an op or a call. Its name or its tag settles that, or else what it launches. */
#ifndef TL_ACCOUNT_CATEGORY_H
#define TL_ACCOUNT_CATEGORY_H

#include "account/account.h"
#include "model/costs.h"

/* Of one that has no category by name and launches several kinds of work, as a graph does. */
#define TL_MIXED_CATEGORY "mixed"

/* Set the first two members; the holder frees it. */
typedef struct {
    const tl_account *account;
    tl_costs *costs;
    /* Private. By node: the event, of those that it launches itself, that gives its category. */
    uint32_t *telling_events;
} tl_op_categories;

void tl_op_categories_free(tl_op_categories *categories);

/* These are never absent. The texts last as long as the account and the costs. */
tl_text tl_op_category(tl_op_categories *categories, uint32_t node);

/* The same from what it launches alone. */
tl_text tl_launched_category(tl_op_categories *categories, uint32_t node);

/* Of a GPU event, given as a node, that no op's category applies to. */
tl_text tl_event_category(const tl_op_categories *categories, uint32_t event);

#endif
