#include "render/views.h"

#include "table/lookup.h"
#include "table/titles.h"

/* Takes the first free column that fits, or every one. */
typedef struct {
    tl_meaning like;
    bool every;
    const char *parameter; /* a pattern for its name */
} pick;

/* clang-format off */
#define PICKS(...) ((const pick[]){__VA_ARGS__, {{0}}})
#define OF(...) {{__VA_ARGS__}}
#define EVERY(...) {{__VA_ARGS__}, true}
#define COMPARED(role) EVERY(role, .compared = true)
#define PARAMETER(name) {{TL_IS_PARAMETER}, true, name}
#define CHANGES EVERY(0, TL_DIFFERENCE), EVERY(0, TL_CHANGE)
#define RATES OF(TL_IS_FLOP_RATE, TL_MEAN), OF(TL_IS_BYTE_RATE, TL_MEAN), \
              OF(TL_IS_ROOFLINE_SHARE, TL_MEAN), OF(TL_IS_OVERLAP, TL_MEAN)
/* clang-format on */

/* These tell rows apart that would otherwise look alike. */
static const pick *const leading = PICKS(OF(TL_IS_SOURCE), OF(TL_IS_RANK), OF(TL_IS_RECOMPUTE));

/* These go last, whatever their statistic, in a sheet that has a view. So do strides that are
 * parameters. */
static const tl_meaning *const minor =
    TL_MEANINGS({TL_IS_SUBTREE_TIME}, {TL_IS_HOST_TIME}, {TL_IS_DETAIL}, {TL_IS_UID},
                {TL_IS_KERNELS}, {TL_IS_STRIDES});

/* The first row applies that names the sheet and whose marker fits a column. */
static const struct {
    const char *const *sheets;
    tl_meaning marker;
    const pick *columns; /* any may be missing */
    tl_role minor;       /* besides those above */
} views[] = {
    {TL_LIST("*_intersect_*"),
     {0, TL_CHANGE},
     PICKS(OF(TL_IS_NAME), EVERY(TL_IS_GPU_TIME, TL_STATS), PARAMETER("?"), OF(TL_IS_SHAPES),
           CHANGES)},
    {TL_LIST("*"),
     {0, TL_CHANGE},
     PICKS(OF(TL_IS_NAME), EVERY(TL_IS_GPU_TIME, TL_STATS), COMPARED(TL_IS_GPU_TIME), CHANGES)},
    {TL_LIST("*_only_*"),
     {.how = TL_STATS, .compared = true},
     PICKS(OF(TL_IS_NAME), COMPARED(TL_IS_GPU_TIME), COMPARED(TL_IS_COUNT), PARAMETER("?"),
           OF(TL_IS_SHAPES))},
    {TL_LIST("traces"),
     {TL_IS_FILE},
     PICKS(OF(TL_IS_FILE), OF(TL_IS_DEVICE), OF(TL_IS_GPU_TIME), EVERY(TL_IS_SHARE),
           OF(TL_IS_CATEGORY))},
    {TL_LIST("best"),
     {TL_IS_FILE},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_SHAPES), OF(TL_IS_FLOP_RATE), OF(TL_IS_BYTE_RATE),
           OF(TL_IS_DEVICE), OF(TL_IS_FILE))},
    {TL_LIST("diff_stats*"),
     {TL_IS_PARENT},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_PARENT), OF(TL_IS_GPU_TIME), OF(TL_IS_COUNT),
           OF(TL_IS_SHAPES))},
    {TL_LIST("phase_summary"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_COUNT), OF(TL_IS_TOKENS), OF(TL_IS_GPU_TIME), OF(TL_IS_SHARE),
           OF(TL_IS_GPU_TIME, TL_MEAN), OF(TL_IS_TOKEN_TIME))},
    {TL_LIST("steps"),
     {TL_IS_COMPUTE},
     PICKS(OF(TL_IS_STEP), OF(TL_IS_TIME), OF(TL_IS_COMPUTE), OF(TL_IS_COMM), OF(TL_IS_COPY),
           OF(TL_IS_IDLE), EVERY(TL_IS_SLOW), OF(TL_IS_HOST_TIME))},
    {TL_LIST("idle_sites"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_TIME), OF(TL_IS_SHARE), OF(TL_IS_COUNT))},
    {TL_LIST("syncs"),
     {TL_IS_PARENT},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_HOST_TIME), OF(TL_IS_COUNT), OF(TL_IS_AWAITED), OF(TL_IS_CALL),
           OF(TL_IS_PARENT))},
    {TL_LIST("modules"),
     {TL_IS_DEPTH},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_DEPTH), OF(TL_IS_SUBTREE_TIME), OF(TL_IS_BACKWARD_TIME),
           OF(TL_IS_SHARE), OF(TL_IS_GPU_TIME))},
    {TL_LIST("unified_perf_summary*"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_GPU_TIME), OF(TL_IS_SHARE), OF(TL_IS_COUNT), RATES,
           OF(TL_IS_SHAPES), OF(TL_IS_CATEGORY), OF(TL_IS_BOUND), OF(TL_IS_TYPES))},
    {TL_LIST("*"),
     {TL_IS_FLOP_RATE, TL_MEAN},
     PICKS(OF(TL_IS_NAME), PARAMETER("?"), PARAMETER("H_Q"), PARAMETER("N_*"), PARAMETER("d_h_qk"),
           PARAMETER("*shape"), PARAMETER("shape_in?"), OF(TL_IS_GPU_TIME), OF(TL_IS_COUNT), RATES,
           PARAMETER("dtype*"), OF(TL_IS_INTENSITY)),
     TL_IS_TYPES},
    {TL_LIST("*unique_args*"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_GPU_TIME), OF(TL_IS_SHARE), OF(TL_IS_COUNT),
           OF(TL_IS_GPU_TIME, TL_MEAN), OF(TL_IS_OVERLAP, TL_MEAN), OF(TL_IS_SHAPES),
           OF(TL_IS_CATEGORY), OF(TL_IS_TYPES)),
     TL_IS_GPU_TIME},
    {TL_LIST("*_by_category"),
     {TL_IS_GPU_TIME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_CATEGORY), OF(TL_IS_GPU_TIME), OF(TL_IS_SHARE),
           OF(TL_IS_RUNNING_SHARE), OF(TL_IS_COUNT), OF(TL_IS_DEVICE_TIME))},
    {TL_LIST("ops_summary", "kernel_launchers_summary", "xla_summary"),
     {TL_IS_GPU_TIME, TL_VALUE, TL_MS},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_GPU_TIME, TL_VALUE, TL_MS), OF(TL_IS_SHARE),
           OF(TL_IS_RUNNING_SHARE), OF(TL_IS_COUNT), OF(TL_IS_CATEGORY), OF(TL_IS_DEVICE_TIME)),
     TL_IS_GPU_TIME},
    {TL_LIST("*"),
     {TL_IS_TIME_TEXT, TL_SUM},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_TIME_TEXT, TL_SUM), OF(TL_IS_SHARE), OF(TL_IS_COUNT),
           OF(TL_IS_TIME_TEXT, TL_MEAN), OF(TL_IS_TIME_TEXT, TL_LEAST),
           OF(TL_IS_TIME_TEXT, TL_GREATEST))},
    {TL_LIST("kernel_summary"),
     {TL_IS_GPU_TIME, TL_VALUE, TL_MS},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_GPU_TIME, TL_VALUE, TL_MS), OF(TL_IS_SHARE), OF(TL_IS_COUNT),
           OF(TL_IS_GPU_TIME, TL_MEAN), OF(TL_IS_CATEGORY))},
    {TL_LIST("kernel_summary"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_GPU_TIME), OF(TL_IS_SHARE), OF(TL_IS_COUNT),
           OF(TL_IS_GPU_TIME, TL_MEAN), OF(TL_IS_PARENT), OF(TL_IS_STREAM))},
    {TL_LIST("api_kernel_summary"),
     {TL_IS_CALL},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_CALL), OF(TL_IS_COUNT), EVERY(0, TL_MEAN), OF(TL_IS_DEVICE))},
    {TL_LIST("short_kernels_summary"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_GPU_TIME), OF(TL_IS_COUNT), OF(TL_IS_GPU_TIME, TL_MEAN),
           OF(TL_IS_SHARE), OF(TL_IS_PARENT), OF(TL_IS_SHAPES))},
    {TL_LIST("kernel_launchers", "df_xla_perf"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_GPU_TIME), OF(TL_IS_CATEGORY), OF(TL_IS_ID), OF(TL_IS_SHAPES))},
    {TL_LIST("coll_analysis", "nccl_summary_long"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_GPU_TIME), OF(TL_IS_COUNT), OF(TL_IS_GPU_TIME, TL_MEAN),
           OF(TL_IS_INPUT_BYTES), OF(TL_IS_TYPES), OF(TL_IS_GROUP_SIZE), OF(TL_IS_GROUP),
           OF(TL_IS_GPU_TIME, TL_LEAST), OF(TL_IS_GPU_TIME, TL_GREATEST))},
    {TL_LIST("nccl_summary_implicit_sync"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_NAME), OF(TL_IS_GPU_TIME), OF(TL_IS_COUNT), OF(TL_IS_BYTES),
           OF(TL_IS_GPU_TIME, TL_MEAN), OF(TL_IS_BUS_RATE, TL_MEAN), OF(TL_IS_SKEW, TL_MEAN),
           OF(TL_IS_GROUP_SIZE), OF(TL_IS_TYPES))},
    {TL_LIST("nccl_summary_all2allv"),
     {TL_IS_GROUP},
     PICKS(OF(TL_IS_GROUP), OF(TL_IS_TIME, TL_VALUE, TL_MS), OF(TL_IS_COUNT),
           OF(TL_IS_BYTES, TL_MEAN), OF(TL_IS_BYTE_RATE, TL_MEAN), OF(TL_IS_IMBALANCE, TL_MEAN),
           OF(TL_IS_SKEW, TL_MEAN), OF(TL_IS_TYPES))},
    {TL_LIST("nccl_long", "nccl_implicit_sync", "nccl_all2allv"),
     {TL_IS_NAME},
     PICKS(OF(TL_IS_ID), OF(TL_IS_NAME), OF(TL_IS_BYTES), OF(TL_IS_GPU_TIME), OF(TL_IS_TIME),
           OF(TL_IS_SKEW), OF(TL_IS_BUS_RATE), OF(TL_IS_BYTE_RATE), OF(TL_IS_IMBALANCE),
           OF(TL_IS_INPUT_BYTES), OF(TL_IS_GROUP_SIZE), OF(TL_IS_TYPES))},
};

/* These only shorten the text of a title. At each place in it, the first row that fits applies. */
static const struct {
    const char *part, *short_part;
} abbreviations[] = {
    {TL_RUNNING_SHARE_COLUMN, "cumul. %"},
    {TL_SHARE_COLUMN, "%"},
    {"Percent of kernels time (%)", "%"},
    {"Percent of total time (%)", "% of total"},
    {"total_direct_kernel_time_ms", "time ms"},
    {"total_direct_kernel_time_sum", "time µs"},
    {"total_direct_kernel_time_mean", "mean µs"},
    {"total_direct_kernel_time", "µs"},
    {"total_subtree_kernel_time", "subtree"},
    {"Total Kernel Time (ms)", "time ms"},
    {"Mean Kernel Time (µs)", "mean µs"},
    {"Kernel Time (µs)_sum", "time µs"},
    {"Kernel Time (µs)_mean", "mean µs"},
    {"Kernel duration (µs)_sum", "time µs"},
    {"Kernel duration (µs)_mean", "mean µs"},
    {"Kernel duration (µs)_count", "count"},
    {"Short Kernel duration (µs) sum", "time µs"},
    {"Short Kernel duration (µs) mean", "mean µs"},
    {"Short Kernel duration (µs) percent of total time", "% of total"},
    {"Short Kernel count", "count"},
    {"operation_count", "count"},
    {"name_count", "count"},
    {"TFLOPS/s_mean", "TFLOPS/s"},
    {"TB/s_mean", "TB/s"},
    {"Pct Roofline_mean", "% roof"},
    {"overlap_pct_mean", "overlap"},
    {"GPU time per step (ms)", "ms/step"},
    {"GPU time per token (µs)", "µs/token"},
    {"GPU time (ms)", "time ms"},
    {"computation_us", "compute µs"},
    {"exposed_comm_us", "comm µs"},
    {"exposed_memcpy_us", "copies µs"},
    {"Backward GPU Time", "backward"},
    {"Non-nn.Module GPU Time", "non-module"},
    {"op category", "category"},
    {"Collective name", "collective"},
    {"Process Group Name", "group"},
    {"Group size", "ranks"},
    {"Total comm latency (ms)", "time ms"},
    {"Total wall_time (ms)", "time ms"},
    {"total data communicated (MB)", "MB"},
    {"comm_latency_mean", "mean µs"},
    {"comm_latency", "latency µs"},
    {"skew in start time_mean", "skew µs"},
    {"skew in start time", "skew µs"},
    {"(GB/s)_mean", "GB/s"},
    {" msg size (MB)", " MB"},
    {"_wait_time_us", " wait µs"},
    {"times_arrived_", ""},
    {"pct_arrived_last", "% last"},
    {"num_collectives", "collectives"},
    {"total_nccl_dur_us", "comm µs"},
    {"param: ", ""},
    {"_first", ""},
    {"__", " "},
};

static void choose(tl_view *view, const tl_sheet *sheet, const pick *picks, bool *taken) {
    for (; !tl_ends_meanings(picks->like); picks++) {
        for (uint32_t place = 0; place < sheet->columns.count; place++) {
            const tl_sheet_column *column = &sheet->columns.items[place];
            if (taken[place] || !tl_meaning_fits(column->meaning, picks->like) ||
                (picks->parameter && !tl_text_matches(tl_parameter_name(column), picks->parameter)))
                continue;
            taken[place] = true;
            TL_PUSH(view->columns, place);
            if (!picks->every)
                break;
        }
    }
}

static bool is_minor(const tl_sheet_column *column, tl_role of_view) {
    tl_role role = column->meaning.role;
    return tl_meaning_fits_any((tl_meaning){role}, minor) ||
           (role && role == of_view && !column->meaning.compared) ||
           (role == TL_IS_PARAMETER && tl_text_has(tl_parameter_name(column), "stride"));
}

tl_view tl_view_of(const tl_sheet *sheet) {
    tl_view view = {.chosen = sheet->columns.count};
    bool *taken = TL_NEW(bool, sheet->columns.count);
    size_t i = 0;
    while (i < TL_COUNT_OF(views) && !(tl_matches_any(sheet->name, views[i].sheets) &&
                                       tl_find_column(sheet, views[i].marker) != TL_NONE))
        i++;
    if (i < TL_COUNT_OF(views)) {
        choose(&view, sheet, leading, taken);
        choose(&view, sheet, views[i].columns, taken);
        view.chosen = view.columns.count;
    }
    for (uint32_t place = 0; place < sheet->columns.count; place++) {
        if (taken[place] ||
            (i < TL_COUNT_OF(views) && is_minor(&sheet->columns.items[place], views[i].minor)))
            continue;
        taken[place] = true;
        TL_PUSH(view.columns, place);
    }
    view.useful = view.columns.count;
    for (uint32_t place = 0; place < sheet->columns.count; place++)
        if (!taken[place])
            TL_PUSH(view.columns, place);
    tl_free(taken);
    return view;
}

void tl_put_short_title(tl_buffer *buffer, tl_text title) {
    while (title.size) {
        size_t i = 0;
        while (i < TL_COUNT_OF(abbreviations) && !tl_text_starts(title, abbreviations[i].part))
            i++;
        bool found = i < TL_COUNT_OF(abbreviations);
        tl_put(buffer, found ? tl_text_of(abbreviations[i].short_part) : tl_text_first(title, 1));
        title = tl_text_after(title, found ? strlen(abbreviations[i].part) : 1);
    }
}
