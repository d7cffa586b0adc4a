#include "formats/xplane/shape.h"

#include <math.h>

#include "base/number.h"
#include "formats/xplane/hlo.pb-c.h"

enum { INVALID = 0, TUPLE = 13, TUPLE_SHAPES_FIELD = 4, DEEPEST_TUPLE = 16 };

/* By XLA's PrimitiveType. */
static const tl_hlo_type types[] = {
    [INVALID] = {"invalid"},
    [1] = {"pred", 8, NULL, "Bool"},
    [2] = {"s8", 8, "int8", "Char"},
    [3] = {"s16", 16, NULL, "Short"},
    [4] = {"s32", 32, NULL, "Int"},
    [5] = {"s64", 64, NULL, "Long"},
    [6] = {"u8", 8, NULL, "Byte"},
    [7] = {"u16", 16},
    [8] = {"u32", 32},
    [9] = {"u64", 64},
    [10] = {"f16", 16, "fp16", "Half"},
    [11] = {"f32", 32, "fp32", "Float"},
    [12] = {"f64", 64, "fp64", "Double"},
    [TUPLE] = {"tuple"},
    [14] = {"opaque"},
    [15] = {"c64", 64, NULL, "ComplexFloat"},
    [16] = {"bf16", 16, "bf16", "BFloat16"},
    [17] = {"token"},
    [18] = {"c128", 128, NULL, "ComplexDouble"},
    [19] = {"f8e5m2", 8, "fp8", "Float8_e5m2"},
    [20] = {"f8e4m3fn", 8, "fp8", "Float8_e4m3fn"},
    [21] = {"s4", 4},
    [22] = {"u4", 4},
    [23] = {"f8e4m3b11fnuz", 8, "fp8"},
    [24] = {"f8e5m2fnuz", 8, "fp8", "Float8_e5m2fnuz"},
    [25] = {"f8e4m3fnuz", 8, "fp8", "Float8_e4m3fnuz"},
    [26] = {"s2", 2},
    [27] = {"u2", 2},
    [28] = {"f8e4m3", 8, "fp8"},
    [29] = {"f8e3m4", 8, "fp8"},
    [30] = {"s1", 1},
    [31] = {"u1", 1},
    [32] = {"f4e2m1fn", 4, "fp4"},
    [33] = {"f8e8m0fnu", 8, "fp8"},
    [34] = {"buffer"},
    [35] = {"f6e3m2fn", 6},
    [36] = {"f6e2m3fn", 6},
};

tl_hlo_shape tl_hlo_shape_read(tl_text encoded, tl_unpacker *unpacker) {
    tl_hlo_shape shape = {.type = &types[INVALID]};
    const Hlo__Shape *fields = tl_unpack(unpacker, &hlo__shape__descriptor, encoded);
    if (!fields)
        return shape;
    for (size_t i = 0; i < fields->n_dimensions; i++)
        if (fields->dimensions[i] < 0)
            return shape;
    if ((size_t)fields->element_type < TL_COUNT_OF(types))
        shape.type = &types[fields->element_type];
    shape.dims = (tl_numbers){fields->dimensions, fields->n_dimensions};
    if (fields->layout)
        shape.minor_to_major =
            (tl_numbers){fields->layout->minor_to_major, fields->layout->n_minor_to_major};
    shape.is_tuple = fields->element_type == TUPLE;
    shape.encoded = encoded;
    return shape;
}

tl_hlo_shape tl_hlo_shape_result(tl_hlo_shape shape, tl_unpacker *unpacker) {
    tl_text rest = shape.encoded;
    tl_text first;
    return shape.is_tuple && tl_wire_next_bytes(&rest, TUPLE_SHAPES_FIELD, &first)
               ? tl_hlo_shape_read(first, unpacker)
               : shape;
}

double tl_hlo_elements(const tl_hlo_shape *shape) {
    double elements = 1;
    for (size_t i = 0; i < shape->dims.count; i++)
        elements *= (double)shape->dims.items[i];
    return elements;
}

double tl_hlo_bytes(const tl_hlo_shape *shape) {
    return ceil(tl_hlo_elements(shape) * shape->type->bits / 8);
}

void tl_put_numbers(tl_buffer *buffer, tl_numbers numbers, const char *brackets) {
    tl_put_char(buffer, brackets[0]);
    for (size_t i = 0; i < numbers.count; i++) {
        if (i)
            tl_put_char(buffer, ',');
        tl_put_integer(buffer, numbers.items[i]);
    }
    tl_put_char(buffer, brackets[1]);
}

static void put_array(tl_buffer *buffer, const tl_hlo_shape *shape) {
    tl_put_string(buffer, shape->type->name);
    tl_put_numbers(buffer, shape->dims, "[]");
    if (shape->minor_to_major.count)
        tl_put_numbers(buffer, shape->minor_to_major, "{}");
}

void tl_put_hlo_shape(tl_buffer *buffer, const tl_hlo_shape *shape, tl_unpacker *unpacker) {
    tl_text open[DEEPEST_TUPLE]; /* what is left of each tuple that has begun */
    size_t depth = 0;
    for (tl_hlo_shape next = *shape;;) {
        if (!next.is_tuple) {
            put_array(buffer, &next);
        } else if (depth == DEEPEST_TUPLE) {
            tl_put_string(buffer, "(...)");
        } else {
            tl_put_char(buffer, '(');
            open[depth++] = next.encoded;
        }
        tl_text element;
        for (; depth && !tl_wire_next_bytes(&open[depth - 1], TUPLE_SHAPES_FIELD, &element);
             depth--)
            tl_put_char(buffer, ')');
        if (!depth)
            return;
        if (buffer->data[buffer->size - 1] != '(')
            tl_put_char(buffer, ',');
        next = tl_hlo_shape_read(element, unpacker);
    }
}
