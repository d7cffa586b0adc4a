/* The parsers that are too small for a target each. All of them get the same bytes. */
#include "../unit/fuse_oracle.h"
#include "base/input.h"
#include "fuzz.h"
#include "model/gpu.h"
#include "tree/step_label.h"

/* A few bytes of zstd can stand for gigabytes. */
enum { MOST_DECODED_BYTES = 1 << 20 };

/* False if the bytes are damaged, or their text is too long. */
static bool decode(tl_text bytes, size_t chunk_size, tl_buffer *text) {
    tl_input input;
    tl_input_from_memory(&input, bytes, chunk_size);
    while (text->size < MOST_DECODED_BYTES && tl_input_more(&input)) {
        tl_put(text, tl_input_window(&input));
        input.at = input.end;
    }
    bool sound = text->size < MOST_DECODED_BYTES && !tl_input_damage(&input) &&
                 tl_input_check(&input, &(tl_error){0});
    tl_input_close(&input);
    return sound;
}

/* gzip, zstd and UTF-16 give the same text, however much of it is asked for at a time. */
static void fuzz_decoders(tl_text bytes) {
    tl_buffer whole = {0};
    tl_buffer piecemeal = {0};
    if (decode(bytes, 0, &whole) && decode(bytes, 16 + bytes.size % 97, &piecemeal) &&
        !tl_text_equal(tl_buffer_text(&whole), tl_buffer_text(&piecemeal)))
        abort();
    tl_buffer_free(&whole);
    tl_buffer_free(&piecemeal);
}

/* Whatever an arch file holds, the tags that describe its GPU stay on one line. */
static void fuzz_arch_file(tl_text bytes) {
    memory_file file = open_memory_file(bytes);
    tl_arena arena = {0};
    tl_buffer tags = {0};
    const tl_gpu *gpu;
    if (tl_gpu_choose(file.path, NULL, &arena, &gpu, &(tl_error){0})) {
        tl_gpu_units(gpu, NULL);
        tl_put_gpu_tags(&tags, gpu);
    }
    if (tl_text_has(tl_buffer_text(&tags), "\n"))
        abort();
    tl_buffer_free(&tags);
    tl_arena_free(&arena);
    close(file.descriptor);
}

static void fuzz_raw_element(tl_text bytes) {
    tl_element element = {0};
    tl_element unpacked = {0};
    tl_buffer packed = {0};
    if (tl_element_read(&element, bytes)) {
        tl_element_pack(&element, &packed);
        tl_element_unpack(&unpacked, tl_buffer_text(&packed));
        for (tl_id_field field = 0; field < TL_ID_COUNT; field++)
            if (tl_element_id(&element, field) != tl_element_id(&unpacked, field))
                abort();
    }
    tl_buffer_free(&packed);
    tl_element_free(&element);
    tl_element_free(&unpacked);
}

static void fuzz_repeated_elements(tl_text bytes) {
    tl_element_repeats repeats = {0};
    for (tl_text line; tl_text_split(&bytes, '\n', &line);)
        if (!fusions_agree(&repeats, line))
            abort();
    tl_element_repeats_free(&repeats);
}

static void fuzz_labels(tl_text bytes) {
    tl_step_label label = tl_parse_step_label(bytes);
    if (label.batch_size < 0 || tl_phase_of(&label) >= TL_PHASE_COUNT)
        abort();
    tl_parse_capture_label(bytes, &(int64_t){0}, &(tl_text){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_text bytes = {(const char *)data, size};
    fuzz_decoders(bytes);
    fuzz_arch_file(bytes);
    fuzz_raw_element(bytes);
    fuzz_repeated_elements(bytes);
    fuzz_labels(bytes);
    return 0;
}
