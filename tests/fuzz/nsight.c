#include "reader.h"

extern const tl_format tl_format_nsight;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_reader(&tl_format_nsight, data, size);
}
