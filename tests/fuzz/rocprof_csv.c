#include "../unit/csv_oracle.h"
#include "reader.h"

extern const tl_format tl_format_rocprof_csv;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_text rest = {(const char *)data, size};
    bool is_plain;
    for (tl_text line; tl_text_split(&rest, '\n', &line);)
        if (!splits_agree(line, ",;\t"[size % 3], &is_plain))
            abort();
    return fuzz_reader(&tl_format_rocprof_csv, data, size);
}
