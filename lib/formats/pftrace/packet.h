/* The packets of a Perfetto trace, one at a time, as events. */
#ifndef TL_FORMATS_PFTRACE_PACKET_H
#define TL_FORMATS_PFTRACE_PACKET_H

#include "formats/marks.h"
#include "formats/pftrace/sequence.h"
#include "formats/pftrace/tracks.h"
#include "formats/wire.h"

/* The fields of one TracePacket. Its texts are borrowed, and absent for fields that it lacks. */
typedef struct {
    tl_text whole;
    tl_text snapshot, event, defaults, track, statistics;
    tl_text deflated, zstd; /* each holds more packets */
    uint64_t timestamp;
    uint32_t sequence, clock;
    bool has_sequence, has_timestamp, interns, clears_state, needs_state, follows_loss;
} tl_packet;

/* False if the bytes are no message. */
bool tl_packet_decode(tl_text bytes, tl_packet *packet);

/* Whether a packet, which may be cut, begins with clocks or with compressed packets. */
bool tl_packet_opens_file(tl_text bytes);

/* All but the recorder and the error start as zeros. */
typedef struct {
    tl_recorder recorder;
    tl_error *error;
    uint64_t offset; /* of the packet in hand, or of the compressed one that holds it */
    tl_map place_of_sequence;
    TL_VECTOR(tl_sequence) sequences;
    uint32_t last_sequence, last_place; /* packets come in long runs of one sequence */
    tl_clocks clocks;
    tl_tracks tracks;
    tl_slice slice;
    tl_marks marks;
    tl_unpacker unpacker;
} tl_pftrace;

/* False if the packet is corrupt. A failure to write is left in the error. */
bool tl_pftrace_apply(tl_pftrace *trace, const tl_packet *packet);

/* Writes the slices that still wait for their ends, and frees all but the recorder. */
void tl_pftrace_finish(tl_pftrace *trace);

#endif
