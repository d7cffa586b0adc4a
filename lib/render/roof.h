/* The roof of a roofline chart: the limits of the GPU, as a book's facts give them. */
#ifndef TL_RENDER_ROOF_H
#define TL_RENDER_ROOF_H

#include "table/book.h"

/* A limit on the rate of arithmetic, for a compute spec such as matrix_bf16. */
typedef struct {
    tl_text spec;
    double tflops;
} tl_ceiling;

/* The roof over a report's ops. The holder frees it. */
typedef struct {
    double tb_per_s;                /* 0 if the GPU is not known */
    TL_VECTOR(tl_ceiling) ceilings; /* those that the ops run under, highest first */
    tl_arena arena;
} tl_roof;

/* `ops` has a row for each op. If it does not give their precisions, the usual specs apply. */
tl_roof tl_roof_of(const tl_facts *facts, const tl_sheet *ops);
void tl_roof_free(tl_roof *roof);

#endif
