#include "base/decoder.h"

#include <errno.h>
#include <iconv.h>
#include <poll.h>
#include <unistd.h>

#ifdef TL_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif
#ifdef TL_HAVE_ZSTD
#include <zstd.h>
#endif

#include "base/memory.h"
#include "base/utf8.h"

enum { STOCK_BYTES = 1 << 16, MAGIC_BYTES = 4, MOST_LAYERS = 4 };

struct tl_layer {
    size_t (*produce)(tl_layer *layer, char *into, size_t size);
    void (*release)(void *state);
    void *state;
    bool at_boundary; /* between two members or frames, where the input may end */
    bool finished;
    tl_origin *origin;
    tl_layer *below;
    /* Bytes produced but not yet taken: the magic that was looked at, or the next layer's input. */
    char *next, *end;
    char stock[STOCK_BYTES];
};

static size_t produce(tl_layer *layer, char *into, size_t size) {
    size_t got = layer->finished ? 0 : layer->produce(layer, into, size);
    layer->finished |= !got;
    return got;
}

/* The buffered bytes, which are at least `wanted` unless the layer has ended. */
static tl_text peek(tl_layer *layer, size_t wanted) {
    size_t held = (size_t)(layer->end - layer->next);
    if (held < wanted) {
        layer->next = memmove(layer->stock, layer->next, held);
        for (size_t got = 1; got && held < wanted; held += got)
            got = produce(layer, layer->stock + held, STOCK_BYTES - held);
        layer->end = layer->stock + held;
    }
    return (tl_text){layer->next, held};
}

size_t tl_decoder_read(tl_layer *layer, char *into, size_t size) {
    if (layer->next == layer->end)
        return produce(layer, into, size);
    size = TL_MIN(size, (size_t)(layer->end - layer->next));
    memcpy(into, layer->next, size);
    layer->next += size;
    return size;
}

static size_t produce_file(tl_layer *layer, char *into, size_t size) {
    tl_origin *origin = layer->origin;
    if (origin->descriptor < 0) {
        tl_text part = tl_text_first(origin->memory, size);
        origin->memory = tl_text_after(origin->memory, part.size);
        if (part.size)
            memcpy(into, part.data, part.size);
        return part.size;
    }
    for (bool wait = origin->stop >= 0;; wait = true) {
        struct pollfd ready[] = {{origin->descriptor, POLLIN, 0}, {origin->stop, POLLIN, 0}};
        if (wait && poll(ready, TL_COUNT_OF(ready), -1) > 0 && ready[1].revents)
            return 0;
        ssize_t got = read(origin->descriptor, into, size);
        if (got >= 0) {
            origin->bytes_read += (uint64_t)got;
            return (size_t)got;
        }
        if (errno != EINTR && errno != EAGAIN) {
            origin->failure = strerror(errno);
            return 0;
        }
    }
}

static void end_damaged(tl_layer *layer, const char *damage) {
    layer->finished = true;
    if (!layer->origin->damage)
        layer->origin->damage = damage;
}

/* A checksum comes last, so once data proves corrupt nothing that came before can be trusted. */
static void end_corrupt(tl_layer *layer, const char *failure) {
    layer->finished = true;
    if (!layer->origin->failure)
        layer->origin->failure = failure;
}

#define CORRUPT(format)                                                                            \
    "the " format " data is corrupt or its checksum is wrong; copy the file again"

typedef enum { STEP_MORE, STEP_MEMBER_END, STEP_CORRUPT } step_result;

#ifdef TL_HAVE_ISAL
static void *new_inflater(void) {
    struct inflate_state *state = TL_NEW(struct inflate_state, 1);
    isal_inflate_init(state);
    return state;
}

static void free_inflater(void *state) {
    tl_free(state);
}

static step_result inflate_step(tl_layer *layer, char *into, size_t *size) {
    struct inflate_state *state = layer->state;
    if (layer->at_boundary) {
        isal_inflate_reset(state);
        state->crc_flag = ISAL_GZIP;
    }
    state->next_in = (uint8_t *)layer->below->next;
    state->avail_in = (uint32_t)(layer->below->end - layer->below->next);
    state->next_out = (uint8_t *)into;
    state->avail_out = (uint32_t)*size;
    int code = isal_inflate(state);
    layer->below->next = (char *)state->next_in;
    *size -= state->avail_out;
    if (code != ISAL_DECOMP_OK)
        return STEP_CORRUPT;
    return state->block_state == ISAL_BLOCK_FINISH ? STEP_MEMBER_END : STEP_MORE;
}
#else
static void *new_inflater(void) {
    z_stream *state = TL_NEW(z_stream, 1);
    if (inflateInit2(state, MAX_WBITS + 16) != Z_OK)
        tl_out_of_memory();
    return state;
}

static void free_inflater(void *state) {
    inflateEnd(state);
    tl_free(state);
}

static step_result inflate_step(tl_layer *layer, char *into, size_t *size) {
    z_stream *state = layer->state;
    if (layer->at_boundary)
        inflateReset(state);
    state->next_in = (Bytef *)layer->below->next;
    state->avail_in = (uInt)(layer->below->end - layer->below->next);
    state->next_out = (Bytef *)into;
    state->avail_out = (uInt)*size;
    int code = inflate(state, Z_NO_FLUSH);
    layer->below->next = (char *)state->next_in;
    *size -= state->avail_out;
    if (code == Z_STREAM_END)
        return STEP_MEMBER_END;
    return code == Z_OK || code == Z_BUF_ERROR ? STEP_MORE : STEP_CORRUPT;
}
#endif

static size_t produce_gzip(tl_layer *layer, char *into, size_t size) {
    enum { HEADER_BYTES = 1024 };
    size_t got = 0;
    while (!got && !layer->finished) {
        /* ISA-L needs a member's header in one piece. */
        tl_text packed = peek(layer->below, layer->at_boundary ? HEADER_BYTES : 1);
        /* As gzip does, ignore what follows the last member, such as the padding of a tape. */
        if (layer->at_boundary && !tl_text_starts(packed, "\x1f\x8b"))
            break;
        got = size;
        step_result result = inflate_step(layer, into, &got);
        layer->at_boundary = result == STEP_MEMBER_END;
        if (result == STEP_CORRUPT)
            end_corrupt(layer, CORRUPT("gzip"));
        else if (result == STEP_MORE && !packed.size && !got)
            end_damaged(layer, "the gzip data ends early");
    }
    return got;
}

static void open_gzip(tl_layer *layer) {
    layer->produce = produce_gzip;
    layer->state = new_inflater();
    layer->release = free_inflater;
}

#ifdef TL_HAVE_ZSTD
static size_t produce_zstd(tl_layer *layer, char *into, size_t size) {
    ZSTD_outBuffer out = {.size = size};
    out.dst = into;
    while (!out.pos && !layer->finished) {
        tl_text packed = peek(layer->below, 1);
        if (layer->at_boundary && !packed.size)
            break;
        ZSTD_inBuffer in = {packed.data, packed.size, 0};
        size_t hint = ZSTD_decompressStream(layer->state, &out, &in);
        layer->below->next += in.pos;
        layer->at_boundary = hint == 0;
        if (ZSTD_isError(hint))
            end_corrupt(layer, CORRUPT("zstd"));
        else if (hint && !packed.size && !out.pos)
            end_damaged(layer, "the zstd data ends early");
    }
    return out.pos;
}

static void free_zstd(void *state) {
    ZSTD_freeDCtx(state);
}

static void open_zstd(tl_layer *layer) {
    enum { LONGEST_WINDOW_LOG = 31 }; /* what zstd --long can write */
    layer->produce = produce_zstd;
    layer->state = ZSTD_createDCtx();
    layer->release = free_zstd;
    if (!layer->state)
        tl_out_of_memory();
    ZSTD_DCtx_setParameter(layer->state, ZSTD_d_windowLogMax, LONGEST_WINDOW_LOG);
}
#else
static void open_zstd(tl_layer *layer) {
    layer->finished = true;
    layer->origin->failure = "this build of tl lacks zstd; unpack the file with zstd -dc, or "
                             "install libzstd and build again";
}
#endif

static size_t produce_utf16(tl_layer *layer, char *into, size_t size) {
    enum { UNIT_BYTES = 2, PAIR_BYTES = 4 };
    size_t held = peek(layer->below, PAIR_BYTES).size;
    size_t room = size;
    iconv(layer->state, &layer->below->next, &held, &into, &room);
    if (room < size || held < UNIT_BYTES)
        return size - room;
    /* Half of a surrogate pair. */
    layer->below->next += UNIT_BYTES;
    return tl_utf8_encode(TL_REPLACEMENT_CHARACTER, into);
}

static void free_converter(void *state) {
    iconv_close(state);
}

static void open_utf16(tl_layer *layer) {
    layer->state = iconv_open("UTF-8", layer->below->next[0] == '\xfe' ? "UTF-16BE" : "UTF-16LE");
    layer->below->next += strlen("\xfe\xff");
    if ((intptr_t)layer->state == -1) {
        layer->finished = true;
        layer->origin->failure = "this system's iconv lacks UTF-16; save the file as UTF-8";
        return;
    }
    layer->produce = produce_utf16;
    layer->release = free_converter;
}

static const struct {
    const char *magic;
    void (*open)(tl_layer *layer);
} encodings[] = {
    {"\x1f\x8b", open_gzip},         {"\x28\xb5\x2f\xfd", open_zstd},
    {"\x50\x2a\x4d\x18", open_zstd}, /* the skippable frame that pzstd writes first */
    {"\xff\xfe", open_utf16},        {"\xfe\xff", open_utf16},
};

static tl_layer *new_layer(tl_origin *origin, tl_layer *below) {
    tl_layer *layer = TL_NEW(tl_layer, 1);
    layer->origin = origin;
    layer->below = below;
    layer->at_boundary = true;
    layer->next = layer->end = layer->stock;
    return layer;
}

tl_layer *tl_decoder_open(tl_origin *origin) {
    tl_layer *top = new_layer(origin, NULL);
    top->produce = produce_file;
    for (int depth = 1; depth < MOST_LAYERS; depth++) {
        tl_text head = peek(top, MAGIC_BYTES);
        size_t found = 0;
        while (found < TL_COUNT_OF(encodings) && !tl_text_starts(head, encodings[found].magic))
            found++;
        if (found == TL_COUNT_OF(encodings))
            break;
        top = new_layer(origin, top);
        encodings[found].open(top);
        origin->transformed = true;
    }
    if (tl_text_starts(peek(top, MAGIC_BYTES), "\xef\xbb\xbf")) {
        top->next += 3;
        origin->transformed = true;
    }
    return top;
}

void tl_decoder_close(tl_layer *layer) {
    while (layer) {
        tl_layer *below = layer->below;
        if (layer->release)
            layer->release(layer->state);
        tl_free(layer);
        layer = below;
    }
}
