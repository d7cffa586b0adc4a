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
    X(HOST_WAIT, "host_wait")           /* the part of idle time that waits for the host */ \
    X(STEP_SOURCE, "step_source")       /* what the steps were found by */ \
    X(STEADY, "steady")                 /* how many steps a mean is of */ \
    X(LEVEL, "level")                   /* which division of a step a part belongs to */ \
    X(STEP_COUNT, "step_count") \
    X(GPU_COUNT, "gpu_count") \
    X(SHARE, "share")                   /* of the sheet's total */ \
    X(RUNNING_SHARE, "running_share") \
    X(FLOPS, "flops") \
    X(BYTES, "bytes") \
    X(INTENSITY, "intensity") \
    X(FLOP_RATE, "flop_rate") \
    X(BYTE_RATE, "byte_rate") \
    X(ROOFLINE_TIME, "roofline_time") \
    X(ROOFLINE_SHARE, "roofline_share") \
    X(MFU, "mfu") \
    X(MFU_BASIS, "mfu_basis")           /* what it rests on, or why there is none */ \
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
    X(ID, "id")                         /* a number that is no amount: a pid, a timestamp */ \
    X(SOURCE, "source") \
    X(RANK, "rank") \
    X(DEVICE, "device") \
    X(STREAM, "stream") \
    X(RECOMPUTE, "recompute") \
    X(UID, "uid")                       /* of an event, as tl-tree numbers them */ \
    X(STEP, "step") \
    X(START, "start")                   /* of a stretch of time */ \
    X(COMPUTE, "compute")               /* these four divide a stretch of GPU time */ \
    X(COMM, "comm") \
    X(COPY, "copy") \
    X(IDLE, "idle") \
    X(SLOW, "slow")                     /* whether a step is, and in which part */ \
    X(TOKENS, "tokens") \
    X(TOKEN_TIME, "token_time")         /* GPU time per token */ \
    X(LAYER_TIME, "layer_time")         /* GPU time per layer */ \
    X(DEVICE_TIME, "device_time")       /* GPU time per GPU */ \
    X(BACKWARD_TIME, "backward_time") \
    X(TIME_TEXT, "time_text")           /* a time spelled with its unit */ \
    X(BASELINE, "baseline")             /* a time in the first of two runs */ \
    X(VARIANT, "variant")               /* the same in the second */ \
    X(DEPTH, "depth") \
    X(CALL, "call")                     /* of the runtime, such as cudaLaunchKernel */ \
    X(AWAITED, "awaited")               /* what a call waits for */ \
    X(CALL_STACK, "call_stack")         /* whole, with the folders of its frames */ \
    X(KERNEL_NAMES, "kernel_names") \
    X(GRID, "grid") \
    X(GROUP, "group")                   /* of ranks */ \
    X(GROUP_SIZE, "group_size") \
    X(SENDER, "sender")                 /* a rank */ \
    X(RECEIVER, "receiver") \
    X(INPUT_BYTES, "input_bytes")       /* one rank's part of a collective */ \
    X(BUS_RATE, "bus_rate") \
    X(WAIT, "wait")                     /* for other ranks */ \
    X(SKEW, "skew")                     /* between the ranks' starts */ \
    X(IMBALANCE, "imbalance") \
    X(EVIDENCE, "evidence")             /* of a finding, like the next three */ \
    X(FINDING, "finding")               /* the same for the same finding in any trace */ \
    X(REMEDY, "remedy") \
    X(COMMAND, "command") \
    X(VIEW, "view")                     /* of a timeline, like the next two */ \
    X(LANE, "lane") \
    X(LINK, "link")                     /* the uid of a related event */ \
    X(CLOCK_OFFSET, "clock_offset")     /* how far a rank's clock is ahead */ \
    X(DRIFT, "drift")                   /* what it gains, in parts per million */ \
    X(CORRECTED, "corrected")           /* whether its times are to be moved by those two */ \
    X(FILE, "file") \
    X(PROSE, "prose") \
    X(MODULE, "module")

/* A unit's third word is the smallest of its dimension, and the number is how many of those it is. */
#define TL_UNITS(X) \
    X(NS, "ns", NS, 1) X(US, "us", NS, 1e3) X(MS, "ms", NS, 1e6) X(SECONDS, "s", NS, 1e9) \
    X(BYTES, "bytes", BYTES, 1) X(GB, "GB", BYTES, 1e9) X(MIB, "MiB", BYTES, 0x1p20) X(GIB, "GiB", BYTES, 0x1p30) \
    X(PERCENT, "percent", PERCENT, 1) X(FRACTION, "fraction", PERCENT, 100) \
    X(GB_PER_S, "GB/s", GB_PER_S, 1) X(TB_PER_S, "TB/s", GB_PER_S, 1e3) \
    X(GFLOP, "GFLOP", GFLOP, 1) X(TFLOP_PER_S, "TFLOP/s", TFLOP_PER_S, 1) \
    X(FLOP_PER_BYTE, "FLOP/byte", FLOP_PER_BYTE, 1) X(GIB_PER_S, "GiB/s", GB_PER_S, 0x1p30 / 1e9)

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
} tl_aggregate;

typedef struct {
    tl_role role;
    tl_aggregate how;
    tl_unit unit;
    bool compared; /* the column is of one report among several that lie side by side */
} tl_meaning;

/* Of the TL_DIFFERENCE or TL_CHANGE of a column. Only that of a total keeps the role. */
static inline tl_meaning tl_meaning_of_change(tl_meaning of, tl_aggregate how) {
    return (tl_meaning){of.how <= TL_SUM ? of.role : TL_NO_ROLE, how,
                        how == TL_CHANGE ? TL_PERCENT : of.unit};
}

/* The words of streams; "" for none. */
const char *tl_role_name(tl_role role);
const char *tl_unit_name(tl_unit unit);
const char *tl_aggregate_name(tl_aggregate how);

/* "ROLE,STATISTIC,UNIT", and ",compared" if it is. A word that is not known reads as none. */
void tl_put_meaning(tl_buffer *buffer, tl_meaning meaning);
tl_meaning tl_meaning_parse(tl_text text);

/* What to multiply by: 1 if `to` is TL_NO_UNIT, and NaN if the two measure different things. */
double tl_unit_factor(tl_unit from, tl_unit to);

#endif
