/* What a column means, whatever its title: its role, its statistic and its unit. */
#ifndef TL_TABLE_MEANING_H
#define TL_TABLE_MEANING_H

#include "base/buffer.h"

/* clang-format off */
/* A role is one row: TL_IS_ and its first word name it in C, and the second in streams. */
#define TL_ROLES(X) \
    X(NAME, "name")                     /* of the row: an op, a kernel, a phase, a part of the time */ \
    X(CATEGORY, "category")             /* one, or a Python list of them */ \
    X(PARENT, "parent")                 /* the op that launched the row's kernels */ \
    X(COUNT, "count")                   /* of the calls or events that the row stands for */ \
    X(GPU_TIME, "gpu_time")             /* of the row's own GPU events */ \
    X(SUBTREE_TIME, "subtree_time")     /* the same with those of the ops below */ \
    X(HOST_TIME, "host_time") \
    X(TIME, "time")                     /* a stretch of wall time */ \
    X(SHARE, "share")                   /* of the sheet's total */ \
    X(RUNNING_SHARE, "running_share") \
    X(FLOPS, "flops") \
    X(BYTES, "bytes") \
    X(INTENSITY, "intensity") \
    X(FLOP_RATE, "flop_rate") \
    X(BYTE_RATE, "byte_rate") \
    X(ROOFLINE_TIME, "roofline_time") \
    X(ROOFLINE_SHARE, "roofline_share") \
    X(BOUND, "bound")                   /* by compute or by memory */ \
    X(PRECISION, "precision")           /* the engine and element type, such as matrix_bf16 */ \
    X(OVERLAP, "overlap") \
    X(SHAPES, "shapes") \
    X(TYPES, "types") \
    X(STRIDES, "strides") \
    X(VALUES, "values")                 /* of the scalar inputs */ \
    X(PARAMETER, "parameter")           /* one of a model's */ \
    X(PARAMETERS, "parameters")         /* all of them, as a Python dictionary */ \
    X(KERNELS, "kernels")               /* the row's kernels, as a Python list */ \
    X(DETAIL, "detail")                 /* too long or too minor for a screen */ \
    X(ID, "id")                         /* a number that is no amount: a uid, a step, a timestamp */ \
    X(SOURCE, "source") \
    X(RANK, "rank") \
    X(DEVICE, "device") \
    X(STREAM, "stream") \
    X(RECOMPUTE, "recompute") \
    X(PROSE, "prose")

/* A unit's third word is the smallest of its dimension, and the number is how many of those it is. */
#define TL_UNITS(X) \
    X(NS, "ns", NS, 1) X(US, "us", NS, 1e3) X(MS, "ms", NS, 1e6) X(SECONDS, "s", NS, 1e9) \
    X(BYTES, "bytes", BYTES, 1) X(MIB, "MiB", BYTES, 0x1p20) X(GIB, "GiB", BYTES, 0x1p30) \
    X(PERCENT, "percent", PERCENT, 1) X(FRACTION, "fraction", PERCENT, 100) \
    X(GB_PER_S, "GB/s", GB_PER_S, 1) X(TB_PER_S, "TB/s", GB_PER_S, 1e3) \
    X(GFLOP, "GFLOP", GFLOP, 1) X(TFLOP_PER_S, "TFLOP/s", TFLOP_PER_S, 1) \
    X(FLOP_PER_BYTE, "FLOP/byte", FLOP_PER_BYTE, 1)

#define TL_ROLE_CONSTANT(name, word) TL_IS_##name,
#define TL_UNIT_CONSTANT(name, ...) TL_##name,
typedef enum { TL_NO_ROLE, TL_ROLES(TL_ROLE_CONSTANT) } tl_role;
typedef enum { TL_NO_UNIT, TL_UNITS(TL_UNIT_CONSTANT) } tl_unit;
/* clang-format on */

/* Which statistic of a row's items a column is. From TL_FIRST on they pass over empty values. */
typedef enum {
    TL_VALUE, /* none: the value of the row, or of its first item */
    TL_KEY,   /* items with equal keys form a row; empty is a value like any other */
    TL_COUNT, /* of items; reads nothing */
    TL_FIRST,
    TL_SUM, /* exact for integers and times */
    TL_MEAN,
    TL_MEDIAN,
    TL_STD, /* of a sample; empty for one value */
    TL_LEAST,
    TL_GREATEST,
    TL_DIFFERENCE, /* from a baseline; only a label, like the next */
    TL_CHANGE,     /* the same in percent */
    TL_STATS,      /* in a field: a column for each statistic; in a lookup: any statistic */
    TL_CUSTOM,
} tl_aggregate;

typedef struct {
    tl_role role;
    tl_aggregate how;
    tl_unit unit;
} tl_meaning;

/* The words of streams; "" for none. */
const char *tl_role_name(tl_role role);
const char *tl_unit_name(tl_unit unit);
const char *tl_aggregate_name(tl_aggregate how);

/* "ROLE,STATISTIC,UNIT". A word that is not known reads as none. */
void tl_put_meaning(tl_buffer *buffer, tl_meaning meaning);
tl_meaning tl_meaning_parse(tl_text text);

/* What to multiply by: 1 if `to` is TL_NO_UNIT, and NaN if the two measure different things. */
double tl_unit_factor(tl_unit from, tl_unit to);

#endif
