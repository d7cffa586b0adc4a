/* The table of events that TraceLens's layouts share: the node table, plus each event's name and
 * category in that layout. The items of their sheets are nodes. */
#ifndef TL_TRACELENS_EVENTS_H
#define TL_TRACELENS_EVENTS_H

#include "report/names.h"

/* A layout's context begins with one of these, so that it can use the getters below. */
typedef struct {
    tl_report *report;
    const tl_trace *trace;
    tl_classifier classifier;
    tl_indices kernels;
    struct tl_event_row {
        tl_id name; /* a label of the report */
        uint32_t category;
    } * rows;          /* by node */
    const void *items; /* the layout's own struct for each node; may be NULL */
    size_t item_size;
    int64_t whole_ns; /* what tl_get_event_share() divides by */
    tl_buffer text;   /* for the cell that is being read */
} tl_event_table;

tl_event_table tl_event_table_new(tl_report *report, tl_classifier classifier);
void tl_event_table_free(tl_event_table *table);

/* Appends a kernel, in the category that its name has. */
void tl_add_kernel(tl_event_table *table, uint32_t node, tl_id name);

/* Writes the sheets that are wanted, given these features. The table is the context of each. */
void tl_write_event_sheets(tl_event_table *table, const tl_sheet_def *const *defs,
                           unsigned features);

/* Loops over the table's kernels, and appends those that meet a condition to `chosen`. */
#define TL_CHOOSE_KERNELS(chosen, table, node, condition)                                          \
    TL_EACH(node, (table)->kernels)                                                                \
        if (condition)                                                                             \
    TL_PUSH(chosen, *(node))

/* Groups the nodes into a sheet, and releases them. */
tl_sheet *tl_group_events(const tl_sheet_def *def, tl_event_table *table, tl_indices *nodes,
                          unsigned features);

static inline tl_items tl_event_items(tl_event_table *table, const tl_indices *nodes) {
    return (tl_items){table, table->items, table->item_size, nodes->count, nodes->items};
}

static inline tl_event_table *tl_table_at(const tl_at *at) {
    return at->context;
}

static inline const tl_trace *tl_trace_at(const tl_at *at) {
    return tl_table_at(at)->trace;
}

/* The arguments of tl_get_event_tag(), which gives 0 for a tag that the event lacks. */
enum {
    TL_TAG_STREAM,
    TL_TAG_DISPATCH,
    TL_TAG_THREAD,
    TL_TAG_OPERATION,
    TL_TAG_VGPRS,
    TL_TAG_AGPRS,
    TL_TAG_SGPRS,
    TL_TAG_LDS,
    TL_TAG_SCRATCH,
};

tl_getter tl_get_event_name, tl_get_event_category, tl_get_event_time, tl_get_event_tag, tl_get_one;

/* Of a row: the summed time as a part of `whole_ns`, times the argument. */
tl_getter tl_get_event_share;

/* Keeps the place of the two columns of tl_sheet_add_shares(). Until then the first holds the
 * summed time. */
extern const tl_field tl_event_share_fields[];

/* The sheet of lines that a Markdown summary begins with. Adding a line empties the buffer. */
extern const tl_field tl_note_fields[];
void tl_add_note(tl_sheet *notes, tl_buffer *line);

/* A statistic of a getter over a row. As in TraceLens's Perfetto reports, TL_STD divides by n. */
double tl_row_statistic(const tl_at *at, tl_getter *get, tl_aggregate how);

int64_t tl_summed_ns(const tl_trace *trace, tl_span nodes);

/* In these reports a ratio with a zero denominator is 0. */
static inline double tl_ratio_or_zero(double part, double whole) {
    return whole == 0 ? 0 : part / whole;
}

#endif
