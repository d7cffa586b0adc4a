/* The tracks of a Perfetto trace, and the process and thread that each stands for. The table owns
 * copies of their names. All zeros is an empty one. */
#ifndef TL_FORMATS_PFTRACE_TRACKS_H
#define TL_FORMATS_PFTRACE_TRACKS_H

#include "formats/pftrace/trace.pb-c.h"
#include "formats/record.h"

typedef struct {
    tl_map place_of_uuid;
    TL_VECTOR(struct tl_track) tracks;
    int64_t latest_process; /* stands in for that of a track with none above it */
    tl_arena arena;
} tl_tracks;

void tl_tracks_free(tl_tracks *tracks);

/* The number of a track, from 0. One that has no descriptor yet is added. */
uint32_t tl_track_for(tl_tracks *tracks, uint64_t uuid);

/* Adds to what is known of a track: a descriptor comes again with fewer fields. */
void tl_tracks_describe(tl_tracks *tracks, tl_recorder *recorder,
                        const Tl__Pftrace__TrackDescriptor *descriptor);

int64_t tl_track_process(tl_tracks *tracks, uint32_t number);

/* A track that is no thread gets a number that no thread has, and its name. */
int64_t tl_track_thread(tl_tracks *tracks, tl_recorder *recorder, uint32_t number);

#endif
