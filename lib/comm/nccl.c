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
                                              &tl_rooted_summary_def,
                                              &tl_pipeline_def,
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
    &tl_rooted_summary_def,        &tl_pipeline_def,
    &tl_transfer_summary_def,      &tl_clocks_def,
    &tl_comm_kernel_summary_def,   &tl_heatmap_def,
    &tl_hlo_instructions_def,      NULL};

static const tl_warning_type clocks_off = {
    "clock-offset", "the clocks of the ranks disagree, which falsifies waits and skews", "rank",
    "leave out --recorded-clocks to correct them"};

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
    *job = (tl_job){settings->by_place, settings->own_args,
                    settings->recorded_clocks && !settings->align_clocks,
                    TL_MAX(settings->gpus_per_node, 0)};
    tl_load_settings traces = tl_load_defaults(settings->filter.partial);
    traces.parse.are_job = !settings->by_place;
    tl_load_job(job, files, traces, &settings->account, error);
    if (settings->world_size)
        job->world_size = settings->world_size;
    return !error->failed;
}

static void warn_of_clocks(tl_comm_report *report) {
    tl_job *job = &report->job;
    int64_t off_count;
    uint32_t worst = tl_worst_clock(job, report->matching.clocks, &off_count);
    if (off_count)
        tl_job_warn(job, &clocks_off, off_count,
                    tl_arena_format(&job->arena, "rank %u by %+.3f ms",
                                    job->ranks.items[worst].number,
                                    (double)report->matching.clocks[worst].offset_ns / 1e6));
}

static bool analyse(tl_comm_report *report, tl_error *error) {
    if (tl_match(&report->job, &report->matching, error) && report->job.recorded_clocks)
        warn_of_clocks(report);
    return !error->failed;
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
    tl_put(buffer, job->sources.items[first->source].devices);
    tl_put(buffer, tl_buffer_text(&job->source_warnings));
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
        load(&report.job, files, settings, error) && analyse(&report, error) &&
        tl_output_open_sheets(&output, settings->filter.output, error))
        write_sheets(&report, settings);
    free_report(&report);
    return tl_output_close(&output, error);
}

bool tl_write_job_summaries(tl_job *job, tl_output *output, uint32_t *straggler, tl_error *error) {
    tl_comm_report report = {*job, .writer = {.output = output, error, -1, TL_WITH_ANSWER}};
    *job = (tl_job){0};
    if (choose_metrics(&report, (tl_words){0}, error) && analyse(&report, error)) {
        tl_writer_begin(&report.writer, 0, NULL);
        tl_flush_job_warnings(&report);
        tl_writer_run(&report.writer, tl_comm_sheets, &report);
        tl_writer_end(&report.writer);
        if (report.straggler)
            *straggler = report.straggler->number;
    }
    free_report(&report);
    return !error->failed;
}
