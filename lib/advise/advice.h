/* The advice on one source: its findings in three tiers, and what they are drawn from.
 * It borrows the report, whose trace was read with `marks` and `waits`, and owns the rest. */
#ifndef TL_ADVISE_ADVICE_H
#define TL_ADVISE_ADVICE_H

#include "advise/finding.h"
#include "advise/traits.h"
#include "path/waits.h"
#include "report/fields.h"

/* Above this percent of its roofline, an op's model or the GPU's figures are wrong. */
enum { TL_MOST_EFFICIENCY = 110 };

/* A row of unified_perf_summary. */
typedef struct {
    tl_span instances;
    const tl_instance *first;
    tl_id category;   /* in the advice's `categories` */
    int64_t time_ns;  /* of its kernels */
    int64_t host_ns;  /* of its ops */
    double spread;    /* the deviation of its instances' times, over their mean */
    double roofline;  /* the mean percent of it that they reach; or NaN */
    double second_ns; /* its time in the second trace; or NaN */
    double efficiency;
    tl_traits traits; /* of all its kernels */
    tl_score score;
    bool quantified, capped;
} tl_row;

typedef struct {
    tl_text name;
    int64_t time_ns, second_ns, row_count;
    tl_score score; /* of its quantified findings; all zeros if it has none */
} tl_category;

typedef struct {
    tl_report *report;
    const tl_trace *trace;
    const tl_instances *instances;
    tl_instance_reader reader;
    tl_report second; /* of the second trace, for its categories; else all zeros */
    tl_waits waits;
    tl_steps steps;
    tl_budget times, second_times;
    int64_t host_floor_ns; /* 0 for a trace without steps */

    TL_VECTOR(tl_row) rows;
    TL_VECTOR(tl_category) categories;
    TL_VECTOR(tl_finding) findings; /* the best first, once it is open */

    tl_trait_cache traits;
    uint32_t *owners;   /* by a GPU event's place: its instance, or TL_NONE */
    uint32_t *fused_by; /* by place: the priority of its fusion finding, or 0 */
    tl_groups row_groups;
    tl_strings category_names;
    tl_buffer text; /* the sentence that is being made */
    tl_arena arena;
} tl_advice;

/* It must not move while it is open. */
void tl_advice_open(tl_advice *advice, tl_report *report);
void tl_advice_close(tl_advice *advice);

/* The `make` of each takes the advice. */
extern const tl_sheet_def tl_findings_def, tl_difference_def;

static inline double tl_share_of_total(const tl_advice *advice, double time_ns) {
    return 100 * tl_ratio(time_ns, (double)advice->times.total_ns);
}

/* The instance that owns a GPU event; or NULL. */
static inline const tl_instance *tl_owner_of(const tl_advice *advice, uint32_t event) {
    uint32_t owner = advice->owners[tl_node_at(advice->trace, event)->first_gpu];
    return owner == TL_NONE ? NULL : &advice->instances->items[owner];
}

static inline tl_text tl_row_name(const tl_advice *advice, const tl_row *row) {
    return tl_report_label(advice->report, row->first->name);
}

/* rows.c */
void tl_list_rows(tl_advice *advice);
tl_bound tl_row_bound(const tl_row *row);

/* The time of a row's kernels that have a trait. */
int64_t tl_row_time_with(tl_advice *advice, const tl_row *row, tl_traits trait);

/* categories.c. The best scores first, then the other large categories. The caller releases the
 * list. */
tl_indices tl_rank_categories(const tl_advice *advice);

/* The category with the most time in the first or the second trace; NULL if there is none. */
const tl_category *tl_heaviest_category(const tl_advice *advice, bool of_second);

/* The sheet "difference", whose rows but the last add up to the last. The caller frees it. */
tl_sheet *tl_difference_sheet(const tl_advice *advice);

/* Each tier appends its findings in order. Fusion goes before compute, which refers to it. */
void tl_find_fusion(tl_advice *advice);
void tl_find_compute(tl_advice *advice);
void tl_find_system(tl_advice *advice);

/* remedies.c. Sets the cause and the remedy of a compute finding. */
void tl_prescribe(tl_advice *advice, tl_finding *finding);

/* warnings.c. Appends #warning lines: reasons to doubt the findings, beyond those that the trace
 * carries. */
void tl_put_advice_warnings(tl_buffer *lines, tl_advice *advice);

#endif
