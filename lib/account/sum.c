#include "account/sum.h"

#include "account/passes.h"

static const tl_sum *row_at(const tl_at *at) {
    return at->item;
}

static tl_cell key_name(const tl_at *at) {
    const tl_sums *sums = at->context;
    return at->repeat < sums->keys.count
               ? tl_string_cell(tl_label_name(sums->keys.items[at->repeat]))
               : TL_EMPTY;
}

static tl_cell key_value(const tl_at *at) {
    tl_text label = row_at(at)->labels[at->repeat];
    return label.data ? tl_text_cell(label) : tl_string_cell("-");
}

#define OF(member) TL_MEMBER(tl_sum, member)
/* clang-format off */
TL_GETTER(calls, tl_mean_count_cell(row_at(at)->calls))
TL_GETTER(kernel_time, tl_time_cell(llround(row_at(at)->kernel_ns)))
TL_GETTER(gflops, tl_number_cell(row_at(at)->flops / 1e9))
TL_GETTER(gbytes, tl_number_cell(row_at(at)->bytes / 1e9))
TL_GETTER(flop_rate, tl_number_cell(tl_ratio(row_at(at)->flops, row_at(at)->flops_ns) / 1e3))
TL_GETTER(byte_rate, tl_number_cell(tl_ratio(row_at(at)->bytes, row_at(at)->bytes_ns) / 1e3))

const tl_field tl_sum_figures[] = {
    {"calls",        TL_COUNT, TL_GET_ROW(calls),   TL_IS_COUNT,     0,              "GPU events"},
    {"kernel_us",    TL_SUM,   TL_GET(kernel_time), TL_IS_GPU_TIME,  TL_US,          "the sum of their durations"},
    {"wall_us",      TL_SUM,   OF(wall_ns),         TL_IS_TIME,      TL_US,          "their share of the time on the clock"},
    {"percent",      TL_VALUE, OF(percent),         TL_IS_SHARE,     TL_PERCENT,     "that share of the window or step"},
    {"gflops",       TL_SUM,   TL_GET(gflops),      TL_IS_FLOPS,     TL_GFLOP,       "of the events whose op has a model, or by --model-config"},
    {"gbytes",       TL_SUM,   TL_GET(gbytes),      TL_IS_BYTES,     TL_GB,          "that they read and write"},
    {"tflops_per_s", TL_VALUE, TL_GET(flop_rate),   TL_IS_FLOP_RATE, TL_TFLOP_PER_S, "over the time of those events"},
    {"tb_per_s",     TL_VALUE, TL_GET(byte_rate),   TL_IS_BYTE_RATE, TL_TB_PER_S,    "over the time of those events"},
    {0},
};

static const tl_field fields[] = {
    {"*", TL_KEY, TL_GET(key_value), TL_IS_NAME, 0, "a label that --by names", .names = key_name},
    {TL_INCLUDE(tl_sum_figures)},
    {0},
};
/* clang-format on */

static tl_sheet *make_sum(const tl_sheet_def *def, void *context) {
    tl_sums *sums = context;
    return tl_list_sheet(def, &(tl_items){TL_ITEMS(sums, sums->rows)});
}

const tl_sheet_def *const tl_sum_sheets[] = {
    &(const tl_sheet_def){"sum", "GPU time by labels.", fields, make_sum, .even_if_empty = true,
                          .ranked = true},
    NULL,
};

typedef struct {
    tl_sums sums;
    tl_facts facts; /* of all the sources */
    tl_stated_workload workload;
} job;

static bool take_source(void *context, tl_accounted **source, tl_error *error) {
    job *work = context;
    tl_account *account = &(*source)->account;
    tl_costs costs = {account->trace, TL_OPS_ALL, .workload = &work->workload};
    if (!tl_check_workload(account, &work->workload, error))
        return false;
    if (work->sums.per_step && account->step_source == TL_NO_STEPS)
        tl_message("%s: the trace has no steps, so the figures are those of its whole window; "
                   "name its steps with --step-marker",
                   account->trace->input);
    TL_EACH(key, work->sums.keys)
        if (*key == TL_LABEL_MODULE && tl_facts_left_out(&account->trace->facts, "frames"))
            return tl_fail(
                error,
                "%s: modules need Python frames, which this stream lacks; add --frames to tl-parse",
                account->trace->input);
    tl_sums_add(&work->sums, account, &costs);
    tl_buffer lines = {0};
    tl_put_facts(&lines, &account->trace->facts);
    tl_warn_of_workload(&lines, account, &costs);
    tl_costs_free(&costs);
    tl_facts_add_lines(&work->facts, tl_buffer_text(&lines));
    tl_buffer_free(&lines);
    return true;
}

/* Without the host's events, steps lie between the first GPU event and the last. */
static bool reads_steps(const job *work) {
    bool reads = work->sums.per_step || work->workload.has_model;
    TL_EACH(key, work->sums.keys)
        reads |= *key == TL_LABEL_STEP || *key == TL_LABEL_LAYER;
    return reads;
}

static void add_up(job *work, tl_words files, const tl_sum_settings *settings, tl_output *output,
                   tl_error *error) {
    tl_load_settings load = settings->load;
    load.parse.partial = settings->filter.partial;
    TL_EACH(key, work->sums.keys)
        load.parse.frames |= tl_label_reads_frames(*key);
    if (settings->gpu_only) {
        load.parse.only = TL_GPU_KINDS;
        load.parse.only_times = load.no_captures = true;
        load.tree.no_steps = !reads_steps(work);
    }
    if (!tl_load_accounts(files, &load, &settings->account, (tl_trace_content){load.parse.frames},
                          take_source, work, error))
        return;
    tl_sums_finish(&work->sums);
    tl_writer writer = {.output = output, .error = error, .top = settings->top};
    tl_writer_begin(&writer, work->facts.count ? work->facts.items[0].rank : 0, &work->facts);
    tl_writer_run(&writer, tl_sum_sheets, &work->sums);
    tl_writer_end(&writer);
}

static bool check_gpu_only(const tl_sums *sums, const tl_sum_settings *settings, tl_error *error) {
    const char *option = settings->load.tree.capture     ? "--capture"
                         : settings->account.shapes_from ? "--shapes-from"
                         : settings->account.step_marker ? "--step-marker"
                                                         : NULL;
    TL_EACH(key, sums->keys)
        if (tl_label_needs_host(*key))
            return tl_fail_usage(error, "--by %s needs the host's events; leave out --gpu-only",
                                 tl_label_name(*key));
    return !option ||
           tl_fail_usage(error, "%s needs the host's events; leave out --gpu-only", option);
}

bool tl_sum_run(tl_words files, const tl_sum_settings *settings, tl_error *error) {
    job work = {{.per_step = settings->per_step, .depth = (size_t)settings->depth}};
    tl_output output = {0};
    for (size_t i = 0; i < TL_MAX(settings->keys.count, 1) && !error->failed; i++)
        tl_sums_add_keys(&work.sums, settings->keys.count ? settings->keys.items[i] : "work",
                         error);
    if (!error->failed && (!settings->gpu_only || check_gpu_only(&work.sums, settings, error)) &&
        tl_workload_read(&work.workload, &settings->workload, error) &&
        tl_output_open_sheets(&output, settings->filter.output, error))
        add_up(&work, files, settings, &output, error);
    tl_sums_free(&work.sums);
    tl_facts_free(&work.facts);
    return tl_output_close(&output, error);
}
