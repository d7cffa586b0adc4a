/* The .pftrace that PyTorch's export_chrome_trace() writes. Its packets are spelled as the JSON
 * export's elements, a batch at a time, so that one reader gives both their meaning. */
#include "formats/kineto_pftrace/elements.h"

extern const tl_format tl_format_kineto;

enum { TRACE_PACKET = 1, BATCH_BYTES = 1 << 20, LONGEST_HEAD = 64 << 20 };

/* Interned names, after their field's key and length: two categories and a render stage. */
static const char *const hallmarks[] = {"\x12\x06"
                                        "cpu_op",
                                        "\x12\x0c"
                                        "cuda_runtime",
                                        "\x12\x08"
                                        "HostNode",
                                        NULL};

/* The exporter writes its clocks and tracks, and then all its names in one packet. */
static tl_claim claim(tl_source *source, tl_text head) {
    for (size_t offset = 0; head.size;) {
        tl_text rest = tl_text_after(head, offset);
        tl_wire_field field;
        tl_wire_status status = tl_wire_next(&rest, &field);
        tl_packet packet;
        if (status == TL_WIRE_TAKEN) {
            if (field.number != TRACE_PACKET || !tl_packet_decode(field.bytes, &packet))
                break;
            if (packet.interns && tl_fits_any(field.bytes, hallmarks, tl_text_has))
                return TL_CLAIM_SURE;
            if (!tl_packet_has(&packet, TL_PACKET_SNAPSHOT) &&
                !tl_packet_has(&packet, TL_PACKET_TRACK))
                break;
            offset = (size_t)(rest.data - head.data);
            continue;
        }
        size_t size = head.size;
        if (status == TL_WIRE_CORRUPT || !offset || size >= LONGEST_HEAD ||
            (head = tl_input_peek(source->input, 2 * size)).size == size)
            break;
    }
    return TL_CLAIM_NONE;
}

static void read_batch(tl_source *source, tl_torch_elements *elements, tl_error *error) {
    tl_buffer document = {0};
    tl_put_char(&document, '{');
    if (!source->begun && elements->base_ns)
        tl_put_format(&document, "\"baseTimeNanoseconds\":%lld,", (long long)elements->base_ns);
    tl_put_string(&document, "\"traceEvents\":[\n");
    tl_put(&document, tl_text_without(tl_buffer_text(&elements->json), ",\n"));
    tl_put_string(&document, "\n]}");
    elements->json.size = 0;
    tl_input *file = source->input;
    tl_input batch;
    tl_input_from_memory(&batch, tl_buffer_text(&document), 0);
    batch.name = source->name;
    source->input = &batch;
    tl_format_kineto.read(source, error);
    source->input = file;
    tl_input_close(&batch);
    tl_buffer_free(&document);
}

static bool read_source(tl_source *source, tl_error *error) {
    tl_text file;
    if (!tl_input_map(source->input, &file, error))
        return false;
    tl_torch_elements elements = {0};
    tl_text rest = file;
    tl_wire_field field;
    tl_wire_status status = TL_WIRE_END;
    while (!error->failed && (status = tl_wire_next(&rest, &field)) == TL_WIRE_TAKEN) {
        tl_packet packet;
        if (field.number != TRACE_PACKET || !tl_packet_decode(field.bytes, &packet) ||
            !tl_torch_elements_add(&elements, &packet))
            tl_note_fault(&source->faults, TL_FAULT_GARBLED, 1, 0,
                          "first: the packet before byte %zu", file.size - rest.size);
        if (elements.json.size >= BATCH_BYTES)
            read_batch(source, &elements, error);
    }
    if (!error->failed)
        read_batch(source, &elements, error);
    if (status != TL_WIRE_END)
        tl_note_fault(&source->faults,
                      status == TL_WIRE_CUT ? TL_FAULT_TRUNCATED : TL_FAULT_GARBLED, 1, 0,
                      "everything from byte %zu on", file.size - rest.size);
    size_t open = tl_torch_elements_free(&elements);
    if (open)
        tl_note_fault(&source->faults, TL_FAULT_UNPAIRED, (int64_t)open, 0, "");
    return !error->failed;
}

const tl_format tl_format_kineto_pftrace = {"kineto-pftrace", claim, read_source};
