/* Where the time of one run goes, with its spread over the steps: what diffs and gates compare.
 * A report keeps it in the sheet step_times. */
#ifndef TL_ACCOUNT_TOTALS_H
#define TL_ACCOUNT_TOTALS_H

#include "account/account.h"
#include "model/costs.h"
#include "table/field.h"

#define TL_TOTAL "total"
#define TL_BUSY "busy"
#define TL_IDLE "idle"

/* The ways to divide a step. The budget has the three names above; a selection has only "busy". A
 * serving phase's time is that of its own steps. */
typedef enum {
    TL_PER_BUDGET,
    TL_PER_WORK,
    TL_PER_PHASE,
    TL_PER_CATEGORY,
    TL_PER_OP,
    TL_DIVISION_COUNT
} tl_division;

extern const char *const tl_division_names[TL_DIVISION_COUNT];

typedef struct {
    tl_text name;
    tl_text work; /* of an op, which is a part for each kind of work that it launches */
    double time_ns, calls;
    double error_ns; /* the standard error of the time; NaN without two steady steps */
} tl_part;

/* Parts in order of first appearance. */
typedef struct {
    tl_part *items;
    size_t count, capacity;
    tl_strings keys;
    tl_buffer key;
} tl_parts;

/* Adds to the part of this name and work, and returns its place. */
uint32_t tl_parts_add(tl_parts *parts, tl_part part);
void tl_parts_free(tl_parts *parts);

/* It owns its text. All zeros is an empty one. Its figures are sums over the GPUs, until
 * tl_run_totals_divide() makes them means. GPUs wait for each other, so their errors add up too. */
typedef struct {
    tl_parts parts[TL_DIVISION_COUNT];
    size_t gpu_count;
    int64_t steps; /* 0 if the figures are those of a whole window */
} tl_run_totals;

/* With `per_step`, the means of the steady steps, where there are steps. */
void tl_run_totals_add(tl_run_totals *totals, tl_account *account, tl_costs *costs, bool per_step);
void tl_run_totals_divide(tl_run_totals *totals, double divisor);
void tl_run_totals_free(tl_run_totals *totals);

/* A part of the budget; NaN if there is none. */
double tl_budget_part_ns(const tl_run_totals *totals, const char *name);

/* The sheet's columns, in the order of its fields. Its `make` takes a tl_summary. */
enum {
    TL_TIMES_LEVEL,
    TL_TIMES_NAME,
    TL_TIMES_WORK,
    TL_TIMES_CALLS,
    TL_TIMES_TIME,
    TL_TIMES_ERROR,
    TL_TIMES_STEPS,
    TL_TIMES_GPUS,
    TL_TIMES_COLUMNS
};

extern const tl_sheet_def tl_step_times_def;

#endif
