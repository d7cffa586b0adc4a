#include "tracelens/hip_activity/summaries.h"

#include "tracelens/rocprof/records.h"

enum { GRID, BLOCK };

/* Native traces have only the product of the three axes. */
static tl_cell size(const tl_at *at) {
    int64_t axes[3];
    int64_t product;
    (at->argument == GRID ? tl_kernel_work_items : tl_kernel_block)(tl_trace_at(at), at->index,
                                                                    axes);
    bool too_large = __builtin_mul_overflow(axes[0], axes[1], &product) ||
                     __builtin_mul_overflow(product, axes[2], &product);
    return tl_integer_cell(too_large ? INT64_MAX : product);
}

static tl_buffer *new_text(const tl_at *at) {
    tl_table_at(at)->text.size = 0;
    return &tl_table_at(at)->text;
}

static tl_cell size_text(const tl_at *at) {
    tl_buffer *text = new_text(at);
    tl_put_format(text, "%7lld %4d %4d", (long long)size(at).integer, 1, 1);
    return tl_text_cell(tl_buffer_text(text));
}

static tl_cell share_text(const tl_at *at) {
    tl_buffer *text = new_text(at);
    tl_put_format(text, "%.1f%%", tl_cell_number(tl_get_event_share(at)));
    return tl_text_cell(tl_buffer_text(text));
}

/* TraceLens's spelling. Its μ is the Greek letter, where titles have the micro sign. */
static tl_cell time_text(const tl_at *at) {
    tl_buffer *text = new_text(at);
    double time_ns = tl_row_statistic(at, tl_get_event_time, (tl_aggregate)at->argument);
    if (time_ns >= 1e6)
        tl_put_format(text, "%.3f ms", time_ns / 1e6);
    else if (time_ns >= 1e3)
        tl_put_format(text, "%.3f μs", time_ns / 1e3);
    else
        tl_put_format(text, "%d ns", (int)time_ns);
    return tl_text_cell(tl_buffer_text(text));
}

/* clang-format off */
TL_GETTER(deviation, tl_number_cell(tl_row_statistic(at, tl_get_event_time, TL_STD)))

#define TIME TL_GET(tl_get_event_time)
#define TAG(tag) TL_GET(tl_get_event_tag, TL_TAG_##tag)

static const tl_field resource_fields[] = {
    {"GridXYZ",   TL_VALUE, TL_GET(size_text, GRID),  TL_IS_GRID, 0,        "GridX, GridY and GridZ as text"},
    {"BlockXYZ",  TL_VALUE, TL_GET(size_text, BLOCK), 0, 0,        "BlockX, BlockY and BlockZ as text"},
    {"VGPR",      TL_KEY,   TAG(VGPRS),               0, 0,        "vector registers"},
    {"AccumVGPR", TL_KEY,   TAG(AGPRS),               0, 0,        "accumulation registers"},
    {"SGPR",      TL_KEY,   TAG(SGPRS),               0, 0,        "scalar registers"},
    {"LDS",       TL_KEY,   TAG(LDS),                 0, TL_BYTES, "shared memory"},
    {"Scratch",   TL_KEY,   TAG(SCRATCH),             0, TL_BYTES, "scratch memory"},
    {0},
};

static const tl_field size_fields[] = {
    {"GridX",  TL_KEY,   TL_GET(size, GRID),  0, 0, "work-items along all axes"},
    {"GridY",  TL_VALUE, TL_GET(tl_get_one),  0, 0, "always 1"},
    {"GridZ",  TL_VALUE, TL_GET(tl_get_one),  0, 0, "always 1"},
    {"BlockX", TL_KEY,   TL_GET(size, BLOCK), 0, 0, "work-items in a workgroup"},
    {"BlockY", TL_VALUE, TL_GET(tl_get_one),  0, 0, "always 1"},
    {"BlockZ", TL_VALUE, TL_GET(tl_get_one),  0, 0, "always 1"},
    {0},
};

const tl_field tl_hip_summary_fields[] = {
    {"Time",            TL_VALUE,    TL_GET_ROW(share_text, 100),         TL_IS_TIME_TEXT, 0,          "Time % as text"},
    {"Total Time",      TL_SUM,      TL_GET_ROW(time_text, TL_SUM),       TL_IS_TIME_TEXT, 0,          "Total Time (ns) as text"},
    {"Instances",       TL_COUNT,    {0},                                 TL_IS_COUNT,    0,          "dispatches or calls"},
    {"Avg",             TL_MEAN,     TL_GET_ROW(time_text, TL_MEAN),      TL_IS_TIME_TEXT, 0,          "Avg (ns) as text"},
    {"Med",             TL_MEDIAN,   TL_GET_ROW(time_text, TL_MEDIAN),    TL_IS_TIME_TEXT, 0,          "Med (ns) as text"},
    {"Min",             TL_LEAST,    TL_GET_ROW(time_text, TL_LEAST),     TL_IS_TIME_TEXT, 0,          "Min (ns) as text"},
    {"Max",             TL_GREATEST, TL_GET_ROW(time_text, TL_GREATEST),  TL_IS_TIME_TEXT, 0,          "Max (ns) as text"},
    {"StdDev",          TL_STD,      TL_GET_ROW(time_text, TL_STD),       TL_IS_TIME_TEXT, 0,          "StdDev (ns) as text"},
    {TL_INCLUDE(resource_fields), .needs = TL_BY_CONFIGURATION},
    {"Stream",          TL_KEY,      TAG(STREAM),                         TL_IS_STREAM,   0,          "the call's stream", TL_BY_STREAM},
    {"Op",              TL_KEY,      TAG(OPERATION),                      TL_IS_ID,       0,          "rocprofv3's number for the call", TL_BY_OPERATION},
    {"Name",            TL_KEY,      TL_GET(tl_get_event_name),           TL_IS_NAME,     0,          "the kernel or the call"},
    {"Time %",          TL_VALUE,    TL_GET_ROW(tl_get_event_share, 100), TL_IS_SHARE,    TL_PERCENT, "of the time of all kernels, or all calls"},
    {"Total Time (ns)", TL_SUM,      TIME,                                TL_IS_GPU_TIME, TL_NS,      "of all instances"},
    {"Avg (ns)",        TL_MEAN,     TIME,                                TL_IS_GPU_TIME, TL_NS,      "of one instance"},
    {"Med (ns)",        TL_MEDIAN,   TIME,                                TL_IS_GPU_TIME, TL_NS,      "of one instance"},
    {"Min (ns)",        TL_LEAST,    TIME,                                TL_IS_GPU_TIME, TL_NS,      "of one instance"},
    {"Max (ns)",        TL_GREATEST, TIME,                                TL_IS_GPU_TIME, TL_NS,      "of one instance"},
    {"StdDev (ns)",     TL_STD,      TL_GET_ROW(deviation),               TL_IS_GPU_TIME, TL_NS,      "of one instance"},
    {TL_INCLUDE(size_fields), .needs = TL_BY_CONFIGURATION},
    {0},
};

const tl_field tl_xla_top_fields[] = {
    {"Kernel",          TL_KEY,   TL_GET(tl_get_event_name),         TL_IS_NAME,     0,           "its name"},
    {"Total time (ms)", TL_SUM,   TIME,                              TL_IS_GPU_TIME, TL_MS,       "of all its dispatches"},
    {"Count",           TL_COUNT, {0},                               TL_IS_COUNT,    0,           "its dispatches"},
    {"Fraction of XLA", TL_VALUE, TL_GET_ROW(tl_get_event_share, 1), TL_IS_SHARE,    TL_FRACTION, "of the time of the category xla"},
    {0},
};
/* clang-format on */
