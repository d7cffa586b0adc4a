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

/* Ends the source for the builder, and then gives all of it again to the copy. */
static bool pass_copy(const tl_tree_stage *stage, tl_text heading, tl_forest *forest, tl_feed *feed,
                      tl_error *error) {
    tl_put_end(&feed->text.buffer);
    if (!tl_output_flush(&feed->text, error))
        return false;
    tl_feed copy;
    tl_feed_open(&copy, stage->settings->copy, stage->linker.file);
    tl_put(&copy.text.buffer, heading);
    tl_forest_write(forest, &copy, error);
    tl_forest_free(forest);
    tl_put_end(&copy.text.buffer);
    return tl_feed_close(&copy, error);
}

static bool pass_source(const tl_tree_stage *stage, tl_text heading, tl_forest *forest,
                        tl_feed *feed, tl_error *error) {
    bool is_copied = stage->settings->copy.take != NULL;
    tl_put(&feed->text.buffer, heading);
    if (!tl_output_flush(&feed->text, error) ||
        !(stage->builder ? tl_builder_add_forest(stage->builder, forest, !is_copied, error)
                         : tl_forest_write(forest, feed, error)))
        return false;
    if (is_copied)
        return pass_copy(stage, heading, forest, feed, error);
    tl_forest_free(forest);
    tl_put_end(&feed->text.buffer);
    return true;
}

/* Each forest becomes a source of its own. It is freed before its end, at which the next stage does
 * its work. */
static bool pass_on(void *context, tl_linker *linker, tl_error *error) {
    tl_tree_stage *stage = context;
    tl_buffer heading = {0};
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
        heading.size = 0;
        tl_put_heading(&heading, linker, forest);
        if (!pass_source(stage, tl_buffer_text(&heading), forest, &feed, error))
            break;
    }
    tl_buffer_free(&heading);
    tl_linker_free(linker);
    return tl_feed_close(&feed, error);
}

tl_tree_stage *tl_tree_open(const tl_tree_settings *settings, tl_sink next, tl_builder *builder) {
    tl_tree_stage *stage = TL_NEW(tl_tree_stage, 1);
    *stage =
        (tl_tree_stage){settings, next, builder,
                        .linker = {settings->memory_limit, pass_on, stage, settings->step_marker,
                                   settings->may_use_threads, settings->no_steps}};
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
    tl_free(stage);
}
