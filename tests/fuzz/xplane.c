/* Any bytes as an XSpace, whether or not they begin like one. Every line must be a sound one. */
#include "formats/xplane/writer.h"

extern const tl_format tl_format_xplane;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_text file = {(const char *)data, size};
    tl_error error = {0};
    tl_output output;
    tl_parse_settings settings = {.frames = true, .memory = true, .rank = -1};
    tl_source source = {&settings, &tl_format_xplane, .name = "fuzz", .output = &output};
    tl_xspace_begins(file);
    if (tl_output_open(&output, "/dev/null", &error))
        tl_xspace_write(&source, file, &error);
    /* What is still in the buffer is whole lines. */
    tl_event_scratch scratch = {0};
    tl_text rest = tl_buffer_text(&output.buffer);
    for (tl_text line; tl_text_split(&rest, '\n', &line);)
        if (line.size && line.data[0] != '#' && tl_event_parse(line, &(tl_event){0}, &scratch))
            abort();
    tl_event_scratch_free(&scratch);
    tl_doubts_free(&source.doubts);
    tl_output_close(&output, &error);
    return 0;
}
