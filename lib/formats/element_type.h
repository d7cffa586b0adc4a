/* The element types of tensors: their sizes, and what each framework calls them. */
#ifndef TL_FORMATS_ELEMENT_TYPE_H
#define TL_FORMATS_ELEMENT_TYPE_H

#include "base/text.h"

/* A name is NULL where that framework has none for the type. */
typedef struct {
    const char *xla;
    int bits;                /* 0 if it has no size */
    const char *precision;   /* as in a compute spec, such as "bf16" */
    const char *collective;  /* PyTorch's dtype of a collective */
    const char *torch;       /* PyTorch's input type of an op */
    const char *short_name;  /* what a user types */
    const char *torch_clang; /* `torch`, if a build with Clang spells it differently */
} tl_element_type;

/* By XLA's PrimitiveType; "invalid" for a number that is none. */
const tl_element_type *tl_xla_type(size_t number);

/* By the input type of a PyTorch op, in any case; NULL if it is not known. */
const tl_element_type *tl_torch_type(tl_text name);

/* By the short name, in any case; NULL if it is not known. */
const tl_element_type *tl_short_type(tl_text name);

/* The bytes of an element of a collective; 0 if its dtype is not known. */
int tl_collective_element_bytes(tl_text dtype);

#endif
