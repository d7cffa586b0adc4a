/* Writes the lines of an XSpace as events.
 *
 * The host goes first, because each execution of an HLO instruction on a GPU becomes an op around
 * its launches. Uids follow another order: the events of devices, then those ops, then the host. */
#ifndef TL_FORMATS_XPLANE_WRITER_H
#define TL_FORMATS_XPLANE_WRITER_H

#include "formats/source.h"
#include "formats/xplane/launches.h"
#include "formats/xplane/look.h"

/* Two fields that many lines share, written out once: tl_put_event() would spend a quarter of the
 * reader's time on them. They are a kind and a rank, or a pid and a tid. */
typedef struct {
    char text[sizeof "\t4294967295\t4294967295\t"];
    size_t size;
} tl_xfields;

/* All zeros is no thread. */
typedef struct {
    uint32_t pid, tid;
    tl_xfields fields; /* with a tab before and after each */
} tl_xthread;

void tl_xthread_set(tl_xthread *thread, uint32_t pid, uint32_t tid);

typedef struct {
    tl_source *source;
    tl_looks looks; /* of the plane that is being written */
    tl_launches launches;
    uint32_t uid;           /* of the next event */
    uint32_t op_uid_offset; /* from a GPU event's uid to that of the op which it begins */
    size_t sound_events;
    tl_xfields leads[TL_KIND_COUNT]; /* the first two fields of each kind */
    tl_xthread thread;               /* of the line that is being written */
    tl_buffer numbers;               /* the tags of integer stats */
} tl_xwriter;

/* Each writes one line of the current plane, and counts its events in `uid`. */
bool tl_xwriter_put_thread(tl_xwriter *writer, const tl_xline *line, tl_error *error);
bool tl_xwriter_put_stream(tl_xwriter *writer, const tl_xline *line, tl_error *error);

/* Appends the fields of an event line that come before its name. The times may be TL_MISSING. */
void tl_xwriter_put_fields(tl_xwriter *writer, tl_kind kind, uint32_t uid, uint32_t parent,
                           const tl_xthread *thread, int64_t start_ns, int64_t dur_ns);

/* The same for an event of the current line, and then its name, text stats and correlation. */
void tl_xwriter_begin_event(tl_xwriter *writer, const tl_xevent *event, tl_kind kind, uint32_t uid,
                            uint32_t parent);

/* Writes a whole XSpace. `file` must stay readable until this returns. */
bool tl_xspace_write(tl_source *source, tl_text file, tl_error *error);

#endif
