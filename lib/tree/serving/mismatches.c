#include "tree/serving/mismatches.h"

static const tl_warning_type types[TL_CAPTURE_MISMATCH_COUNT] = {
    [TL_CAPTURE_SKIPPED] = {"capture-skipped", "captures in the folder were passed over", "capture",
                            "each needs a readable trace, an integer batch_size and the mode FULL "
                            "or PIECEWISE"},
    [TL_CAPTURE_NO_STEPS] = {"capture-no-step",
                             "graph launches outside any labelled step were left unmerged",
                             "replay",
                             "only a step's label tells which capture is replayed, so record with "
                             "the engine's step annotations on"},
    [TL_CAPTURE_NO_SIZE] = {"capture-no-size",
                            "steps larger than any captured batch size were left unmerged", "step",
                            "add the capture of that size to the folder"},
    [TL_CAPTURE_NO_FILE] = {"capture-no-file",
                            "steps whose capture is missing or unreadable were left unmerged",
                            "step", "copy the file into the folder again"},
    [TL_CAPTURE_GRAPH_COUNT] = {"capture-graph-count",
                                "steps that replay more or fewer graphs than were captured were "
                                "left unmerged",
                                "step", "record the capture and the replay in one run"},
    [TL_CAPTURE_NO_EVENTS] = {"capture-no-events",
                              "graph launches with no GPU event were left unmerged", "replay",
                              "the profiler missed their kernels, so record fewer steps"},
    [TL_CAPTURE_MISMATCH] = {"capture-mismatch",
                             "graph launches that do not match their capture were left unmerged",
                             "replay", "record the capture and the replay in one run"},
    [TL_CAPTURE_UNCHECKED] = {"capture-unchecked",
                              "captured launches do not name their kernels, so they were paired by "
                              "position alone",
                              "replay", "make sure that the capture is of the same run"},
    [TL_CAPTURE_DROPPED] = {"capture-dropped",
                            "no capture was merged: a graph runs on several streams, and its "
                            "captured launches do not name their kernels",
                            NULL, "record with the graph on one stream, or with graphs off"},
    [TL_EAGER_UNMATCHED] = {"eager-unmatched",
                            "kernels that the eager run lacks got no op or shapes from it",
                            "kernel",
                            "record both runs with the same model, batch size and libraries"},
};

void tl_capture_mismatch_add(tl_capture_mismatches *mismatches, tl_capture_mismatch what,
                             tl_text detail) {
    tl_warning *warning = &mismatches->warnings[what];
    if (!warning->count++)
        *warning = (tl_warning){&types[what], 1, 0, tl_arena_copy(&mismatches->arena, detail)};
}

static bool is_known(const tl_facts *facts, tl_text line) {
    TL_EACH(fact, *facts)
        if (tl_text_equal(fact->line, line))
            return true;
    return false;
}

void tl_capture_mismatches_report(tl_capture_mismatches *mismatches, uint32_t rank,
                                  tl_facts *facts) {
    tl_buffer line = {0};
    for (size_t what = 0; what < TL_CAPTURE_MISMATCH_COUNT; what++) {
        const tl_warning *warning = &mismatches->warnings[what];
        if (!warning->count)
            continue;
        line.size = 0;
        tl_put_warning(&line, rank, warning);
        if (is_known(facts, (tl_text){line.data, line.size - 1}))
            continue;
        line.size = 0;
        tl_warn(&line, rank, tl_facts_file(facts, &mismatches->arena), warning);
        tl_facts_add(facts, (tl_text){line.data, line.size - 1});
    }
    tl_buffer_free(&line);
    tl_arena_free(&mismatches->arena);
    *mismatches = (tl_capture_mismatches){0};
}
