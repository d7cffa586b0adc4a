#include "formats/xplane/shape.h"

#include <math.h>

#include "base/number.h"
#include "formats/xplane/hlo.pb-c.h"

enum { INVALID = 0, TUPLE = 13, TUPLE_SHAPES_FIELD = 4, DEEPEST_TUPLE = 16 };

tl_hlo_shape tl_hlo_shape_read(tl_text encoded, tl_unpacker *unpacker) {
    tl_hlo_shape shape = {.type = tl_xla_type(INVALID)};
    const Hlo__Shape *fields = tl_unpack(unpacker, &hlo__shape__descriptor, encoded);
    if (!fields)
        return shape;
    for (size_t i = 0; i < fields->n_dimensions; i++)
        if (fields->dimensions[i] < 0)
            return shape;
    shape.type = tl_xla_type((size_t)fields->element_type);
    shape.dims = (tl_hlo_numbers){fields->dimensions, fields->n_dimensions};
    if (fields->layout)
        shape.minor_to_major =
            (tl_hlo_numbers){fields->layout->minor_to_major, fields->layout->n_minor_to_major};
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

void tl_put_hlo_numbers(tl_buffer *buffer, tl_hlo_numbers numbers, const char *brackets) {
    tl_put_char(buffer, brackets[0]);
    for (size_t i = 0; i < numbers.count; i++) {
        if (i)
            tl_put_char(buffer, ',');
        tl_put_integer(buffer, numbers.items[i]);
    }
    tl_put_char(buffer, brackets[1]);
}

static void put_array(tl_buffer *buffer, const tl_hlo_shape *shape) {
    tl_put_string(buffer, shape->type->xla);
    tl_put_hlo_numbers(buffer, shape->dims, "[]");
    if (shape->minor_to_major.count)
        tl_put_hlo_numbers(buffer, shape->minor_to_major, "{}");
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
