#include "../unit/annotation_oracle.h"
#include "reader.h"

extern const tl_format tl_format_pftrace;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!annotations_agree((tl_text){(const char *)data, size}, &(size_t){0}))
        abort();
    return fuzz_reader(&tl_format_pftrace, data, size);
}
