/* The sheets of kernels, linked or not, under the ops that they run for. */
#include "diff/comparison.h"
#include "report/sheets.h"
#include "table/literal.h"
#include "tree/names.h"

#define DURATION "Kernel duration (µs)"
#define SHORT "Short Kernel duration (µs)"

enum { IF_PARENT_OPS = 1 << 0, IF_OPS = 1 << 1 };
enum { OF_KERNELS, OF_TIMELINE };

/* The tags that cells come from. */
enum { DIMS, STRIDES, VALUES, STREAM, TAG_COUNT };
static const char *const tag_keys[TAG_COUNT] = {"dims", "strides", "values", "stream"};

typedef struct {
    tl_report *report;
    int64_t whole_ns[2]; /* OF_KERNELS and OF_TIMELINE */
    int64_t *row_ns;
    tl_buffer text;
    tl_map place_of_cell; /* by a node's tags and one of their keys */
    TL_VECTOR(tl_cell) cells;
    tl_map is_graph; /* by the name of a call */
} kernel_reader;

typedef struct {
    double start_us, end_us;
    int64_t count;
} bin;

#define READER ((kernel_reader *)at->context)
#define TRACE (READER->report->trace)
#define OP tl_report_nearest_op(READER->report, at->index)
#define CALL (tl_node_at(TRACE, at->index)->parent)

/* Like events have the same tags, so each cell is made once. Its text lies in the report. */
static tl_cell tag_cell(const tl_at *at, uint32_t node, uint32_t key) {
    tl_id tags = node == TL_NONE ? TL_NONE : tl_node_at(TRACE, node)->tags;
    uint32_t place = tl_map_get(&READER->place_of_cell, tl_pair(tags, key));
    if (place != TL_NONE)
        return READER->cells.items[place];
    tl_text json = tl_tag_find(tl_string(&TRACE->strings, tags), tag_keys[key]);
    tl_cell cell = tl_cell_from_json(json, TL_AS_TUPLES, &READER->text);
    tl_strings *labels = &READER->report->labels;
    if (tl_cell_is_text(cell))
        cell.data = tl_string(labels, tl_intern(labels, tl_cell_text(cell))).data;
    tl_map_set(&READER->place_of_cell, tl_pair(tags, key), (uint32_t)READER->cells.count);
    TL_PUSH(READER->cells, cell);
    return cell;
}

static tl_cell name_cell(const tl_at *at, uint32_t node) {
    return node == TL_NONE ? TL_EMPTY : tl_text_cell(tl_node_name(TRACE, node));
}

static tl_cell parent_category(const tl_at *at) {
    if (OP != TL_NONE)
        return tl_text_cell(
            tl_report_label(READER->report, tl_report_category(READER->report, OP)));
    if (CALL == TL_NONE)
        return TL_EMPTY;
    uint32_t is_graph = tl_map_get(&READER->is_graph, tl_node_at(TRACE, CALL)->name);
    if (is_graph == TL_NONE) {
        tl_text name = tl_node_name(TRACE, CALL);
        is_graph = tl_text_has_any_case(name, "cudagraph") || tl_is_graph_launch(name);
        tl_map_set(&READER->is_graph, tl_node_at(TRACE, CALL)->name, is_graph);
    }
    return tl_string_cell(is_graph ? "graph" : "runtime");
}

static tl_cell percent(const tl_at *at) {
    return tl_number_cell(
        100 * tl_ratio((double)READER->row_ns[at->row], (double)READER->whole_ns[at->argument]));
}

/* clang-format off */
TL_GETTER(kernel_name, name_cell(at, at->index))
TL_GETTER(parent_op,   name_cell(at, OP))
TL_GETTER(parent,      name_cell(at, OP == TL_NONE ? CALL : OP))
TL_GETTER(dims,        tag_cell(at, OP, DIMS))
TL_GETTER(strides,     tag_cell(at, OP, STRIDES))
TL_GETTER(values,      tag_cell(at, OP, VALUES))
TL_GETTER(stream,      tag_cell(at, at->index, STREAM))
TL_GETTER(duration,    tl_time_cell(tl_node_at(TRACE, at->index)->dur_ns))

#define NAME TL_GET(kernel_name), TL_IS_NAME, 0, "the kernel's name"
#define RUNS {0}, TL_IS_COUNT, 0, "its runs"
#define TIME TL_GET(duration), TL_IS_GPU_TIME, TL_US, "their durations"

static const tl_field summary_fields[] = {
    {"Parent op category", TL_KEY,      TL_GET(parent_category), TL_IS_CATEGORY, 0, "of its op; else graph or runtime"},
    {"Parent cpu_op",      TL_KEY,      TL_GET(parent),          TL_IS_PARENT,   0, "the nearest op above it, or its launch", IF_PARENT_OPS},
    {"Kernel name",        TL_KEY,      NAME},
    {"Kernel stream",      TL_KEY,      TL_GET(stream),          TL_IS_STREAM,   0, "its stream"},
    {DURATION "_sum",      TL_SUM,      TIME},
    {DURATION "_count",    TL_COUNT,    RUNS},
    {DURATION "_mean",     TL_MEAN,     TIME},
    {DURATION "_min",      TL_LEAST,    TIME},
    {DURATION "_max",      TL_GREATEST, TIME},
    {"Percent of kernels time (%)", TL_VALUE, TL_GET_ROW(percent, OF_KERNELS), TL_IS_SHARE, TL_PERCENT, "of all kernels' durations"},
    {"Percent of total time (%)",   TL_VALUE, TL_GET_ROW(percent, OF_TIMELINE), TL_IS_SHARE, TL_PERCENT, "of total_time in gpu_timeline"},
    {0},
};

static const tl_field short_fields[] = {
    {"Parent cpu_op",      TL_KEY,   TL_GET(parent_op), TL_IS_PARENT,  0, "the nearest op above it", IF_OPS},
    {"Input dims",         TL_KEY,   TL_GET(dims),      TL_IS_SHAPES,  0, "the op's arguments", IF_OPS},
    {"Input strides",      TL_KEY,   TL_GET(strides),   TL_IS_STRIDES, 0, "the op's arguments", IF_OPS},
    {"Concrete Inputs",    TL_KEY,   TL_GET(values),    TL_IS_VALUES,  0, "the op's arguments", IF_OPS},
    {"Kernel name",        TL_KEY,   NAME},
    {SHORT " sum",         TL_SUM,   TIME},
    {"Short Kernel count", TL_COUNT, RUNS},
    {SHORT " mean",        TL_MEAN,  TIME},
    {SHORT " percent of total time", TL_VALUE, TL_GET_ROW(percent, OF_TIMELINE), TL_IS_SHARE, TL_PERCENT, "of total_time in gpu_timeline"},
    {0},
};

const tl_field tl_histogram_fields[] = {
    {"bin_start", TL_KEY,   TL_MEMBER(bin, start_us), 0,           TL_US, "a range of durations"},
    {"bin_end",   TL_KEY,   TL_MEMBER(bin, end_us),   0,           TL_US, "a range of durations"},
    {"count",     TL_COUNT, TL_MEMBER(bin, count),    TL_IS_COUNT, 0,     "kernels in that range"},
    {0},
};
/* clang-format on */

/* The kernels shorter than a limit, by uid. */
static tl_indices kernels_below(const tl_trace *trace, int64_t limit_ns) {
    tl_indices kernels = {0};
    TL_EACH(event, trace->gpu)
        if (tl_node_at(trace, *event)->kind == TL_KIND_KERNEL &&
            tl_node_at(trace, *event)->dur_ns < limit_ns)
            TL_PUSH(kernels, *event);
    tl_sort_by_keys(kernels.items, kernels.count, tl_uid_keys, trace);
    return kernels;
}

static void add_up_rows(kernel_reader *reader, const tl_groups *rows) {
    tl_group_members kernels = tl_interleave_groups(rows);
    reader->row_ns = TL_NEW(int64_t, rows->count);
    TL_EACH(kernel, kernels) {
        int64_t dur_ns = tl_node_at(reader->report->trace, kernel->item)->dur_ns;
        reader->row_ns[kernel->group] = tl_add(reader->row_ns[kernel->group], dur_ns);
        reader->whole_ns[OF_KERNELS] = tl_add(reader->whole_ns[OF_KERNELS], dur_ns);
    }
    TL_RELEASE(kernels);
}

static tl_sheet *summarize(const tl_sheet_def *def, tl_report *report, int64_t limit_ns) {
    tl_indices kernels = kernels_below(report->trace, limit_ns);
    kernel_reader reader = {report, {[OF_TIMELINE] = tl_report_total_ns(report)}};
    tl_items items = {&reader, .count = kernels.count, kernels.items,
                      tl_report_has_ops(report) ? IF_OPS : 0, .texts_last = true};
    TL_EACH(kernel, kernels)
        items.features |= tl_report_nearest_op(report, *kernel) == TL_NONE ? 0 : IF_PARENT_OPS;
    tl_groups rows = tl_group_items(def->fields, &items);
    add_up_rows(&reader, &rows);
    tl_sheet *sheet = tl_sheet_new(tl_text_of(def->name));
    tl_add_group_rows(sheet, def->fields, &items, &rows);
    tl_groups_free(&rows);
    tl_free(reader.row_ns);
    tl_buffer_free(&reader.text);
    tl_map_free(&reader.place_of_cell);
    tl_map_free(&reader.is_graph);
    TL_RELEASE(reader.cells);
    TL_RELEASE(kernels);
    return tl_finish_sheet(def, sheet);
}

static tl_sheet *kernel_summary(const tl_sheet_def *def, void *context) {
    tl_report *report = context;
    /* Without ops, this is the only sheet that says what the GPU ran. */
    bool needed = !tl_report_has_ops(report) && report->settings->op_set == TL_OPS_ALL;
    return report->settings->kernel_summary || needed ? summarize(def, report, INT64_MAX) : NULL;
}

static bool studies_short_kernels(const tl_report *report) {
    return report->settings->short_kernels && report->trace->gpu.count;
}

static tl_sheet *short_kernels_summary(const tl_sheet_def *def, void *context) {
    tl_report *report = context;
    if (!studies_short_kernels(report))
        return NULL;
    tl_sheet *sheet = summarize(def, report, report->settings->short_kernel_ns);
    tl_sheet_sort(sheet, (tl_sort_key[]){{SHORT " sum", true}, {"Short Kernel count", true}, {0}});
    tl_sheet_keep_first(sheet, report->settings->top_short_kernels);
    return sheet;
}

void tl_put_histogram_rows(tl_sheet *sheet, const tl_doubles *durations_us, size_t count) {
    tl_add_item_rows(sheet, tl_histogram_fields, &(tl_items){0});
    if (!durations_us->count)
        return;
    tl_statistics range = tl_describe(durations_us->items, durations_us->count);
    double widening = range.min == range.max ? 0.5 : 0;
    double low = range.min - widening;
    double high = range.max + widening;
    double width = (high - low) / (double)count;
    bin *bins = TL_NEW(bin, count);
    for (size_t i = 0; i < count; i++)
        bins[i] =
            (bin){low + (double)i * width, i + 1 < count ? low + (double)(i + 1) * width : high};
    TL_EACH(value, *durations_us) {
        /* The quotient can be a bin off, so the edges themselves decide. */
        size_t i = width > 0 ? TL_MIN((size_t)((*value - low) / width), count - 1) : 0;
        i -= i > 0 && *value < bins[i].start_us;
        i += i + 1 < count && *value >= bins[i].end_us;
        bins[i].count++;
    }
    tl_add_item_rows(sheet, tl_histogram_fields, &(tl_items){NULL, bins, sizeof *bins, count});
    tl_free(bins);
}

static tl_sheet *short_kernel_histogram(const tl_sheet_def *def, void *context) {
    const tl_report *report = context;
    if (!studies_short_kernels(report))
        return NULL;
    tl_indices kernels = kernels_below(report->trace, report->settings->short_kernel_ns);
    tl_doubles durations_us = {0};
    TL_EACH(kernel, kernels)
        TL_PUSH(durations_us, tl_microseconds(tl_node_at(report->trace, *kernel)->dur_ns));
    tl_sheet *sheet = tl_empty_sheet(def);
    tl_put_histogram_rows(sheet, &durations_us, (size_t)report->settings->histogram_bins);
    TL_RELEASE(durations_us);
    TL_RELEASE(kernels);
    return sheet;
}

const tl_sheet_def tl_kernel_sheet = {
    "kernel_summary",
    "Kernels by op and stream, with `--enable-kernel-summary` or if the trace has no ops.",
    summary_fields, kernel_summary, .order = DURATION "_sum"};

const tl_sheet_def tl_histogram_sheet = {
    "short_kernel_histogram", "The durations of short kernels, with `--short-kernel-study`.",
    tl_histogram_fields, short_kernel_histogram, .even_if_empty = true};

const tl_sheet_def tl_short_kernel_sheet = {
    "short_kernels_summary", "Short kernels by op and arguments, with the same option.",
    short_fields, short_kernels_summary, .even_if_empty = true};
