/* A profiler's SQLite database, opened read-only and read by the names of its columns, which vary
 * between versions. The file is never locked or changed, and its views get only so much work. */
#ifndef TL_FORMATS_DATABASE_H
#define TL_FORMATS_DATABASE_H

#include "formats/record.h"

typedef struct {
    tl_source *source;
    tl_error *error; /* takes the failures of everything that reads the database */
    struct sqlite3 *connection;
    void *image;
    size_t size;
    uint64_t work_left;
} tl_database;

/* Whether the source, which begins with `head`, is an SQLite file. */
bool tl_source_is_database(tl_source *source, tl_text head);

/* Whether the source is a sound database with this table or view. */
bool tl_source_has_table(tl_source *source, tl_text head, const char *table);

/* Close it even on failure. */
bool tl_database_open(tl_database *database, tl_source *source, tl_error *error);
void tl_database_close(tl_database *database);

bool tl_database_has_table(const tl_database *database, const char *table);

/* A list of these ends with a row of zeros. */
typedef struct {
    const char *name;
    int field; /* the tl_record_field that tl_row_fill() sets from it, or TL_UNMAPPED */
    bool required;
} tl_database_column;

enum { TL_UNMAPPED = -1 };

typedef struct {
    tl_database *database;
    const char *table;
    const tl_database_column *columns;
    struct sqlite3_stmt *statement;
    uint64_t count;
} tl_rows;

/* Begins to read a table. One that is absent has no rows, and an absent column is NULL unless it
 * is required, which is an error. */
tl_rows tl_rows_open(tl_database *database, const char *table, const tl_database_column *columns);

/* False, and then the rows are closed, at the end or after any failure. Damage ends the
 * table with a fault. */
bool tl_rows_next(tl_rows *rows);

/* Loops over a table. The body must not leave the loop, which closes the rows as it ends. */
#define TL_EACH_ROW(rows, database, table, columns)                                                \
    for (tl_rows rows = tl_rows_open(database, table, columns); tl_rows_next(&(rows));)

/* By place in the list of columns. NULL gives TL_MISSING or absent. Text lasts as the row does. */
int64_t tl_row_integer(const tl_rows *rows, int column);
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
