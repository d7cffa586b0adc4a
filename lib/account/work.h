/* The kinds of work that a GPU does: the same for every vendor, format and launch mode. */
#ifndef TL_ACCOUNT_WORK_H
#define TL_ACCOUNT_WORK_H

#include "tree/trace.h"

typedef enum {
    TL_WORK_GEMM,
    TL_WORK_ATTENTION,
    TL_WORK_MOE,
    TL_WORK_CONVOLUTION,
    TL_WORK_NORM,
    TL_WORK_OPTIMIZER,
    TL_WORK_ELEMENTWISE,
    TL_WORK_REDUCE,
    TL_WORK_INDEX,
    TL_WORK_COMMUNICATION,
    TL_WORK_COPY,
    TL_WORK_OTHER,
    TL_WORK_COUNT
} tl_work;

const char *tl_work_name(tl_work work);

/* TL_WORK_COUNT if no kind has this name. */
tl_work tl_work_named(tl_text name);

/* Whether it is the kind that tensor cores do. */
static inline bool tl_is_matrix_work(tl_work work) {
    return work <= TL_WORK_CONVOLUTION;
}

tl_gpu_class tl_class_of_work(tl_work work);

const char *tl_class_name(tl_gpu_class class);

/* TL_CLASS_COUNT if no class has this name. */
tl_gpu_class tl_class_named(tl_text name);

#endif
