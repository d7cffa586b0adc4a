#include "model/types.h"

#include <math.h>

#include "base/memory.h"

typedef struct {
    const char *name;
    const char *short_name;
    double width;
    const char *precision;
} element_type;

static const element_type types[] = {
    {"c10::BFloat16", "bf16", 2, "bf16"},
    {"float", "fp32", 4, "fp32"},
    {"c10::Half", "fp16", 2, "fp16"},
    {"double", "fp64", 8, "fp64"},
    {"c10::Float8_e4m3fn", "fp8", 1, "fp8"},
    {"c10::Float8_e4m3fnuz", NULL, 1, "fp8"},
    {"c10::Float8_e5m2", NULL, 1, "fp8"},
    {"c10::Float8_e5m2fnuz", NULL, 1, "fp8"},
    {"fp8", NULL, 1, "fp8"},
    /* Quantised weights travel as bytes. */
    {"unsigned char", "uint8", 1, "fp8"},
    /* Shapes count pairs of these. */
    {"c10::Float4_e2m1fn_x2", "fp4", 1, "fp4"},
    {"fp4", NULL, 1, "fp4"},
    {"mxfp4", NULL, NAN, "fp4"},
    {"signed char", "int8", 1, "int8"},
    {"c10::Float8_e8m0fnu", NULL, 1, NULL},
    {"bool", NULL, 1, NULL},
    {"short int", "int16", 2, NULL},
    {"short", NULL, 2, NULL},
    {"short unsigned int", "uint16", 2, NULL},
    {"unsigned short", NULL, 2, NULL},
    {"int", "int32", 4, NULL},
    {"Scalar", NULL, 4, NULL},
    {"unsigned int", "uint32", 4, NULL},
    {"long int", "int64", 8, NULL},
    {"long", NULL, 8, NULL},
    {"long unsigned int", "uint64", 8, NULL},
    {"unsigned long", NULL, 8, NULL},
    {"c10::complex<c10::Half>", "complex32", 4, NULL},
    {"c10::complex<float>", "complex64", 8, NULL},
    {"c10::complex<double>", "complex128", 16, NULL},
};

/* The first that a name holds wins: a kernel on 16-bit elements also names float, which it
 * computes in. A copying kernel names only a width, for which a type of that width stands. */
static const struct {
    const char *mark, *type;
} kernel_marks[] = {
    {"OpaqueType<1u>", "bool"},
    {"OpaqueType<2u>", "c10::Half"},
    {"OpaqueType<4u>", "float"},
    {"OpaqueType<8u>", "long"},
    {"c10::complex<float>", "c10::complex<float>"},
    {"c10::complex<double>", "c10::complex<double>"},
    {"c10::BFloat16", "c10::BFloat16"},
    {"c10::Half", "c10::Half"},
    {"<float", "float"},
    {"<double", "double"},
    {"<long", "long"},
    {"<int", "int"},
    {"<bool", "bool"},
};

static const element_type *type_named(tl_text name) {
    for (size_t i = 0; i < TL_COUNT_OF(types); i++)
        if (tl_text_is_any_case(name, types[i].name))
            return &types[i];
    return NULL;
}

double tl_type_width(tl_text type) {
    const element_type *found = type_named(type);
    return found ? found->width : NAN;
}

const char *tl_type_precision(tl_text type) {
    const element_type *found = type_named(type);
    return found ? found->precision : NULL;
}

tl_text tl_type_spelling(tl_text name) {
    for (size_t i = 0; i < TL_COUNT_OF(types); i++)
        if (types[i].short_name && tl_text_is_any_case(name, types[i].short_name))
            return tl_text_of(types[i].name);
    return name;
}

tl_text tl_kernel_element_type(tl_text kernel) {
    for (size_t i = 0; i < TL_COUNT_OF(kernel_marks); i++)
        if (tl_text_has(kernel, kernel_marks[i].mark))
            return tl_text_of(kernel_marks[i].type);
    return TL_ABSENT;
}
