/* The sheet of TraceLens's report on the HIP calls of a Perfetto trace: for each call and what it
 * launched, the time in the call (A), in the queue (Q), on the GPU (K), and their total (T). */
#include "report/layout.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "tracelens/rocprof/records.h"

#define SHEET "api_kernel_summary"
#define EXCLUDE_OPTION "exclude-kernel-regex"
#define TRACELENS_EXCLUSION "\\bredzone_checker_kernel\\b"

static const char *const other_launches[] = {"hipMemset", "hipMemsetD32Async", "hipMemcpyHtoDAsync",
                                             "hipMemcpyDtoHAsync", NULL};

typedef struct {
    const char *exclude;
    bool all_work, all_calls;
} api_settings;

static const tl_warning_type unpaired = {
    "unpaired-gpu-events", "GPU events were left out of " SHEET, "event",
    "by default tl-perf --layout hip-api counts every one whose call was recorded"};

#define AT(member) offsetof(api_settings, member)

static const tl_option options[] = {
    {EXCLUDE_OPTION, 0, TL_OPTION_STRING, AT(exclude), "REGEX",
     "leave out GPU events whose names hold this"},
    {"allow-multi-kernel-per-api", 0, TL_OPTION_FLAG, AT(all_work), NULL,
     "with --ops tracelens, pair a call with all its GPU events, not only the first"},
    {"include-nonlaunch-apis", 0, TL_OPTION_FLAG, AT(all_calls), NULL,
     "take every call, even one with no GPU event"},
    {0},
};

enum { TOTAL, IN_CALL, IN_QUEUE, ON_GPU, TIME_COUNT };

typedef struct {
    uint32_t call, work; /* the work is TL_NONE for a call that has none */
    tl_text call_name, work_name;
    int64_t device, times_ns[TIME_COUNT];
} pair;

typedef struct {
    tl_event_table table;
    const api_settings *settings;
    pcre2_code *exclude; /* NULL for none */
    tl_map is_excluded;  /* by label */
    tl_gpu_numbers gpus;
    TL_VECTOR(pair) pairs;
} pairing;

static bool is_launch(tl_text name) {
    if (tl_fits_any(name, other_launches, tl_text_is))
        return true;
    for (; name.size; name = tl_text_after(name, 1))
        if (tl_text_is_any_case(tl_text_first(name, strlen("launch")), "launch"))
            return tl_text_has_any_case(name, "kernel");
    return false;
}

static bool is_taken(const pairing *all, uint32_t call) {
    const tl_trace *trace = all->table.trace;
    tl_text domain = tl_tag_find(tl_node_tags(trace, call), "domain");
    if (!tl_omits_as_tracelens(all->table.report->settings) && tl_node_gpu(trace, call).count)
        return true;
    if (all->settings->all_calls)
        return !domain.data || tl_text_is(domain, "cuda");
    return !domain.data && is_launch(tl_node_name(trace, call));
}

static bool matches(const pcre2_code *pattern, tl_text name, tl_error *error) {
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    int status = pcre2_match(pattern, (PCRE2_SPTR)name.data, name.size, 0, 0, match, NULL);
    pcre2_match_data_free(match);
    if (status < 0 && status != PCRE2_ERROR_NOMATCH)
        tl_fail(error, "--" EXCLUDE_OPTION " takes too long on '%.*s'; simplify the expression",
                TL_BRIEF(name));
    return status >= 0;
}

static bool is_excluded(pairing *all, tl_id name) {
    uint32_t excluded = all->exclude ? tl_map_get(&all->is_excluded, name) : false;
    if (excluded == TL_NONE && !all->table.report->error->failed) {
        excluded = matches(all->exclude, tl_report_label(all->table.report, name),
                           all->table.report->error);
        tl_map_set(&all->is_excluded, name, excluded);
    }
    return excluded;
}

static pair pair_of(const pairing *all, uint32_t call, uint32_t work, tl_text work_name) {
    const tl_trace *trace = all->table.trace;
    pair made = {call, work, tl_node_name(trace, call), work_name};
    int64_t *ns = made.times_ns;
    ns[IN_CALL] = tl_node_at(trace, call)->dur_ns;
    if (work == TL_NONE)
        return made;
    const tl_node *event = tl_node_at(trace, work);
    made.device =
        tl_node_integer(trace, work, "device",
                        event->kind == TL_KIND_KERNEL ? all->gpus.of_thread[event->thread] : 0);
    ns[IN_QUEUE] = TL_MAX(tl_add(event->start_ns, -tl_node_end_ns(trace, call)), 0);
    ns[ON_GPU] = event->dur_ns;
    ns[TOTAL] = tl_add(tl_add(ns[IN_CALL], ns[IN_QUEUE]), ns[ON_GPU]);
    return made;
}

static void pair_call(pairing *all, uint32_t call) {
    const tl_trace *trace = all->table.trace;
    size_t before = all->pairs.count;
    TL_EACH_CHILD(work, trace, call) {
        if (!tl_kind_is_gpu(tl_node_at(trace, work)->kind) ||
            !tl_is_visible(all->table.report, work))
            continue;
        tl_id name = tl_recorded_name(&all->table, work);
        if (is_excluded(all, name))
            continue;
        pair found = pair_of(all, call, work, tl_report_label(all->table.report, name));
        if (all->pairs.count == before || all->settings->all_work)
            TL_PUSH(all->pairs, found);
        else if (tl_by_start(trace, work, TL_LAST(all->pairs).work) < 0)
            TL_LAST(all->pairs) = found;
    }
    if (all->pairs.count == before && all->settings->all_calls)
        TL_PUSH(all->pairs, pair_of(all, call, TL_NONE, TL_TEXT("")));
}

static const pair *pair_at(const tl_at *at) {
    return &((const pairing *)at->context)->pairs.items[at->index];
}

/* clang-format off */
TL_GETTER(process, tl_cell_parse(tl_node_thread(tl_trace_at(at), pair_at(at)->call)->pid))
TL_GETTER(thread, tl_cell_parse(tl_node_thread(tl_trace_at(at), pair_at(at)->call)->tid))
TL_GETTER(has_work, tl_integer_cell(pair_at(at)->work != TL_NONE))
TL_GETTER(part, tl_integer_cell(pair_at(at)->times_ns[at->argument]))
TL_GETTER(deviation, tl_number_cell(tl_row_statistic(at, part, TL_STD)))

#define TIME_FIELDS(letter, which, help) \
    {letter "Avg_ns",    TL_MEAN,     TL_GET(part, which),          TL_IS_TIME, TL_NS, help}, \
    {letter "Med_ns",    TL_MEDIAN,   TL_GET(part, which),          0,          TL_NS, help}, \
    {letter "Min_ns",    TL_LEAST,    TL_GET(part, which),          0,          TL_NS, help}, \
    {letter "Max_ns",    TL_GREATEST, TL_GET(part, which),          0,          TL_NS, help}, \
    {letter "StdDev_ns", TL_STD,      TL_GET_ROW(deviation, which), 0,          TL_NS, help}

static const tl_field fields[] = {
    {"PID",         TL_KEY,   TL_GET(process),            TL_IS_ID,     0, "the caller's process"},
    {"TID",         TL_KEY,   TL_GET(thread),             TL_IS_ID,     0, "the caller's thread"},
    {"DevId",       TL_KEY,   TL_MEMBER(pair, device),    TL_IS_DEVICE, 0, "the GPU"},
    {"Count",       TL_COUNT, {0},                        TL_IS_COUNT,  0, "pairs of a call and a GPU event, or calls with none"},
    {"QCount",      TL_SUM,   TL_GET(has_work),           0,            0, "those with a GPU event"},
    TIME_FIELDS("T", TOTAL,    "the sum of the next three times"),
    TIME_FIELDS("A", IN_CALL,  "in the call"),
    TIME_FIELDS("Q", IN_QUEUE, "from the call's end to the GPU event's start"),
    TIME_FIELDS("K", ON_GPU,   "on the GPU"),
    {"API Name",    TL_KEY,   TL_MEMBER(pair, call_name), TL_IS_CALL,   0, "the call"},
    {"Kernel Name", TL_KEY,   TL_MEMBER(pair, work_name), TL_IS_NAME,   0, "the GPU event"},
    {0},
};
/* clang-format on */

/* NULL if there is no expression, or on failure. */
static pcre2_code *compile_exclusion(const api_settings *settings, tl_error *error) {
    if (!*settings->exclude)
        return NULL;
    int status;
    PCRE2_SIZE offset;
    pcre2_code *pattern =
        pcre2_compile((PCRE2_SPTR)settings->exclude, PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &status, &offset, NULL);
    if (!pattern) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(status, cause, sizeof cause);
        tl_fail_usage(error, "--" EXCLUDE_OPTION " cannot take '%s': %s, at character %zu",
                      settings->exclude, (const char *)cause, offset);
    }
    return pattern;
}

static bool prepare(void *own, tl_report_plan *plan, tl_error *error) {
    api_settings *settings = own;
    bool omits = tl_omits_as_tracelens(plan->settings);
    settings->all_work |= !omits;
    if (!settings->exclude)
        settings->exclude = omits ? TRACELENS_EXCLUSION : "";
    plan->content.idle |= settings->all_calls;
    pcre2_code_free(compile_exclusion(settings, error));
    return !error->failed;
}

static void warn_of_unpaired(const pairing *all) {
    const tl_trace *trace = all->table.trace;
    bool *is_paired = TL_NEW(bool, trace->nodes.count);
    TL_EACH(item, all->pairs)
        if (item->work != TL_NONE)
            is_paired[item->work] = true;
    tl_warning left_out = {&unpaired};
    TL_EACH(work, trace->gpu)
        if (!is_paired[*work])
            tl_count_left_out(&left_out, trace, *work);
    tl_warn_left_out(all->table.report, &left_out);
    tl_free(is_paired);
}

static tl_sheet *make_pairs(const tl_sheet_def *def, void *context) {
    pairing *all = context;
    const tl_trace *trace = all->table.trace;
    for (uint32_t node = 0; node < trace->nodes.count; node++)
        if (tl_node_at(trace, node)->kind == TL_KIND_API && is_taken(all, node))
            pair_call(all, node);
    warn_of_unpaired(all);
    tl_sheet *sheet = tl_group_sheet(def, &(tl_items){TL_ITEMS(all, all->pairs)});
    tl_sheet_sort(sheet,
                  (tl_sort_key[]){{"PID"}, {"TID"}, {"DevId"}, {"API Name"}, {"Kernel Name"}, {0}});
    return sheet;
}

static const tl_sheet_def *const sheets[] = {
    &(const tl_sheet_def){SHEET, "HIP calls with what they launched.", fields, make_pairs,
                          .even_if_empty = true},
    NULL,
};

static void write_sheets(tl_report *report, const void *settings) {
    pairing all = {tl_event_table_new(report, (tl_classifier){0}), settings,
                   compile_exclusion(settings, report->error), .gpus = tl_number_gpus(report)};
    tl_write_event_sheets(&all.table, sheets, 0);
    pcre2_code_free(all.exclude);
    tl_map_free(&all.is_excluded);
    tl_gpu_numbers_free(&all.gpus);
    TL_RELEASE(all.pairs);
    tl_event_table_free(&all.table);
}

const tl_layout tl_layout_hip_api = {
    .name = "hip-api",
    .title = "With --layout hip-api",
    .options = options,
    .settings_size = sizeof(api_settings),
    .prepare = prepare,
    .sheets = sheets,
    .write = write_sheets,
};
