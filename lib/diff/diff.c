#include "diff/diff.h"

#include "base/folder.h"
#include "diff/answer.h"
#include "diff/drawing.h"
#include "diff/op_map.h"
#include "diff/origin.h"
#include "diff/points.h"
#include "diff/stats.h"
#include "table/choice.h"
#include "table/csv.h"
#include "tree/load.h"

enum { ANSWER, WATERFALL, OPS, POINTS, STATS, SUMMARY, SHEET_COUNT };

static const char *const sheet_names[SHEET_COUNT] = {
    TL_ANSWER, TL_WATERFALL, TL_CHANGED_OPS, TL_DIFF_POINTS, TL_DIFF_STATS, TL_DIFF_SUMMARY,
};

typedef struct {
    const tl_diff_settings *settings;
    bool wanted[SHEET_COUNT];
    bool brief; /* for a terminal: only what fits on a screen */
    tl_trace traces[TL_SIDES];
    size_t trace_count;
    const char *labels[TL_SIDES];
    tl_comparison *comparison;
    tl_sheet *sheets[SHEET_COUNT]; /* those that are wanted, and those that they need */
    tl_arena arena;
} job;

static bool choose_sheets(job *work, tl_error *error) {
    const tl_diff_settings *settings = work->settings;
    if (settings->folder && (settings->filter.output || settings->tree))
        return tl_fail_usage(error, "-d writes everything, so it excludes -o and --tree");
    if (settings->tree && !tl_check_suffix(settings->filter.output, TL_FILE_TEXT, error))
        return false;
    if (settings->tree && settings->sheets.count)
        return tl_fail_usage(error, "--tree and --sheet exclude each other; give one of them");
    work->brief = !settings->folder && !settings->sheets.count &&
                  tl_output_is_terminal(settings->filter.output);
    for (size_t sheet = 0; sheet < SHEET_COUNT && !settings->sheets.count; sheet++)
        work->wanted[sheet] = !work->brief || sheet <= OPS;
    const char *names[SHEET_COUNT];
    memcpy(names, sheet_names, sizeof names);
    tl_indices chosen = {0};
    tl_choose_sheets(settings->sheets, (tl_words){names, SHEET_COUNT}, &chosen, error);
    TL_EACH(sheet, chosen)
        work->wanted[*sheet] = true;
    TL_RELEASE(chosen);
    return !error->failed;
}

static bool take_trace(void *context, tl_trace *read, tl_error *error) {
    job *work = context;
    size_t side = work->trace_count++;
    if (side == TL_SIDES)
        return tl_fail(error, "%s: the input holds more than two traces; give one rank of each run",
                       read->input);
    tl_trace *trace = &work->traces[side];
    tl_trace_move(trace, read);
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
    return tl_load_traces(files, &load, content, take_trace, work, error) &&
           (work->trace_count == TL_SIDES ||
            tl_fail(
                error,
                "%s: this is one trace, and two are needed; give the baseline and then the other",
                work->trace_count ? work->traces[0].input : "standard input"));
}

static void describe_change(job *work) {
    tl_run_totals totals[TL_SIDES] = {0};
    for (size_t side = 0; side < TL_SIDES; side++) {
        totals[side].label = work->labels[side];
        tl_run_totals_of_trace(&totals[side], &work->traces[side]);
    }
    tl_change change = tl_change_between(&totals[0], &totals[1]);
    int64_t top = work->settings->top < 0 && work->brief ? TL_BRIEF_OPS : work->settings->top;
    work->sheets[ANSWER] = tl_sheet_new(TL_TEXT(TL_ANSWER));
    tl_say_change(work->sheets[ANSWER], &change);
    tl_say_points(work->sheets[ANSWER], &work->comparison->tree);
    work->sheets[WATERFALL] = tl_change_waterfall(&change, TL_WATERFALL);
    work->sheets[OPS] = tl_change_ops(&change, TL_CHANGED_OPS, top);
    tl_change_free(&change);
    for (size_t side = 0; side < TL_SIDES; side++)
        tl_run_totals_free(&totals[side]);
}

static void make_sheets(job *work) {
    describe_change(work);
    if (work->wanted[POINTS]) {
        work->sheets[POINTS] = tl_diff_points(&work->comparison->tree);
        tl_sheet_keep_first(work->sheets[POINTS], work->settings->top);
    }
    bool summarizes = work->wanted[SUMMARY] || work->settings->folder;
    if (work->wanted[STATS] || summarizes)
        work->sheets[STATS] = tl_comparison_stats(work->comparison);
    if (summarizes)
        work->sheets[SUMMARY] = tl_diff_summary(work->sheets[STATS]);
}

/* The book takes over the sheets that are wanted. */
static tl_book take_book(job *work) {
    tl_book book = {0};
    tl_buffer origins = {0};
    for (size_t side = 0; side < TL_SIDES; side++)
        tl_put_origin(&origins, &work->traces[side].facts, tl_side_names[side]);
    tl_facts_add_lines(&book.facts, tl_buffer_text(&origins));
    tl_buffer_free(&origins);
    for (size_t sheet = 0; sheet < SHEET_COUNT; sheet++) {
        if (work->wanted[sheet] && work->sheets[sheet]->columns.count) {
            tl_book_add(&book, work->sheets[sheet]);
            work->sheets[sheet] = NULL;
        }
    }
    return book;
}

static void write_op_maps(const job *work, tl_folder *folder, tl_error *error) {
    static const char *const names[] = {"cpu_op_map_trace1", "cpu_op_map_trace2", "cpu_op_map"};
    for (size_t i = 0; i < TL_COUNT_OF(names) && !error->failed; i++) {
        tl_output output = {0};
        tl_folder_begin_file(folder, tl_text_of(names[i]), ".json", &output, error);
        if (i < TL_SIDES)
            tl_put_side_op_map(&output.buffer, work->sheets[STATS], i);
        else
            tl_put_op_map(&output.buffer, work->sheets[SUMMARY]);
        tl_folder_end_file(folder, &output, error);
    }
}

static bool write_folder(job *work, tl_error *error) {
    tl_folder folder;
    tl_output drawing = {0};
    if (tl_folder_open(&folder, work->settings->folder, TL_FOLDER_SHEETS, error) &&
        tl_folder_begin_file(&folder, TL_TEXT("merged_tree_output"), ".txt", &drawing, error))
        tl_draw_merged_tree(&work->comparison->tree, work->settings->only_gpu, &drawing, error);
    tl_folder_end_file(&folder, &drawing, error);
    write_op_maps(work, &folder, error);
    tl_book book = take_book(work);
    tl_csv_fill_folder(&folder, &book, true, true, error);
    tl_book_free(&book);
    return tl_folder_close(&folder, error);
}

static bool write_result(job *work, tl_error *error) {
    const tl_diff_settings *settings = work->settings;
    tl_output output = {0};
    if (settings->tree) {
        if (tl_output_open(&output, settings->filter.output, error))
            tl_draw_merged_tree(&work->comparison->tree, settings->only_gpu, &output, error);
        return tl_output_close(&output, error);
    }
    make_sheets(work);
    if (settings->folder)
        return write_folder(work, error);
    tl_book book = take_book(work);
    if (tl_output_open_sheets(&output, settings->filter.output, error))
        tl_book_write(&book, 0, &output, error);
    tl_book_free(&book);
    return tl_output_close(&output, error);
}

bool tl_diff(tl_words files, const tl_diff_settings *settings, tl_error *error) {
    if (files.count > TL_SIDES)
        return tl_fail_usage(error, "give two traces; tl-compare takes more");
    job work = {.settings = settings};
    if (choose_sheets(&work, error) && read_traces(&work, files, error)) {
        work.comparison = tl_comparison_new(&work.traces[0], &work.traces[1]);
        write_result(&work, error);
    }
    for (size_t sheet = 0; sheet < SHEET_COUNT; sheet++)
        tl_sheet_free(work.sheets[sheet]);
    tl_comparison_free(work.comparison);
    for (size_t side = 0; side < TL_SIDES; side++)
        tl_trace_free(&work.traces[side]);
    tl_arena_free(&work.arena);
    return !error->failed;
}
