#include "fuse/tracks.h"

#include "advise/spots.h"
#include "render/frames.h"

/* Threads of the GPU's process, numbered above any stream so that they sort below them. */
enum { PATH_TRACK = 2000000000, IDLE_TRACK, FIRST_FINDING_TRACK };

typedef struct {
    tl_fusion *fusion;
    tl_fused_rank *rank;
    tl_report *report;
    tl_sites sites;
    tl_text pid;
    tl_buffer tid, name, tags; /* the last two are the next slice's */
    tl_arena arena;
} tracer;

static void add(const tracer *out, tl_text element) {
    if (!out->report->error->failed)
        tl_fusion_add(out->fusion, out->rank, element, out->report->error);
}

/* Its name is in `name`. */
static void begin_track(tracer *out, const tl_gpu_account *gpu, int64_t number) {
    const tl_account *account = out->report->account;
    uint32_t node = account->trace->gpu.items[gpu->events.items[0]];
    int64_t pid;
    out->pid = tl_node_thread(account->trace, node)->pid;
    out->tid.size = 0;
    tl_put_integer(&out->tid, number);
    if (tl_parse_integer(out->pid, &pid))
        tl_put_tag_integer(&out->tags, "pid", pid);
    else
        tl_put_tag_text(&out->tags, "pid", out->pid);
    tl_put_tag_integer(&out->tags, "tid", number);
    tl_put_tag_text(&out->tags, "name", tl_buffer_text(&out->name));
    tl_fact fact = {.kind = TL_FACT_THREAD, .tags = tl_buffer_text(&out->tags)};
    add(out, tl_chrome_metadata(&out->fusion->writer, &fact, TL_NAMING_THREAD));
    out->name.size = out->tags.size = 0;
}

static void add_slice(tracer *out, tl_interval time) {
    tl_put_tag_text(&out->tags, "cat", TL_TEXT("tl_track"));
    tl_event event = {TL_KIND_OTHER,
                      .pid = out->pid,
                      .tid = tl_buffer_text(&out->tid),
                      .start_ns = time.start_ns,
                      .dur_ns = time.end_ns - time.start_ns,
                      .name = tl_hide_frame_folders(tl_buffer_text(&out->name), &out->arena),
                      .tags = tl_text_after(tl_buffer_text(&out->tags), strlen("\t"))};
    add(out, tl_chrome_element(&out->fusion->writer, &event));
    out->name.size = out->tags.size = 0;
}

/* A viewer drops slices of one track that cross, so each begins after the one before. */
static void add_path(tracer *out, const tl_causes *causes, const tl_gpu_account *gpu) {
    tl_walker *walker = tl_walker_open(causes);
    int64_t reached_ns = INT64_MIN;
    tl_put_string(&out->name, "critical path");
    begin_track(out, gpu, PATH_TRACK);
    for (size_t place = 0; place < TL_MAX(gpu->steps.count, 1); place++) {
        tl_path_legs legs =
            tl_path_of_step(walker, gpu->steps.count ? &gpu->steps.items[place] : NULL);
        for (size_t i = legs.count; i-- > 0;) {
            const tl_path_leg *leg = &legs.items[i];
            if (leg->time.end_ns <= reached_ns)
                continue;
            tl_put_leg_name(&out->name, out->report->trace, leg);
            tl_put_tag_text(&out->tags, "class", tl_text_of(tl_path_class_names[leg->class]));
            add_slice(out, (tl_interval){TL_MAX(leg->time.start_ns, reached_ns), leg->time.end_ns});
            reached_ns = leg->time.end_ns;
        }
        TL_RELEASE(legs);
    }
    tl_walker_close(walker);
}

static void add_idle(void *context, const tl_idle_time *idle) {
    tracer *out = context;
    tl_put_idle_name(&out->name, out->report->account, &out->sites, idle);
    add_slice(out, idle->time);
}

static void add_finding(tracer *out, tl_advice *advice, size_t place) {
    const tl_finding *finding = &advice->findings.items[place];
    tl_spots spots = tl_spots_of(advice, finding);
    tl_intervals times = {0};
    TL_EACH(spot, spots)
        TL_PUSH(times, spot->time);
    tl_intervals_merge(&times);
    tl_put_format(&out->name, "finding %zu: %s", place + 1, finding->title);
    begin_track(out, advice->seen.gpu, FIRST_FINDING_TRACK + (int64_t)place);
    TL_EACH(time, times) {
        tl_put_string(&out->name, finding->title);
        if (!isnan(finding->impact))
            tl_put_tag_double(&out->tags, "impact_percent", tl_round(finding->impact, 1));
        tl_put_tag_text(&out->tags, "remedy", tl_text_of(finding->remedy));
        add_slice(out, *time);
    }
    TL_RELEASE(spots);
    TL_RELEASE(times);
}

void tl_fusion_add_tracks(tl_fusion *fusion, tl_fused_rank *rank, tl_report *report) {
    tracer out = {fusion, rank, report, {report->trace}};
    tl_account *account = report->account;
    tl_advice *advice = tl_report_advice(report);
    if (advice->causes && account->has_idle)
        add_path(&out, advice->causes, advice->seen.gpu);
    for (uint32_t gpu = 0; gpu < account->gpus.count && account->has_idle; gpu++) {
        if (!account->gpus.items[gpu].events.count)
            continue;
        tl_put_string(&out.name, "idle");
        begin_track(&out, &account->gpus.items[gpu], IDLE_TRACK);
        tl_each_idle(account, gpu, add_idle, &out);
    }
    for (size_t place = 0; place < advice->findings.count; place++)
        add_finding(&out, advice, place);
    tl_sites_free(&out.sites);
    tl_buffer_free(&out.tid);
    tl_buffer_free(&out.name);
    tl_buffer_free(&out.tags);
    tl_arena_free(&out.arena);
}
