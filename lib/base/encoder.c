#include "base/encoder.h"

#ifdef TL_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

#include "base/file.h"
#include "base/memory.h"

enum { PACKED_BYTES = 1 << 16 };

/* The two libraries name the members of their streams alike. */
#ifdef TL_HAVE_ISAL
struct tl_encoder {
    int descriptor;
    struct isal_zstream stream;
    uint8_t packed[PACKED_BYTES], tables[ISAL_DEF_LVL2_DEFAULT];
};

static void begin(tl_encoder *encoder) {
    isal_deflate_init(&encoder->stream);
    encoder->stream.gzip_flag = IGZIP_GZIP;
    encoder->stream.level = 2;
    encoder->stream.level_buf = encoder->tables;
    encoder->stream.level_buf_size = sizeof encoder->tables;
}

/* True while there is more to do with the input that it has. */
static bool step(tl_encoder *encoder, bool is_last) {
    struct isal_zstream *stream = &encoder->stream;
    stream->end_of_stream = is_last;
    isal_deflate(stream);
    return is_last ? stream->internal_state.state != ZSTATE_END : stream->avail_in > 0;
}

static void end(tl_encoder *encoder) {
    (void)encoder;
}
#else
struct tl_encoder {
    int descriptor;
    z_stream stream;
    uint8_t packed[PACKED_BYTES];
};

static void begin(tl_encoder *encoder) {
    enum { LEVEL = 3, GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    if (deflateInit2(&encoder->stream, LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        tl_out_of_memory();
}

static bool step(tl_encoder *encoder, bool is_last) {
    deflate(&encoder->stream, is_last ? Z_FINISH : Z_NO_FLUSH);
    return !encoder->stream.avail_out;
}

static void end(tl_encoder *encoder) {
    deflateEnd(&encoder->stream);
}
#endif

tl_encoder *tl_encoder_open(int descriptor) {
    tl_encoder *encoder = TL_NEW(tl_encoder, 1);
    encoder->descriptor = descriptor;
    begin(encoder);
    return encoder;
}

bool tl_encoder_write(tl_encoder *encoder, tl_text text, bool is_last) {
    do {
        tl_text part = tl_text_first(text, INT32_MAX);
        text = tl_text_after(text, part.size);
        encoder->stream.next_in = (uint8_t *)part.data;
        encoder->stream.avail_in = (uint32_t)part.size;
        for (bool more = true; more;) {
            encoder->stream.next_out = encoder->packed;
            encoder->stream.avail_out = PACKED_BYTES;
            more = step(encoder, is_last && !text.size);
            tl_text packed = {(char *)encoder->packed, PACKED_BYTES - encoder->stream.avail_out};
            if (!tl_write_all(encoder->descriptor, packed))
                return false;
        }
    } while (text.size);
    return true;
}

void tl_encoder_close(tl_encoder *encoder) {
    if (encoder)
        end(encoder);
    free(encoder);
}
