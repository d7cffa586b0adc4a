#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/decoder.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/ring.h"

/* A chunk has headroom in front, where the unconsumed tail of the one before it is put. So the
 * window is contiguous, and only a tail that is too long for that makes a chunk be copied. */
enum { CHUNK_BYTES = 1 << 18, HEADROOM_BYTES = 1 << 14 };

/* The kernel copies from a file several times as fast to a place that is aligned. */
typedef struct {
    alignas(TL_CACHE_LINE) char bytes[HEADROOM_BYTES + CHUNK_BYTES + TL_INPUT_SLACK];
    size_t size;
} chunk;

struct tl_input_state {
    tl_origin origin;
    tl_layer *decoder;
    size_t chunk_size;
    bool regular, ended;
    uint64_t file_size, delivered;
    tl_buffer overflow;
    tl_progress progress;
    int scratch;
    tl_text mapped;
    tl_ring ring;
    chunk *chunks[TL_RING_SLOTS];
    int stop_writer; /* the other end of the origin's `stop` */
};

static bool fill(void *context, size_t slot) {
    struct tl_input_state *state = context;
    if (!state->decoder)
        state->decoder = tl_decoder_open(&state->origin);
    if (!state->chunks[slot] &&
        !(state->chunks[slot] = aligned_alloc(alignof(chunk), sizeof(chunk))))
        tl_out_of_memory();
    chunk *target = state->chunks[slot];
    target->size =
        tl_decoder_read(state->decoder, target->bytes + HEADROOM_BYTES, state->chunk_size);
    return target->size > 0;
}

static void begin(tl_input *input, const char *name, int descriptor) {
    static const char nothing[TL_INPUT_SLACK];
    struct tl_input_state *state = TL_NEW(struct tl_input_state, 1);
    state->origin.descriptor = descriptor;
    state->origin.stop = state->scratch = -1;
    state->chunk_size = CHUNK_BYTES;
    state->ring = (tl_ring){fill, state};
    *input = (tl_input){nothing, nothing, name, state};
}

void tl_input_adopt(tl_input *input, int descriptor, const char *name) {
    begin(input, name, descriptor);
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        input->state->regular = lseek(descriptor, 0, SEEK_CUR) == 0;
        input->state->file_size = (uint64_t)status.st_size;
    }
}

bool tl_input_open(tl_input *input, const char *path, tl_error *error) {
    *input = (tl_input){0};
    bool standard = !path || strcmp(path, "-") == 0;
    if (!path && isatty(STDIN_FILENO))
        return tl_fail_usage(error, "no input; name a file or pipe one in (see --help)");
    const char *name = standard ? "standard input" : path;
    int descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return tl_fail(error, "%s: cannot open: %s", name, strerror(errno));
    tl_input_adopt(input, descriptor, name);
    return true;
}

void tl_input_from_memory(tl_input *input, tl_text bytes, size_t chunk_size) {
    begin(input, "memory", -1);
    input->state->origin.memory = bytes;
    if (chunk_size)
        input->state->chunk_size = TL_MIN(TL_MAX(chunk_size, 4), CHUNK_BYTES);
}

void tl_input_read_ahead(tl_input *input) {
    struct tl_input_state *state = input->state;
    int stop[2];
    if (state->origin.stop >= 0 || state->ended || pipe2(stop, O_CLOEXEC) != 0)
        return;
    state->origin.stop = stop[0];
    state->stop_writer = stop[1];
    tl_ring_fill_ahead(&state->ring);
}

/* The next chunk. The one before it stays intact until the next call. */
static chunk *take(struct tl_input_state *state) {
    chunk *next = state->chunks[tl_ring_take(&state->ring)];
    state->delivered += next->size;
    state->ended = !next->size;
    tl_progress_update(&state->progress, state->origin.bytes_read, state->ended);
    return next;
}

static void lengthen_overflow(tl_input *input) {
    struct tl_input_state *state = input->state;
    tl_buffer *overflow = &state->overflow;
    size_t kept = (size_t)(input->end - input->at);
    if (overflow->data && input->end == overflow->data + overflow->size) {
        memmove(overflow->data, input->at, kept);
        overflow->size = kept;
    } else {
        overflow->size = 0;
        tl_put(overflow, tl_input_window(input));
    }
    while (overflow->size < 2 * kept && !state->ended) {
        const chunk *next = take(state);
        tl_put(overflow, (tl_text){next->bytes + HEADROOM_BYTES, next->size});
    }
    memset(tl_buffer_reserve(overflow, TL_INPUT_SLACK), 0, TL_INPUT_SLACK);
    input->at = overflow->data;
    input->end = overflow->data + overflow->size;
}

bool tl_input_more(tl_input *input) {
    size_t kept = (size_t)(input->end - input->at);
    if (input->state->ended)
        return false;
    if (kept > HEADROOM_BYTES) {
        lengthen_overflow(input);
    } else {
        chunk *next = take(input->state);
        input->at = memcpy(next->bytes + HEADROOM_BYTES - kept, input->at, kept);
        input->end = next->bytes + HEADROOM_BYTES + next->size;
    }
    return (size_t)(input->end - input->at) > kept;
}

tl_text tl_input_peek(tl_input *input, size_t size) {
    while ((size_t)(input->end - input->at) < size && tl_input_more(input))
        continue;
    return tl_input_window(input);
}

void tl_input_show_progress(tl_input *input) {
    tl_progress_begin(&input->state->progress, input->state->file_size);
}

uint64_t tl_input_offset(const tl_input *input) {
    return input->state->delivered - (uint64_t)(input->end - input->at);
}

bool tl_input_check(const tl_input *input, tl_error *error) {
    const char *failure = input->state->ended ? input->state->origin.failure : NULL;
    return !failure || tl_fail(error, "%s: cannot read: %s", input->name, failure);
}

bool tl_input_finish(tl_input *input, tl_error *error) {
    tl_input_peek(input, 1);
    if (!input->state->regular || input->state->origin.transformed) {
        do
            input->at = input->end;
        while (tl_input_more(input));
    }
    return tl_input_check(input, error);
}

const char *tl_input_damage(const tl_input *input) {
    return input->state->ended ? input->state->origin.damage : NULL;
}

bool tl_input_is_file(const tl_input *input) {
    return input->state->regular;
}

int tl_input_whole_file(tl_input *input, tl_error *error) {
    struct tl_input_state *state = input->state;
    tl_input_peek(input, 1);
    if (state->regular && !state->origin.transformed)
        return state->origin.descriptor;
    if (state->scratch < 0)
        state->scratch = tl_temporary_open(error);
    if (state->scratch < 0)
        return -1;
    do {
        if (!tl_write_all(state->scratch, tl_input_window(input))) {
            tl_fail_write(error, tl_temporary_folder());
            return -1;
        }
        input->at = input->end;
    } while (tl_input_more(input));
    return tl_input_check(input, error) ? state->scratch : -1;
}

bool tl_input_map(tl_input *input, tl_text *whole, tl_error *error) {
    struct tl_input_state *state = input->state;
    int descriptor = tl_input_whole_file(input, error);
    struct stat status;
    if (descriptor < 0)
        return false;
    if (!state->mapped.data && fstat(descriptor, &status) == 0 && status.st_size > 0) {
        void *start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (start == MAP_FAILED)
            return tl_fail(error, "%s: cannot map: %s", input->name, strerror(errno));
        state->mapped = (tl_text){start, (size_t)status.st_size};
    }
    *whole = state->mapped.data ? state->mapped : TL_TEXT("");
    return true;
}

void tl_input_release_pages(const tl_input *input) {
    tl_text mapped = input->state->mapped;
    if (mapped.data)
        tl_discard((void *)mapped.data, mapped.size);
}

static void stop_reading_ahead(struct tl_input_state *state) {
    close(state->stop_writer);
    tl_ring_stop(&state->ring);
    close(state->origin.stop);
}

void tl_input_close(tl_input *input) {
    struct tl_input_state *state = input->state;
    if (!state)
        return;
    if (state->origin.stop >= 0)
        stop_reading_ahead(state);
    tl_progress_update(&state->progress, 0, true);
    tl_decoder_close(state->decoder);
    if (state->mapped.data)
        munmap((void *)state->mapped.data, state->mapped.size);
    if (state->scratch >= 0)
        close(state->scratch);
    if (state->origin.descriptor >= 0)
        close(state->origin.descriptor);
    for (size_t slot = 0; slot < TL_RING_SLOTS; slot++)
        tl_free(state->chunks[slot]);
    tl_buffer_free(&state->overflow);
    tl_free(state);
    *input = (tl_input){0};
}

bool tl_read_file(const char *path, size_t limit, tl_buffer *text, tl_error *error) {
    tl_input input;
    if (!tl_input_open(&input, path, error))
        return false;
    tl_text whole = tl_input_peek(&input, limit + 1);
    bool ok = tl_input_check(&input, error);
    if (ok && whole.size > limit)
        ok = tl_fail(error, "%s: too large: the limit is %zu bytes", input.name, limit);
    else if (ok && tl_input_damage(&input))
        ok = tl_fail(error, "%s: %s", input.name, tl_input_damage(&input));
    if (ok)
        tl_put(text, whole);
    tl_input_close(&input);
    return ok;
}
