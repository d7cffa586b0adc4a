/* The fields of instances, which the op sheets list as columns: see table/summary.h. */
#ifndef TL_REPORT_FIELDS_H
#define TL_REPORT_FIELDS_H

#include "report/report.h"
#include "report/slots.h"

enum {
    TL_OF_NAME,
    TL_OF_CATEGORY,
    TL_OF_PROCESS,
    TL_OF_PROCESS_LABEL,
    TL_OF_THREAD,
    /* The four args as tuples, and then as lists. */
    TL_OF_DIMS,
    TL_OF_TYPES,
    TL_OF_STRIDES,
    TL_OF_VALUES,
    TL_OF_DIMS_LIST,
    TL_OF_TYPES_LIST,
    TL_OF_STRIDES_LIST,
    TL_OF_VALUES_LIST,
    TL_OF_UID,
    TL_OF_RECOMPUTE,
    TL_OF_BACKWARD,
    TL_OF_KERNEL_COUNT,
    TL_OF_MODULE,
    TL_OF_MODULE_STACK,
    TL_OF_START, /* since the first instance's */
    TL_OF_DURATION,
    TL_OF_TIME,
    TL_OF_SUBTREE_TIME,
    TL_OF_HAS_MODEL,
    /* These are empty unless the model evaluated. */
    TL_OF_PARAMETERS, /* from here, tl_instance_model_field() gives them */
    TL_OF_INFERRED,
    TL_OF_SPEC,
    TL_OF_GFLOPS,
    TL_OF_MEGABYTES,
    TL_OF_INTENSITY,
    TL_OF_TFLOPS_RATE,
    TL_OF_TERABYTE_RATE,
    TL_OF_ROOFLINE_TIME,
    TL_OF_ROOFLINE_BOUND,
    TL_OF_ROOFLINE_SHARE,
    TL_OF_SIMULATED_TIME,
    TL_OF_SIMULATED_TFLOPS_RATE,
    TL_OF_SIMULATED_TERABYTE_RATE,
    TL_OF_SIMULATED_SHARE,
    TL_OF_TILE_M, /* from here, they need the reader */
    TL_OF_TILE_N,
    TL_OF_TILES,
    TL_OF_TILE_EFFICIENCY,
    TL_OF_WAVE_EFFICIENCY,
    TL_OF_SHAPE_EFFICIENCY,
    /* These are empty unless something runs beside the instance. */
    TL_OF_COMPANION_NAMES,
    TL_OF_OVERLAP,
    /* These are of a whole group, for TL_CUSTOM. */
    TL_OF_CATEGORIES,
    TL_OF_KERNELS,
    TL_OF_BRIEF_KERNELS,
    TL_OF_COMPANIONS,
    TL_OF_BRIEF_COMPANIONS,
    TL_OF_ENTRY_POINT,
    TL_OF_CALL_STACK,
    TL_OF_COMPARISON,                        /* plus a column of diff/comparison.h */
    TL_OF_PARAMETER = TL_OF_COMPARISON + 16, /* of an item: plus an id in `parameter_names` */
};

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
    /* The sheet is, or is not, a twin that is grouped by overlap too. */
    TL_IF_TWIN = 1 << 13,
    TL_IF_NOT_TWIN = 1 << 14,
};

/* Reads a list of instances, which it borrows. It must not move, since `fields` points to it. */
typedef struct {
    tl_fields fields;
    tl_report *report;
    const tl_instances *list;
    tl_strings parameter_names; /* in order of first appearance */
    /* Private. */
    int64_t units;
    tl_map args_of_tags;
    TL_VECTOR(struct tl_args *) args;
    tl_slots slots;
    const uint32_t *slots_of; /* the group whose kernels they hold, or NULL */
    tl_indices events;
    tl_buffer text;
    tl_arena arena;
} tl_instance_reader;

void tl_instance_reader_open(tl_instance_reader *reader, tl_report *report,
                             const tl_instances *list);
void tl_instance_reader_close(tl_instance_reader *reader);

/* Needs only `priced`, which must have evaluated, `backward` and `time_ns` of the instance. */
tl_cell tl_instance_model_field(tl_report *report, const tl_instance *instance, int field);

/* group_fields.c. The fields that concern overlaps, and those of a group. */
tl_cell tl_instance_overlap_field(tl_instance_reader *reader, const tl_instance *instance,
                                  int field);
tl_cell tl_instance_group_field(void *context, const uint32_t *items, size_t count, int field);

#endif
