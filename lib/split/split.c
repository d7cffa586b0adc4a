#include "split/split.h"

#include "split/destination.h"
#include "split/match.h"
#include "split/source.h"
#include "split/steady.h"
#include "split/summary.h"

enum { USUAL_WINDOW = 32 };

typedef struct {
    const tl_split_settings *settings;
    int64_t window;
    bool has_range, cuts;
    int64_t first_step, end_step;
    tl_destination destination;
    tl_details details;
    tl_error *error;
    /* Of the rank in hand. */
    tl_text file, base;
    tl_engine_steps steps;
    tl_cutter cutter;
    /* Of the piece in hand. */
    tl_indices places;
    tl_buffer stem;
} splitter;

/* Writes the current piece, and clears its list of steps. */
static void cut(splitter *split, const char *subfolder, uint32_t number) {
    const char *path = tl_piece_path(&split->destination, subfolder, tl_buffer_text(&split->stem));
    tl_piece_figures figures;
    if (!split->error->failed &&
        tl_cut_piece(&split->cutter, &split->places, &split->destination.folder, path, &figures,
                     split->error))
        tl_summarize_piece(&split->details, number, path, &figures, &split->steps, &split->places);
    split->places.count = split->stem.size = 0;
}

static void put_label(tl_buffer *stem, tl_text label) {
    tl_put_char(stem, '_');
    for (size_t i = 0; i < label.size; i++) {
        char c = label.data[i];
        if (c != ')' && c != ':')
            tl_put_char(stem, (char)(c == '/' || c == '(' || c == ' ' ? '_' : c));
    }
}

static void cut_each(splitter *split, tl_step_range range) {
    for (uint32_t place = range.first; place < range.end && !split->error->failed; place++) {
        const tl_engine_step *step = &split->steps.items[place];
        tl_put_format(&split->stem, "%.*s_annotation_iteration_%u", TL_SPELL(split->base), place);
        tl_text name = tl_step_name(split->cutter.forest, step);
        if (tl_parse_step_label(name).tier != TL_TIER_NONE)
            put_label(&split->stem, name);
        TL_PUSH(split->places, place);
        cut(split, NULL, place);
    }
}

static void cut_range(splitter *split, tl_step_range range) {
    tl_list_steps(&split->places, range);
    tl_put_format(&split->stem, "%.*s_annotation_iteration_0_", TL_SPELL(split->base));
    tl_put_mix(&split->stem, tl_mix_of(&split->steps, &split->places));
    cut(split, NULL, 0);
}

static void end_stem(splitter *split, tl_step_mix mix) {
    tl_put_mix(&split->stem, mix);
    tl_put_format(&split->stem, "_%.*s", TL_SPELL(split->base));
}

static void cut_window(splitter *split, const char *label, tl_step_range window) {
    tl_list_steps(&split->places, window);
    if (!split->places.count)
        return;
    tl_put_format(&split->stem, "%s_steady_state_", label);
    end_stem(split, tl_mix_of(&split->steps, &split->places));
    cut(split, NULL, 0);
}

/* In a benchmark's steady state a request arrives whenever one ends, after the mean output. */
static double expected_prefill_share(const tl_split_settings *settings) {
    if (!settings->concurrency || !settings->output_length || isnan(settings->shortest_share))
        return NAN;
    double shortest = fmin(fmax(settings->shortest_share, 0), 1);
    return 2 * (double)settings->concurrency / ((double)settings->output_length * (1 + shortest));
}

static void cut_windows(splitter *split, const tl_step_ranges *regions) {
    const tl_engine_steps *steps = &split->steps;
    tl_step_range region = tl_longest_range(regions);
    double share = expected_prefill_share(split->settings);
    int64_t mixed_length = split->window;
    if (isnan(share))
        share = tl_prefill_share(steps, regions);
    else
        mixed_length = TL_MAX(mixed_length, (int64_t)fmin(ceil(1 / share), UINT32_MAX));
    cut_window(split, "mixed", tl_mixed_window(steps, region, mixed_length, share));
    cut_window(split, "decode_only",
               tl_run_window(steps, region, split->window, tl_step_only_decodes));
    cut_window(split, "prefilldecode",
               tl_run_window(steps, region, split->window, tl_step_prefills));
}

static bool hand_prefills(const splitter *split) {
    return tl_step_prefills(&split->steps.items[split->places.items[0]]);
}

static void cut_run(splitter *split, unsigned run_counts[2]) {
    if (!split->places.count)
        return;
    bool prefills = hand_prefills(split);
    const char *phase = prefills ? "prefilldecodemix" : "decode_only";
    tl_step_mix mix = tl_mix_of(&split->steps, &split->places);
    tl_put_format(&split->stem, "%s_chunk%u_steps%zu_bs%lld_conc%lld_", phase,
                  run_counts[prefills]++, split->places.count, (long long)mix.mean_batch_size,
                  (long long)mix.mean_requests);
    end_stem(split, mix);
    cut(split, phase, 0);
}

static void cut_phases(splitter *split, const tl_step_ranges *regions) {
    unsigned run_counts[2] = {0};
    TL_EACH(region, *regions) {
        for (uint32_t place = region->first; place < region->end; place++) {
            const tl_engine_step *step = &split->steps.items[place];
            if (!tl_step_requests(step))
                continue;
            if (split->places.count && hand_prefills(split) != tl_step_prefills(step))
                cut_run(split, run_counts);
            TL_PUSH(split->places, place);
        }
    }
    cut_run(split, run_counts);
}

static void check_peak(const splitter *split) {
    int64_t peak = tl_peak_requests(&split->steps);
    if (split->settings->concurrency && peak != split->settings->concurrency)
        tl_message("%.*s: warning: at most %lld requests run at once, not the %lld given as the "
                   "concurrency; check that the profiled window lies in the steady state",
                   TL_SPELL(split->file), (long long)peak, (long long)split->settings->concurrency);
}

static void cut_steps(splitter *split, tl_step_range range) {
    const tl_split_settings *settings = split->settings;
    tl_step_ranges regions = {0};
    if (split->has_range)
        TL_PUSH(regions, range);
    else
        regions = tl_steady_regions(&split->steps, split->window);
    check_peak(split);
    if (settings->each)
        cut_each(split, range);
    if (settings->phases)
        cut_phases(split, &regions);
    else if (settings->steady)
        cut_windows(split, &regions);
    else if (!split->cuts)
        tl_summarize_steps(split->details.sheet, split->base, split->cutter.forest, &split->steps,
                           &regions);
    else if (!settings->each)
        cut_range(split, range);
    TL_RELEASE(regions);
}

/* Phases and steady windows are made of an engine's steps, of which one ProfilerStep may hold many.
 */
static tl_engine_steps find_steps(const tl_forest *forest, const tl_split_settings *settings) {
    bool by_profiler = forest->step_source == TL_STEPS_BY_PROFILER;
    if (settings->profiler_steps)
        return by_profiler ? tl_found_steps_of(forest) : (tl_engine_steps){0};
    tl_engine_steps labelled = tl_labelled_steps_of(forest, settings->tracelens_steps);
    if (settings->tracelens_steps)
        return labelled.count ? labelled : tl_loop_steps_of(forest);
    if (by_profiler && (settings->phases || settings->steady) &&
        labelled.count > forest->steps.count)
        return labelled;
    TL_RELEASE(labelled);
    return tl_found_steps_of(forest);
}

static void split_rank(splitter *split, const tl_split_source *source, tl_forest *forest) {
    const tl_split_settings *settings = split->settings;
    split->file = source->name;
    split->base = source->linked->forests.count == 1
                      ? source->base
                      : tl_arena_format(&split->destination.arena, "%.*s_rank%u",
                                        TL_SPELL(source->base), forest->rank);
    split->steps = find_steps(forest, settings);
    split->cutter = (tl_cutter){forest, &source->linked->facts, &split->steps, settings};
    int64_t count = (int64_t)split->steps.count;
    if (!count)
        tl_message("%.*s: warning: no steps were found; %s", TL_SPELL(split->file),
                   forest->steps.count ? "tl-split finds some with no option about steps"
                                       : "name their range with tl-split --step-marker, or record "
                                         "with an engine's step labels");
    else if (split->first_step >= count)
        tl_fail(split->error, "%.*s: the range %s is empty; the steps are 0 to %lld",
                TL_SPELL(split->file), settings->steps, (long long)count - 1);
    else
        cut_steps(split, (tl_step_range){(uint32_t)split->first_step,
                                         (uint32_t)TL_MIN(split->end_step, count)});
    tl_cutter_warn(&split->cutter, split->file);
    tl_cutter_free(&split->cutter);
    TL_RELEASE(split->steps);
}

static bool read_range(splitter *split, const char *given) {
    split->end_step = INT64_MAX;
    split->has_range = given && strcmp(given, "all") != 0;
    if (!split->has_range)
        return true;
    tl_text end = tl_text_of(given);
    tl_text first;
    tl_text_split(&end, ':', &first);
    if (!tl_parse_integer(first, &split->first_step) || split->first_step < 0 ||
        (end.data && !tl_parse_integer(end, &split->end_step)))
        return tl_fail_usage(split->error, "a range of steps is N or A:B, counted from 0, not '%s'",
                             given);
    if (!end.data)
        split->end_step = tl_add(split->first_step, 1);
    return split->first_step < split->end_step ||
           tl_fail(split->error, "the range %s is empty; A:B ends before step B", given);
}

static bool check_settings(splitter *split) {
    const tl_split_settings *settings = split->settings;
    split->window = settings->window < 0 ? USUAL_WINDOW : settings->window;
    if (!split->window)
        return tl_fail_usage(split->error, "a window has at least one step");
    if (settings->profiler_steps + settings->tracelens_steps + !!settings->step_marker > 1)
        return tl_fail_usage(
            split->error, "give just one of --step-marker, --profiler-steps and --tracelens-steps");
    if (!read_range(split, settings->steps))
        return false;
    split->cuts = settings->each || settings->phases || settings->steady || split->has_range;
    if (split->cuts && !(settings->folder && *settings->folder))
        return tl_fail_usage(split->error, "the pieces need a folder; name one with -d DIR");
    if (!split->cuts && settings->folder)
        tl_message("no pieces were asked for, so none is written; see --help");
    return !split->cuts || tl_destination_open(&split->destination, split->error);
}

static bool split_source(void *split, const tl_split_source *source, tl_error *error) {
    TL_EACH(forest, source->linked->forests)
        split_rank(split, source, forest);
    return !error->failed;
}

static bool split_files(tl_words files, const tl_split_settings *settings, tl_output *output,
                        tl_error *error) {
    splitter split = {settings, .destination = {settings}, .error = error};
    if (!check_settings(&split))
        return false;
    split.details.sheet = tl_sheet_new(tl_text_of(split.cuts ? "execution_details" : "steps"));
    tl_details_open(&split.details, NULL, '[');
    for (size_t i = 0; i < TL_MAX(files.count, 1) && !error->failed; i++)
        tl_each_split_source(files.count ? files.items[i] : "-", settings, split_source, &split,
                             error);
    tl_details_close(&split.details, ']');
    if (split.cuts && split.details.sheet->row_count) {
        tl_save_text(&split.destination, "execution_details.json",
                     tl_buffer_text(&split.details.json), error);
        tl_save_csv(&split.destination, "execution_details.csv", split.details.sheet, error);
    }
    tl_destination_close(&split.destination, error);
    tl_details_write(&split.details, output, error);
    tl_details_free(&split.details);
    TL_RELEASE(split.places);
    tl_buffer_free(&split.stem);
    return !error->failed;
}

bool tl_split(tl_words files, const tl_split_settings *settings, tl_error *error) {
    tl_output output = {0};
    if (tl_output_open_sheets(&output, settings->filter.output, error))
        (settings->match ? tl_split_match : split_files)(files, settings, &output, error);
    return tl_output_close(&output, error);
}
