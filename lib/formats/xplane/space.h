/* The outline of an XSpace: its planes, their lines and their tables of names.
 *
 * Events stay where they are in the mapped file, from which every text here is borrowed. */
#ifndef TL_FORMATS_XPLANE_SPACE_H
#define TL_FORMATS_XPLANE_SPACE_H

#include "base/input.h"
#include "base/map.h"
#include "formats/wire.h"
#include "formats/xplane/xplane.pb-c.h"
#include "stream/fault.h"

/* Field numbers. */
enum { TL_XSPACE_PLANE = 1, TL_XSPACE_ERROR, TL_XSPACE_WARNING };
enum {
    TL_XPLANE_ID = 1,
    TL_XPLANE_NAME,
    TL_XPLANE_LINE,
    TL_XPLANE_EVENT_METADATA,
    TL_XPLANE_STAT_METADATA,
    TL_XPLANE_STAT,
};
enum {
    TL_XLINE_ID = 1,
    TL_XLINE_NAME,
    TL_XLINE_TIMESTAMP,
    TL_XLINE_EVENT,
    TL_XLINE_DISPLAY_ID = 10,
    TL_XLINE_DISPLAY_NAME,
};
enum {
    TL_XEVENT_METADATA = 1,
    TL_XEVENT_OFFSET,
    TL_XEVENT_DURATION,
    TL_XEVENT_STAT,
    TL_XEVENT_OCCURRENCES,
};
enum { TL_XSTAT_METADATA = 1, TL_XSTAT_UINT64 = 3, TL_XSTAT_INT64 };
enum { TL_XSTAT_BYTES = 6, TL_XSTAT_REF };
enum { TL_XMETADATA_NAME = 2, TL_XMETADATA_STAT = 5 };
enum { TL_XENTRY_KEY = 1, TL_XENTRY_VALUE };

/* Viewers number processes so: a device is its plane's id plus one, and the host is this. */
enum { TL_XPLANE_HOST_PID = 701 };

typedef enum {
    TL_PLANE_UNUSED,
    TL_PLANE_GPU,
    TL_PLANE_TPU,
    TL_PLANE_COPROCESSOR,
    TL_PLANE_HOST,
    TL_PLANE_PROGRAMS,
    TL_PLANE_TASK,
} tl_plane_role;

typedef enum {
    TL_STAT_PLAIN,
    TL_STAT_HIDDEN,
    TL_STAT_CORRELATION,
    TL_STAT_PROGRAM,
    TL_STAT_MODULE,
    TL_STAT_INSTRUCTION,
    TL_STAT_KERNEL_DETAILS,
    TL_STAT_COPY_DETAILS,
    TL_STAT_STEP,
    TL_STAT_ALLOCATOR,
    TL_STAT_ALLOCATION,
    TL_STAT_DEVICE_OFFSET,
    TL_STAT_DEVICE_DURATION,
    TL_STAT_ROLE_COUNT
} tl_stat_role;

typedef struct {
    tl_text name;
    tl_stat_role role;
    tl_text key; /* a tab, the key of its tag and "=" */
} tl_stat_name;

typedef struct {
    tl_text fields; /* those that are sound */
    tl_text name;
    uint32_t tid;
    int64_t timestamp_ns;
    size_t event_count;
    bool is_stream; /* its events are GPU work */
    bool has_steps; /* its events are the steps of the whole profile */
    bool in_order;  /* of start; known only for a stream */
} tl_xline;

typedef struct {
    tl_text fields; /* those that are sound */
    tl_text name;
    tl_plane_role role;
    int64_t id; /* of a TPU, the number in its name */
    uint32_t pid;
    bool damaged; /* so its tables, which come last, may lack names */
    TL_VECTOR(tl_xline) lines;
    TL_VECTOR(tl_text) event_metadata;
    TL_VECTOR(tl_stat_name) stat_names;
    tl_map event_metadata_by_id, stat_name_by_id;
    const tl_stat_name *first_stat_names[32]; /* by id: the common stats are numbered first */
} tl_xplane;

typedef struct {
    tl_text file;
    const tl_input *input; /* that maps the file; or NULL */
    size_t unreleased_bytes;
    TL_VECTOR(tl_xplane) planes; /* by pid; their lines are by tid */
    size_t gpu_count;
    bool has_device_steps;
    bool damaged;
    size_t damage_offset; /* of the first damage */
    tl_arena arena;
} tl_xspace;

/* Whether a file that starts so is an XSpace, which has no magic number. */
bool tl_xspace_begins(tl_text head);

/* Reads what is sound, and counts the rest in `faults`. The caller frees the space. */
void tl_xspace_read(tl_xspace *space, tl_text file, const tl_input *input, tl_faults *faults);
void tl_xspace_free(tl_xspace *space);

/* Counts bytes that have been read, so that only a few pages of the file stay in memory. */
static inline void tl_xspace_pass(tl_xspace *space, size_t size) {
    enum { MOST_UNRELEASED_BYTES = 8 << 20 };
    space->unreleased_bytes += size;
    if (space->unreleased_bytes > MOST_UNRELEASED_BYTES && space->input) {
        tl_input_release_pages(space->input);
        space->unreleased_bytes = 0;
    }
}

/* Counts unreadable bytes that start at `place` in the file. */
void tl_xspace_garbled(tl_xspace *space, tl_faults *faults, const char *place);

/* From the start of its line to that of an event. */
int64_t tl_xevent_offset_ps(tl_text event);

/* NULL if the plane names no such stat. */
static inline const tl_stat_name *tl_xplane_stat_name(const tl_xplane *plane, uint64_t id) {
    if (id < TL_COUNT_OF(plane->first_stat_names))
        return plane->first_stat_names[id];
    uint32_t index = tl_map_get(&plane->stat_name_by_id, id);
    return index == TL_NONE ? NULL : &plane->stat_names.items[index];
}

/* The plane's own stat of this name, or NULL. */
const Xplane__Stat *tl_xplane_stat(const tl_xplane *plane, const char *name, tl_unpacker *unpacker);

/* A stat's value, in whichever way it is stored; absent or TL_MISSING if it is of another type or
 * `stat` is NULL. An unsigned value past INT64_MAX keeps its bits. */
tl_text tl_xstat_text(const tl_xplane *plane, const Xplane__Stat *stat);
int64_t tl_xstat_integer(const Xplane__Stat *stat);

#endif
