/* What the sheets make of a name: its category by a table, and its shorter forms. */
#ifndef TL_REPORT_NAMES_H
#define TL_REPORT_NAMES_H

#include "report/report.h"

/* A kernel belongs to the first category that takes its name. A table ends with one that has
 * no parts and is not for communication, which takes any. */
typedef struct {
    const char *name;
    const char *const *parts; /* it takes a name that holds one of these */
    bool is_communication;    /* it takes what the account calls that, before any other */
} tl_name_category;

/* The place of a name's category in the table. */
uint32_t tl_category_of_name(const tl_name_category *categories, bool exact_case, tl_text name);

/* Remembers the category of each label. The holder frees it. */
typedef struct {
    const tl_name_category *categories;
    bool exact_case;
    /* Private. */
    tl_map known;
} tl_classifier;

uint32_t tl_classify(tl_classifier *classifier, const tl_report *report, uint32_t node,
                     tl_id label);
void tl_classifier_free(tl_classifier *classifier);

/* What these give lies in `name` or replaces the content of `scratch`. The second leaves a name of
 * up to `longest` characters as it is, and follows the first `kept` of any other with `mark`. */
tl_text tl_without_digits(tl_text name, tl_buffer *scratch);
tl_text tl_abridged(tl_text name, size_t longest, size_t kept, const char *mark,
                    tl_buffer *scratch);

#endif
