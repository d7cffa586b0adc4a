/* How each sheet of a report is compared: what its rows are joined on, and what is subtracted. */
#ifndef TL_COMPARE_RECIPE_H
#define TL_COMPARE_RECIPE_H

#include "table/lookup.h"

typedef enum {
    TL_JOIN_BY_KEY,  /* one sheet, in the order of its key */
    TL_JOIN_BY_TIME, /* one sheet, by the baseline's first metric */
    TL_JOIN_SPLIT,   /* three sheets for each variant: rows in both, and in either alone */
    TL_JOIN_ROOFLINE /* the same, with the shared parameters as further keys */
} tl_join_style;

/* The lists hold the patterns of table/lookup.h. */
typedef struct {
    tl_join_style style;
    const tl_meaning *keys, *metrics;
    const tl_meaning *dropped, *dropped_from_variants, *hidden;
} tl_join_rules;

typedef struct {
    const char *group, *sheet;
    const tl_join_rules *rules;
    const char *short_name; /* in the names of the split sheets; NULL for the sheet's own */
} tl_recipe;

/* In the order of the output, and ending with a row of zeros. A recipe applies if the baseline has
 * its sheet, its first key and its first metric, and no earlier recipe does. */
extern const tl_recipe tl_recipes[];

/* The first row after the recipe's group, whose rows are adjacent. */
const tl_recipe *tl_next_group(const tl_recipe *recipe);

#endif
