#include "fuse/fuse.h"

#include "comm/clock.h"
#include "comm/load.h"
#include "comm/match.h"
#include "fuse/fusion.h"

/* Where the trace goes that would otherwise fill a terminal. */
#define USUAL_OUTPUT "merged_trace.json.gz"

static bool lacks_frames(const tl_line *line) {
    return line->kind == TL_LINE_FACT && line->fact.kind == TL_FACT_META &&
           tl_text_has(tl_tag_find(line->fact.tags, "left_out"), "frames");
}

static bool take_line(void *context, const tl_job_loader *loader, const tl_line *line,
                      tl_error *error) {
    tl_fusion *fusion = context;
    if (fusion->selection->frames && lacks_frames(line))
        return tl_line_fail(
            line, "the stream has no Python frames; give tl-parse --raw or --frames", error);
    uint32_t number = tl_loader_rank(loader, line);
    if (line->kind == TL_LINE_FACT && tl_fuse_keeps_rank(fusion->selection, number))
        tl_chrome_save_fact(&fusion->writer, &line->fact, number);
    bool is_content = line->kind == TL_LINE_EVENT ||
                      (line->kind == TL_LINE_FACT && line->fact.kind == TL_FACT_THREAD);
    if (!is_content || !tl_fuse_keeps_rank(fusion->selection, number))
        return true;
    tl_fused_rank *rank = tl_fusion_rank(fusion, number);
    if (loader->kernel_rank != TL_NONE)
        rank->clock = loader->kernel_rank;
    tl_fusion_take(fusion, rank, line, error);
    return !error->failed;
}

static bool gather(tl_fusion *fusion, tl_job *job, tl_words files, const tl_fuse_settings *settings,
                   tl_error *error) {
    tl_load_settings load = tl_load_defaults(settings->filter.partial);
    load.parse.raw = true;
    tl_load_job(&(tl_job_loader){job, settings->by_place, take_line, fusion}, files, &load, error);
    if (!fusion->ranks.count)
        tl_fail(error, fusion->selection->ranks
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

bool tl_fuse(tl_words files, const tl_fuse_settings *settings, tl_error *error) {
    bool to_usual = !settings->filter.output && tl_output_is_terminal(NULL);
    tl_fusion fusion = {&settings->selection, {settings->memory_limit}};
    tl_job job = {0};
    tl_output output = {0};
    if (tl_fuse_check_ranks(&settings->selection, error) &&
        tl_output_open(&output, to_usual ? USUAL_OUTPUT : settings->filter.output, error) &&
        gather(&fusion, &job, files, settings, error) &&
        (!settings->align_clocks || align_clocks(&fusion, &job, error)))
        tl_fusion_write(&fusion, &output, error);
    if (tl_output_close(&output, error) && to_usual)
        tl_message("wrote %zu ranks to " USUAL_OUTPUT "; open it in Perfetto", fusion.ranks.count);
    tl_fusion_free(&fusion);
    tl_job_free(&job);
    return !error->failed;
}
