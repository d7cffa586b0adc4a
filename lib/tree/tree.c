#include "tree/tree.h"

#include "tree/heading.h"
#include "tree/linker.h"
#include "tree/names.h"
#include "tree/serving/borrow.h"
#include "tree/serving/graft.h"
#include "tree/serving/pseudo.h"

struct tl_tree_stage {
    const tl_tree_settings *settings;
    tl_sink next;
    tl_builder *builder;
    const char *capture_folder; /* NULL for none */
    tl_captures captures;
    tl_linker linker;
    tl_eager_runs eager; /* once a source has needed them */
};

static bool has_engine_ops(const tl_forest *forest) {
    TL_EACH(name, forest->names.texts)
        if (tl_is_engine_op(*name))
            return true;
    return false;
}

/* Each pass sees what those before it added. */
static bool enrich(tl_forest *forest, tl_facts *facts, const tl_tree_settings *settings,
                   tl_captures *captures, tl_eager_runs *eager, tl_error *error) {
    tl_engine_steps steps = tl_engine_steps_of(forest);
    if (captures && !settings->only_link) {
        captures->rank = forest->rank;
        tl_forest_graft(forest, &steps, captures, facts, error);
    }
    if (!error->failed && settings->shapes_from &&
        (eager->count ||
         tl_eager_runs_read(eager, settings->shapes_from, settings->memory_limit, error)))
        tl_forest_borrow(forest, eager, facts, error);
    bool is_serving = settings->serving && (steps.count || has_engine_ops(forest));
    if (!error->failed && !settings->only_link && (settings->pseudo_ops || is_serving))
        tl_forest_add_pseudo_ops(forest, error);
    if (!error->failed)
        tl_forest_label_steps(forest, &steps, error);
    if (!error->failed && settings->lean)
        tl_forest_trim(forest);
    TL_RELEASE(steps);
    return !error->failed;
}

static bool pass_events(const tl_tree_stage *stage, tl_forest *forest, tl_feed *feed,
                        tl_error *error) {
    if (!stage->builder)
        return tl_forest_write(forest, feed, error);
    if (stage->settings->copy.take) {
        tl_feed copy;
        tl_feed_open(&copy, stage->settings->copy, stage->linker.file);
        tl_forest_write(forest, &copy, error);
        tl_feed_close(&copy, error);
    }
    return !error->failed && tl_builder_add_forest(stage->builder, forest, error);
}

/* Each forest becomes a source of its own. It is freed before its end, at which the next stage does
 * its work. */
static bool pass_on(void *context, tl_linker *linker, tl_error *error) {
    tl_tree_stage *stage = context;
    tl_feed feed;
    tl_feed_open(&feed, stage->next, linker->file);
    TL_EACH(forest, linker->forests) {
        if (!enrich(forest, &linker->facts, stage->settings,
                    stage->capture_folder ? &stage->captures : NULL, &stage->eager, error))
            break;
        tl_forest_find_faults(forest, tl_facts_count_unlinked(&linker->facts));
        for (tl_fault what = 0; what < TL_FAULT_COUNT; what++)
            if (stage->settings->ignored_faults >> what & 1)
                forest->faults.warnings[what] = (tl_warning){0};
        tl_put_heading(&feed.text.buffer, linker, forest);
        if (!tl_output_flush(&feed.text, error) || !pass_events(stage, forest, &feed, error))
            break;
        tl_forest_free(forest);
        tl_put_end(&feed.text.buffer);
    }
    tl_linker_free(linker);
    return tl_feed_close(&feed, error);
}

tl_tree_stage *tl_tree_open(const tl_tree_settings *settings, tl_sink next, tl_builder *builder) {
    tl_tree_stage *stage = TL_NEW(tl_tree_stage, 1);
    *stage = (tl_tree_stage){settings, next, builder,
                             .linker = {settings->memory_limit, pass_on, stage,
                                        settings->step_marker, settings->may_use_threads}};
    return stage;
}

bool tl_tree_use_captures(tl_tree_stage *stage, const char *folder, tl_error *error) {
    if (folder && tl_text_is(tl_text_of(stage->capture_folder), folder))
        return true;
    tl_captures_free(&stage->captures);
    stage->captures = (tl_captures){stage->settings->memory_limit};
    stage->capture_folder = folder;
    return !folder || tl_captures_open(&stage->captures, folder, error);
}

tl_sink tl_tree_sink(tl_tree_stage *stage) {
    return tl_linker_sink(&stage->linker);
}

void tl_tree_close(tl_tree_stage *stage) {
    tl_linker_free(&stage->linker);
    tl_captures_free(&stage->captures);
    tl_eager_runs_free(&stage->eager);
    free(stage);
}
