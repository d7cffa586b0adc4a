/* The cost of one op from shapes on the command line. */
#ifndef TL_MODEL_CALCULATOR_H
#define TL_MODEL_CALCULATOR_H

#include "base/output.h"
#include "model/simulator.h"

typedef enum { TL_FORM_NONE = -1, TL_FORM_GEMM, TL_FORM_ATTENTION } tl_calculator_form;

/* A size or a figure that is not given is 0. */
typedef struct {
    const char *dims, *types, *values, *kernel, *gpu;
    tl_words tags;
    bool backward;
    int form; /* a tl_calculator_form */
    int64_t batch, m, n, k;
    int64_t query_heads, key_heads, queries, keys, head_size;
    bool causal;
    tl_gpu limits; /* these override those of `gpu` */
    tl_simulator_settings simulator;
} tl_calculator_settings;

/* Whether the command line asks for a calculation, be it complete or not. */
bool tl_wants_calculation(const tl_calculator_settings *settings, tl_words operands);

/* Writes "Label: value" lines. */
bool tl_calculate(const tl_calculator_settings *settings, tl_words operands, tl_output *output,
                  tl_error *error);

#endif
