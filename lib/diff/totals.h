/* Where the time of one run went: its total, its idle time, and the GPU time of each category and
 * each op. It owns its text. All zeros is an empty one. */
#ifndef TL_DIFF_TOTALS_H
#define TL_DIFF_TOTALS_H

#include "account/account.h"

/* The category of the collectives' time that no computation hides. */
#define TL_EXPOSED_COMM "communication"

typedef struct {
    tl_text name;
    tl_text category; /* of an op */
    int64_t time_ns, count;
} tl_part;

/* Parts in order of first appearance. */
typedef struct {
    tl_part *items;
    size_t count, capacity;
    tl_strings keys;
    tl_buffer key;
} tl_parts;

typedef struct {
    const char *label; /* borrowed: what sentences call the run */
    int64_t total_ns, idle_ns;
    tl_parts categories, ops;
} tl_run_totals;

/* Adds to the part of this name and category, and returns its place. */
uint32_t tl_parts_add(tl_parts *parts, tl_part part);

void tl_parts_free(tl_parts *parts);

/* The figures are those of gpu_timeline, ops_summary_by_category and ops_summary, but that a
 * kernel which no op launched stands for itself. */
void tl_run_totals_of_trace(tl_run_totals *totals, const tl_account *account);

void tl_run_totals_free(tl_run_totals *totals);

#endif
