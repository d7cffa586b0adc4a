/* The records of rocprofv3's traces, as TraceLens's reports name, number and omit them. */
#ifndef TL_TRACELENS_ROCPROF_RECORDS_H
#define TL_TRACELENS_ROCPROF_RECORDS_H

#include "tracelens/events.h"

/* Whether to leave out what TraceLens does: --ops tracelens. Otherwise totals count everything. */
static inline bool tl_omits_as_tracelens(const tl_report_settings *settings) {
    return settings->op_set == TL_OPS_TRACELENS;
}

/* Adds a node to what a warning says was left out. */
void tl_count_left_out(tl_warning *warning, const tl_trace *trace, uint32_t node);

/* Gives the warning if it has counted anything. */
void tl_warn_left_out(tl_report *report, const tl_warning *warning);

/* Whether an event counts: TraceLens's Perfetto reports see none that takes no time. */
static inline bool tl_is_visible(const tl_report *report, uint32_t node) {
    return tl_node_at(report->trace, node)->dur_ns > 0 || !tl_omits_as_tracelens(report->settings);
}

/* The label of a GPU event's name as its file spells it, with any [clone .kd]. */
tl_id tl_recorded_name(tl_event_table *table, uint32_t node);

static inline int64_t tl_node_integer(const tl_trace *trace, uint32_t node, const char *key,
                                      int64_t fallback) {
    return tl_tag_integer(tl_node_tags(trace, node), key, fallback);
}

/* A kernel's block, or its grid in work-items, along three axes; zeros if the trace lacks it. */
void tl_kernel_block(const tl_trace *trace, uint32_t node, int64_t axes[3]);
void tl_kernel_work_items(const tl_trace *trace, uint32_t node, int64_t axes[3]);

/* The nodes of one kind, by uid. The caller releases them. */
tl_indices tl_nodes_of_kind(const tl_trace *trace, tl_kind kind);

/* Numbers the GPUs from 0 by the start of their first kernel. */
typedef struct {
    uint32_t *of_thread; /* by a node's thread; TL_NONE for one with no kernel */
    tl_strings agents;   /* the pid of each */
} tl_gpu_numbers;

tl_gpu_numbers tl_number_gpus(const tl_report *report);
void tl_gpu_numbers_free(tl_gpu_numbers *numbers);

#endif
