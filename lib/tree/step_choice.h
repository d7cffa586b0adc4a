/* --step, which means the same in every program: numbers such as 7, 7-9 or 7,9. */
#ifndef TL_TREE_STEP_CHOICE_H
#define TL_TREE_STEP_CHOICE_H

#include "base/options.h"

/* The steps from `first` to `last`, both included. */
typedef struct {
    int64_t first, last;
} tl_step_run;

/* All zeros is an empty list; the holder releases it. */
typedef TL_VECTOR(tl_step_run) tl_step_choice;

/* Appends the runs of each word, in order. A word of any other form is a usage error. */
bool tl_parse_step_choice(tl_words words, tl_step_choice *choice, tl_error *error);

static inline bool tl_step_run_holds(tl_step_run run, int64_t number) {
    return run.first <= number && number <= run.last;
}

bool tl_step_is_chosen(const tl_step_choice *choice, int64_t number);

#endif
