#include "fuse/fuse.h"

#include "comm/clock.h"
#include "comm/files.h"
#include "comm/load.h"
#include "comm/match.h"
#include "fuse/fusion.h"

/* Where the trace goes that would otherwise fill a terminal. */
#define USUAL_OUTPUT "merged_trace.json.gz"

static bool lacks_frames(const tl_line *line) {
    return line->kind == TL_LINE_FACT && line->fact.kind == TL_FACT_META &&
           tl_text_has(tl_tag_find(line->fact.tags, "left_out"), "frames");
}

static void take_line(tl_fusion *fusion, tl_loader *loader, const tl_reader *reader,
                      const tl_line *line, tl_error *error) {
    const tl_job *job = loader->job;
    size_t kernel_count = job->kernels.count;
    if (!tl_loader_take(loader, reader, line, error))
        return;
    if (fusion->filter->frames && lacks_frames(line)) {
        tl_reader_fail(reader, "the stream has no Python frames; give tl-parse --raw or --frames",
                       error);
        return;
    }
    uint32_t number = tl_loader_rank(loader, line);
    bool is_content = line->kind == TL_LINE_EVENT ||
                      (line->kind == TL_LINE_FACT && line->fact.kind == TL_FACT_THREAD);
    if (!is_content || !tl_fuse_filter_has_rank(fusion->filter, number))
        return;
    tl_fused_rank *rank = tl_fusion_rank(fusion, number);
    if (job->kernels.count > kernel_count)
        rank->clock = job->ranks.items[TL_LAST(job->kernels).rank].number;
    tl_fusion_take(fusion, rank, line, error);
}

static bool gather(tl_fusion *fusion, tl_job *job, tl_words operands, bool by_place, bool partial,
                   tl_error *error) {
    tl_words files = {0};
    if (tl_find_traces(operands, &files, &job->arena, error)) {
        tl_reader *reader =
            tl_reader_open(files, &(tl_needs){TL_STAGE_EVENTS, partial, .raw = true});
        tl_loader loader = {job, by_place};
        for (tl_line line; tl_reader_next(reader, &line, error);)
            take_line(fusion, &loader, reader, &line, error);
        tl_loader_free(&loader);
        tl_reader_close(reader, error);
    }
    TL_RELEASE(files);
    if (!fusion->ranks.count)
        tl_fail(error, fusion->filter->ranks
                           ? "the input has no event of those ranks; check --ranks"
                           : "the input has no event; check that the profiler was running");
    return !error->failed;
}

static bool align_clocks(tl_fusion *fusion, tl_job *job, tl_error *error) {
    tl_job_settle(job);
    tl_matching matching = {0};
    if (tl_match(job, &matching, error)) {
        tl_clock *clocks = tl_estimate_clocks(job, &matching.collectives);
        size_t unaligned = 0;
        TL_EACH(rank, fusion->ranks) {
            uint32_t index = tl_job_find_rank(job, rank->clock);
            if (index != TL_NONE && clocks[index].collective_count)
                rank->shift_ns = -clocks[index].offset_ns;
            else
                unaligned++;
        }
        if (unaligned)
            tl_message("warning: %zu of %zu ranks share no synchronising collective with another, "
                       "so their times are unchanged",
                       unaligned, fusion->ranks.count);
        free(clocks);
    }
    tl_matching_free(&matching);
    return !error->failed;
}

bool tl_fuse(tl_words operands, const tl_fuse_settings *settings, const tl_filter_settings *io,
             tl_error *error) {
    bool to_usual = !io->output && tl_output_is_terminal(NULL);
    tl_fusion fusion = {&settings->filter, {settings->memory_limit}};
    tl_job job = {0};
    tl_output output = {0};
    if (tl_fuse_filter_check(&settings->filter, error) &&
        tl_output_open(&output, to_usual ? USUAL_OUTPUT : io->output, error) &&
        gather(&fusion, &job, operands, settings->by_place, io->partial, error) &&
        (!settings->align_clocks || align_clocks(&fusion, &job, error)))
        tl_fusion_write(&fusion, &output, error);
    if (tl_output_close(&output, error) && to_usual)
        tl_message("wrote %zu ranks to " USUAL_OUTPUT "; open it in Perfetto", fusion.ranks.count);
    tl_fusion_free(&fusion);
    tl_job_free(&job);
    return !error->failed;
}
