/* The kernels that torch.compile generates. */
#ifndef TL_MODEL_TRITON_H
#define TL_MODEL_TRITON_H

#include "base/text.h"

/* Whether the name is that of such a kernel and the tags hold what its model needs. */
bool tl_triton_has_model(tl_text name, tl_text tags);

/* The ATen ops that the name of a fused kernel is made of, in byte order. */
extern const char *const tl_triton_words[];
extern const size_t tl_triton_word_count;

#endif
