#include "model/types.h"

#include <math.h>

#include "base/memory.h"
#include "formats/element_type.h"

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

double tl_type_width(tl_text type) {
    const tl_element_type *found = tl_torch_type(type);
    return found && found->bits ? found->bits / 8.0 : NAN;
}

const char *tl_type_precision(tl_text type) {
    const tl_element_type *found = tl_torch_type(type);
    return found ? found->precision : NULL;
}

bool tl_type_is_pair(tl_text type) {
    return tl_text_is(tl_text_of(tl_type_precision(type)), "fp4");
}

tl_text tl_type_spelling(tl_text name) {
    const tl_element_type *found = tl_short_type(name);
    return found ? tl_text_of(found->torch) : name;
}

tl_text tl_kernel_element_type(tl_text kernel) {
    for (size_t i = 0; i < TL_COUNT_OF(kernel_marks); i++)
        if (tl_text_has(kernel, kernel_marks[i].mark))
            return tl_text_of(kernel_marks[i].type);
    return TL_ABSENT;
}
