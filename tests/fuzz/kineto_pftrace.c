#include "reader.h"

extern const tl_format tl_format_kineto_pftrace;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_reader(&tl_format_kineto_pftrace, data, size);
}
