/* The stream's readers on any bytes: events go through tl-nccl, and through tl-tree and tl-perf;
 * sheets go into a book. The size of the input picks the options. */
#include "comm/nccl.h"
#include "fuzz.h"
#include "perf/perf.h"

#define FILES_OF(file) ((tl_words){(const char *[]){(file)->path}, 1})

static const tl_filter_settings discard = {.output = "/dev/null"};

static tl_stage stage_of(const memory_file *file) {
    tl_input input;
    tl_stage stage =
        tl_input_open(&input, file->path, &(tl_error){0}) ? tl_stage_of(&input) : TL_STAGE_RAW;
    tl_input_close(&input);
    return stage;
}

static void report_collectives(const memory_file *events, size_t variant) {
    tl_nccl_settings settings = {discard, .heatmap = true, .align_clocks = variant & 1, .top = -1,
                                 .gpus_per_node = -1};
    settings.filter.partial = true;
    tl_nccl(FILES_OF(events), &settings, &(tl_error){0});
}

/* Half of the variants get the standard layout, and the others take turns at all. */
static void report_tree(const memory_file *tree, size_t variant) {
    tl_perf_settings settings = tl_perf_settings_new();
    tl_report_settings *report = &settings.report;
    report->filter = discard;
    report->kernel_summary = report->short_kernels = report->overlap = variant & 1;
    report->call_stack = report->recompute = report->by_module = variant & 2;
    size_t layout_count = 1;
    while (settings.layouts[layout_count].layout)
        layout_count++;
    const char *layout = settings.layouts[variant / 8 % layout_count].layout->name;
    settings.layout_names = (tl_words){&layout, variant / 4 % 2};
    tl_perf(FILES_OF(tree), &settings, &(tl_error){0});
    tl_perf_settings_free(&settings);
}

static void report_events(const memory_file *events, size_t variant) {
    memory_file tree = open_memory_file(TL_ABSENT);
    tl_error error = {0};
    tl_output output = {.name = "tree", .descriptor = tree.descriptor};
    tl_load_settings settings = tl_load_defaults(true);
    settings.tree = (tl_tree_settings){.memory_limit = 1 << 20, .pseudo_ops = variant % 3 == 0};
    settings.relink = true;
    tl_load_tree(FILES_OF(events), &settings, tl_printing_sink(&output), &error);
    if (tl_output_close(&output, &error) && stage_of(&tree) == TL_STAGE_TREE)
        report_tree(&tree, variant);
    close(tree.descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    memory_file input = open_memory_file((tl_text){(const char *)data, size});
    tl_stage stage = stage_of(&input);
    if (stage == TL_STAGE_SHEETS) {
        tl_book book = {0};
        tl_report_settings settings = tl_report_defaults();
        settings.filter.partial = true;
        tl_read_book(&book, FILES_OF(&input), settings, NULL, &(tl_error){0});
        tl_book_free(&book);
    } else if (stage != TL_STAGE_RAW) {
        report_collectives(&input, size);
        report_events(&input, size);
    }
    close(input.descriptor);
    return 0;
}
