/* The rows of a table of a profiler's database, read by the names of its columns, which vary
 * between versions. SQLite copies them into batches, for a large table on another thread. */
#ifndef TL_FORMATS_ROWS_H
#define TL_FORMATS_ROWS_H

#include "formats/database.h"

/* A list of these ends with a row of zeros. */
typedef struct {
    const char *name;
    int field; /* the tl_record_field that tl_row_fill() sets from it, or TL_UNMAPPED */
    bool required;
} tl_database_column;

enum { TL_UNMAPPED = -1, TL_MOST_COLUMNS = 32 };

typedef struct {
    tl_database *database;
    const char *table;
    const tl_database_column *columns;
    /* Private. A row is a word with a bit for each cell that has text, and a word for each cell. */
    const int64_t *row;
    const char *texts;
    size_t column_count, left; /* rows after this one in the batch */
    uint64_t count;            /* of the rows of all batches so far */
    int result;                /* SQLite's, at the end of the batch */
    struct tl_query *query;
} tl_rows;

/* Begins to read a table. One that is absent has no rows, and an absent column is NULL unless it
 * is required, which is an error. */
tl_rows tl_rows_open(tl_database *database, const char *table, const tl_database_column *columns);

/* Private. */
bool tl_rows_next_batch(tl_rows *rows);
int64_t tl_row_integer_in_text(const tl_rows *rows, int column);

static inline bool tl_row_has_text(const tl_rows *rows, int column) {
    return rows->row[0] >> column & 1;
}

/* False, and then the rows are closed, at the end or after any failure. Damage ends the
 * table with a fault. */
static inline bool tl_rows_next(tl_rows *rows) {
    if (!rows->left || rows->database->error->failed)
        return tl_rows_next_batch(rows);
    rows->left--;
    rows->row += 1 + rows->column_count;
    return true;
}

/* Loops over a table. The body must not use the database, nor leave the loop, which closes the rows
 * as it ends. */
#define TL_EACH_ROW(rows, database, table, columns)                                                \
    for (tl_rows rows = tl_rows_open(database, table, columns); tl_rows_next(&(rows));)

/* By place in the list of columns. NULL gives TL_MISSING or absent. Text lasts as the row does. */
static inline int64_t tl_row_integer(const tl_rows *rows, int column) {
    return tl_row_has_text(rows, column) ? tl_row_integer_in_text(rows, column)
                                         : rows->row[1 + column];
}

tl_text tl_row_text(const tl_rows *rows, int column);

/* Clears the record, and sets the fields that the columns name. */
void tl_row_fill(const tl_rows *rows, tl_kind kind, tl_record *record);

typedef struct {
    tl_text text;  /* such as 3.1.0; absent if the database states none */
    int64_t major; /* TL_MISSING if the text does not begin with a number */
} tl_schema_version;

/* The version that a table of keys and values gives under `key`. Its text lies in `arena`. */
tl_schema_version tl_database_version(tl_database *database, const char *table,
                                      const char *key_column, const char *key, tl_arena *arena);

#endif
