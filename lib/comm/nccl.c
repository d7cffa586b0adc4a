#include "comm/nccl.h"

#include "base/sort.h"
#include "comm/load.h"
#include "comm/sheets.h"
#include "table/choice.h"

typedef enum { SUMMARY, DETAIL, HEATMAP, PROSE } sheet_kind;

/* In the order of a workbook. A terminal gets those that have a `screen_place`, in that order. */
static const struct {
    const char *name;
    tl_comm_sheet *write;
    sheet_kind kind;
    size_t screen_place;
} sheets[] = {
    {"answer", tl_write_answer, PROSE, 1},
    {"nccl_summary_implicit_sync", tl_write_synchronising_summary, SUMMARY, 3},
    {"nccl_summary_long", tl_write_kernel_summary, SUMMARY, 7},
    {"nccl_summary_all2allv", tl_write_all_to_allv_summary, SUMMARY, 4},
    {"nccl_all2allv_heatmap", tl_write_heatmap, HEATMAP, 8},
    {"nccl_long", tl_write_kernels, DETAIL},
    {"nccl_implicit_sync", tl_write_synchronising, DETAIL},
    {"nccl_all2allv", tl_write_all_to_allv, DETAIL},
    {"straggler_summary", tl_write_stragglers, SUMMARY, 2},
    {"clock_offsets", tl_write_clocks, SUMMARY, 6},
    {"nccl_summary_send_recv", tl_write_transfer_summary, SUMMARY, 5},
    {"nccl_send_recv", tl_write_transfers, DETAIL},
    {"jax_bandwidth_by_type", tl_write_hlo_types, SUMMARY},
    {"jax_bandwidth_by_instruction", tl_write_hlo_instructions, SUMMARY, 9},
    {"jax_bandwidth_by_slice", tl_write_hlo_slices, DETAIL},
    {"jax_bandwidth_by_group", tl_write_hlo_groups, DETAIL},
    {"jax_collectives_long", tl_write_hlo_kernels, DETAIL},
};

static const tl_warning_type clocks_off = {
    "clock-offset", "the clocks of the ranks disagree, which falsifies waits and skews", "rank",
    "add --align-clocks to correct them"};

static bool is_usual(const tl_nccl_settings *settings, sheet_kind kind) {
    switch (kind) {
    case DETAIL: return !settings->summary;
    case HEATMAP: return settings->heatmap;
    case PROSE: return !settings->no_answer;
    default: return true;
    }
}

static int by_screen_place(const void *unused, uint32_t a, uint32_t b) {
    (void)unused;
    return TL_COMPARE(sheets[a].screen_place, sheets[b].screen_place);
}

static void choose_usual_sheets(const tl_nccl_settings *settings, tl_indices *chosen) {
    bool for_screen = tl_output_is_terminal(settings->filter.output);
    for (uint32_t i = 0; i < TL_COUNT_OF(sheets); i++)
        if (is_usual(settings, sheets[i].kind) && (!for_screen || sheets[i].screen_place))
            TL_PUSH(*chosen, i);
    if (for_screen)
        tl_sort(chosen->items, chosen->count, by_screen_place, NULL);
}

static bool choose_named_sheets(tl_words patterns, tl_indices *chosen, tl_error *error) {
    const char *names[TL_COUNT_OF(sheets)];
    for (size_t i = 0; i < TL_COUNT_OF(sheets); i++)
        names[i] = sheets[i].name;
    return tl_choose_sheets(patterns, (tl_words){names, TL_COUNT_OF(names)}, chosen, error);
}

static bool choose_metrics(tl_comm_report *report, tl_words lists, tl_error *error) {
    TL_EACH(list, lists)
        if (!tl_metrics_add(&report->metrics, *list, error))
            return false;
    return lists.count || tl_metrics_add(&report->metrics, TL_USUAL_METRICS, error);
}

static bool load(tl_job *job, tl_words files, const tl_nccl_settings *settings, tl_error *error) {
    tl_load_settings kernels = tl_load_defaults(settings->filter.partial);
    kernels.parse.only = 1U << TL_KIND_KERNEL;
    if (!tl_load_job(&(tl_job_loader){job, settings->by_place}, files, &kernels, error))
        return false;
    tl_job_settle(job);
    if (settings->world_size)
        job->world_size = settings->world_size;
    if (settings->gpus_per_node > 0)
        job->gpus_per_node = settings->gpus_per_node;
    else if (job->ranks.count)
        job->gpus_per_node = job->ranks.items[0].device_count;
    return true;
}

static void warn_of_clocks(tl_comm_report *report) {
    tl_job *job = &report->job;
    int64_t off_count;
    uint32_t worst = tl_worst_clock(job, report->clocks, &off_count);
    if (off_count)
        tl_job_warn(job, &clocks_off, off_count,
                    tl_arena_format(&job->arena, "rank %u by %+.3f ms",
                                    job->ranks.items[worst].number,
                                    (double)report->clocks[worst].offset_ns / 1e6));
}

static bool analyse(tl_comm_report *report, bool align_clocks, tl_error *error) {
    tl_job *job = &report->job;
    if (!tl_match(job, &report->matching, error))
        return false;
    report->clocks = tl_estimate_clocks(job, &report->matching.collectives);
    report->transfers = tl_pair_transfers(job, &report->matching, report->clocks);
    report->clocks_corrected = align_clocks;
    if (align_clocks)
        tl_correct_clocks(job, report->clocks);
    else
        warn_of_clocks(report);
    return true;
}

static void flush_warnings(tl_comm_report *report) {
    tl_put(&report->output->buffer, tl_buffer_text(&report->job.warnings));
    report->job.warnings.size = 0;
}

/* The lowest rank stands for the job, so that these are the same however its traces were given. */
static void put_facts(tl_buffer *buffer, tl_job *job) {
    const tl_comm_rank *first = &job->ranks.items[0];
    tl_text file = tl_shared_name(first->file);
    if (!tl_text_equal(first->file, TL_LAST(job->ranks).file))
        file =
            tl_arena_format(&job->arena, "%zu ranks from %.*s", job->ranks.count, TL_SPELL(file));
    tl_put_fact(buffer, TL_FACT_META, 0);
    tl_put_tag_text(buffer, "file", file);
    tl_put_tag_integer(buffer, "ranks", (int64_t)job->ranks.count);
    tl_put_char(buffer, '\n');
    tl_put(buffer, first->devices);
}

static void write_sheets(tl_comm_report *report, const tl_indices *chosen) {
    tl_buffer *buffer = &report->output->buffer;
    tl_put_begin(buffer, 0);
    if (report->job.ranks.count)
        put_facts(buffer, &report->job);
    flush_warnings(report);
    TL_EACH(sheet, *chosen) {
        sheets[*sheet].write(report, sheets[*sheet].name);
        flush_warnings(report);
    }
    tl_put_end(buffer);
}

static void free_report(tl_comm_report *report) {
    tl_job_free(&report->job);
    tl_matching_free(&report->matching);
    free(report->clocks);
    TL_RELEASE(report->transfers);
    TL_RELEASE(report->metrics);
}

bool tl_nccl(tl_words files, const tl_nccl_settings *settings, tl_error *error) {
    if (!settings->gpus_per_node)
        return tl_fail_usage(error, "--gpus-per-node must be 1 or more");
    tl_output output = {0};
    tl_comm_report report = {.top = settings->top, .output = &output, .error = error};
    tl_indices chosen = {0};
    if (!settings->sheets.count)
        choose_usual_sheets(settings, &chosen);
    if (choose_named_sheets(settings->sheets, &chosen, error) &&
        choose_metrics(&report, settings->metrics, error) &&
        load(&report.job, files, settings, error) &&
        analyse(&report, settings->align_clocks, error) &&
        tl_output_open_sheets(&output, settings->filter.output, error))
        write_sheets(&report, &chosen);
    free_report(&report);
    TL_RELEASE(chosen);
    return tl_output_close(&output, error);
}
