/* The sheets that one recipe makes of the reports. */
#ifndef TL_COMPARE_TABULATE_H
#define TL_COMPARE_TABULATE_H

#include "compare/recipe.h"
#include "compare/report.h"

/* The report's sheet, if it has what the recipe needs; else NULL. */
const tl_sheet *tl_recipe_sheet(const tl_recipe *recipe, const tl_saved_report *report);

/* Adds the sheets to `result`, with a fact for each that has columns to hide. A report that lacks
 * the recipe's sheet has no rows. */
bool tl_tabulate(const tl_recipe *recipe, const tl_saved_reports *reports, tl_book *result,
                 tl_error *error);

#endif
