/* How each sheet of a report is compared: what its rows are joined on, and what is subtracted. */
#ifndef TL_COMPARE_RECIPE_H
#define TL_COMPARE_RECIPE_H

#include <stddef.h>

typedef enum {
    TL_JOIN_BY_KEY,  /* one sheet, in the order of its key */
    TL_JOIN_BY_TIME, /* one sheet, by the baseline's first metric */
    TL_JOIN_SPLIT,   /* three sheets for each variant: rows in both, and in either alone */
    TL_JOIN_ROOFLINE /* the same, with the shared "param:" columns as further keys */
} tl_join_style;

/* Lists end with NULL. Those of columns to drop or hide hold patterns. */
typedef struct {
    tl_join_style style;
    const char *const *keys, *const *metrics;
    const char *const *dropped, *const *dropped_from_variants, *const *hidden;
} tl_join_rules;

typedef struct {
    const char *group, *sheet;
    const tl_join_rules *rules;
    const char *short_name; /* in the names of the split sheets; NULL for the sheet's own */
} tl_recipe;

/* In the order of the output, and ending with a row of zeros. A recipe applies if the baseline has
 * its sheet, its first key and its first metric. */
extern const tl_recipe tl_recipes[];

/* The first row after the recipe's group, whose rows are adjacent. */
const tl_recipe *tl_next_group(const tl_recipe *recipe);

#endif
