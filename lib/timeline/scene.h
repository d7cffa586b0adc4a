/* The timeline of one source, as two sheets: views, each of one step, and their bars. A view has a
 * bounded number of bars, however dense its step is. */
#ifndef TL_TIMELINE_SCENE_H
#define TL_TIMELINE_SCENE_H

#include "account/flops.h"
#include "account/labels.h"
#include "table/writer.h"
#include "timeline/bars.h"
#include "timeline/tracks.h"

#define TL_TYPICAL_STEP "Typical step"
#define TL_SLOWEST_STEP "Slowest step"

enum { TL_MOST_BARS = 16000 };

extern const tl_sheet_def tl_views_def, tl_bars_def;

/* All zeros is an empty pair. Several scenes may add to one. */
typedef struct {
    tl_sheet *views, *bars;
} tl_timeline_sheets;

/* Offers both to a writer, and says whether it wants them. */
bool tl_offer_timeline(tl_writer *writer);

/* Writes and frees them. */
void tl_add_timeline(tl_writer *writer, tl_timeline_sheets *sheets);

typedef struct {
    const tl_causes *causes;
    tl_account *account;
    const tl_gpu_account *gpu; /* whose steps the views are of */
    const char *run;           /* which of two it is; or NULL */
    /* Private. */
    tl_labeller *labeller;
    tl_walker *walker;
    tl_sites sites;
    const tl_event_cost *costs;
    uint32_t *ops, *forward_ops; /* by node */
    TL_VECTOR(const char *) keys;
    tl_map findings_of_node, findings_of_gap;
} tl_scene;

/* It borrows all that it is given. `gpu` may be NULL for the first that has steps. */
tl_scene tl_scene_open(const tl_causes *causes, tl_costs *costs, const tl_gpu_account *gpu,
                       const char *run);
void tl_scene_close(tl_scene *scene);

/* Says where a finding lies, unless TL_MOST_MARKED_FINDINGS have been. */
void tl_scene_mark(tl_scene *scene, const char *key, const tl_spots *spots);

/* The steady step of median length, and the longest of all. NULL if there are no steps. */
const tl_step *tl_typical_step(const tl_scene *scene);
const tl_step *tl_longest_step(const tl_scene *scene);

/* The time that a view of a step shows: its period, and the launches before that. */
tl_interval tl_time_in_view(const tl_scene *scene, const tl_step *step);

typedef struct {
    const char *title;   /* views of one title are shown together */
    const tl_step *step; /* NULL for the whole trace, whose title says so instead */
    size_t most_bars;
    /* For the GPU's work in the step as it would be: the key of a finding, and the re-timed graph.
     * It must be steady.
     */
    const char *fix;
    const int64_t *times_ns;
} tl_step_view;

void tl_scene_draw(tl_scene *scene, const tl_step_view *view, tl_timeline_sheets *sheets);

/* Draws the typical step and the slowest, with nothing marked. */
void tl_draw_run(tl_account *account, const char *run, tl_timeline_sheets *sheets);

#endif
