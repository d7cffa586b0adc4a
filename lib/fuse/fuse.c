#include "fuse/fuse.h"

#include "comm/load.h"
#include "comm/match.h"
#include "fuse/tracks.h"
#include "report/layout.h"

/* Where the trace goes that would otherwise fill a terminal. */
#define USUAL_OUTPUT "merged_trace.json.gz"

static bool lacks_frames(const tl_line *line) {
    return line->kind == TL_LINE_FACT && line->fact.kind == TL_FACT_META &&
           tl_text_has(tl_tag_find(line->fact.tags, "left_out"), "frames");
}

typedef struct {
    tl_fusion *fusion;
    bool by_place;
    tl_job *job; /* if clocks are aligned */
} gatherer;

static uint32_t number_of(const gatherer *self, uint32_t rank) {
    return self->by_place ? (uint32_t)self->fusion->sources.count - 1 : rank;
}

static void take_meta(tl_fusion *fusion, tl_text tags) {
    tl_fused_source *source = &TL_LAST(fusion->sources);
    int64_t base_ns = tl_tag_integer(tags, "base_time", 0);
    if (base_ns > 0 && base_ns < TL_TIME_LIMIT_NS)
        source->base_ns = base_ns;
    tl_text file = tl_tag_text(tags, "file", &fusion->arena);
    if (file.data)
        source->file = tl_arena_copy(&fusion->arena, file).data;
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    const gatherer *self = context;
    tl_fusion *fusion = self->fusion;
    if (fusion->selection->frames && lacks_frames(line))
        return tl_line_fail(
            line, "the stream has no Python frames; give tl-parse --raw or --frames", error);
    if (line->kind == TL_LINE_BEGIN)
        TL_PUSH(fusion->sources,
                (tl_fused_source){tl_arena_copy(&fusion->arena, tl_text_of(line->file)).data});
    if (line->kind == TL_LINE_FACT && line->fact.kind == TL_FACT_META)
        take_meta(fusion, line->fact.tags);
    uint32_t number = number_of(self, line->rank);
    if (!tl_fuse_keeps_rank(fusion->selection, number))
        return true;
    if (line->kind == TL_LINE_FACT)
        tl_chrome_save_fact(&fusion->writer, &line->fact, number);
    bool is_content = line->kind == TL_LINE_EVENT ||
                      (line->kind == TL_LINE_FACT && line->fact.kind == TL_FACT_THREAD);
    return !is_content || tl_fusion_take(fusion, tl_fusion_rank(fusion, number), line, error);
}

static void take_report(tl_report *report, const void *context) {
    const gatherer *self = context;
    uint32_t number = number_of(self, report->trace->rank);
    if (self->job)
        tl_job_add(self->job, report->account, report->error);
    if (tl_fuse_keeps_rank(self->fusion->selection, number) && report->trace->gpu.count)
        tl_fusion_add_tracks(self->fusion, tl_fusion_rank(self->fusion, number), report);
}

/* The tracks are those of tl-report, so the traces are read as it reads them. */
static void load_reports(gatherer *self, tl_words files, tl_load_settings load, tl_error *error) {
    static const tl_layout layout = {"tracks", .write = take_report};
    tl_report_settings settings = tl_report_defaults();
    tl_book facts = {0};
    settings.filter.partial = load.parse.partial;
    settings.frames = self->fusion->selection->frames;
    settings.load = load;
    tl_report_into_book(&facts, files, &settings, (tl_layout_use[]){{&layout, self}, {0}}, error);
    tl_book_free(&facts);
}

static bool gather(tl_fusion *fusion, tl_job *job, tl_words files, const tl_fuse_settings *settings,
                   tl_error *error) {
    tl_load_settings load = tl_load_defaults(settings->filter.partial);
    load.parse.raw = true;
    load.parse.are_job = !settings->by_place;
    load.tree.memory_limit = settings->memory_limit;
    gatherer self = {fusion, settings->by_place, settings->align_clocks ? job : NULL};
    load.tap = (tl_sink){take_line, &self};
    if (settings->tracks)
        load_reports(&self, files, load, error);
    else if (settings->align_clocks)
        tl_load_job(job, files, load, &(tl_account_settings){0}, error);
    else
        tl_load_events(files, &load, load.tap, error);
    if (!fusion->ranks.count)
        tl_fail(error, fusion->selection->ranks
                           ? "the input has no event of those ranks; check --ranks"
                           : "the input has no event; check that the profiler was running");
    return !error->failed;
}

/* The GPUs of one source share its clock, so that of its first collective kernel stands for it. */
static bool align_clocks(tl_fusion *fusion, tl_job *job, tl_error *error) {
    tl_matching matching = {0};
    if (tl_match(job, &matching, error)) {
        size_t aligned = 0;
        TL_EACH(kernel, job->kernels) {
            uint32_t index =
                tl_map_get(&fusion->rank_of_number, job->sources.items[kernel->source].rank);
            tl_clock *clock = index == TL_NONE ? NULL : &fusion->ranks.items[index].clock;
            if (clock && !clock->collective_count) {
                *clock = matching.clocks[kernel->rank];
                aligned += clock->collective_count > 0;
            }
        }
        if (aligned < fusion->ranks.count)
            tl_message("warning: %zu of %zu ranks share no synchronising collective with another, "
                       "so their times are unchanged",
                       fusion->ranks.count - aligned, fusion->ranks.count);
    }
    tl_matching_free(&matching);
    return !error->failed;
}

bool tl_fuse(tl_words files, const tl_fuse_settings *settings, tl_error *error) {
    bool to_usual = !settings->filter.output && tl_output_is_terminal(NULL);
    tl_fusion fusion = {&settings->selection, {settings->memory_limit}};
    tl_job job = {settings->by_place};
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
