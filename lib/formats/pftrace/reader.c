/* Perfetto's .pftrace: a run of packets, some of which hold more packets, compressed. */
#define ZLIB_CONST
#include <zlib.h>

#include "formats/pftrace/packet.h"

enum { TRACE_PACKET = 1, LARGEST_PACKET = 64 << 20, INFLATE_STEP = 1 << 16 };

typedef struct {
    tl_pftrace trace;
    tl_buffer expanded;
} pftrace_reader;

static bool inflate_all(tl_text bytes, tl_buffer *out) {
    z_stream stream = {.next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.size};
    int status = inflateInit(&stream);
    while (status == Z_OK && out->size < LARGEST_PACKET) {
        stream.next_out = (Bytef *)tl_buffer_reserve(out, INFLATE_STEP);
        stream.avail_out = INFLATE_STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size += INFLATE_STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static bool expand_zstd(pftrace_reader *reader, tl_text bytes) {
    tl_input input;
    tl_input_from_memory(&input, bytes, 0);
    input.name = reader->trace.recorder.source->name;
    while (reader->expanded.size < LARGEST_PACKET && tl_input_more(&input)) {
        tl_put(&reader->expanded, tl_input_window(&input));
        input.at = input.end;
    }
    bool whole = tl_input_check(&input, reader->trace.error) && !tl_input_damage(&input) &&
                 reader->expanded.size < LARGEST_PACKET;
    tl_input_close(&input);
    return whole;
}

static bool is_packet(const tl_wire_field *field) {
    return field->number == TRACE_PACKET && field->type == TL_WIRE_BYTES;
}

static bool is_compressed(const tl_packet *packet) {
    return tl_packet_has(packet, TL_PACKET_DEFLATED) || tl_packet_has(packet, TL_PACKET_ZSTD);
}

/* Nothing is used unless the checksum holds. Writers compress once, so deeper is damage. */
static bool read_compressed(pftrace_reader *reader, const tl_packet *outer) {
    reader->expanded.size = 0;
    if (!(tl_packet_has(outer, TL_PACKET_DEFLATED)
              ? inflate_all(tl_packet_get(outer, TL_PACKET_DEFLATED), &reader->expanded)
              : expand_zstd(reader, tl_packet_get(outer, TL_PACKET_ZSTD))))
        return false;
    tl_text rest = tl_buffer_text(&reader->expanded);
    bool sound = true;
    for (tl_text bytes;
         !reader->trace.error->failed && tl_wire_next_bytes(&rest, TRACE_PACKET, &bytes);) {
        tl_packet packet;
        sound &= tl_packet_decode(bytes, &packet) && !is_compressed(&packet) &&
                 tl_pftrace_apply(&reader->trace, &packet);
    }
    return sound && !rest.size;
}

static void read_packet(pftrace_reader *reader, tl_text bytes) {
    tl_packet packet;
    bool sound = tl_packet_decode(bytes, &packet) &&
                 (is_compressed(&packet) ? read_compressed(reader, &packet)
                                         : tl_pftrace_apply(&reader->trace, &packet));
    if (!sound)
        tl_note_fault(&reader->trace.recorder.source->faults, TL_FAULT_GARBLED, 1, 0,
                      "first: the packet at byte %llu", (unsigned long long)reader->trace.offset);
}

/* Reads the packets that the window holds whole. */
static void read_window(pftrace_reader *reader, tl_input *input) {
    tl_text rest = tl_input_window(input);
    tl_wire_field field;
    reader->trace.offset = tl_input_offset(input);
    while (!reader->trace.error->failed && tl_wire_next(&rest, &field) == TL_WIRE_TAKEN &&
           is_packet(&field) && field.value <= LARGEST_PACKET) {
        read_packet(reader, field.bytes);
        reader->trace.offset += (uint64_t)(rest.data - input->at);
        input->at = rest.data;
    }
}

/* The window grows only as bytes arrive, whatever length a packet states. */
static tl_wire_status read_packets(pftrace_reader *reader, tl_input *input) {
    tl_wire_status status;
    do {
        read_window(reader, input);
        if (reader->trace.error->failed)
            return TL_WIRE_END;
        tl_text rest = tl_input_window(input);
        tl_wire_field field;
        status = tl_wire_next(&rest, &field);
        if (status == TL_WIRE_CORRUPT || (field.number && !is_packet(&field)) ||
            field.value > LARGEST_PACKET)
            return TL_WIRE_CORRUPT;
    } while (tl_input_more(input));
    return status;
}

static bool read_source(tl_source *source, tl_error *error) {
    pftrace_reader reader = {.trace.error = error};
    tl_recorder_open(&reader.trace.recorder, source);
    tl_wire_status status = read_packets(&reader, source->input);
    tl_pftrace_finish(&reader.trace);
    if (tl_input_check(source->input, error) && status != TL_WIRE_END)
        tl_recorder_stop(&reader.trace.recorder,
                         status == TL_WIRE_CUT ? TL_FAULT_TRUNCATED : TL_FAULT_GARBLED,
                         reader.trace.offset, error);
    tl_recorder_close(&reader.trace.recorder);
    tl_buffer_free(&reader.expanded);
    return !error->failed;
}

/* An XPlane file is a run of field 1 too, but a plane has no field above 6, and begins with its id
 * or name. Text that begins with a newline is no sound message. */
static tl_claim claim(tl_source *source, tl_text head) {
    (void)source;
    tl_wire_field first;
    tl_wire_status status = tl_wire_next(&head, &first);
    if (!is_packet(&first) || !first.bytes.size)
        return TL_CLAIM_NONE;
    bool opens_well = tl_packet_opens_file(first.bytes);
    if (status != TL_WIRE_TAKEN)
        return opens_well ? TL_CLAIM_LAST_RESORT : TL_CLAIM_NONE;
    tl_packet packet;
    bool ours = tl_packet_decode(first.bytes, &packet) &&
                (opens_well || packet.has_sequence || packet.has_timestamp ||
                 tl_packet_has(&packet, TL_PACKET_TRACK));
    return ours ? TL_CLAIM_SURE : TL_CLAIM_NONE;
}

const tl_format tl_format_pftrace = {"pftrace", claim, read_source};
