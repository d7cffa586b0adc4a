/* The cost of a matrix product, which training and serving models share. */
#ifndef TL_MODEL_GEMM_H
#define TL_MODEL_GEMM_H

#include "model/model.h"

/* `batch` products of an m x k matrix with a k x n one. Widths are bytes per element. */
typedef struct {
    double batch, m, n, k;
    bool bias;
    double left_width, right_width, output_width;
    double scale_bytes;
    double further_bytes; /* of the whole batch; negative for operands that its products share */
} tl_gemm;

void tl_gemm_work(tl_call *call, tl_text type, const tl_gemm *gemm);

/* M, N, K and bias. */
void tl_note_gemm(tl_call *call, const tl_gemm *gemm);

#endif
