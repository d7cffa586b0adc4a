/* The headline figures of a report, whichever profiler it came from: how the GPU's time divides,
 * and what takes most of it. Summaries and charts are drawn from these. */
#ifndef TL_RENDER_OVERVIEW_H
#define TL_RENDER_OVERVIEW_H

#include "table/lookup.h"

typedef enum {
    TL_PART_COMPUTE,
    TL_PART_COMM,
    TL_PART_MEMCPY,
    TL_PART_IDLE,
    TL_PART_COUNT
} tl_time_part;

extern const char *const tl_time_part_names[TL_PART_COUNT];
extern const tl_role tl_time_part_roles[TL_PART_COUNT];

/* The part that a row of gpu_timeline belongs to; TL_PART_COUNT if it is a sum of others. */
tl_time_part tl_time_part_of(tl_text type);

/* One block of gpu_timeline: that of a rank, a GPU or one side of a comparison. */
typedef struct {
    tl_text label;                 /* empty if it is the only one */
    double time_us[TL_PART_COUNT]; /* NaN for a part that the profiler does not tell */
    double total_us;
} tl_time_split;

/* The holder frees it. */
typedef struct {
    TL_VECTOR(tl_time_split) blocks; /* none if the book has no gpu_timeline */
    tl_strings labels;
} tl_breakdown;

tl_breakdown tl_breakdown_of(const tl_book *book);
void tl_breakdown_free(tl_breakdown *breakdown);

typedef enum { TL_RANK_CATEGORIES, TL_RANK_OPS, TL_RANK_KERNELS, TL_RANK_PHASES } tl_ranking_kind;

/* The sheets that list them, in the reports of one profiler or another. */
#define TL_CATEGORY_SHEETS                                                                         \
    "ops_summary_by_category", "kernel_launchers_summary_by_category",                             \
        "kernel_summary_by_category", "category_summary"
#define TL_OP_SHEETS "ops_summary", "kernel_launchers_summary"

/* The columns of a sheet that gives the GPU time of each name. */
typedef struct {
    const tl_sheet *sheet; /* NULL if there is no such sheet */
    uint32_t name, time, count;
    const char *noun; /* of a ranking: "category", "op", "kernel" or "phase" */
} tl_totals;

/* `sheet` may be NULL. Of a time that it has in two units, the milliseconds are taken. */
tl_totals tl_totals_of(const tl_sheet *sheet);

/* Kernels stand in for ops where a profiler records none. */
tl_totals tl_ranking_source(const tl_book *book, tl_ranking_kind what);

/* The columns of a ranking. */
enum { TL_RANKING_NAME, TL_RANKING_TIME_US, TL_RANKING_COUNT, TL_RANKING_SHARE };

/* A new sheet with a row for each name, by time descending. It is named by the noun. NULL if the
 * book has no such list. */
tl_sheet *tl_ranking_of(const tl_book *book, tl_ranking_kind what);

/* Whether this is a sheet named "answer" with one column, whose rows are sentences. */
bool tl_is_answer(const tl_sheet *sheet);

/* The book's answer, and its findings; NULL if it has none. */
const tl_sheet *tl_answer_of(const tl_book *book);
const tl_sheet *tl_findings_of(const tl_book *book);

/* Whether this is the sheet of an op family, such as GEMM, but not GEMM_kl_overlap. */
bool tl_is_family_sheet(const tl_sheet *sheet);

/* Appends "rank 3, GPU 1" or the like: what tells a row from those of other sources and devices. */
void tl_put_row_origin(tl_buffer *buffer, const tl_sheet *sheet, size_t row);

/* How many of those the rows have. */
size_t tl_count_origins(const tl_sheet *sheet);

#endif
