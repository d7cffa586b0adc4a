/* The .xplane.pb files of JAX, TensorFlow and other users of XLA's profiler. */
#include "formats/xplane/space.h"
#include "formats/xplane/writer.h"

static tl_claim claim(tl_source *source, tl_text head) {
    (void)source;
    return tl_xspace_begins(head) ? TL_CLAIM_SURE : TL_CLAIM_NONE;
}

/* A plane's tables of names follow its events, so the file is mapped and not streamed. */
static bool read_file(tl_source *source, tl_error *error) {
    tl_text file;
    return tl_input_map(source->input, &file, error) && tl_xspace_write(source, file, error);
}

const tl_format tl_format_xplane = {"xplane", claim, read_file};
