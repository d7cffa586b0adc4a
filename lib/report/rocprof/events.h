/* What the five layouts for rocprofv3's traces ask of an event. */
#ifndef TL_REPORT_ROCPROF_EVENTS_H
#define TL_REPORT_ROCPROF_EVENTS_H

#include "report/report.h"

/* The label of a GPU event's name as its file spells it, with any [clone .kd]. */
tl_id tl_recorded_name(tl_report *report, uint32_t node, tl_buffer *scratch);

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

tl_gpu_numbers tl_number_gpus(const tl_trace *trace);
void tl_gpu_numbers_free(tl_gpu_numbers *numbers);

/* A kernel belongs to the first category that takes its name. A table ends with one that has
 * neither words nor a test, which takes any. */
typedef struct {
    const char *name;
    const char *words; /* parts of a name, with blanks between them */
    bool (*test)(tl_text name);
} tl_name_category;

/* Remembers the category of each label. The holder frees `known`. */
typedef struct {
    const tl_name_category *categories;
    bool exact_case;
    tl_map known;
} tl_classifier;

/* The place of a label's category in the table. */
uint32_t tl_classify(tl_classifier *classifier, const tl_report *report, tl_id label);

/* In these reports a ratio with a zero denominator is 0. */
static inline double tl_ratio_or_zero(double part, double whole) {
    return whole == 0 ? 0 : part / whole;
}

/* The deviation of a field over a group, dividing by n. */
tl_cell tl_population_deviation(const tl_fields *fields, const uint32_t *items, size_t count,
                                int field);

/* The lines that a Markdown summary begins with. */
tl_sheet *tl_notes_new(void);
void tl_notes_add(tl_sheet *notes, tl_buffer *line); /* and empties it */

#endif
