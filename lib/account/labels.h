/* The labels of GPU events and of idle time. Each is a key of tl-sum, and most are a tag that
 * tl-model writes and that a user's filter may set. */
#ifndef TL_ACCOUNT_LABELS_H
#define TL_ACCOUNT_LABELS_H

#include "account/idle.h"
#include "model/costs.h"

typedef enum {
    TL_LABEL_CLASS,
    TL_LABEL_WORK,
    TL_LABEL_CATEGORY,
    TL_LABEL_STEP,
    TL_LABEL_PHASE,
    TL_LABEL_RANGE,
    TL_LABEL_MODULE,
    TL_LABEL_LAYER,
    TL_LABEL_OP,
    TL_LABEL_KERNEL,
    TL_LABEL_STREAM,
    TL_LABEL_GPU,
    TL_LABEL_RANK,
    TL_LABEL_COLLECTIVE,
    TL_LABEL_GROUP,
    TL_LABEL_RULE,
    TL_LABEL_WAIT,
    TL_LABEL_COUNT
} tl_label;

const char *tl_label_name(tl_label label);

/* TL_LABEL_COUNT if there is none of that name. */
tl_label tl_label_named(tl_text name);

/* Whether tl-model writes it. The others are fields of the line, or tags of tl-tree. */
bool tl_label_is_tag(tl_label label);

/* Whether it may differ between parts of one GPU's idle time. */
bool tl_label_divides_idle(tl_label label);

/* Whether it is found from Python frames, where a trace has them. */
static inline bool tl_label_reads_frames(tl_label label) {
    return label == TL_LABEL_MODULE || label == TL_LABEL_LAYER;
}

/* Whether only the host's events can give it. */
static inline bool tl_label_needs_host(tl_label label) {
    return label == TL_LABEL_PHASE || label == TL_LABEL_RANGE || label == TL_LABEL_MODULE ||
           label == TL_LABEL_OP || label == TL_LABEL_WAIT;
}

typedef struct tl_labeller tl_labeller;

/* It borrows both. `depth` keeps so many of the outermost ranges; 0 keeps all. */
tl_labeller *tl_labeller_open(tl_account *account, tl_costs *costs, size_t depth);
void tl_labeller_close(tl_labeller *labeller);

/* Both give an id in the account's `labels`, or TL_NONE where the label does not apply. */
tl_id tl_label_of(tl_labeller *labeller, tl_label label, uint32_t event);
tl_id tl_idle_label_of(tl_labeller *labeller, tl_label label, const tl_idle_time *idle);

#endif
