/* The performance report of one source while it is made: the node table, what is derived from it,
 * and the output. Derived things are worked out when first asked for, and belong to the report. */
#ifndef TL_REPORT_REPORT_H
#define TL_REPORT_REPORT_H

#include "account/category.h"
#include "account/timeline.h"
#include "base/sort.h"
#include "report/instance.h"
#include "report/settings.h"
#include "stream/fault.h"
#include "table/writer.h"

typedef struct tl_report {
    const tl_report_settings *settings;
    const tl_trace *trace;
    tl_account *account;
    const tl_trace *second; /* with --against; else NULL */
    tl_account *second_account;
    struct tl_comparison *comparison; /* of the two: see diff/comparison.h */
    const tl_gpu *gpu;                /* NULL for no roofline */
    tl_costs costs;
    tl_strings labels; /* the names and categories of instances */
    bool serving;      /* the sheets are named and laid out as TraceLens's inference report */
    tl_output *output;
    tl_error *error;  /* once it holds a failure, no sheet is wanted or written */
    tl_writer writer; /* has the same output and error */
    /* Private. */
    tl_map label_of_name, label_of_category;
    tl_op_categories categories;
    uint32_t *nearest_modules;
    int64_t *subtree_ns;
    tl_instances launchers, unified;
    uint32_t *launcher_instances;
    tl_likes launcher_likes;
    bool has_unified, borrows_unified;
    tl_instances lent; /* the unified ones as they were lent; `unified` may borrow them too */
    struct tl_overlaps *overlaps;
    tl_intervals intervals;
    struct tl_advised *advised; /* see tl_report_advice() */
    void (*free_advised)(struct tl_advised *advised);
} tl_report;

/* A report of the same source that has derived nothing yet, and has no output. */
tl_report tl_report_afresh(const tl_report *report, tl_account *account);

/* Frees what was derived. */
void tl_report_free(tl_report *report);

/* Frees only the launchers, until they are asked for again. */
void tl_report_forget_launchers(tl_report *report);

/* Prints a warning about the source's file, and writes it among the sheets. */
void tl_report_warn(tl_report *report, const tl_warning *warning);

/* Whether the op sheets have anything to say. */
static inline bool tl_report_has_ops(const tl_report *report) {
    return report->trace->kind_counts[TL_KIND_OP] && report->trace->gpu.count;
}

/* Whether an earlier stage has given this warning. */
bool tl_report_has_fault(const tl_report *report, tl_fault what);

static inline tl_text tl_report_label(const tl_report *report, tl_id label) {
    return tl_string(&report->labels, label);
}

/* Of a GPU event, given as a node. */
static inline uint32_t tl_report_nearest_op(const tl_report *report, uint32_t event) {
    return report->account->events[tl_node_at(report->trace, event)->first_gpu].op;
}

/* See tree/lineage.h and account/timeline.h. */
uint32_t tl_report_nearest_module(tl_report *report, uint32_t node);
int64_t tl_report_subtree_ns(tl_report *report, uint32_t node);
tl_span tl_report_timeline_events(const tl_report *report);

/* The budget of gpu_timeline, for the first trace or the second. */
tl_budget tl_report_budget(const tl_report *report, const tl_account *account);

/* An instance for a host node, under its own name, with no events and no category yet. */
tl_instance tl_report_instance(tl_report *report, uint32_t node);

/* Appends an instance that owns a copy of `events`, sorted by `order`, whose context is the trace.
 */
void tl_report_add_instance(tl_report *report, tl_instances *list, tl_instance instance,
                            tl_span events, tl_order order);

/* launchers.c. The ops and calls that launch GPU work, by start, each with its direct events. */
const tl_instances *tl_report_launchers(tl_report *report);

/* The instance of a node that is a launcher; else NULL. */
const tl_instance *tl_report_launcher(tl_report *report, uint32_t node);

/* The label of a host node's category. */
tl_id tl_report_category(tl_report *report, uint32_t node);

tl_op_categories *tl_report_categories(tl_report *report);

/* A copy in which each instance that launches several kinds of work, as a graph does, is one for
 * each kind. It is empty if there is no such instance. The caller frees it. */
tl_instances tl_split_by_category(tl_report *report, const tl_instances *list);

/* unified.c. The highest ops that have a model, and whatever else owns the remaining GPU events. */
const tl_instances *tl_report_unified(tl_report *report);

/* Gives them to a report of the same source that has derived nothing yet, and is freed first. The
 * two may then be used on different threads. */
void tl_report_lend_unified(tl_report *report, tl_report *borrower);

/* Adds to those a synthetic op for each linked collective that none of them owns. */
void tl_report_unify_collectives(tl_report *report);

#endif
