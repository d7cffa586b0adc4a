/* The columns of the sheets whose items are instances. */
#ifndef TL_REPORT_FIELDS_H
#define TL_REPORT_FIELDS_H

#include "report/report.h"
#include "report/slots.h"

#define TL_DIRECT_TIME "total_direct_kernel_time"
#define TL_SUBTREE_TIME "total_subtree_kernel_time"
#define TL_KERNEL_TIME "Kernel Time (µs)"

/* The features that columns may need. */
enum {
    TL_IF_RECOMPUTE = 1 << 0,
    TL_IF_KERNEL_COUNT = 1 << 1,
    TL_IF_MODULE = 1 << 2,
    TL_IF_FIRST_OCCURRENCE = 1 << 3,
    TL_IF_CALL_STACK = 1 << 4,
    TL_IF_COMPARED = 1 << 5,
    TL_IF_SERVING = 1 << 6,
    TL_IF_NOT_SERVING = 1 << 7,
    /* Some instance has this. */
    TL_IF_MODELLED = 1 << 8,
    TL_IF_INFERRED = 1 << 9,
    TL_IF_ROOFLINE = 1 << 10,
    TL_IF_SIMULATED = 1 << 11,
    TL_IF_TILED = 1 << 12,
    /* The sheet is, or is not, one that also tells ops apart by the kernels that run beside them.
     */
    TL_IF_OVERLAP = 1 << 13,
    TL_IF_PLAIN = 1 << 14,
};

/* The context of the getters. It borrows a list of instances, and must not move. */
typedef struct {
    tl_report *report;
    tl_items items;
    const tl_instances *list;
    tl_strings parameter_names; /* in order of first appearance */
    uint32_t *row_of;           /* by instance, once they are grouped */
    size_t row_count;
    /* Private. */
    int64_t units;
    tl_map args_of_tags;
    TL_VECTOR(struct tl_args *) args;
    tl_slots slots; /* these two are of all rows, once one is asked for */
    tl_groups categories;
    tl_indices events;
    tl_buffer text;
    tl_arena arena;
} tl_instance_reader;

void tl_instance_reader_open(tl_instance_reader *reader, tl_report *report,
                             const tl_instances *list);
void tl_instance_reader_close(tl_instance_reader *reader);

extern const tl_field tl_category_fields[], tl_op_name_fields[], tl_op_args_fields[];
extern const tl_field tl_unified_fields[], tl_roofline_fields[];

/* These read only an instance's model, direction and time. The simulator's fields also need a
 * context, whose first member is the report. */
extern const tl_field tl_work_fields[], tl_simulator_fields[];
tl_getter tl_get_gflops, tl_get_mebibytes, tl_get_intensity, tl_get_flop_rate, tl_get_byte_rate;

/* group_fields.c. The first two are of an instance, the others of a row. Lists of kernels are brief
 * if the argument is true; that of a comparison is a column of diff/comparison.h. */
tl_getter tl_get_overlap, tl_get_overlapping_names;
tl_getter tl_get_categories, tl_get_kernels, tl_get_overlapping_kernels;
tl_getter tl_get_entry_point, tl_get_call_stack, tl_get_comparison;

#endif
