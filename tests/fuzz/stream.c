/* The stream's readers on any bytes: events go through tl-tree and tl-perf, sheets into a book. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report/layout.h"
#include "stream/book.h"
#include "tree/tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

extern const tl_layout tl_layout_standard;

/* A file in memory, which the filters can open by name. */
typedef struct {
    int descriptor;
    char path[32];
    const char *name;
} memory_file;

static tl_words open_file(memory_file *file) {
    file->descriptor = memfd_create("stream", 0);
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    file->name = file->path;
    return (tl_words){&file->name, 1};
}

static tl_stage stage_of(const memory_file *file) {
    tl_input input;
    tl_stage stage =
        tl_input_open(&input, file->path, &(tl_error){0}) ? tl_stage_of(&input) : TL_STAGE_RAW;
    tl_input_close(&input);
    return stage;
}

static void report(tl_words events, size_t variant) {
    memory_file tree;
    tl_words files = open_file(&tree);
    tl_error error = {0};
    tl_output output = {.name = "tree", .descriptor = tree.descriptor};
    tl_tree_run(events, &(tl_tree_settings){.memory_limit = 1 << 20}, true, &output, &error);
    if (tl_output_close(&output, &error) && stage_of(&tree) == TL_STAGE_TREE) {
        tl_report_settings settings = tl_report_defaults;
        settings.kernel_summary = settings.short_kernels = settings.overlap = variant & 1;
        settings.call_stack = settings.recompute = settings.by_module = variant & 2;
        output = (tl_output){.name = "sheets", .descriptor = open("/dev/null", O_WRONLY)};
        int sink = output.descriptor;
        tl_report_run(files, &settings, (tl_layout_use[]){{&tl_layout_standard}, {0}}, &output,
                      &error);
        tl_output_close(&output, &error);
        close(sink);
    }
    close(tree.descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    memory_file input;
    tl_words files = open_file(&input);
    tl_write_all(input.descriptor, (tl_text){(const char *)data, size});
    tl_stage stage = stage_of(&input);
    if (stage == TL_STAGE_SHEETS) {
        tl_book book = {0};
        tl_book_read(&book, files, &(tl_needs){.partial = true}, &(tl_error){0});
        tl_book_free(&book);
    } else if (stage != TL_STAGE_RAW) {
        report(files, size);
    }
    close(input.descriptor);
    return 0;
}
