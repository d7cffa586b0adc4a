/* A Perfetto slice, from a .pftrace file or its JSON form, on its way to a record.
 *
 * The category says what the slice is, and its arguments, which each dialect spells in its own
 * way, give the rest. All zeros is a slice to start with; the holder frees it. */
#ifndef TL_FORMATS_SLICE_H
#define TL_FORMATS_SLICE_H

#include "formats/record.h"

/* What an argument's name means. One that is foreign has no meaning here, and becomes a tag. */
typedef uint8_t tl_argument;
enum { TL_ARGUMENT_FOREIGN };

tl_argument tl_argument_named(tl_text name);

typedef struct {
    tl_record record;
    tl_buffer tags; /* the reader appends the foreign arguments */
    int64_t length_ns;
    tl_buffer kernel_name;
    tl_argument given_by[TL_RECORD_FIELD_COUNT + 2]; /* each field, the length and the name */
    /* Slices come by category, so what the last one meant is kept. */
    tl_buffer category;
    tl_kind category_kind;
    const char *category_domain;
    bool may_be_kernel;
} tl_slice;

void tl_slice_free(tl_slice *slice);

/* Forgets the slice before. */
void tl_slice_start(tl_slice *slice);

/* For arguments that are not foreign. */
void tl_slice_set_integer(tl_slice *slice, tl_argument argument, int64_t value);
void tl_slice_set_text(tl_slice *slice, tl_argument argument, tl_text value);

/* Where the slice lies. Its arguments overrule the thread and the times. */
typedef struct {
    tl_text category, name;
    int64_t process, thread;
    int64_t start_ns, length_ns; /* the length is TL_MISSING if an end mark will give it */
} tl_slice_place;

/* Completes `slice->record`, which borrows the name. Its end may still be TL_MISSING. */
void tl_slice_finish(tl_slice *slice, const tl_slice_place *place);

#endif
