#include "diff/diff.h"

#include "base/folder.h"
#include "diff/drawing.h"
#include "diff/op_map.h"
#include "diff/origin.h"
#include "diff/sheets.h"
#include "table/csv.h"
#include "table/writer.h"

const tl_sheet_def *const tl_diff_sheets[] = {&tl_diff_answer_def,
                                              &tl_waterfall_def,
                                              &tl_changed_ops_def,
                                              &tl_diff_points_def,
                                              &tl_diff_stats_def,
                                              &tl_diff_summary_def,
                                              NULL};

typedef struct {
    const tl_diff_settings *settings;
    tl_accounted *sources[TL_SIDES];
    size_t trace_count;
    const char *labels[TL_SIDES];
    tl_diff_source source;
    tl_arena arena;
} job;

static bool check_settings(job *work, tl_error *error) {
    const tl_diff_settings *settings = work->settings;
    if (settings->folder && (settings->filter.output || settings->tree))
        return tl_fail_usage(error, "-d writes everything, so it excludes -o and --tree");
    if (settings->tree && !tl_check_suffix(settings->filter.output, TL_FILE_TEXT, error))
        return false;
    if (settings->tree && settings->sheets.count)
        return tl_fail_usage(error, "--tree and --sheet exclude each other; give one of them");
    return tl_check_sheet_names(settings->sheets, tl_diff_sheets, error);
}

static bool take_trace(void *context, tl_accounted **read, tl_error *error) {
    job *work = context;
    size_t side = work->trace_count++;
    if (side == TL_SIDES)
        return tl_fail(error, "%s: the input holds more than two traces; give one rank of each run",
                       (*read)->trace.input);
    const tl_trace *trace = &(*read)->trace;
    work->sources[side] = *read;
    *read = NULL;
    tl_text file = tl_facts_meta(&trace->facts, "file").data
                       ? tl_facts_file(&trace->facts, &work->arena)
                       : tl_text_of(trace->input);
    work->labels[side] = tl_arena_format(&work->arena, "%s (%.*s)", tl_side_names[side],
                                         TL_SPELL(tl_base_name(file)))
                             .data;
    return !work->settings->frames || !tl_facts_left_out(&trace->facts, "frames") ||
           tl_fail(error, "%.*s: the stream lacks Python frames; run tl-parse with --frames",
                   TL_SPELL(file));
}

static bool read_traces(job *work, tl_words files, tl_error *error) {
    const tl_diff_settings *settings = work->settings;
    tl_load_settings load = tl_load_defaults(settings->filter.partial);
    load.parse.frames = settings->frames;
    load.tree.pseudo_ops = settings->pseudo_ops;
    tl_trace_content content = {.frames = settings->frames, .idle = true};
    return tl_load_accounts(files, &load, &settings->account, content, take_trace, work, error) &&
           (work->trace_count == TL_SIDES ||
            tl_fail(
                error,
                "%s: this is one trace, and two are needed; give the baseline and then the other",
                work->trace_count ? work->sources[0]->trace.input : "standard input"));
}

/* Into the book, unless that is NULL. */
static void write_sheets(job *work, tl_output *output, tl_book *book, tl_error *error) {
    const tl_diff_settings *settings = work->settings;
    bool brief = !book && !settings->sheets.count && tl_output_is_terminal(settings->filter.output);
    tl_writer writer = {settings->sheets,
                        output,
                        error,
                        settings->top < 0 && brief ? TL_BRIEF_OPS : settings->top,
                        brief ? 0 : TL_WITH_LONG_SHEETS,
                        .book = book};
    tl_run_totals totals[TL_SIDES] = {{work->labels[0]}, {work->labels[1]}};
    tl_buffer origins = {0};
    for (size_t side = 0; side < TL_SIDES; side++) {
        tl_run_totals_of_trace(&totals[side], &work->sources[side]->account);
        tl_put_origin(&origins, &work->sources[side]->trace.facts, tl_side_names[side]);
    }
    tl_facts facts = {0};
    tl_facts_add_lines(&facts, tl_buffer_text(&origins));
    work->source.change = tl_change_between(&totals[0], &totals[1]);
    tl_writer_begin(&writer, 0, &facts);
    tl_writer_run(&writer, tl_diff_sheets, &work->source);
    tl_writer_end(&writer);
    tl_change_free(&work->source.change);
    tl_facts_free(&facts);
    tl_buffer_free(&origins);
    for (size_t side = 0; side < TL_SIDES; side++)
        tl_run_totals_free(&totals[side]);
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
    if (check_settings(&work, error) && read_traces(&work, files, error)) {
        work.source.comparison =
            tl_comparison_new(&work.sources[0]->trace, &work.sources[1]->trace);
        write_result(&work, error);
    }
    tl_comparison_free(work.source.comparison);
    for (size_t side = 0; side < TL_SIDES; side++)
        tl_accounted_free(work.sources[side]);
    tl_arena_free(&work.arena);
    return !error->failed;
}
