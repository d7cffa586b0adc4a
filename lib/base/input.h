/* Input as a sliding window of plain text.
 *
 * gzip, zstd, UTF-16 and a byte order mark are recognised by content and undone, on a thread of
 * their own if asked. The reader consumes by moving `at`; tl_input_more() may move the window, so
 * pointers into it last only until then. */
#ifndef TL_BASE_INPUT_H
#define TL_BASE_INPUT_H

#include "base/arena.h"
#include "base/buffer.h"

/* This many bytes past `end` may be read, though their values mean nothing. */
enum { TL_INPUT_SLACK = 64 };

/* As tl_put(), for a text that has such slack after it. A short one then needs no call. */
static inline void tl_put_padded(tl_buffer *buffer, tl_text text) {
    enum { STEP = TL_INPUT_SLACK / 2 };
    char *to = tl_buffer_reserve(buffer, text.size + STEP);
    buffer->size += text.size;
    memcpy(to, text.data, STEP);
    for (size_t done = STEP; done < text.size; done += STEP)
        memcpy(to + done, text.data + done, STEP);
}

/* A copy that has the slack. */
static inline tl_text tl_padded_copy(tl_arena *arena, tl_text text) {
    char *copy = tl_arena_allocate(arena, text.size + TL_INPUT_SLACK, 1);
    return (tl_text){text.size ? memcpy(copy, text.data, text.size) : copy, text.size};
}

typedef struct {
    const char *at, *end; /* the bytes that have come and are not yet consumed */
    const char *name;     /* for messages */
    struct tl_input_state *state;
} tl_input;

/* NULL and "-" mean standard input. `path` must outlive the input. Close it even on failure. */
bool tl_input_open(tl_input *input, const char *path, tl_error *error);

/* Takes over a descriptor. */
void tl_input_adopt(tl_input *input, int descriptor, const char *name);

/* Reads from borrowed bytes, at most `chunk_size` at a time (0 for the usual size). */
void tl_input_from_memory(tl_input *input, tl_text bytes, size_t chunk_size);

/* Does nothing to an input of all zeros. */
void tl_input_close(tl_input *input);

/* From now on, reads and decodes ahead on another thread. */
void tl_input_read_ahead(tl_input *input);

/* Shows bytes, rate and time left once reading has taken a second, if on a terminal. */
void tl_input_show_progress(tl_input *input);

/* Lengthens the window, keeping what is not consumed. False at the end of the input. A window that
 * the reader lets grow is doubled, so that scanning it again each time stays linear. */
bool tl_input_more(tl_input *input);

/* The window, lengthened to at least `size` bytes unless the input is shorter. */
tl_text tl_input_peek(tl_input *input, size_t size);

static inline tl_text tl_input_window(const tl_input *input) {
    return tl_text_between(input->at, input->end);
}

/* The number of bytes of plain text before `at`. */
uint64_t tl_input_offset(const tl_input *input);

/* Once the end is reached: false if it came from a failure to read. */
bool tl_input_check(const tl_input *input, tl_error *error);

/* The same, after passing over what is left, since a checksum is only met at the end. */
bool tl_input_finish(tl_input *input, tl_error *error);

/* Once the end is reached: why compressed data ended early, or NULL. */
const char *tl_input_damage(const tl_input *input);

/* Whether the input is a regular file, which another program can open and read from its start. */
bool tl_input_is_file(const tl_input *input);

/* For formats that need random access. Nothing may have been consumed. Both give the whole plain
 * text, from the file itself if possible and else from a temporary copy, until the input is closed:
 * as a descriptor (-1 on failure), or mapped. */
int tl_input_whole_file(tl_input *input, tl_error *error);
bool tl_input_map(tl_input *input, tl_text *whole, tl_error *error);

/* Mapped pages that have been read count as memory. This lets them go; they stay readable. */
void tl_input_release_pages(const tl_input *input);

/* Appends the plain text of a small file, refusing one of over `limit` bytes. */
bool tl_read_file(const char *path, size_t limit, tl_buffer *text, tl_error *error);

#endif
