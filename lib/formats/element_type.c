#include "formats/element_type.h"

#include "base/memory.h"

/* The rows that XLA names come first, at the numbers of its PrimitiveType. */
static const tl_element_type types[] = {
    [0] = {"invalid"},
    [1] = {"pred", 8, NULL, "Bool", "bool"},
    [2] = {"s8", 8, "int8", "Char", "signed char", "int8"},
    [3] = {"s16", 16, NULL, "Short", "short int", "int16", "short"},
    [4] = {"s32", 32, NULL, "Int", "int", "int32"},
    [5] = {"s64", 64, NULL, "Long", "long int", "int64", "long"},
    [6] = {"u8", 8, NULL, "Byte"},
    [7] = {"u16", 16, NULL, NULL, "short unsigned int", "uint16", "unsigned short"},
    [8] = {"u32", 32, NULL, NULL, "unsigned int", "uint32"},
    [9] = {"u64", 64, NULL, NULL, "long unsigned int", "uint64", "unsigned long"},
    [10] = {"f16", 16, "fp16", "Half", "c10::Half", "fp16"},
    [11] = {"f32", 32, "fp32", "Float", "float", "fp32"},
    [12] = {"f64", 64, "fp64", "Double", "double", "fp64"},
    [13] = {"tuple"},
    [14] = {"opaque"},
    [15] = {"c64", 64, NULL, "ComplexFloat", "c10::complex<float>", "complex64"},
    [16] = {"bf16", 16, "bf16", "BFloat16", "c10::BFloat16", "bf16"},
    [17] = {"token"},
    [18] = {"c128", 128, NULL, "ComplexDouble", "c10::complex<double>", "complex128"},
    [19] = {"f8e5m2", 8, "fp8", "Float8_e5m2", "c10::Float8_e5m2"},
    [20] = {"f8e4m3fn", 8, "fp8", "Float8_e4m3fn", "c10::Float8_e4m3fn", "fp8"},
    [21] = {"s4", 4},
    [22] = {"u4", 4},
    [23] = {"f8e4m3b11fnuz", 8, "fp8"},
    [24] = {"f8e5m2fnuz", 8, "fp8", "Float8_e5m2fnuz", "c10::Float8_e5m2fnuz"},
    [25] = {"f8e4m3fnuz", 8, "fp8", "Float8_e4m3fnuz", "c10::Float8_e4m3fnuz"},
    [26] = {"s2", 2},
    [27] = {"u2", 2},
    [28] = {"f8e4m3", 8, "fp8", NULL, "fp8"},
    [29] = {"f8e3m4", 8, "fp8"},
    [30] = {"s1", 1},
    [31] = {"u1", 1},
    [32] = {"f4e2m1fn", 4, "fp4"},
    [33] = {"f8e8m0fnu", 8, "fp8"},
    [34] = {"buffer"},
    [35] = {"f6e3m2fn", 6},
    [36] = {"f6e2m3fn", 6},
    /* PyTorch passes quantised weights as bytes, and uses e8m0 only for their scales. */
    {NULL, 8, "fp8", NULL, "unsigned char", "uint8"},
    {NULL, 8, NULL, "Float8_e8m0fnu", "c10::Float8_e8m0fnu"},
    /* An element of these two is a pair of 4-bit values. */
    {NULL, 8, "fp4", NULL, "c10::Float4_e2m1fn_x2", "fp4"},
    {NULL, 8, "fp4", NULL, "fp4"},
    {NULL, 0, "fp4", NULL, "mxfp4"},
    {NULL, 32, NULL, NULL, "Scalar"},
    {NULL, 32, NULL, NULL, "c10::complex<c10::Half>", "complex32"},
};

static bool is_named(tl_text text, const char *name) {
    return name && tl_text_is_any_case(text, name);
}

const tl_element_type *tl_xla_type(size_t number) {
    return number < TL_COUNT_OF(types) && types[number].xla ? &types[number] : &types[0];
}

const tl_element_type *tl_torch_type(tl_text name) {
    for (size_t i = 0; i < TL_COUNT_OF(types); i++)
        if (is_named(name, types[i].torch) || is_named(name, types[i].torch_clang))
            return &types[i];
    return NULL;
}

const tl_element_type *tl_short_type(tl_text name) {
    for (size_t i = 0; i < TL_COUNT_OF(types); i++)
        if (is_named(name, types[i].short_name))
            return &types[i];
    return NULL;
}

int tl_collective_element_bytes(tl_text dtype) {
    for (size_t i = 0; i < TL_COUNT_OF(types); i++)
        if (types[i].collective && tl_text_is(dtype, types[i].collective))
            return types[i].bits / 8;
    return tl_text_starts(dtype, "Float8_") ? 1 : 0;
}
