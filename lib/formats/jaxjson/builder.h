/* Builds an XSpace in memory, from events and names that come in any order. */
#ifndef TL_FORMATS_JAXJSON_BUILDER_H
#define TL_FORMATS_JAXJSON_BUILDER_H

#include "base/buffer.h"
#include "base/intern.h"
#include "base/map.h"

typedef struct {
    uint32_t tid;
    int64_t timestamp_ns; /* TL_MISSING until it has an event */
    tl_buffer fields;
} tl_line_draft;

typedef struct {
    uint32_t pid;
    tl_buffer name;
    tl_strings event_names, stat_names;
    TL_VECTOR(tl_line_draft) lines;
    tl_map line_by_tid;
} tl_plane_draft;

/* All zeros is an empty one; the holder frees it. */
typedef struct {
    TL_VECTOR(tl_plane_draft) planes;
    tl_map plane_by_pid;
    tl_buffer event, stats, stat;
} tl_xspace_builder;

void tl_xspace_builder_free(tl_xspace_builder *builder);

/* The plane of a process. It may move when another is asked for. */
tl_plane_draft *tl_xspace_builder_plane(tl_xspace_builder *builder, uint32_t pid);

void tl_plane_draft_name_line(tl_plane_draft *plane, uint32_t tid, tl_text name);

/* Gives a stat to the next event. Text that spells an integer becomes one. */
void tl_xspace_builder_add_stat(tl_xspace_builder *builder, tl_plane_draft *plane, tl_text name,
                                tl_text value);

/* False if its times do not fit in picoseconds. */
bool tl_xspace_builder_add_event(tl_xspace_builder *builder, tl_plane_draft *plane, uint32_t tid,
                                 tl_text name, int64_t start_ns, int64_t dur_ns);

/* Appends the encoded XSpace, and releases the events. */
void tl_xspace_builder_finish(tl_xspace_builder *builder, tl_buffer *space);

#endif
