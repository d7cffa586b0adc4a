/* Compresses text into a gzip file, on a thread of its own: with ISA-L if the build has it, else
 * with zlib. */
#ifndef TL_BASE_ENCODER_H
#define TL_BASE_ENCODER_H

#include "base/text.h"

typedef struct tl_encoder tl_encoder;

/* It borrows the descriptor. */
tl_encoder *tl_encoder_open(int descriptor);

/* `is_last` completes the file. False, with errno set, if writing fails. */
bool tl_encoder_write(tl_encoder *encoder, tl_text text, bool is_last);

/* Does nothing with NULL. */
void tl_encoder_close(tl_encoder *encoder);

#endif
