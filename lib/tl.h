/* libtl's public interface: what a filter of events needs. See libtl(3) and tl-stream(5).
 *
 * Everything here keeps working in later releases. A filter owns all that it hands out: strings
 * end in a NUL, and last until the next call of tl_filter_next(). */
#ifndef TL_H
#define TL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A start or a duration that is not there. */
#define TL_NO_TIME INT64_MIN

enum {
    TL_WANT_TREE = 1 << 0,   /* events in tree order */
    TL_WANT_FRAMES = 1 << 1, /* Python frames, should a raw trace be given */
};

typedef struct tl_filter tl_filter;

/* Later releases may add members at the end. */
typedef struct {
    const char *kind; /* such as "op" or "kernel" */
    int64_t rank;
    int64_t uid, parent; /* -1 for none */
    const char *pid, *tid;
    int64_t start_ns, dur_ns;
    const char *name;
} tl_item;

/* Takes main()'s argv: files, or else standard input; -o FILE; --partial; --help, which shows
 * `summary`. Never NULL: after a failure there is no event, and tl_filter_close() says why. */
tl_filter *tl_filter_open(char **argv, const char *summary, unsigned wants);

/* Writes the event before, unless it was dropped, and reads the next. NULL at the end. */
const tl_item *tl_filter_next(tl_filter *filter);

/* A tag of the current event: a string without its quotes and escapes, else its JSON; or NULL. */
const char *tl_filter_tag(tl_filter *filter, const char *key);

/* The shape of an op's argument, counted from 0. Stores up to `room` sizes and returns how many
 * dimensions there are; -1 if the op has no such argument, or it is a list of tensors. */
int tl_filter_shape(tl_filter *filter, size_t argument, int64_t *sizes, size_t room);

/* These append a tag to the current event, which overrides any earlier one of that key. */
void tl_filter_set_text(tl_filter *filter, const char *key, const char *text);
void tl_filter_set_number(tl_filter *filter, const char *key, double number);

/* Leaves the current event out. */
void tl_filter_drop(tl_filter *filter);

/* Fails with this message, at the current line. No more events are read or written. */
void tl_filter_fail(tl_filter *filter, const char *message);

/* Passes on the events that were not read, prints any error, and frees the filter. Returns the
 * status for main() to return. */
int tl_filter_close(tl_filter *filter);

#ifdef __cplusplus
}
#endif

#endif
