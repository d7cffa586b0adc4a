/* The bytes are read where they lie and not from a mapped copy, so that ASan sees their end. */
#include "formats/xplane/space.h"
#include "formats/xplane/writer.h"
#include "reader.h"

extern const tl_format tl_format_xplane;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_text file = {(const char *)data, size};
    tl_xspace_begins(file);
    fuzz_source(&tl_format_xplane, NULL, file, tl_xspace_write);
    return 0;
}
