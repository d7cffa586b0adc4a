#include "comm/nccl.h"

#include "comm/load.h"
#include "comm/sheets.h"

const tl_sheet_def *const tl_comm_sheets[] = {&tl_comm_answer_def,
                                              &tl_synchronising_summary_def,
                                              &tl_comm_kernel_summary_def,
                                              &tl_all_to_allv_summary_def,
                                              &tl_heatmap_def,
                                              &tl_comm_kernels_def,
                                              &tl_synchronising_def,
                                              &tl_all_to_allv_def,
                                              &tl_stragglers_def,
                                              &tl_clocks_def,
                                              &tl_transfer_summary_def,
                                              &tl_transfers_def,
                                              &tl_hlo_types_def,
                                              &tl_hlo_instructions_def,
                                              &tl_hlo_slices_def,
                                              &tl_hlo_groups_def,
                                              &tl_hlo_kernels_def,
                                              NULL};

/* What a terminal gets unasked. */
static const tl_sheet_def *const screen_sheets[] = {
    &tl_comm_answer_def,           &tl_stragglers_def,
    &tl_synchronising_summary_def, &tl_all_to_allv_summary_def,
    &tl_transfer_summary_def,      &tl_clocks_def,
    &tl_comm_kernel_summary_def,   &tl_heatmap_def,
    &tl_hlo_instructions_def,      NULL};

static const tl_warning_type clocks_off = {
    "clock-offset", "the clocks of the ranks disagree, which falsifies waits and skews", "rank",
    "add --align-clocks to correct them"};

static bool choose_metrics(tl_comm_report *report, tl_words lists, tl_error *error) {
    TL_EACH(list, lists)
        if (!tl_metrics_add(&report->metrics, *list, error))
            return false;
    if (!lists.count)
        tl_metrics_add(&report->metrics, TL_USUAL_METRICS, error);
    TL_PUSH(report->metrics, (tl_statistic){0});
    return true;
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

static void write_sheets(tl_comm_report *report, const tl_nccl_settings *settings) {
    tl_writer *writer = &report->writer;
    writer->features = (settings->no_answer ? 0 : TL_WITH_ANSWER) |
                       (settings->summary ? 0 : TL_WITH_DETAILS) |
                       (settings->heatmap ? TL_WITH_HEATMAP : 0);
    bool for_screen = !settings->sheets.count && tl_output_is_terminal(settings->filter.output);
    tl_writer_begin(writer, 0, NULL);
    if (report->job.ranks.count)
        put_facts(&writer->output->buffer, &report->job);
    tl_flush_job_warnings(report);
    tl_writer_run(writer, for_screen ? screen_sheets : tl_comm_sheets, report);
    tl_writer_end(writer);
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
    tl_comm_report report = {
        .writer = {settings->sheets, &output, error, settings->top, .patterns_give_order = true}};
    if (tl_check_sheet_names(settings->sheets, tl_comm_sheets, error) &&
        choose_metrics(&report, settings->metrics, error) &&
        load(&report.job, files, settings, error) &&
        analyse(&report, settings->align_clocks, error) &&
        tl_output_open_sheets(&output, settings->filter.output, error))
        write_sheets(&report, settings);
    free_report(&report);
    return tl_output_close(&output, error);
}
