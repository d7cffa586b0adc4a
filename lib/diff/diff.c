#include "diff/diff.h"

#include "base/folder.h"
#include "base/task.h"
#include "diff/drawing.h"
#include "diff/op_map.h"
#include "diff/origin.h"
#include "diff/sheets.h"
#include "table/csv.h"
#include "table/writer.h"
#include "timeline/scene.h"

const tl_sheet_def *const tl_diff_sheets[] = {
    &tl_diff_answer_def, &tl_diff_layer_def,   &tl_diff_sum_def,
    &tl_waterfall_def,   &tl_changed_ops_def,  &tl_diff_points_def,
    &tl_diff_stats_def,  &tl_diff_summary_def, NULL};

/* Only once both runs are read is it known whether both have steps. */
enum { WHOLE, PER_STEP, BASES };

typedef struct {
    tl_accounted *first; /* its first rank, which stands for it in the call trees and layers */
    const char *label;
    tl_run_totals totals[BASES];
    tl_sums sums[BASES];
    tl_buffer origins;
    tl_arena arena;
} run;

typedef struct {
    const tl_diff_settings *settings;
    run runs[TL_SIDES];
    tl_diff_source source;
    tl_arena arena;
} job;

/* One input while it is read. It changes only its own run. */
typedef struct {
    job *work;
    size_t side;
    tl_words files;
    bool holds_both;
} reading;

static bool check_settings(job *work, tl_error *error) {
    const tl_diff_settings *settings = work->settings;
    if (settings->folder && (settings->filter.output || settings->tree))
        return tl_fail_usage(error, "-d writes everything, so it excludes -o and --tree");
    if (settings->tree && !tl_check_suffix(settings->filter.output, TL_FILE_TEXT, error))
        return false;
    if (settings->tree && settings->sheets.count)
        return tl_fail_usage(error, "--tree and --sheet exclude each other; give one of them");
    if (settings->timeline && (settings->tree || settings->sheets.count))
        return tl_fail_usage(error,
                             "--timeline is for a whole page, so it excludes --tree and --sheet");
    if (settings->tree && settings->keys.count)
        return tl_fail_usage(error, "--tree and --by exclude each other; give one of them");
    for (run *side = work->runs; side < work->runs + TL_SIDES; side++) {
        side->sums[PER_STEP].per_step = true;
        for (size_t basis = 0; basis < BASES; basis++)
            TL_EACH(list, settings->keys)
                tl_sums_add_keys(&side->sums[basis], *list, error);
    }
    return !error->failed && tl_check_sheet_names(settings->sheets, tl_diff_sheets, error);
}

static bool has_key(const job *work, tl_label label) {
    TL_EACH(key, work->runs[0].sums[WHOLE].keys)
        if (*key == label)
            return true;
    return false;
}

static void add_figures(run *side, tl_account *account) {
    tl_costs costs = {account->trace, TL_OPS_ALL};
    for (size_t basis = 0; basis < BASES; basis++) {
        tl_run_totals_add(&side->totals[basis], account, &costs, basis == PER_STEP);
        if (side->sums[basis].keys.count)
            tl_sums_add(&side->sums[basis], account, &costs);
    }
    tl_costs_free(&costs);
}

static bool take_trace(void *context, tl_accounted **read, tl_error *error) {
    reading *input = context;
    job *work = input->work;
    const tl_trace *trace = &(*read)->trace;
    const tl_accounted *first = work->runs[input->side].first;
    if (first && (input->holds_both ? input->side++ : first->trace.rank == trace->rank))
        return tl_fail(error,
                       "%s: the input holds more than two runs; give a trace or a folder of ranks "
                       "for each",
                       trace->input);
    run *side = &work->runs[input->side];
    tl_text file = side->first ? tl_text_of(input->files.items[0])
                   : tl_facts_meta(&trace->facts, "file").data
                       ? tl_facts_file(&trace->facts, &side->arena)
                       : tl_text_of(trace->input);
    side->label = tl_arena_format(&side->arena, "%s (%.*s)", tl_side_names[input->side],
                                  TL_SPELL(tl_shared_name(file)))
                      .data;
    if ((work->settings->frames || has_key(work, TL_LABEL_MODULE)) &&
        tl_facts_left_out(&trace->facts, "frames"))
        return tl_fail(error, "%.*s: the stream lacks Python frames; run tl-parse with --frames",
                       TL_SPELL(file));
    tl_put_origin(&side->origins, &trace->facts, tl_side_names[input->side]);
    add_figures(side, &(*read)->account);
    if (!side->first) {
        side->first = *read;
        *read = NULL;
    }
    return true;
}

static void read_input(void *context, tl_error *error) {
    reading *input = context;
    const job *work = input->work;
    const tl_diff_settings *settings = work->settings;
    tl_load_settings load = tl_load_defaults(settings->filter.partial);
    load.parse.frames = settings->frames;
    TL_EACH(key, work->runs[0].sums[WHOLE].keys)
        load.parse.frames |= tl_label_reads_frames(*key);
    load.tree.pseudo_ops = settings->pseudo_ops;
    tl_trace_content content = {.frames = load.parse.frames, .idle = true};
    tl_load_accounts(input->files, &load, &settings->account, content, take_trace, input, error);
}

static bool read_runs(job *work, tl_words files, tl_error *error) {
    if (files.count < TL_SIDES) {
        read_input(&(reading){work, 0, files, true}, error);
    } else {
        tl_task second = {read_input, &(reading){work, 1, {files.items + 1, 1}}};
        if (tl_may_read_beside(files.items[1]))
            tl_task_start(&second);
        read_input(&(reading){work, 0, {files.items, 1}}, error);
        tl_task_finish(&second, error);
    }
    const tl_accounted *lone = work->runs[!work->runs[0].first].first;
    if (!work->runs[0].first || !work->runs[1].first)
        tl_fail(error,
                "%s: this is one trace, and two are needed; give the baseline and then the other",
                lone ? lone->trace.input : "standard input");
    return !error->failed;
}

static void compare_runs(job *work) {
    tl_diff_source *source = &work->source;
    run *runs = work->runs;
    bool has_steps[TL_SIDES] = {runs[0].totals[PER_STEP].steps, runs[1].totals[PER_STEP].steps};
    size_t basis = has_steps[0] && has_steps[1] ? PER_STEP : WHOLE;
    if (has_steps[0] != has_steps[1])
        source->note = tl_arena_format(&work->arena,
                                       "These are whole traces, since %s has no steps; name them "
                                       "with --step-marker.",
                                       tl_side_names[has_steps[0]])
                           .data;
    for (size_t side = 0; side < TL_SIDES; side++) {
        tl_run_totals *totals = &runs[side].totals[basis];
        tl_run_totals_divide(totals, (double)totals->gpu_count);
        tl_sums_finish(&runs[side].sums[basis]);
        source->sums[side] = &runs[side].sums[basis];
    }
    source->change = tl_change_between(&runs[0].totals[basis], &runs[1].totals[basis]);
    for (size_t side = 0; side < TL_SIDES; side++)
        source->change.labels[side] = runs[side].label;
    if (has_key(work, TL_LABEL_LAYER))
        source->layers =
            tl_pair_layers(&runs[0].first->account, &runs[1].first->account, basis == PER_STEP);
    source->comparison = tl_comparison_new(&runs[0].first->trace, &runs[1].first->trace);
}

/* Into the book, unless that is NULL. With --by, a screen has room only for its own sheets. */
static void write_sheets(job *work, tl_output *output, tl_book *book, tl_error *error) {
    const tl_diff_settings *settings = work->settings;
    bool brief = !book && !settings->sheets.count && tl_output_is_terminal(settings->filter.output);
    tl_writer writer = {settings->sheets,
                        output,
                        error,
                        settings->top < 0 && brief ? TL_BRIEF_OPS : settings->top,
                        (brief ? 0 : TL_WITH_LONG_SHEETS) |
                            (settings->keys.count ? TL_WITH_KEYS : 0),
                        .book = book};
    const tl_sheet_def *const keyed[] = {&tl_diff_answer_def, &tl_diff_layer_def, &tl_diff_sum_def,
                                         NULL};
    tl_facts facts = {0};
    for (size_t side = 0; side < TL_SIDES; side++)
        tl_facts_add_lines(&facts, tl_buffer_text(&work->runs[side].origins));
    tl_writer_begin(&writer, 0, &facts);
    tl_writer_run(&writer, brief && settings->keys.count ? keyed : tl_diff_sheets, &work->source);
    if (settings->timeline && tl_offer_timeline(&writer)) {
        tl_timeline_sheets sheets = {0};
        for (const run *side = work->runs; side < work->runs + TL_SIDES; side++)
            tl_draw_run(&side->first->account, side->label, &sheets);
        tl_add_timeline(&writer, &sheets);
    }
    tl_writer_end(&writer);
    tl_facts_free(&facts);
}

static void write_op_maps(job *work, const tl_book *book, tl_folder *folder, tl_error *error) {
    static const char *const names[] = {"cpu_op_map_trace1", "cpu_op_map_trace2", "cpu_op_map"};
    for (size_t i = 0; i < TL_COUNT_OF(names) && !error->failed; i++) {
        const tl_sheet_def *def = i < TL_SIDES ? &tl_diff_stats_def : &tl_diff_summary_def;
        const tl_sheet *written = tl_book_find(book, def->name);
        tl_sheet *made = written ? NULL : def->make(def, &work->source);
        tl_output output = {0};
        tl_folder_begin_file(folder, tl_text_of(names[i]), ".json", &output, error);
        if (i < TL_SIDES)
            tl_put_side_op_map(&output.buffer, written ? written : made, i);
        else
            tl_put_op_map(&output.buffer, written ? written : made);
        tl_folder_end_file(folder, &output, error);
        tl_sheet_free(made);
    }
}

static bool write_folder(job *work, tl_error *error) {
    tl_folder folder;
    tl_output drawing = {0};
    if (tl_folder_open(&folder, work->settings->folder, TL_FOLDER_SHEETS, error) &&
        tl_folder_begin_file(&folder, TL_TEXT("merged_tree_output"), ".txt", &drawing, error))
        tl_draw_merged_tree(&work->source.comparison->tree, work->settings->only_gpu, &drawing,
                            error);
    tl_folder_end_file(&folder, &drawing, error);
    tl_book book = {0};
    write_sheets(work, NULL, &book, error);
    write_op_maps(work, &book, &folder, error);
    tl_csv_fill_folder(&folder, &book, true, true, error);
    tl_book_free(&book);
    return tl_folder_close(&folder, error);
}

static bool write_result(job *work, tl_error *error) {
    const tl_diff_settings *settings = work->settings;
    tl_output output = {0};
    if (settings->tree) {
        if (tl_output_open(&output, settings->filter.output, error))
            tl_draw_merged_tree(&work->source.comparison->tree, settings->only_gpu, &output, error);
        return tl_output_close(&output, error);
    }
    if (settings->folder)
        return write_folder(work, error);
    if (tl_output_open_sheets(&output, settings->filter.output, error))
        write_sheets(work, &output, NULL, error);
    return tl_output_close(&output, error);
}

bool tl_diff(tl_words files, const tl_diff_settings *settings, tl_error *error) {
    if (files.count > TL_SIDES)
        return tl_fail_usage(error, "give two traces; tl-compare takes more");
    job work = {.settings = settings};
    if (!settings->tree && !settings->folder)
        tl_expect_sheets(settings->filter.output);
    if (check_settings(&work, error) && read_runs(&work, files, error)) {
        compare_runs(&work);
        write_result(&work, error);
    }
    tl_comparison_free(work.source.comparison);
    tl_run_change_free(&work.source.change);
    tl_layer_pairs_free(&work.source.layers);
    for (run *side = work.runs; side < work.runs + TL_SIDES; side++) {
        tl_accounted_free(side->first);
        tl_buffer_free(&side->origins);
        tl_arena_free(&side->arena);
        for (size_t basis = 0; basis < BASES; basis++) {
            tl_run_totals_free(&side->totals[basis]);
            tl_sums_free(&side->sums[basis]);
        }
    }
    tl_arena_free(&work.arena);
    return !error->failed;
}
