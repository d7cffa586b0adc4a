#include "formats/rows.h"

#include <sqlite3.h>

#include "base/intern.h"
#include "base/ring.h"
#include "base/task.h"

enum { BATCH_BYTES = 1 << 19, BATCHES_PER_RELEASE = 8 };

/* The word of a cell that has text is the offset of a text_cell. */
typedef struct {
    tl_integers words;
    tl_buffer texts;
    int result; /* of SQLite's last step */
} batch;

/* Its bytes follow it. */
typedef struct {
    int64_t integer; /* if it is a number; else TL_MISSING */
    uint32_t size;
    uint32_t is_string;
} text_cell;

/* While the ring has a thread, the connection is that thread's. */
struct tl_query {
    const tl_database *database;
    sqlite3_stmt *statement;
    tl_ring ring;
    char digits[TL_MOST_COLUMNS][TL_DIGITS_ROOM]; /* of integers that were asked for as text */
    batch batches[TL_RING_SLOTS], filling;
    size_t filled_count;
};

static int64_t keep_text(sqlite3_value *value, int type, tl_buffer *texts) {
    size_t offset = texts->size;
    bool is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
    text_cell cell = {is_number ? sqlite3_value_int64(value) : TL_MISSING, 0, type == SQLITE_TEXT};
    const char *text = (const char *)sqlite3_value_text(value);
    cell.size = (uint32_t)sqlite3_value_bytes(value);
    tl_put(texts, TL_BYTES_OF(cell));
    tl_put(texts, (tl_text){text, cell.size});
    return (int64_t)offset;
}

static bool is_full(const batch *rows) {
    return rows->words.count * sizeof *rows->words.items + rows->texts.size >= BATCH_BYTES;
}

/* The SQL function tl_keep(), which adds a row to the batch and is true if that fills it. */
static void keep_row(sqlite3_context *call, int count, sqlite3_value **values) {
    batch *rows = sqlite3_user_data(call);
    TL_RESERVE(rows->words, rows->words.count + 1 + (size_t)count);
    int64_t *row = rows->words.items + rows->words.count;
    rows->words.count += 1 + (size_t)count;
    row[0] = 0;
    for (int column = 0; column < count; column++) {
        int type = sqlite3_value_type(values[column]);
        int64_t word = type == SQLITE_INTEGER ? sqlite3_value_int64(values[column]) : TL_MISSING;
        if (word == TL_MISSING && type != SQLITE_NULL) {
            row[0] |= INT64_C(1) << column;
            word = keep_text(values[column], type, &rows->texts);
        }
        row[1 + column] = word;
    }
    if (is_full(rows))
        sqlite3_result_int(call, true);
}

static bool fill(void *context, size_t slot) {
    struct tl_query *query = context;
    batch *rows = &query->filling;
    *rows = query->batches[slot];
    rows->words.count = rows->texts.size = 0;
    do
        rows->result = sqlite3_step(query->statement);
    while (rows->result == SQLITE_ROW && !is_full(rows));
    if (++query->filled_count % BATCHES_PER_RELEASE == 0)
        tl_database_release_pages(query->database);
    query->batches[slot] = *rows;
    return rows->result == SQLITE_ROW;
}

static bool has_column(sqlite3_stmt *statement, const char *name) {
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        if (tl_text_is_any_case(tl_text_of(sqlite3_column_name(statement, column)), name))
            return true;
    return false;
}

/* The rows come in the order in which they are stored. */
static sqlite3_stmt *prepare(const tl_rows *rows, const char *results, const char *condition) {
    sqlite3_stmt *statement = NULL;
    tl_buffer sql = {0};
    tl_put_format(&sql, "SELECT %s FROM \"%s\" NOT INDEXED WHERE %s", results, rows->table,
                  condition);
    if (sqlite3_prepare_v2(rows->database->connection, tl_buffer_string(&sql), -1, &statement,
                           NULL) != SQLITE_OK)
        tl_fail(rows->database->error, "%s:%s: cannot be read: %s; copy or export it again",
                rows->database->source->name, rows->table,
                sqlite3_errmsg(rows->database->connection));
    tl_buffer_free(&sql);
    return statement;
}

static bool spell_call(tl_rows *rows, tl_buffer *call) {
    tl_error *error = rows->database->error;
    sqlite3_stmt *everything = prepare(rows, "*", "1");
    for (const tl_database_column *column = rows->columns; column->name && everything; column++) {
        bool present = has_column(everything, column->name);
        if (!present && column->required)
            tl_fail(error,
                    "%s:%s: there is no column %s; give the database as the profiler wrote it",
                    rows->database->source->name, rows->table, column->name);
        tl_put_string(call, rows->column_count++ ? ", " : "tl_keep(");
        if (present)
            tl_put_format(call, "\"%s\"", column->name);
        else
            tl_put_string(call, "NULL");
    }
    tl_put_char(call, ')');
    sqlite3_finalize(everything);
    return !error->failed;
}

/* A step for each row would cost half as much again, so as a condition tl_keep() ends a step only
 * at a full batch. In a view, SQLite may test a condition before a join drops the row. */
static struct tl_query *open_query(const tl_rows *rows, const char *call) {
    struct tl_query *query = TL_NEW(struct tl_query, 1);
    query->database = rows->database;
    query->ring = (tl_ring){fill, query};
    sqlite3_create_function(rows->database->connection, "tl_keep", -1,
                            SQLITE_UTF8 | SQLITE_DIRECTONLY, &query->filling, keep_row, NULL, NULL);
    query->statement = tl_database_has_view(rows->database, rows->table) ? prepare(rows, call, "1")
                                                                         : prepare(rows, "1", call);
    return query;
}

tl_rows tl_rows_open(tl_database *database, const char *table, const tl_database_column *columns) {
    tl_rows rows = {database, table, columns, .result = SQLITE_ROW};
    tl_buffer call = {0};
    if (!database->error->failed && tl_database_has_table(database, table) &&
        spell_call(&rows, &call))
        rows.query = open_query(&rows, tl_buffer_string(&call));
    tl_buffer_free(&call);
    return rows;
}

static void note_end(const tl_rows *rows) {
    tl_source *source = rows->database->source;
    if (rows->result == SQLITE_INTERRUPT)
        tl_fail(rows->database->error,
                "%s:%s: the view takes far more work than the file's size explains; give the "
                "database as the profiler wrote it",
                source->name, rows->table);
    else if (rows->result != SQLITE_DONE)
        tl_note_fault(&source->faults, TL_FAULT_GARBLED, 1, 0, "%s after row %llu: %s", rows->table,
                      (unsigned long long)rows->count, sqlite3_errmsg(rows->database->connection));
}

static void close_query(struct tl_query *query) {
    tl_ring_stop(&query->ring);
    sqlite3_finalize(query->statement);
    sqlite3_create_function(query->database->connection, "tl_keep", -1, SQLITE_UTF8, NULL, NULL,
                            NULL, NULL);
    for (size_t slot = 0; slot < TL_RING_SLOTS; slot++) {
        TL_RELEASE(query->batches[slot].words);
        tl_buffer_free(&query->batches[slot].texts);
    }
    tl_free(query);
}

/* False if it is empty, which only the last can be. */
static bool take_batch(tl_rows *rows) {
    struct tl_query *query = rows->query;
    const batch *next = &query->batches[tl_ring_take(&query->ring)];
    size_t count = next->words.count / (1 + rows->column_count);
    rows->result = next->result;
    rows->row = next->words.items;
    rows->texts = next->texts.data;
    rows->left = count - 1;
    rows->count += count;
    if (next->result == SQLITE_ROW && tl_may_use_threads(rows->database->source->settings->threads))
        tl_ring_fill_ahead(&query->ring);
    return count > 0;
}

bool tl_rows_next_batch(tl_rows *rows) {
    if (!rows->query)
        return false;
    if (!rows->database->error->failed) {
        if (rows->result == SQLITE_ROW && take_batch(rows))
            return true;
        note_end(rows);
    }
    close_query(rows->query);
    return false;
}

static text_cell text_cell_at(const tl_rows *rows, int column) {
    text_cell cell;
    memcpy(&cell, rows->texts + rows->row[1 + column], sizeof cell);
    return cell;
}

tl_text tl_row_text(const tl_rows *rows, int column) {
    int64_t word = rows->row[1 + column];
    if (tl_row_has_text(rows, column))
        return (tl_text){rows->texts + word + sizeof(text_cell), text_cell_at(rows, column).size};
    char *digits = rows->query->digits[column];
    return word == TL_MISSING ? TL_ABSENT : tl_text_between(digits, tl_write_integer(digits, word));
}

int64_t tl_row_integer_in_text(const tl_rows *rows, int column) {
    text_cell cell = text_cell_at(rows, column);
    return cell.is_string ? tl_value_integer(tl_row_text(rows, column), TL_MISSING) : cell.integer;
}

void tl_row_fill(const tl_rows *rows, tl_kind kind, tl_record *record) {
    tl_record_clear(record, kind);
    for (int column = 0; rows->columns[column].name; column++)
        if (rows->columns[column].field != TL_UNMAPPED)
            record->values[rows->columns[column].field] = tl_row_integer(rows, column);
}

tl_schema_version tl_database_version(tl_database *database, const char *table,
                                      const char *key_column, const char *key, tl_arena *arena) {
    const tl_database_column columns[] = {{key_column, TL_UNMAPPED}, {"value", TL_UNMAPPED}, {0}};
    tl_text text = TL_ABSENT;
    TL_EACH_ROW(rows, database, table, columns)
        if (tl_text_is(tl_row_text(&rows, 0), key))
            text = tl_arena_copy(arena, tl_row_text(&rows, 1));
    tl_text rest = text;
    tl_text major = TL_ABSENT;
    tl_text_split(&rest, '.', &major);
    return (tl_schema_version){text, tl_value_integer(major, TL_MISSING)};
}
