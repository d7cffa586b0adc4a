/* The sheets that only tl-html reads: the budget's tree, the flame graph and the timeline. */
#include "report/layout.h"

#include "account/sums.h"
#include "advise/finding.h"
#include "advise/spots.h"
#include "diff/comparison.h"
#include "select/stacks.h"
#include "timeline/scene.h"

enum { MOST_VIEWS = 5, MOST_FIXES = 10 };

/* The later ranks of a large job are drawn coarsely, to bound the memory. */
enum { FINE_SOURCES = 8, COARSE_BARS = 2000 };

/* What lasts from source to source. The ranks of a job all show the steps that the first chose. */
typedef struct {
    size_t source_count;
    int64_t typical, slowest; /* their numbers */
} progress;

typedef struct {
    tl_scene scene;
    tl_step_view views[MOST_VIEWS];
    size_t view_count, most_bars;
    tl_arena arena;
} plan;

static const tl_step *step_numbered(const tl_scene *scene, int64_t number, const tl_step *own) {
    TL_EACH(step, scene->gpu->steps)
        if (step->number == number)
            return step;
    return own;
}

static void plan_steps(plan *work, progress *job, bool is_compared) {
    const tl_step *typical = tl_typical_step(&work->scene);
    const tl_step *slowest = tl_longest_step(&work->scene);
    if (job->source_count && typical) {
        typical = step_numbered(&work->scene, job->typical, typical);
        slowest = step_numbered(&work->scene, job->slowest, slowest);
    } else if (typical) {
        job->typical = typical->number;
        job->slowest = slowest->number;
    }
    work->views[work->view_count++] = (tl_step_view){TL_TYPICAL_STEP, typical, work->most_bars};
    if (slowest != typical || (is_compared && work->scene.gpu->steps.count > 1))
        work->views[work->view_count++] = (tl_step_view){TL_SLOWEST_STEP, slowest, work->most_bars};
}

static bool shows(const tl_scene *scene, const tl_step *step, const tl_spots *spots,
                  int64_t least_ns) {
    tl_interval shown = tl_time_in_view(scene, step);
    TL_EACH(spot, *spots) {
        bool on_host = spot->node != TL_NONE &&
                       !tl_kind_is_gpu(tl_node_at(scene->account->trace, spot->node)->kind);
        if (tl_shared_ns(spot->time, on_host || !step ? shown : step->period) > least_ns)
            return true;
    }
    return false;
}

/* The first view that shows a spot, which for a finding about one stretch must be a long one.
 * Failing that, a new view of the longest spot; or NULL. */
static const tl_step_view *view_of(plan *work, const tl_finding *finding, const tl_spots *spots) {
    tl_interval longest = {0};
    TL_EACH(spot, *spots)
        longest = tl_length_ns(spot->time) > tl_length_ns(longest) ? spot->time : longest;
    int64_t least_ns = tl_length_ns(finding->stretch) ? tl_length_ns(longest) / 2 : 0;
    for (size_t i = 0; i < work->view_count; i++)
        if (shows(&work->scene, work->views[i].step, spots, least_ns))
            return &work->views[i];
    if (!tl_length_ns(longest) || work->view_count == MOST_VIEWS)
        return NULL;
    const tl_gpu_account *gpu = work->scene.gpu;
    uint32_t place = tl_step_at(gpu, longest.end_ns - 1);
    const tl_step *step = place == TL_NONE ? NULL : &gpu->steps.items[place];
    for (size_t i = 0; i < work->view_count; i++)
        if (work->views[i].step == step)
            return NULL;
    work->views[work->view_count] = (tl_step_view){
        step ? tl_arena_format(&work->arena, "Step %lld", (long long)step->number).data : NULL,
        step, work->most_bars / 2};
    return &work->views[work->view_count++];
}

static void draw_fix(plan *work, tl_advice *advice, tl_finding *finding, tl_step_view view,
                     tl_timeline_sheets *sheets) {
    tl_scaling change = tl_change_of(advice, finding, 1);
    int64_t *times_ns = tl_retime(advice->causes->graph, change.factors);
    view.most_bars = work->most_bars / 2;
    view.fix = tl_finding_key(advice, finding);
    view.times_ns = times_ns;
    tl_scene_draw(&work->scene, &view, sheets);
    tl_free(times_ns);
    tl_scaling_free(&change);
}

static const char *run_name(const tl_trace *trace, size_t side, tl_arena *arena) {
    tl_text file = tl_shared_name(tl_facts_file(&trace->facts, arena));
    return tl_arena_format(arena, "%s (%.*s)", tl_side_names[side], TL_SPELL(file)).data;
}

static void draw_timeline(tl_report *report, progress *job, tl_timeline_sheets *sheets) {
    tl_advice *advice = tl_report_advice(report);
    tl_causes *own_causes = advice->causes ? NULL : tl_causes_open(report->account);
    bool is_fine = job->source_count < FINE_SOURCES;
    plan work = {.most_bars = is_fine ? TL_MOST_BARS : COARSE_BARS};
    work.scene =
        tl_scene_open(own_causes ? own_causes : advice->causes, &report->costs, advice->seen.gpu,
                      report->second ? run_name(report->trace, 0, &work.arena) : NULL);
    plan_steps(&work, job, report->second);
    const tl_step_view *homes[TL_MOST_MARKED_FINDINGS] = {0};
    size_t marked = TL_MIN(advice->findings.count, TL_MOST_MARKED_FINDINGS);
    for (size_t i = 0; i < marked; i++) {
        tl_spots spots = tl_spots_of(advice, &advice->findings.items[i]);
        tl_scene_mark(&work.scene, tl_finding_key(advice, &advice->findings.items[i]), &spots);
        homes[i] = view_of(&work, &advice->findings.items[i], &spots);
        TL_RELEASE(spots);
    }
    for (size_t i = 0; i < work.view_count; i++)
        tl_scene_draw(&work.scene, &work.views[i], sheets);
    for (size_t i = 0; i < TL_MIN(marked, MOST_FIXES); i++)
        if (homes[i] && advice->findings.items[i].scales.count &&
            (!homes[i]->step || homes[i]->step->steady))
            draw_fix(&work, advice, &advice->findings.items[i], *homes[i], sheets);
    tl_scene_close(&work.scene);
    if (own_causes)
        tl_causes_close(own_causes);
    if (report->second && !job->source_count)
        tl_draw_run(report->second_account, run_name(report->second, 1, &work.arena), sheets);
    tl_arena_free(&work.arena);
}

static const tl_label levels[] = {TL_LABEL_PHASE, TL_LABEL_WORK, TL_LABEL_LAYER, TL_LABEL_OP,
                                  TL_LABEL_KERNEL};

TL_GETTER(level_of, tl_text_cell(((const tl_sum *)at->item)->labels[at->argument]))
TL_GETTER(calls_of, tl_mean_count_cell(((const tl_sum *)at->item)->calls))

/* clang-format off */
static const tl_field budget_fields[] = {
    {"phase",   TL_KEY,   TL_GET(level_of, 0),        TL_IS_LEVEL, 0,     "a label, as in tl-sum"},
    {"work",    TL_KEY,   TL_GET(level_of, 1),        TL_IS_LEVEL, 0,     "a label, as in tl-sum"},
    {"layer",   TL_KEY,   TL_GET(level_of, 2),        TL_IS_LEVEL, 0,     "a label, as in tl-sum"},
    {"op",      TL_KEY,   TL_GET(level_of, 3),        TL_IS_LEVEL, 0,     "a label, as in tl-sum"},
    {"kernel",  TL_KEY,   TL_GET(level_of, 4),        TL_IS_LEVEL, 0,     "a label, as in tl-sum"},
    {"calls",   TL_VALUE, TL_GET(calls_of),           TL_IS_COUNT, 0,     "GPU events in a step"},
    {"wall_us", TL_VALUE, TL_MEMBER(tl_sum, wall_ns), TL_IS_TIME,  TL_US, "its part of a step; without steps, of the trace"},
    {0},
};
/* clang-format on */

static const tl_sheet_def budget_def = {"budget", "The step by all the labels that the page opens.",
                                        budget_fields};

static tl_sheet *budget_sheet(tl_report *report) {
    tl_sums sums = {.per_step = true};
    for (size_t i = 0; i < TL_COUNT_OF(levels); i++)
        TL_PUSH(sums.keys, levels[i]);
    tl_sums_add(&sums, report->account, &report->costs);
    tl_sums_finish(&sums);
    tl_sheet *sheet = tl_list_sheet(&budget_def, &(tl_items){TL_ITEMS(NULL, sums.rows)});
    tl_sums_free(&sums);
    return sheet;
}

static void write_sheets(tl_report *report, const void *settings) {
    progress *job = (progress *)settings;
    tl_writer *writer = &report->writer;
    if (tl_writer_offer(writer, &budget_def))
        tl_writer_add(writer, &budget_def, budget_sheet(report));
    if (tl_writer_offer(writer, &tl_flame_def))
        tl_writer_add(writer, &tl_flame_def,
                      tl_flame_sheet(report->trace, tl_report_timeline_events(report)));
    if (tl_offer_timeline(writer)) {
        tl_timeline_sheets sheets = {0};
        draw_timeline(report, job, &sheets);
        tl_add_timeline(writer, &sheets);
    }
    job->source_count++;
}

static const tl_sheet_def *const sheets[] = {&budget_def, &tl_flame_def, &tl_views_def,
                                             &tl_bars_def, NULL};

const tl_layout tl_layout_pictures = {"pictures", .settings_size = sizeof(progress),
                                      .write = write_sheets, .sheets = sheets};
