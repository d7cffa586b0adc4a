#include "tree/tree.h"

#include "tree/grove.h"
#include "tree/names.h"
#include "tree/serving/graft.h"
#include "tree/serving/pseudo.h"

const tl_option tl_tree_options[] = {
    {"capture", 0, TL_OPTION_STRING, offsetof(tl_tree_settings, capture), "DIR",
     "graft the graph captures in DIR under the launches that replay them"},
    {"pseudo-ops", 0, TL_OPTION_FLAG, offsetof(tl_tree_settings, pseudo_ops), NULL,
     "add ops that give MoE and attention kernels a name and a model of their own"},
    {"serving", 0, TL_OPTION_FLAG, offsetof(tl_tree_settings, serving), NULL,
     "the same, but only if the trace has a serving engine's steps or ops"},
    {"lean", 0, TL_OPTION_FLAG, offsetof(tl_tree_settings, lean), NULL,
     "leave out the views, allocations and queries that launch nothing"},
    {"frames", 0, TL_OPTION_FLAG, offsetof(tl_tree_settings, frames), NULL,
     "keep the Python frames of a raw trace"},
    {"memory", 0, TL_OPTION_FLAG, offsetof(tl_tree_settings, memory), NULL,
     "keep the allocations and frees of a raw trace"},
    {"memory-limit", 0, TL_OPTION_SIZE, offsetof(tl_tree_settings, memory_limit), "SIZE",
     "move lines to a temporary file past this size (default: 64M)"},
    {0},
};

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
