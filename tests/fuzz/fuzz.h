/* What the fuzz targets share. Each ends the program with abort() when a promise is broken. */
#ifndef TL_TESTS_FUZZ_FUZZ_H
#define TL_TESTS_FUZZ_FUZZ_H

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "stream/event.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Every line must be a fact or a sound event. */
static inline void check_lines(tl_text lines) {
    tl_event_scratch scratch = {0};
    for (tl_text line; tl_text_split(&lines, '\n', &line) && lines.data;)
        if (!tl_text_starts(line, "#") && tl_event_parse(line, &(tl_event){0}, &scratch))
            abort();
    tl_event_scratch_free(&scratch);
}

/* A file in memory, which the library can open by name. The holder closes the descriptor. */
typedef struct {
    int descriptor;
    char path[sizeof "/proc/self/fd/2147483647"];
} memory_file;

static inline memory_file open_memory_file(tl_text content) {
    memory_file file = {memfd_create("fuzz", 0)};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    if (!tl_write_all(file.descriptor, content))
        abort();
    return file;
}

#endif
