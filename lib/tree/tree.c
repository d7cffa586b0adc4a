#include "tree/tree.h"

#include "tree/grove.h"
#include "tree/names.h"
#include "tree/serving/graft.h"
#include "tree/serving/pseudo.h"

static bool has_engine_ops(const tl_forest *forest) {
    TL_EACH(name, forest->names.texts)
        if (tl_is_engine_op(*name))
            return true;
    return false;
}

/* Each pass sees what those before it added. */
static bool enrich(tl_forest *forest, tl_facts *facts, const tl_tree_settings *settings,
                   tl_captures *captures, tl_error *error) {
    tl_engine_steps steps = tl_engine_steps_of(forest);
    if (settings->capture)
        tl_forest_graft(forest, &steps, captures, facts, error);
    bool is_serving = settings->serving && (steps.count || has_engine_ops(forest));
    if (!error->failed && (settings->pseudo_ops || is_serving))
        tl_forest_add_pseudo_ops(forest, error);
    if (!error->failed)
        tl_forest_label_steps(forest, &steps, error);
    if (!error->failed && settings->lean)
        tl_forest_trim(forest);
    TL_RELEASE(steps);
    return !error->failed;
}

bool tl_tree_run(tl_words files, const tl_tree_settings *settings, bool partial, tl_output *output,
                 tl_error *error) {
    tl_captures captures = {settings->memory_limit};
    if (settings->capture && !tl_captures_open(&captures, settings->capture, error)) {
        tl_captures_free(&captures);
        return false;
    }
    tl_needs needs = {TL_STAGE_EVENTS, partial, .frames = settings->frames || settings->capture,
                      .memory = settings->memory};
    tl_reader *reader = tl_reader_open(files, &needs);
    tl_grove grove = {{settings->memory_limit}};
    while (tl_grove_read(&grove, reader, error)) {
        TL_EACH(forest, grove.forests)
            if (!enrich(forest, &grove.facts, settings, &captures, error) ||
                !tl_grove_write(&grove, forest, output, error))
                break;
        tl_grove_free(&grove);
    }
    tl_grove_free(&grove);
    tl_captures_free(&captures);
    return tl_reader_close(reader, error);
}
