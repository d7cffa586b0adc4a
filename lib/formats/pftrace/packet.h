/* The packets of a Perfetto trace, one at a time, as events. */
#ifndef TL_FORMATS_PFTRACE_PACKET_H
#define TL_FORMATS_PFTRACE_PACKET_H

#include "formats/marks.h"
#include "formats/pftrace/sequence.h"
#include "formats/pftrace/tracks.h"
#include "formats/wire.h"

/* The fields of TracePacket that few packets have. The last two hold more packets. */
typedef enum {
    TL_PACKET_SNAPSHOT = 6,
    TL_PACKET_STATISTICS = 35,
    TL_PACKET_DEFAULTS = 59,
    TL_PACKET_TRACK = 60,
    TL_PACKET_DEFLATED = 50,
    TL_PACKET_ZSTD = 133,
} tl_packet_part;

/* The fields of one TracePacket. Its texts are borrowed, and absent for fields that it lacks. */
typedef struct {
    tl_text whole, event;
    uint64_t timestamp;
    uint32_t sequence, clock;
    bool has_parts, has_sequence, has_timestamp, interns, clears_state, needs_state, follows_loss;
} tl_packet;

/* False if the bytes are no message. */
bool tl_packet_decode(tl_text bytes, tl_packet *packet);

/* Absent if the packet has none. */
static inline tl_text tl_packet_get(const tl_packet *packet, tl_packet_part part) {
    return packet->has_parts ? tl_wire_last(packet->whole, part) : TL_ABSENT;
}

static inline bool tl_packet_has(const tl_packet *packet, tl_packet_part part) {
    return tl_packet_get(packet, part).data;
}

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
