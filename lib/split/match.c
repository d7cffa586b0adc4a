#include "split/match.h"

#include "split/blocks.h"
#include "split/cutter.h"
#include "split/destination.h"
#include "split/details.h"
#include "split/source.h"

enum { USUAL_BLOCK_LENGTH = 16 };

/* Every block of one trace is compared with every step of the other, at the worst. */
static const double most_comparisons = 1e9;

typedef struct {
    char letter;
    bool is_read;
    tl_split_source source;
    tl_engine_steps steps;
    tl_blocks blocks;
    tl_cutter cutter;
} side;

typedef struct {
    const tl_split_settings *settings;
    tl_words files;
    tl_indices phases;
    side sides[2];
    tl_destination destination;
    tl_details report, notes;
    tl_error *error;
} matcher;

/* The figures of a step that the report gives, one by one and as means. */
static const struct {
    const char *key, *mean_key, *mean_column;
    size_t offset;
} figures[] = {
    {"num_context", "avg_context_requests", "avg_c_req", offsetof(tl_step_label, context.requests)},
    {"num_generation", "avg_generation_requests", "avg_g_req",
     offsetof(tl_step_label, generation.requests)},
    {"c_sq", "avg_c_sq", "avg_c_sq", offsetof(tl_step_label, context.sq)},
    {"c_sk", "avg_c_sk", "avg_c_sk", offsetof(tl_step_label, context.sk)},
    {"g_sq", "avg_g_sq", "avg_g_sq", offsetof(tl_step_label, generation.sq)},
    {"g_sk", "avg_g_sk", "avg_g_sk", offsetof(tl_step_label, generation.sk)},
};

static int64_t figure_of(const side *trace, uint32_t place, size_t figure) {
    int64_t value;
    memcpy(&value, (const char *)&trace->steps.items[place].label + figures[figure].offset,
           sizeof value);
    return value;
}

static void put_field(matcher *match, const side *trace, const char *key, const char *column,
                      tl_cell value) {
    tl_text title = tl_arena_format(&match->destination.arena, "Trace%c_%s", trace->letter,
                                    column ? column : key);
    tl_details_put(&match->report, key, title.data, value);
}

static void put_steps(tl_details *report, const side *trace, const tl_indices *places) {
    tl_details_put(report, "num_steps", NULL, tl_integer_cell((int64_t)places->count));
    tl_details_open(report, "steps", '[');
    TL_EACH(place, *places) {
        tl_text name = tl_record_name(trace->cutter.forest, trace->steps.items[*place].event);
        tl_details_open(report, NULL, '{');
        tl_details_put(report, "step", NULL, tl_integer_cell(*place));
        tl_details_put(report, "name", NULL, tl_text_cell(name));
        for (size_t i = 0; i < TL_COUNT_OF(figures); i++)
            tl_details_put(report, figures[i].key, NULL,
                           tl_integer_cell(figure_of(trace, *place, i)));
        tl_details_close(report, '}');
    }
    tl_details_close(report, ']');
}

static void put_side(matcher *match, const side *trace, const tl_block *block,
                     const tl_indices *places, const char *path) {
    tl_details_open(&match->report, trace->letter == 'A' ? "TraceA" : "TraceB", '{');
    put_field(match, trace, "trace", NULL, tl_text_cell(trace->source.base));
    put_field(match, trace, "block_index", NULL, tl_integer_cell(block - trace->blocks.items));
    put_field(match, trace, "start", NULL, tl_integer_cell(block->range.first));
    put_field(match, trace, "end", NULL, tl_integer_cell(block->range.end));
    put_field(match, trace, "original_num_steps", NULL, tl_integer_cell(block->run_length));
    put_field(match, trace, "truncated", NULL, tl_flag_cell(block->run_length > places->count));
    for (size_t i = 0; i < TL_COUNT_OF(figures); i++) {
        double sum = 0;
        TL_EACH(place, *places)
            sum += (double)figure_of(trace, *place, i);
        put_field(match, trace, figures[i].mean_key, figures[i].mean_column,
                  tl_number_cell(tl_round(sum / (double)places->count, 3)));
    }
    put_field(match, trace, "output_path", NULL, tl_string_cell(path));
    put_steps(&match->report, trace, places);
    tl_details_close(&match->report, '}');
}

static void cut_side(matcher *match, const tl_block_match *best, size_t which) {
    side *trace = &match->sides[which];
    const char *phase = tl_phase_name(best->blocks[which]->phase);
    tl_indices places = {0};
    tl_list_steps(&places, best->blocks[which]->range);
    tl_buffer stem = {0};
    tl_put_format(&stem, "%s_best_A%td_B%td_%c_", phase,
                  best->blocks[0] - match->sides[0].blocks.items,
                  best->blocks[1] - match->sides[1].blocks.items, trace->letter);
    tl_put_mix(&stem, tl_mix_of(&trace->steps, &places));
    tl_put_format(&stem, "_%.*s", TL_SPELL(trace->source.base));
    const char *path = tl_piece_path(&match->destination, phase, tl_buffer_text(&stem));
    tl_piece_figures unused;
    if (!match->settings->reports_only && !match->error->failed)
        tl_cut_piece(&trace->cutter, &places, &match->destination.folder, path, &unused,
                     match->error);
    put_side(match, trace, best->blocks[which], &places, path);
    tl_buffer_free(&stem);
    TL_RELEASE(places);
}

static void put_distance(tl_details *report, const tl_block_match *best) {
    tl_buffer joined = {0};
    tl_details_open(report, "distance", '[');
    for (size_t i = 0; i < best->distance_count; i++) {
        double part = tl_round(best->distance[i], 6);
        tl_details_put(report, NULL, NULL, tl_number_cell(part));
        tl_put_string(&joined, i ? "|" : "");
        tl_put_double(&joined, part);
    }
    tl_details_close(report, ']');
    tl_sheet_put(report->sheet, "distance", tl_text_cell(tl_buffer_text(&joined)));
    tl_buffer_free(&joined);
}

static void put_match(matcher *match, const tl_block_match *best) {
    tl_details *report = &match->report;
    const tl_block *block = best->blocks[0];
    size_t row = tl_sheet_add_row(report->sheet);
    tl_details_open(report, NULL, '{');
    tl_details_put(report, "match_id", "match_id", tl_integer_cell((int64_t)row));
    tl_details_put(report, "phase", "phase", tl_string_cell(tl_phase_name(block->phase)));
    tl_details_put(report, "num_steps", "num_steps",
                   tl_integer_cell(tl_range_length(block->range)));
    put_distance(report, best);
    cut_side(match, best, 0);
    cut_side(match, best, 1);
    tl_details_close(report, '}');
}

static tl_text why_unmatched(matcher *match, tl_step_phase phase) {
    for (const side *trace = match->sides; trace < match->sides + 2; trace++) {
        bool has_block = false;
        bool has_sums = false;
        TL_EACH(block, trace->blocks) {
            has_block |= block->phase == phase;
            has_sums |= block->phase == phase && block->has_sums;
        }
        if (!has_sums)
            return tl_arena_format(&match->destination.arena, "trace %c has %s", trace->letter,
                                   has_block ? "no detailed step labels in this phase"
                                             : "no block of this phase");
    }
    return TL_TEXT("no two blocks are equally long");
}

static void match_phase(matcher *match, tl_step_phase phase) {
    tl_block_match best = tl_match_blocks(&match->sides[0].blocks, &match->sides[1].blocks, phase);
    if (best.blocks[0]) {
        put_match(match, &best);
        return;
    }
    tl_text reason = why_unmatched(match, phase);
    tl_message("warning: nothing matches in %s: %.*s", tl_phase_name(phase), TL_SPELL(reason));
    tl_details_open(&match->notes, NULL, '{');
    tl_details_put(&match->notes, "phase", NULL, tl_string_cell(tl_phase_name(phase)));
    tl_details_put(&match->notes, "reason", NULL, tl_text_cell(reason));
    tl_details_close(&match->notes, '}');
}

static void match_phases(matcher *match, const tl_indices *phases) {
    tl_details_open(&match->report, NULL, '[');
    tl_details_open(&match->notes, NULL, '[');
    TL_EACH(phase, *phases)
        match_phase(match, *phase);
    tl_details_close(&match->report, ']');
    tl_details_close(&match->notes, ']');
    tl_destination *folder = &match->destination;
    tl_save_text(folder, "match_report.json", tl_buffer_text(&match->report.json), match->error);
    tl_save_text(folder, "match_notes.json", tl_buffer_text(&match->notes.json), match->error);
    if (match->report.sheet->row_count)
        tl_save_csv(folder, "match_report.csv", match->report.sheet, match->error);
}

static bool read_phases(const char *list, tl_indices *phases, tl_error *error) {
    unsigned seen = 0;
    for (tl_text rest = tl_text_of(list), name; tl_text_split(&rest, ',', &name);) {
        tl_step_phase phase = TL_PHASE_PREFILL;
        while (phase < TL_PHASE_COUNT && !tl_text_is(tl_text_trim(name), tl_phase_name(phase)))
            phase++;
        if (phase == TL_PHASE_COUNT)
            return tl_fail_usage(error,
                                 "there is no phase '%.*s'; the phases are decode_only, "
                                 "prefilldecode and prefill_only",
                                 TL_BRIEF(name));
        if (!(seen & 1U << phase))
            TL_PUSH(*phases, phase);
        seen |= 1U << phase;
    }
    return true;
}

static bool check_size(const matcher *match) {
    const side *sides = match->sides;
    return (double)sides[0].blocks.count * (double)sides[1].steps.count <= most_comparisons ||
           tl_fail(match->error,
                   "%zu blocks times %zu steps pass the limit of %.0f comparisons; first cut a "
                   "range from each trace with --steps A:B",
                   sides[0].blocks.count, sides[1].steps.count, most_comparisons);
}

/* Of a file with several ranks, the first stands for all: they run the same steps. A source lasts
 * only for this call, so the second side is read within the first's. */
static bool take_side(void *context, const tl_split_source *source, tl_error *error) {
    matcher *match = context;
    const tl_split_settings *settings = match->settings;
    bool is_first = !match->sides[0].is_read;
    side *trace = &match->sides[!is_first];
    if (trace->is_read)
        return true;
    tl_forest *forest = &source->linked->forests.items[0];
    trace->is_read = true;
    trace->source = *source;
    trace->steps = tl_labelled_steps_of(forest, settings->tracelens_steps);
    trace->blocks =
        tl_blocks_of(&trace->steps, settings->window < 0 ? USUAL_BLOCK_LENGTH : settings->window);
    trace->cutter = (tl_cutter){forest, &source->linked->facts, &trace->steps, settings};
    if (is_first)
        tl_each_split_source(match->files.items[1], settings, take_side, match, error);
    else if (check_size(match) && tl_destination_open(&match->destination, error))
        match_phases(match, &match->phases);
    tl_cutter_warn(&trace->cutter, source->name);
    tl_cutter_free(&trace->cutter);
    TL_RELEASE(trace->blocks);
    TL_RELEASE(trace->steps);
    return !error->failed;
}

bool tl_split_match(tl_words files, const tl_split_settings *settings, tl_output *output,
                    tl_error *error) {
    if (files.count != 2 || !settings->folder || !*settings->folder)
        return tl_fail_usage(error, "--match takes two traces and -d DIR");
    if (settings->each || settings->phases || settings->steady || settings->steps)
        return tl_fail_usage(error, "--match chooses the steps itself; leave out --each, --phases, "
                                    "--steady and --steps");
    matcher match = {settings,       files,      {0},
                     {{'A'}, {'B'}}, {settings}, {tl_sheet_new(TL_TEXT("match_report"))},
                     .error = error};
    if (read_phases(settings->match_phases, &match.phases, error))
        tl_each_split_source(files.items[0], settings, take_side, &match, error);
    tl_destination_close(&match.destination, error);
    tl_details_write(&match.report, output, error);
    TL_RELEASE(match.phases);
    tl_details_free(&match.report);
    tl_details_free(&match.notes);
    return !error->failed;
}
