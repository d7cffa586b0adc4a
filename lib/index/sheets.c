#include "index/sheets.h"

/* clang-format off */
#define PATH {"path", TL_VALUE, {0}, TL_IS_FILE, 0, "the trace or report"}
#define GPU {"gpu", TL_VALUE, {0}, TL_IS_DEVICE, 0, "the model of its GPU"}
#define SHEET(name, help, ...) \
    &(const tl_sheet_def){name, help, (const tl_field[]){__VA_ARGS__, {0}}, .even_if_empty = true, .ranked = true}

const tl_sheet_def *const tl_index_sheets[] = {
    SHEET("added", "What `add` did with each file.", PATH,
        {"status", .help = "added, updated, unchanged or skipped"},
        {"reason", .help = "why it was skipped"}),
    SHEET("pruned", "The entries that `prune` removed.", PATH),
    SHEET("traces", "The traces that `list` chose.", PATH, GPU,
        {"time ms", TL_VALUE, {0}, TL_IS_GPU_TIME, TL_MS, "from the first GPU event to the last"},
        {"category (%)", TL_VALUE, {0}, TL_IS_SHARE, TL_PERCENT, "of GPU time, in the --category"},
        {"idle (%)", TL_VALUE, {0}, TL_IS_SHARE, TL_PERCENT, "of that time"},
        {"exposed comm (%)", TL_VALUE, {0}, TL_IS_SHARE, TL_PERCENT, "of that time"},
        {"top categories", TL_VALUE, {0}, TL_IS_CATEGORY, 0, "the five largest, with their shares"},
        {"best GEMM TFLOPS/s", .help = "of its fastest matrix product"},
        {"best SDPA TFLOPS/s", .help = "of its fastest attention"},
        {"format", .help = "of the file"},
        {"rank", TL_VALUE, {0}, TL_IS_RANK, 0, "of the process"},
        {"world_size", .help = "ranks in its job"},
        {"captured_at", .help = "in UTC"},
        {"warnings", .help = "how many it has"},
        {"id", TL_VALUE, {0}, TL_IS_ID, 0, "the trace_id of the index's tables"},
        {"reason", .help = "with --failed, why it was skipped"}),
    SHEET("matches", "What `search` found.", PATH,
        {"kind", .help = "op, kernel, category or trace"},
        {"name", TL_VALUE, {0}, TL_IS_NAME, 0, "of the match"},
        {"time ms", TL_VALUE, {0}, TL_IS_GPU_TIME, TL_MS, "its GPU time"},
        {"count", TL_COUNT, {0}, TL_IS_COUNT, 0, "calls"},
        {"category", .help = "of the op or kernel"}, GPU),
    SHEET("best", "The fastest run of each op and shape on each model of GPU.",
        {"name", TL_VALUE, {0}, TL_IS_NAME, 0, "the op"},
        {"Input Dims", TL_VALUE, {0}, TL_IS_SHAPES, 0, "the shapes of its inputs"},
        {"TFLOPS/s", TL_VALUE, {0}, TL_IS_FLOP_RATE, TL_TFLOP_PER_S, "of the fastest run"},
        {"TB/s", TL_VALUE, {0}, TL_IS_BYTE_RATE, TL_TB_PER_S, "of that run"},
        {"mean_us", .unit = TL_US, .help = "GPU time of a call in that run"}, GPU, PATH,
        {"times seen", .help = "runs of this shape"},
        {"worst TFLOPS/s", .help = "of the slowest run"},
        {"Input type", TL_VALUE, {0}, TL_IS_TYPES, 0, "the types of its inputs"},
        {"params", .help = "the parameters of its model"}),
    SHEET("duplicates", "Files with the size and checksum of another.", PATH,
        {"same as", .help = "the first such file"},
        {"size_bytes", .unit = TL_BYTES, .help = "of each"}),
    &(const tl_sheet_def){"result", "The rows of an `sql` statement.", (const tl_field[]){{0}},
        .even_if_empty = true, .ranked = true},
    NULL,
};
/* clang-format on */
