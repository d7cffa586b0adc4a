/* The shapes of HLO values: an element type, dimensions and a layout, or a tuple of shapes. */
#ifndef TL_FORMATS_XPLANE_SHAPE_H
#define TL_FORMATS_XPLANE_SHAPE_H

#include "base/buffer.h"
#include "formats/element_type.h"
#include "formats/wire.h"

/* A borrowed list of integers. */
typedef struct {
    const int64_t *items;
    size_t count;
} tl_hlo_numbers;

/* Its lists lie in the unpacker that read it. */
typedef struct {
    const tl_element_type *type;
    tl_hlo_numbers dims, minor_to_major;
    bool is_tuple;
    tl_text encoded;
} tl_hlo_shape;

/* What cannot be read has the type "invalid" and no dimensions. */
tl_hlo_shape tl_hlo_shape_read(tl_text encoded, tl_unpacker *unpacker);

/* The first element of a tuple, which is where a library call puts its result; else the shape. */
tl_hlo_shape tl_hlo_shape_result(tl_hlo_shape shape, tl_unpacker *unpacker);

/* Doubles, since products of dimensions from a file may pass 2^64. A tuple has no bytes. */
double tl_hlo_elements(const tl_hlo_shape *shape);
double tl_hlo_bytes(const tl_hlo_shape *shape);

/* Appends it as XLA prints it: bf16[8,1024]{1,0}, f32[] or (a,b). */
void tl_put_hlo_shape(tl_buffer *buffer, const tl_hlo_shape *shape, tl_unpacker *unpacker);

/* Appends the numbers with commas between them, within two brackets such as "[]". */
void tl_put_hlo_numbers(tl_buffer *buffer, tl_hlo_numbers numbers, const char *brackets);

#endif
