#include "index/rows.h"

#include "render/overview.h"
#include "table/literal.h"
#include "table/titles.h"
#include "json/quote.h"

enum { LONGEST_CELL = 4000 };

/* A column of a table: a column of the sheet with this role and statistic, converted to this unit;
 * failing that, the text that `make` gives. A list of these ends with a row of zeros. */
typedef struct {
    const char *name;
    tl_meaning from;
    void (*make)(tl_buffer *text, const tl_sheet *sheet, size_t row);
} mapping;

/* The lists of kernels are long, and have a column of their own. */
static void put_json_row(tl_buffer *json, const tl_sheet *sheet, size_t row) {
    tl_put_char(json, '{');
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        tl_text title = sheet->columns.items[column].title;
        tl_cell cell = tl_sheet_get(sheet, row, column);
        if (cell.kind == TL_CELL_EMPTY ||
            sheet->columns.items[column].meaning.role == TL_IS_KERNELS)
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
        if (sheet->columns.items[column].meaning.role != TL_IS_PARAMETER)
            continue;
        tl_put_python_key(literal, tl_parameter_name(&sheet->columns.items[column]));
        tl_put_python_cell(literal, tl_sheet_get(sheet, row, column));
    }
    tl_put_char(literal, '}');
}

static void put_sheet_name(tl_buffer *text, const tl_sheet *sheet, size_t row) {
    (void)row;
    tl_put(text, sheet->name);
}

static const mapping timeline_columns[] = {
    {"type", {TL_IS_NAME}},
    {"time_ms", {TL_IS_GPU_TIME, TL_VALUE, TL_MS}},
    {"percent", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {"row_json", .make = put_json_row},
    {0},
};

static const mapping category_columns[] = {
    {"category", {TL_IS_NAME}},
    {"time_us", {TL_IS_GPU_TIME, TL_VALUE, TL_US}},
    {"count", {TL_IS_COUNT}},
    {"percent", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {0},
};

static const mapping op_columns[] = {
    {"name", {TL_IS_NAME}},
    {"time_us", {TL_IS_GPU_TIME, TL_VALUE, TL_US}},
    {"count", {TL_IS_COUNT}},
    {"percent", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {0},
};

static const mapping shape_columns[] = {
    {"name", {TL_IS_NAME}},
    {"category", {TL_IS_CATEGORY}, put_sheet_name},
    {"input_dims", {TL_IS_SHAPES}},
    {"input_types", {TL_IS_TYPES}},
    {"count", {TL_IS_COUNT}},
    {"time_us", {TL_IS_GPU_TIME, TL_VALUE, TL_US}},
    {"mean_us", {TL_IS_GPU_TIME, TL_MEAN, TL_US}},
    {"median_us", {TL_IS_GPU_TIME, TL_MEDIAN, TL_US}},
    {"std_us", {TL_IS_GPU_TIME, TL_STD, TL_US}},
    {"min_us", {TL_IS_GPU_TIME, TL_LEAST, TL_US}},
    {"max_us", {TL_IS_GPU_TIME, TL_GREATEST, TL_US}},
    {"tflops_mean", {TL_IS_FLOP_RATE, TL_MEAN, TL_TFLOP_PER_S}},
    {"tflops_median", {TL_IS_FLOP_RATE, TL_MEDIAN, TL_TFLOP_PER_S}},
    {"tbps_mean", {TL_IS_BYTE_RATE, TL_MEAN, TL_TB_PER_S}},
    {"tbps_median", {TL_IS_BYTE_RATE, TL_MEDIAN, TL_TB_PER_S}},
    {"gflops", {TL_IS_FLOPS, TL_VALUE, TL_GFLOP}},
    {"moved_mb", {TL_IS_BYTES, TL_VALUE, TL_MIB}},
    {"flops_per_byte", {TL_IS_INTENSITY}},
    {"compute_spec", {TL_IS_PRECISION}},
    {"params", {TL_IS_PARAMETERS}, put_parameters},
    {"kernel_details", {TL_IS_KERNELS}},
    {"row_json", .make = put_json_row},
    {0},
};

static const mapping kernel_columns[] = {
    {"name", {TL_IS_NAME}},
    {"parent_op", {TL_IS_PARENT}},
    {"category", {TL_IS_CATEGORY}},
    {"stream", {TL_IS_STREAM}},
    {"count", {TL_IS_COUNT}},
    {"time_us", {TL_IS_GPU_TIME, TL_VALUE, TL_US}},
    {"mean_us", {TL_IS_GPU_TIME, TL_MEAN, TL_US}},
    {"min_us", {TL_IS_GPU_TIME, TL_LEAST, TL_US}},
    {"max_us", {TL_IS_GPU_TIME, TL_GREATEST, TL_US}},
    {"row_json", .make = put_json_row},
    {0},
};

typedef struct {
    const tl_index_file *index;
    tl_cell trace_id;
    tl_error *error;
    tl_buffer text;
    tl_arena arena; /* of the cells made for one row */
} copier;

static uint32_t source_of(const tl_sheet *sheet, tl_meaning from) {
    tl_totals totals = tl_totals_of(sheet);
    if (from.role == TL_IS_GPU_TIME && !from.how && totals.sheet)
        return totals.time;
    return from.role ? TL_COLUMN(sheet, from.role, from.how) : TL_NONE;
}

static tl_cell value_of(copier *copy, const tl_sheet *sheet, size_t row, const mapping *column,
                        uint32_t source) {
    if (source == TL_NONE && column->make) {
        copy->text.size = 0;
        column->make(&copy->text, sheet, row);
        return tl_text_cell(tl_arena_copy(&copy->arena, tl_buffer_text(&copy->text)));
    }
    tl_unit unit = column->from.unit;
    if (unit && source != TL_NONE && unit != sheet->columns.items[source].meaning.unit)
        return tl_number_cell(tl_sheet_number(sheet, row, source, unit));
    return tl_sheet_get(sheet, row, source);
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
    tl_indices sources = {0};
    for (const mapping *column = columns; column->name; column++)
        TL_PUSH(sources, source_of(sheet, column->from));
    TL_VECTOR(tl_cell) cells = {0};
    for (size_t row = 0; row < sheet->row_count && !copy->error->failed; row++) {
        cells.count = 0;
        TL_PUSH(cells, copy->trace_id);
        for (size_t i = 0; i < sources.count; i++)
            TL_PUSH(cells, value_of(copy, sheet, row, &columns[i], sources.items[i]));
        tl_index_run(copy->index, insert, (tl_values){cells.items, cells.count}, NULL, copy->error);
        tl_arena_free(&copy->arena);
    }
    TL_RELEASE(cells);
    TL_RELEASE(sources);
    sqlite3_finalize(insert);
}

static void copy_ranking(copier *copy, const tl_book *book, tl_ranking_kind what, const char *table,
                         const mapping *columns) {
    tl_sheet *ranking = tl_ranking_of(book, what);
    if (ranking && !tl_text_is(ranking->name, "kernel"))
        copy_sheet(copy, ranking, table, columns);
    tl_sheet_free(ranking);
}

static const tl_sheet *unified_sheet(const tl_book *book) {
    return tl_sheet_with(book, "unified_perf_summary", TL_IS_GPU_TIME);
}

bool tl_index_suits(const tl_book *book) {
    const tl_sheet *timeline = tl_book_find(book, "gpu_timeline");
    return TL_COLUMN(timeline, TL_IS_GPU_TIME) != TL_NONE || unified_sheet(book) ||
           tl_ranking_source(book, TL_RANK_CATEGORIES).sheet ||
           tl_ranking_source(book, TL_RANK_OPS).sheet;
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
