#include "index/rows.h"

#include "render/overview.h"
#include "table/literal.h"
#include "json/quote.h"

enum { MOST_SOURCES = 3, LONGEST_CELL = 4000 };

/* Where a column of a table comes from: the first of these titles that the sheet has, times its
 * factor unless that is 0. A list of these ends with a row of zeros. */
typedef struct {
    const char *name;
    struct {
        const char *title;
        double factor;
    } sources[MOST_SOURCES];
} mapping;

/* Titles that no sheet has, for values that are made from the whole row. */
#define SHEET_NAME "\tsheet"
#define PARAMETERS "\tparameters"
#define WHOLE_ROW "\trow"

#define TIME "Kernel Time (µs)"
#define DURATION "Kernel duration (µs)"

static const mapping timeline_columns[] = {
    {"type", {{"type"}}},
    {"time_ms", {{"time ms"}}},
    {"percent", {{"percent"}}},
    {"row_json", {{WHOLE_ROW}}},
    {0},
};

static const mapping category_columns[] = {
    {"category", {{"name"}}},
    {"time_us", {{"time_us"}}},
    {"count", {{"count"}}},
    {"percent", {{TL_SHARE_COLUMN}}},
    {0},
};

static const mapping op_columns[] = {
    {"name", {{"name"}}},
    {"time_us", {{"time_us"}}},
    {"count", {{"count"}}},
    {"percent", {{TL_SHARE_COLUMN}}},
    {0},
};

static const mapping shape_columns[] = {
    {"name", {{"name"}}},
    {"category", {{"op category"}, {SHEET_NAME}}},
    {"input_dims", {{"Input Dims"}, {"Input Dims_first"}}},
    {"input_types", {{"Input type"}, {"Input type_first"}}},
    {"count", {{"operation_count"}, {"name_count"}}},
    {"time_us", {{TIME "_sum"}}},
    {"mean_us", {{TIME "_mean"}}},
    {"median_us", {{TIME "_median"}}},
    {"std_us", {{TIME "_std"}}},
    {"min_us", {{TIME "_min"}}},
    {"max_us", {{TIME "_max"}}},
    {"tflops_mean", {{"TFLOPS/s_mean"}}},
    {"tflops_median", {{"TFLOPS/s_median"}}},
    {"tbps_mean", {{"TB/s_mean"}}},
    {"tbps_median", {{"TB/s_median"}}},
    {"gflops", {{"GFLOPS"}, {"GFLOPS_first"}}},
    {"moved_mb", {{"Data Moved (MB)"}, {"Data Moved (MB)_first"}}},
    {"flops_per_byte", {{"FLOPS/Byte"}, {"FLOPS/Byte_first"}}},
    {"compute_spec", {{"Compute Spec"}}},
    {"params", {{"perf_params"}, {PARAMETERS}}},
    {"kernel_details", {{"kernel_details_summary"}, {"kernel_details__summarize_kernel_stats"}}},
    {"row_json", {{WHOLE_ROW}}},
    {0},
};

static const mapping kernel_columns[] = {
    {"name", {{"Kernel name"}, {"name"}, {"Name"}}},
    {"parent_op", {{"Parent cpu_op"}}},
    {"category", {{"Parent op category"}, {"Category"}}},
    {"stream", {{"Kernel stream"}}},
    {"count", {{DURATION "_count"}, {"Count"}, {"Instances"}}},
    {"time_us", {{DURATION "_sum"}, {"Total Kernel Time (ms)", 1e3}, {"Total Time (ns)", 1e-3}}},
    {"mean_us", {{DURATION "_mean"}, {"Mean " TIME}, {"Avg (ns)", 1e-3}}},
    {"min_us", {{DURATION "_min"}, {"Min " TIME}, {"Min (ns)", 1e-3}}},
    {"max_us", {{DURATION "_max"}, {"Max " TIME}, {"Max (ns)", 1e-3}}},
    {"row_json", {{WHOLE_ROW}}},
    {0},
};

typedef struct {
    const tl_index_file *index;
    tl_cell trace_id;
    tl_error *error;
    tl_buffer text;
    tl_arena arena; /* of the cells made for one row */
} copier;

/* The lists of kernels are long, and have a column of their own. */
static void put_json_row(tl_buffer *json, const tl_sheet *sheet, size_t row) {
    tl_put_char(json, '{');
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        tl_text title = sheet->columns.items[column].title;
        tl_cell cell = tl_sheet_get(sheet, row, column);
        if (cell.kind == TL_CELL_EMPTY || tl_text_has(title, "kernel_details"))
            continue;
        tl_put_string(json, json->size > 1 ? "," : "");
        tl_put_json_string(json, title);
        tl_put_char(json, ':');
        if (tl_cell_is_text(cell))
            tl_put_json_string(json, tl_text_characters(tl_cell_text(cell), LONGEST_CELL));
        else if (cell.kind == TL_CELL_FLAG)
            tl_put_string(json, cell.integer ? "true" : "false");
        else
            tl_put_cell(json, cell);
    }
    tl_put_char(json, '}');
}

/* As the column perf_params spells them. */
static void put_parameters(tl_buffer *literal, const tl_sheet *sheet, size_t row) {
    tl_put_char(literal, '{');
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        tl_text title = sheet->columns.items[column].title;
        if (!tl_text_starts(title, "param: "))
            continue;
        tl_put_python_key(literal, tl_text_after(title, strlen("param: ")));
        tl_put_python_cell(literal, tl_sheet_get(sheet, row, column));
    }
    tl_put_char(literal, '}');
}

static tl_cell made_cell(copier *copy, const tl_sheet *sheet, size_t row, const char *title) {
    copy->text.size = 0;
    if (strcmp(title, WHOLE_ROW) == 0)
        put_json_row(&copy->text, sheet, row);
    else if (strcmp(title, PARAMETERS) == 0)
        put_parameters(&copy->text, sheet, row);
    else
        tl_put(&copy->text, sheet->name);
    return tl_text_cell(tl_arena_copy(&copy->arena, tl_buffer_text(&copy->text)));
}

static tl_cell value_of(copier *copy, const tl_sheet *sheet, size_t row, const mapping *column) {
    for (size_t i = 0; i < MOST_SOURCES && column->sources[i].title; i++) {
        const char *title = column->sources[i].title;
        double factor = column->sources[i].factor;
        if (title[0] == '\t')
            return made_cell(copy, sheet, row, title);
        if (tl_sheet_find(sheet, title) == TL_NONE)
            continue;
        tl_cell cell = tl_cell_under(sheet, row, title);
        return factor == 0 ? cell : tl_number_cell(factor * tl_cell_number(cell));
    }
    return TL_EMPTY;
}

static sqlite3_stmt *prepare_insert(copier *copy, const char *table, const mapping *columns) {
    copy->text.size = 0;
    tl_put_format(&copy->text, "INSERT INTO %s (trace_id", table);
    for (const mapping *column = columns; column->name; column++)
        tl_put_format(&copy->text, ", %s", column->name);
    tl_put_string(&copy->text, ") VALUES (?");
    for (const mapping *column = columns; column->name; column++)
        tl_put_string(&copy->text, ", ?");
    tl_put_char(&copy->text, ')');
    return tl_index_prepare(copy->index, tl_buffer_string(&copy->text), copy->error);
}

/* The sheet may be NULL. */
static void copy_sheet(copier *copy, const tl_sheet *sheet, const char *table,
                       const mapping *columns) {
    if (!sheet)
        return;
    sqlite3_stmt *insert = prepare_insert(copy, table, columns);
    TL_VECTOR(tl_cell) cells = {0};
    for (size_t row = 0; row < sheet->row_count && !copy->error->failed; row++) {
        cells.count = 0;
        TL_PUSH(cells, copy->trace_id);
        for (const mapping *column = columns; column->name; column++)
            TL_PUSH(cells, value_of(copy, sheet, row, column));
        tl_index_run(copy->index, insert, (tl_values){cells.items, cells.count}, NULL, copy->error);
        tl_arena_free(&copy->arena);
    }
    TL_RELEASE(cells);
    sqlite3_finalize(insert);
}

static void copy_ranking(copier *copy, const tl_book *book, tl_ranking_kind what, const char *table,
                         const mapping *columns) {
    const tl_ranking_source *source = tl_ranking_source_of(book, what);
    tl_sheet *ranking = source && source->what == what ? tl_ranking_of(book, what) : NULL;
    copy_sheet(copy, ranking, table, columns);
    tl_sheet_free(ranking);
}

static const tl_sheet *unified_sheet(const tl_book *book) {
    return tl_book_find_filled(book, "unified_perf_summary", TIME "_sum");
}

bool tl_index_suits(const tl_book *book) {
    const tl_sheet *timeline = tl_book_find(book, "gpu_timeline");
    return (timeline && tl_sheet_find(timeline, "time ms") != TL_NONE) || unified_sheet(book) ||
           tl_ranking_source_of(book, TL_RANK_CATEGORIES) ||
           tl_ranking_source_of(book, TL_RANK_OPS);
}

bool tl_index_store_rows(const tl_index_file *index, tl_cell trace_id, const tl_book *book,
                         tl_error *error) {
    copier copy = {index, trace_id, error};
    copy_sheet(&copy, tl_book_find(book, "gpu_timeline"), "gpu_timeline_rows", timeline_columns);
    copy_sheet(&copy, tl_book_find(book, "kernel_summary"), "kernel_summary", kernel_columns);
    copy_ranking(&copy, book, TL_RANK_CATEGORIES, "op_category_rows", category_columns);
    copy_ranking(&copy, book, TL_RANK_OPS, "op_rows", op_columns);
    const tl_sheet *unified = unified_sheet(book);
    TL_EACH(sheet, book->sheets)
        if (unified ? *sheet == unified : tl_is_family_sheet(*sheet))
            copy_sheet(&copy, *sheet, "unified_perf_rows", shape_columns);
    tl_buffer_free(&copy.text);
    return !error->failed;
}
