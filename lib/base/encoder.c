#include "base/encoder.h"

#ifdef TL_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

#include "base/buffer.h"
#include "base/file.h"
#include "base/thread.h"

enum { BATCH_BYTES = 1 << 20, STEP_BYTES = 1 << 16 };

/* The two libraries name the members of their streams alike. */
#ifdef TL_HAVE_ISAL
typedef struct {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
} deflater;

static void begin(deflater *self) {
    isal_deflate_init(&self->stream);
    self->stream.gzip_flag = IGZIP_GZIP;
    self->stream.level = 2;
    self->stream.level_buf = self->tables;
    self->stream.level_buf_size = sizeof self->tables;
}

/* True while there is more to do with the input that it has. */
static bool step(deflater *self, bool is_last) {
    self->stream.end_of_stream = is_last;
    isal_deflate(&self->stream);
    return is_last ? self->stream.internal_state.state != ZSTATE_END : self->stream.avail_in > 0;
}

static void end(deflater *self) {
    (void)self;
}
#else
typedef struct {
    z_stream stream;
} deflater;

static void begin(deflater *self) {
    enum { LEVEL = 3, GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    if (deflateInit2(&self->stream, LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        tl_out_of_memory();
}

static bool step(deflater *self, bool is_last) {
    deflate(&self->stream, is_last ? Z_FINISH : Z_NO_FLUSH);
    return !self->stream.avail_out;
}

static void end(deflater *self) {
    deflateEnd(&self->stream);
}
#endif

/* While the caller fills one batch, a thread may be compressing the one before. */
struct tl_encoder {
    int descriptor;
    tl_buffer filling;
    pthread_t thread;
    bool has_thread;
    /* The thread's, while there is one. */
    deflater deflater;
    tl_buffer batch, packed;
    bool is_last;
};

tl_encoder *tl_encoder_open(int descriptor) {
    tl_encoder *encoder = TL_NEW(tl_encoder, 1);
    encoder->descriptor = descriptor;
    begin(&encoder->deflater);
    return encoder;
}

static void *compress_batch(void *argument) {
    tl_encoder *encoder = argument;
    deflater *self = &encoder->deflater;
    self->stream.next_in = (uint8_t *)encoder->batch.data;
    self->stream.avail_in = (uint32_t)encoder->batch.size;
    for (bool more = true; more; encoder->packed.size += STEP_BYTES - self->stream.avail_out) {
        self->stream.next_out = (uint8_t *)tl_buffer_reserve(&encoder->packed, STEP_BYTES);
        self->stream.avail_out = STEP_BYTES;
        more = step(self, encoder->is_last);
    }
    return NULL;
}

static void await_batch(tl_encoder *encoder) {
    if (encoder->has_thread)
        pthread_join(encoder->thread, NULL);
    encoder->has_thread = false;
}

static bool write_packed(tl_encoder *encoder) {
    await_batch(encoder);
    tl_text packed = tl_buffer_text(&encoder->packed);
    encoder->packed.size = 0;
    return tl_write_all(encoder->descriptor, packed);
}

static bool start_batch(tl_encoder *encoder, bool is_last) {
    if (!write_packed(encoder))
        return false;
    tl_buffer spare = encoder->batch;
    encoder->batch = encoder->filling;
    encoder->filling = (tl_buffer){spare.data, 0, spare.capacity};
    encoder->is_last = is_last;
    encoder->has_thread = !is_last && tl_start_thread(&encoder->thread, compress_batch, encoder);
    if (!encoder->has_thread)
        compress_batch(encoder);
    return true;
}

bool tl_encoder_write(tl_encoder *encoder, tl_text text, bool is_last) {
    while (text.size) {
        if (encoder->filling.size == BATCH_BYTES && !start_batch(encoder, false))
            return false;
        tl_text part = tl_text_first(text, BATCH_BYTES - encoder->filling.size);
        tl_put(&encoder->filling, part);
        text = tl_text_after(text, part.size);
    }
    return !is_last || (start_batch(encoder, true) && write_packed(encoder));
}

void tl_encoder_close(tl_encoder *encoder) {
    if (!encoder)
        return;
    await_batch(encoder);
    end(&encoder->deflater);
    tl_buffer_free(&encoder->filling);
    tl_buffer_free(&encoder->batch);
    tl_buffer_free(&encoder->packed);
    tl_free(encoder);
}
