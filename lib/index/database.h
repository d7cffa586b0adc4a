/* The SQLite file that holds an index, and statements over it whose values are cells. */
#ifndef TL_INDEX_DATABASE_H
#define TL_INDEX_DATABASE_H

#include <signal.h>
#include <sqlite3.h>

#include "table/sheet.h"

typedef struct {
    sqlite3 *connection;
    const char *path;
} tl_index_file;

/* For writing, the file and its tables are made if need be. `path` must outlive the index. Close
 * it even on failure. */
bool tl_index_open(tl_index_file *index, const char *path, bool writing, tl_error *error);

void tl_index_close(tl_index_file *index);

/* NULL on failure, and if `error` already holds one. Release it with sqlite3_finalize(). */
sqlite3_stmt *tl_index_prepare(const tl_index_file *index, const char *sql, tl_error *error);

/* The values of a statement's parameters ?1, ?2 and so on. */
typedef struct {
    const tl_cell *items;
    size_t count;
} tl_values;

#define TL_VALUES(...)                                                                             \
    ((tl_values){(const tl_cell[]){__VA_ARGS__},                                                   \
                 sizeof((const tl_cell[]){__VA_ARGS__}) / sizeof(tl_cell)})

/* Runs a statement, which may be NULL after a failure, and leaves it ready to run again. Its rows
 * are appended to `rows`, which may be NULL. */
bool tl_index_run(const tl_index_file *index, sqlite3_stmt *statement, tl_values values,
                  tl_sheet *rows, tl_error *error);

/* Prepares, runs and releases one statement. */
bool tl_index_query(const tl_index_file *index, const char *sql, tl_values values, tl_sheet *rows,
                    tl_error *error);

/* The signals that were blocked before it began. */
typedef sigset_t tl_transaction;

/* Waits for other writers. Until the transaction ends, a request to stop waits too, so that it
 * leaves no journal behind. End it even on failure. */
tl_transaction tl_index_begin(const tl_index_file *index, tl_error *error);

/* Commits if `error` holds no failure, else undoes everything. */
bool tl_index_end(const tl_index_file *index, tl_transaction transaction, tl_error *error);

#endif
