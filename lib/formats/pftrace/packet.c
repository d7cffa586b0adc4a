#include "formats/pftrace/packet.h"

#include "formats/pftrace/annotation.h"

/* The other fields of TracePacket, and the bits of its flags. */
enum {
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_FLAGS = 13,
    PACKET_STATE_CLEARED = 41,
    PACKET_PREVIOUS_DROPPED = 42,
    PACKET_CLOCK = 58,
};
enum { CLEARS_STATE = 1, NEEDS_STATE = 2 };

/* The fields of TrackEvent, and its types. */
enum {
    EVENT_CATEGORY_ID = 3,
    EVENT_TYPE = 9,
    EVENT_NAME_ID = 10,
    EVENT_TRACK = 11,
    EVENT_CATEGORY = 22,
    EVENT_NAME = 23,
};
enum { SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3 };

bool tl_packet_decode(tl_text bytes, tl_packet *packet) {
    *packet = (tl_packet){.whole = bytes};
    tl_wire_field field;
    while (tl_wire_next(&bytes, &field) == TL_WIRE_TAKEN) {
        switch (field.number) {
        case TL_PACKET_SNAPSHOT:
        case TL_PACKET_STATISTICS:
        case TL_PACKET_DEFAULTS:
        case TL_PACKET_TRACK:
        case TL_PACKET_DEFLATED:
        case TL_PACKET_ZSTD: packet->has_parts = true; break;
        case PACKET_TRACK_EVENT: packet->event = field.bytes; break;
        case PACKET_INTERNED_DATA: packet->interns = true; break;
        case PACKET_CLOCK: packet->clock = (uint32_t)field.value; break;
        case PACKET_STATE_CLEARED: packet->clears_state |= field.value != 0; break;
        case PACKET_PREVIOUS_DROPPED: packet->follows_loss = field.value != 0; break;
        case PACKET_TIMESTAMP:
            packet->timestamp = field.value;
            packet->has_timestamp = field.type == TL_WIRE_VARINT;
            break;
        case PACKET_SEQUENCE:
            packet->sequence = (uint32_t)field.value;
            packet->has_sequence = field.type == TL_WIRE_VARINT;
            break;
        case PACKET_FLAGS:
            packet->clears_state |= (field.value & CLEARS_STATE) != 0;
            packet->needs_state = (field.value & NEEDS_STATE) != 0;
            break;
        default: break;
        }
    }
    return !bytes.size;
}

bool tl_packet_opens_file(tl_text bytes) {
    tl_wire_field first;
    tl_wire_next(&bytes, &first);
    return first.type == TL_WIRE_BYTES &&
           (first.number == TL_PACKET_SNAPSHOT || first.number == TL_PACKET_DEFLATED ||
            first.number == TL_PACKET_ZSTD);
}

typedef struct {
    uint64_t type, track;
    tl_text category, name;
    bool has_slice;
} track_event;

/* Half of all events are end marks, which need no slice. */
static void start_slice(tl_pftrace *trace, track_event *event) {
    if (!event->has_slice)
        tl_slice_start(&trace->slice);
    event->has_slice = true;
}

/* Of several categories, the first counts. The ids may be packed into one field. */
static bool take_category_id(const tl_sequence *sequence, tl_wire_field field, track_event *event) {
    if (event->category.data ||
        (field.bytes.data && tl_wire_varint(&field.bytes, &field.value) != TL_WIRE_TAKEN))
        return true;
    event->category =
        tl_sequence_text(sequence, tl_sequence_find(sequence, TL_INTERNED_CATEGORY, field.value));
    return event->category.data;
}

static bool decode_event(tl_pftrace *trace, const tl_sequence *sequence, tl_text bytes,
                         track_event *event) {
    *event = (track_event){.track = sequence->default_track};
    bool sound = true;
    tl_wire_field field;
    for (tl_text from = bytes; tl_wire_next(&bytes, &field) == TL_WIRE_TAKEN; from = bytes) {
        switch (field.number) {
        case EVENT_TYPE: event->type = field.value; break;
        case EVENT_TRACK: event->track = field.value; break;
        case EVENT_NAME: event->name = field.bytes; break;
        case EVENT_CATEGORY_ID: sound &= take_category_id(sequence, field, event); break;
        case TL_EVENT_ANNOTATION:
            start_slice(trace, event);
            from = tl_take_plain_annotations(sequence, from, &trace->slice);
            if (from.size > bytes.size)
                sound &= tl_read_annotation(sequence, field.bytes, &trace->slice);
            else
                bytes = from;
            break;
        case EVENT_CATEGORY:
            event->category = event->category.data ? event->category : field.bytes;
            break;
        case EVENT_NAME_ID:
            event->name = tl_sequence_text(
                sequence, tl_sequence_find(sequence, TL_INTERNED_EVENT_NAME, field.value));
            sound &= event->name.data != NULL;
            break;
        default: break;
        }
    }
    return sound && !bytes.size;
}

static bool apply_event(tl_pftrace *trace, const tl_sequence *sequence, tl_text bytes,
                        int64_t time_ns) {
    track_event event;
    if (!decode_event(trace, sequence, bytes, &event))
        return false;
    if (event.type < SLICE_BEGIN || event.type > INSTANT)
        return true;
    uint32_t track = tl_track_for(&trace->tracks, event.track);
    if (event.type == SLICE_END) {
        tl_marks_end(&trace->marks, &trace->recorder, track, time_ns, trace->error);
        return true;
    }
    start_slice(trace, &event);
    tl_record *record = &trace->slice.record;
    int64_t thread = record->values[TL_RECORD_THREAD];
    if (thread == TL_MISSING)
        thread = tl_track_thread(&trace->tracks, &trace->recorder, track);
    tl_slice_finish(&trace->slice,
                    &(tl_slice_place){event.category, event.name,
                                      tl_track_process(&trace->tracks, track), thread, time_ns,
                                      event.type == INSTANT ? 0 : TL_MISSING});
    if (event.type == INSTANT)
        tl_recorder_put(&trace->recorder, record, trace->error);
    else
        tl_marks_begin(&trace->marks, &trace->recorder, track, record, trace->error);
    return true;
}

/* The message lasts until the next is unpacked. */
static const void *unpack(tl_pftrace *trace, const ProtobufCMessageDescriptor *type,
                          tl_text bytes) {
    tl_unpacker_reset(&trace->unpacker);
    return tl_unpack(&trace->unpacker, type, bytes);
}

static bool apply_strings(tl_pftrace *trace, tl_sequence *sequence, tl_text packet) {
    for (tl_text bytes; tl_wire_next_bytes(&packet, PACKET_INTERNED_DATA, &bytes);) {
        const Tl__Pftrace__InternedData *data =
            unpack(trace, &tl__pftrace__interned_data__descriptor, bytes);
        if (!data)
            return false;
        tl_sequence_intern(sequence, data);
    }
    return true;
}

static bool apply_defaults(tl_pftrace *trace, tl_sequence *sequence, tl_text bytes) {
    const Tl__Pftrace__TracePacketDefaults *defaults =
        unpack(trace, &tl__pftrace__trace_packet_defaults__descriptor, bytes);
    if (!defaults)
        return false;
    sequence->default_clock = defaults->timestamp_clock_id;
    sequence->default_track =
        defaults->track_event_defaults ? defaults->track_event_defaults->track_uuid : 0;
    return true;
}

static bool apply_snapshot(tl_pftrace *trace, tl_sequence *sequence, tl_text bytes) {
    const Tl__Pftrace__ClockSnapshot *snapshot =
        unpack(trace, &tl__pftrace__clock_snapshot__descriptor, bytes);
    if (snapshot)
        tl_recorder_put_meta(&trace->recorder, "base_time",
                             tl_sequence_set_clocks(sequence, &trace->clocks, snapshot));
    return snapshot;
}

static bool apply_track(tl_pftrace *trace, tl_text bytes) {
    const Tl__Pftrace__TrackDescriptor *descriptor =
        unpack(trace, &tl__pftrace__track_descriptor__descriptor, bytes);
    if (descriptor)
        tl_tracks_describe(&trace->tracks, &trace->recorder, descriptor);
    return descriptor;
}

/* A full buffer ends the recording silently; only the statistics at the end tell. */
static bool apply_statistics(tl_pftrace *trace, tl_text bytes) {
    const Tl__Pftrace__TraceStats *statistics =
        unpack(trace, &tl__pftrace__trace_stats__descriptor, bytes);
    for (size_t i = 0; statistics && i < statistics->n_buffer_stats; i++)
        if (statistics->buffer_stats[i]->chunks_discarded)
            tl_note_fault(
                &trace->recorder.source->faults, TL_FAULT_TRUNCATED, 1, 0,
                "Perfetto's buffer filled; rocprofv3 takes a larger --perfetto-buffer-size");
    return statistics;
}

/* NULL if the packet needs state that was lost. The first packet of a sequence says that those
 * before it were dropped, which is no loss. */
static tl_sequence *sequence_for(tl_pftrace *trace, const tl_packet *packet) {
    bool same = trace->sequences.count && packet->sequence == trace->last_sequence;
    uint32_t place =
        same ? trace->last_place : tl_map_get(&trace->place_of_sequence, packet->sequence);
    bool first = place == TL_NONE;
    if (first) {
        place = (uint32_t)trace->sequences.count;
        tl_map_set(&trace->place_of_sequence, packet->sequence, place);
        TL_PUSH(trace->sequences, (tl_sequence){0});
    }
    trace->last_sequence = packet->sequence;
    trace->last_place = place;
    tl_sequence *sequence = &trace->sequences.items[place];
    sequence->lost |= packet->follows_loss;
    if (packet->clears_state)
        tl_sequence_clear(sequence);
    bool unusable = sequence->lost && packet->needs_state;
    if (unusable || (packet->follows_loss && !first))
        tl_note_fault(&trace->recorder.source->faults, TL_FAULT_GARBLED, 1, 0,
                      "the writer dropped packets before byte %llu",
                      (unsigned long long)trace->offset);
    return unusable ? NULL : sequence;
}

bool tl_pftrace_apply(tl_pftrace *trace, const tl_packet *packet) {
    tl_sequence *sequence = sequence_for(trace, packet);
    if (!sequence)
        return true;
    tl_text defaults = tl_packet_get(packet, TL_PACKET_DEFAULTS);
    tl_text snapshot = tl_packet_get(packet, TL_PACKET_SNAPSHOT);
    tl_text track = tl_packet_get(packet, TL_PACKET_TRACK);
    tl_text statistics = tl_packet_get(packet, TL_PACKET_STATISTICS);
    if ((packet->interns && !apply_strings(trace, sequence, packet->whole)) ||
        (defaults.data && !apply_defaults(trace, sequence, defaults)) ||
        (snapshot.data && !apply_snapshot(trace, sequence, snapshot)))
        return false;
    int64_t time_ns = TL_MISSING;
    if (packet->has_timestamp && !snapshot.data)
        time_ns = tl_sequence_time(sequence, &trace->clocks, packet->clock, packet->timestamp);
    return (!track.data || apply_track(trace, track)) &&
           (!statistics.data || apply_statistics(trace, statistics)) &&
           (!packet->event.data || apply_event(trace, sequence, packet->event, time_ns));
}

void tl_pftrace_finish(tl_pftrace *trace) {
    tl_marks_close(&trace->marks, &trace->recorder, trace->error);
    tl_map_free(&trace->place_of_sequence);
    TL_EACH(sequence, trace->sequences)
        tl_sequence_clear(sequence);
    TL_RELEASE(trace->sequences);
    tl_clocks_free(&trace->clocks);
    tl_tracks_free(&trace->tracks);
    tl_slice_free(&trace->slice);
    tl_unpacker_free(&trace->unpacker);
}
