/* The sheet of TraceLens's report on the HIP calls of a Perfetto trace: for each call and what it
 * launched, the time in the call (A), in the queue (Q), on the GPU (K), and their total (T). */
#include "report/layout.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "tracelens/rocprof/events.h"

#define SHEET "api_kernel_summary"
#define EXCLUDE_OPTION "exclude-kernel-regex"
#define TRACELENS_EXCLUSION "\\bredzone_checker_kernel\\b"

/* clang-format off */
#define TIME_COLUMNS(letter, field) \
    {letter "Avg_ns", TL_MEAN, field}, \
    {letter "Med_ns", TL_MEDIAN, field}, \
    {letter "Min_ns", TL_LEAST, field}, \
    {letter "Max_ns", TL_GREATEST, field}, \
    {letter "StdDev_ns", TL_CUSTOM, field}
/* clang-format on */

enum { PROCESS, THREAD, DEVICE, IS_PAIR, TOTAL, IN_CALL, IN_QUEUE, ON_GPU, CALL_NAME, WORK_NAME };

static const tl_column columns[] = {
    {"PID", TL_KEY, PROCESS},           {"TID", TL_KEY, THREAD},
    {"DevId", TL_KEY, DEVICE},          {"Count", TL_COUNT},
    {"QCount", TL_SUM, IS_PAIR},        TIME_COLUMNS("T", TOTAL),
    TIME_COLUMNS("A", IN_CALL),         TIME_COLUMNS("Q", IN_QUEUE),
    TIME_COLUMNS("K", ON_GPU),          {"API Name", TL_KEY, CALL_NAME},
    {"Kernel Name", TL_KEY, WORK_NAME}, {0},
};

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

typedef struct {
    uint32_t call, work; /* the work is TL_NONE for a call that has none */
    tl_id work_name;
} pair;

typedef struct {
    tl_report *report;
    const api_settings *settings;
    pcre2_code *exclude; /* NULL for none */
    tl_map is_excluded;  /* by label */
    tl_gpu_numbers gpus;
    TL_VECTOR(pair) pairs;
    tl_buffer scratch;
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
    const tl_trace *trace = all->report->trace;
    tl_text domain = tl_tag_find(tl_node_tags(trace, call), "domain");
    if (!tl_omits_as_tracelens(all->report->settings) && tl_node_gpu(trace, call).count)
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
    if (excluded == TL_NONE && !all->report->error->failed) {
        excluded = matches(all->exclude, tl_report_label(all->report, name), all->report->error);
        tl_map_set(&all->is_excluded, name, excluded);
    }
    return excluded;
}

static void pair_call(pairing *all, uint32_t call) {
    const tl_trace *trace = all->report->trace;
    size_t before = all->pairs.count;
    TL_EACH_CHILD(work, trace, call) {
        if (!tl_kind_is_gpu(tl_node_at(trace, work)->kind) || !tl_is_visible(all->report, work))
            continue;
        pair found = {call, work, tl_recorded_name(all->report, work, &all->scratch)};
        if (is_excluded(all, found.work_name))
            continue;
        if (all->pairs.count == before || all->settings->all_work)
            TL_PUSH(all->pairs, found);
        else if (tl_by_start(trace, work, TL_LAST(all->pairs).work) < 0)
            TL_LAST(all->pairs) = found;
    }
    if (all->pairs.count == before && all->settings->all_calls)
        TL_PUSH(all->pairs, (pair){call, TL_NONE, TL_NONE});
}

static int64_t device_of(const pairing *all, uint32_t work) {
    const tl_trace *trace = all->report->trace;
    const tl_node *node = tl_node_at(trace, work);
    return tl_node_integer(trace, work, "device",
                           node->kind == TL_KIND_KERNEL ? all->gpus.of_thread[node->thread] : 0);
}

static int64_t number_of_pair(const pairing *all, const pair *item, int field) {
    const tl_node *call = tl_node_at(all->report->trace, item->call);
    if (field == IN_CALL || item->work == TL_NONE)
        return field == IN_CALL ? call->dur_ns : 0;
    const tl_node *work = tl_node_at(all->report->trace, item->work);
    int64_t queue_ns = TL_MAX(tl_add(work->start_ns, -(call->start_ns + call->dur_ns)), 0);
    switch (field) {
    case DEVICE: return device_of(all, item->work);
    case IS_PAIR: return 1;
    case IN_QUEUE: return queue_ns;
    case ON_GPU: return work->dur_ns;
    default: return tl_add(tl_add(call->dur_ns, queue_ns), work->dur_ns);
    }
}

static tl_cell of_pair(void *context, uint32_t index, int field) {
    const pairing *all = context;
    const tl_trace *trace = all->report->trace;
    const pair *item = &all->pairs.items[index];
    switch (field) {
    case PROCESS: return tl_cell_parse(tl_node_thread(trace, item->call)->pid);
    case THREAD: return tl_cell_parse(tl_node_thread(trace, item->call)->tid);
    case CALL_NAME: return tl_text_cell(tl_node_name(trace, item->call));
    case WORK_NAME:
        return tl_text_cell(item->work == TL_NONE ? TL_TEXT("")
                                                  : tl_report_label(all->report, item->work_name));
    default: return tl_integer_cell(number_of_pair(all, item, field));
    }
}

static tl_cell deviation(void *context, const uint32_t *items, size_t count, int field) {
    return tl_population_deviation(&(tl_fields){context, of_pair}, items, count, field);
}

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
    const tl_trace *trace = all->report->trace;
    bool *is_paired = TL_NEW(bool, trace->nodes.count);
    TL_EACH(item, all->pairs)
        if (item->work != TL_NONE)
            is_paired[item->work] = true;
    tl_warning left_out = {&unpaired};
    TL_EACH(work, trace->gpu)
        if (!is_paired[*work])
            tl_count_left_out(&left_out, trace, *work);
    tl_warn_left_out(all->report, &left_out);
    free(is_paired);
}

static void write_sheets(tl_report *report, const void *settings) {
    if (!tl_report_wants(report, SHEET))
        return;
    const tl_trace *trace = report->trace;
    pairing all = {report, settings, compile_exclusion(settings, report->error),
                   .gpus = tl_number_gpus(report)};
    for (uint32_t node = 0; node < trace->nodes.count; node++)
        if (tl_node_at(trace, node)->kind == TL_KIND_API && is_taken(&all, node))
            pair_call(&all, node);
    warn_of_unpaired(&all);
    tl_sheet *sheet =
        tl_summarize(SHEET, columns, &(tl_fields){&all, of_pair, deviation}, NULL, all.pairs.count);
    tl_sheet_sort(sheet,
                  (tl_sort_key[]){{"PID"}, {"TID"}, {"DevId"}, {"API Name"}, {"Kernel Name"}, {0}});
    tl_report_add_even_if_empty(report, sheet);
    pcre2_code_free(all.exclude);
    tl_map_free(&all.is_excluded);
    tl_gpu_numbers_free(&all.gpus);
    TL_RELEASE(all.pairs);
    tl_buffer_free(&all.scratch);
}

const tl_layout tl_layout_hip_api = {
    .name = "hip-api",
    .title = "With --layout hip-api",
    .options = options,
    .settings_size = sizeof(api_settings),
    .prepare = prepare,
    .write = write_sheets,
};
