/* Element types, as traces spell them. Names match in any case. */
#ifndef TL_MODEL_TYPES_H
#define TL_MODEL_TYPES_H

#include "base/text.h"

/* The bytes of an element of what an op writes besides its recorded tensors. */
enum { TL_FLAG_WIDTH = 1, TL_FLOAT_WIDTH = 4, TL_SCALE_WIDTH = 4, TL_INDEX_WIDTH = 8 };

/* This many 4-bit values share a scale. */
enum { TL_FP4_SCALE_BLOCK = 32 };

/* Bytes per element; NaN if the type is not known. */
double tl_type_width(tl_text type);

/* Such as "bf16"; NULL if the type has none. */
const char *tl_type_precision(tl_text type);

/* Whether an element holds two 4-bit values. */
bool tl_type_is_pair(tl_text type);

/* How a trace spells a short name such as bf16 or int64; any other text is given back. */
tl_text tl_type_spelling(tl_text name);

/* The element type that a kernel's template arguments show; or absent. */
tl_text tl_kernel_element_type(tl_text kernel);

#endif
