#include "../unit/pages_oracle.h"
#include "reader.h"

extern const tl_format tl_format_nsight;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const tl_database_column columns[] = {{"start"}, {"end"}, {"text"}, {"globalTid"}, {0}};
    size_t walked;
    if (!pages_agree((tl_text){(const char *)data, size}, "NVTX_EVENTS", columns, &walked))
        abort();
    return fuzz_reader(&tl_format_nsight, data, size);
}
