/* The bytes of a file as plain text: decompressed and converted to UTF-8 as its first bytes ask.
 * Only base/input.c uses this. */
#ifndef TL_BASE_DECODER_H
#define TL_BASE_DECODER_H

#include <stdatomic.h>

#include "base/text.h"

/* A source of bytes. Each layer reads from the one below it. */
typedef struct tl_layer tl_layer;

/* What the layers of one input share. */
typedef struct {
    int descriptor;              /* -1 for input from memory */
    tl_text memory;              /* what is left of that */
    int stop;                    /* reading gives up once this descriptor is readable; or -1 */
    _Atomic uint64_t bytes_read; /* from the file, so before decompression */
    bool transformed;            /* the text differs from the file's bytes */
    const char *damage;          /* why the text ended early, though what came is good; or NULL */
    const char *failure;         /* why the file cannot be read; or NULL */
} tl_origin;

tl_layer *tl_decoder_open(tl_origin *origin);

/* Gives at least one byte and at most `size`, which is 4 or more; 0 at the end. */
size_t tl_decoder_read(tl_layer *layer, char *into, size_t size);

void tl_decoder_close(tl_layer *layer);

#endif
