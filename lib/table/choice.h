/* --sheet, which means the same in every program: a name, in which * and ? are wildcards. */
#ifndef TL_TABLE_CHOICE_H
#define TL_TABLE_CHOICE_H

#include "base/buffer.h"
#include "base/options.h"

/* Fills a tl_words. */
extern const tl_option tl_sheet_options[];

bool tl_sheet_is_chosen(tl_words patterns, const char *name);

/* Appends the places of the names that the patterns choose: each once, in the patterns' order. A
 * pattern that chooses none is a usage error, whose message lists the names. */
bool tl_choose_sheets(tl_words patterns, tl_words names, tl_indices *chosen, tl_error *error);

/* That error. Always false. */
bool tl_fail_no_sheet(const char *pattern, tl_words names, tl_error *error);

/* Appends the names with commas between them, or "none". */
void tl_put_names(tl_buffer *buffer, tl_words names);

#endif
