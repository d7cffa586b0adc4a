/* One call of an op, as its model sees it: the recorded arguments, and the cost to fill in.
 *
 * Failure is sticky. Asking for something that is missing or malformed records why and gives a
 * harmless value, so a model is written as straight-line formulas. Sizes are doubles that hold
 * whole numbers: products cannot overflow, and an unknown width is a NaN that spreads to the bytes.
 * What these functions give lasts until the call ends. */
#ifndef TL_MODEL_CALL_H
#define TL_MODEL_CALL_H

#include "model/cost.h"
#include "model/types.h"

enum {
    TL_HIGHEST_RANK = 64, /* as in PyTorch */
    TL_NO_ARGUMENT = -1,  /* a position at which no call has an argument */
};

/* Past this a double no longer counts exactly, and no memory holds the tensor. */
#define TL_MOST_ELEMENTS 0x1p53

/* The reasons for failure that several models give. The sheet coverage groups ops by them. */
#define TL_WRONG_RANK "a tensor of the wrong rank"
#define TL_WRONG_SETTINGS_RANK "settings of the wrong rank"
#define TL_SIZES_DISAGREE "operands whose sizes disagree"
#define TL_ZERO_SIZE "a size of zero"
#define TL_ABSURD_SHAPES "absurd shapes"
#define TL_ABSURD_SETTINGS "absurd settings"
#define TL_BLANK_VALUE "a blank argument value"
#define TL_NO_VALUES "no argument values recorded"

/* The dimensions of a tensor, or any short list of numbers. Rank 0 is a scalar. */
typedef struct {
    double *sizes;
    int rank;
} tl_shape;

typedef struct {
    const tl_shape *items;
    size_t count;
} tl_shapes;

typedef struct {
    const tl_op *op;
    tl_op_set set;
    tl_text tags; /* those that the arguments were read from */
    struct tl_argument *arguments;
    int argument_count; /* of those with a shape */
    int recorded_count; /* of those with a shape, a type, strides or a value */
    bool has_values;
    tl_cost cost;
    TL_VECTOR(tl_parameter) parameters;
    tl_buffer literal; /* the parameter that is being spelled */
    tl_arena *arena;   /* for the cost */
    tl_arena scratch;
} tl_call;

/* Takes the arguments from dims, types, strides and values, or from model.dims and so on. */
void tl_call_read(tl_call *call, tl_text tags);
void tl_call_free(tl_call *call);

/* Records a failure unless `holds`, which it gives back. */
bool tl_require(tl_call *call, bool holds, const char *otherwise);

/* The same for something that the profiler never records, so that no warning is due. */
bool tl_require_recordable(tl_call *call, bool holds, const char *otherwise);

/* Shapes. These fail if the argument or the dimension is missing. */
tl_shape tl_shape_of(tl_call *call, int argument);
tl_shape tl_ranked(tl_call *call, int argument, int rank);
double tl_size(tl_call *call, int argument, int dimension); /* negative: from the end */
double tl_count(tl_call *call, int argument);
double tl_leading_size(tl_call *call,
                       int argument); /* the product of all dimensions but the last */
/* Of a list of tensors. One tensor is a list of one, and a scalar an empty list. */
tl_shapes tl_shapes_of(tl_call *call, int argument);

/* These do not fail for a missing argument, which has rank 0. */
tl_shape tl_optional_shape(tl_call *call, int argument);
bool tl_has(tl_call *call, int argument); /* it has a rank, and elements */
bool tl_is_list(const tl_call *call, int argument);
bool tl_is_scalar(const tl_call *call, int argument); /* a Python number, by its type */

double tl_elements(tl_shape shape);
tl_shape tl_new_shape(tl_call *call, int rank);
tl_shape tl_copy_shape(tl_call *call, tl_shape shape);
tl_shape tl_broadcast(tl_call *call, tl_shape a, tl_shape b);
/* The place of a dimension, which may count from the end. A scalar has dimension 0. */
int tl_axis(tl_call *call, tl_shape shape, double dimension);
/* The floor of a / b. Fails unless b is positive. */
double tl_quotient(tl_call *call, double a, double b);
double tl_quotient_up(tl_call *call, double a, double b);

/* Types and strides, which are absent if they were not recorded. */
tl_text tl_type(const tl_call *call, int argument);
tl_text tl_strides(const tl_call *call, int argument); /* as JSON */
double tl_width(const tl_call *call, int argument);
/* The elements that it holds in memory: a dimension of stride 0 counts once. */
double tl_stored_count(tl_call *call, int argument);
double tl_bytes(tl_call *call, int argument); /* of those */
/* Gives `value`, and marks the figures as inferred. */
double tl_assume(tl_call *call, double value);
/* The width of a type, else an assumed one. */
double tl_width_or(tl_call *call, tl_text type, double assumed);

/* The values of scalars. These fail if the value was not recorded; tl_number() also if it is
 * blank. A blank flag is false, and a blank list is empty. One number is a list of one. */
tl_text tl_value(tl_call *call, int argument);
double tl_number(tl_call *call, int argument);
double tl_number_or(tl_call *call, int argument, double blank);
bool tl_flag(tl_call *call, int argument);
tl_shape tl_numbers(tl_call *call, int argument); /* flags among them are 0 and 1 */

/* These take a value that was not recorded as blank. */
tl_text tl_optional_value(const tl_call *call, int argument);
double tl_optional_number(tl_call *call, int argument, double blank);
bool tl_optional_flag(const tl_call *call, int argument);

#endif
