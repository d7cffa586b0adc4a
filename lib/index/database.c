#include "index/database.h"

#include <errno.h>
#include <unistd.h>

#include "account/kernel_names.h"
#include "index/schema.h"

/* A writer holds the lock only while it stores one trace. */
enum { LONGEST_WAIT_MS = 10 * 60 * 1000 };

static const char *remedy_for(int code) {
    switch (code) {
    case SQLITE_FULL:
    case SQLITE_IOERR: return "; check that the disk has space";
    case SQLITE_NOTADB: return "; name an index with --db";
    case SQLITE_CORRUPT: return "; remove it and add the traces again";
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY: return "; check its folder and permissions, or name another with --db";
    default: return "";
    }
}

static bool fail_sqlite(const tl_index_file *index, tl_error *error) {
    return tl_fail(error, "%s: %s%s", index->path, sqlite3_errmsg(index->connection),
                   remedy_for(sqlite3_errcode(index->connection)));
}

sqlite3_stmt *tl_index_prepare(const tl_index_file *index, const char *sql, tl_error *error) {
    sqlite3_stmt *statement = NULL;
    if (!error->failed &&
        sqlite3_prepare_v2(index->connection, sql, -1, &statement, NULL) != SQLITE_OK)
        fail_sqlite(index, error);
    return statement;
}

static void bind_cell(sqlite3_stmt *statement, int place, tl_cell cell) {
    if (cell.kind == TL_CELL_EMPTY)
        sqlite3_bind_null(statement, place);
    else if (tl_cell_is_text(cell))
        sqlite3_bind_text(statement, place, cell.data, (int)cell.size, SQLITE_STATIC);
    else if (cell.kind == TL_CELL_INTEGER || cell.kind == TL_CELL_FLAG)
        sqlite3_bind_int64(statement, place, cell.integer);
    else
        sqlite3_bind_double(statement, place, tl_cell_number(cell));
}

static tl_cell cell_at(sqlite3_stmt *statement, int column) {
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL: return TL_EMPTY;
    case SQLITE_INTEGER: return tl_integer_cell(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT: return tl_number_cell(sqlite3_column_double(statement, column));
    default: break;
    }
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return tl_text_cell((tl_text){text, (size_t)sqlite3_column_bytes(statement, column)});
}

/* A repeated name, as a join gives, gets a column of its own. */
static void add_columns(tl_sheet *rows, sqlite3_stmt *statement) {
    tl_buffer title = {0};
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        for (int repeat = 0; rows->columns.count <= (size_t)column; repeat++) {
            title.size = 0;
            tl_put(&title, tl_text_of(sqlite3_column_name(statement, column)));
            if (repeat)
                tl_put_format(&title, ".%d", repeat);
            tl_sheet_column_for(rows, tl_buffer_text(&title));
        }
    }
    tl_buffer_free(&title);
}

bool tl_index_run(const tl_index_file *index, sqlite3_stmt *statement, tl_values values,
                  tl_sheet *rows, tl_error *error) {
    if (error->failed)
        return false;
    for (size_t i = 0; i < values.count; i++)
        bind_cell(statement, (int)i + 1, values.items[i]);
    if (rows)
        add_columns(rows, statement);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW && rows) {
        size_t row = tl_sheet_add_row(rows);
        for (int column = 0; column < sqlite3_column_count(statement); column++)
            tl_sheet_set(rows, row, (uint32_t)column, cell_at(statement, column));
    }
    if (status != SQLITE_DONE && status != SQLITE_ROW)
        fail_sqlite(index, error);
    sqlite3_reset(statement);
    return !error->failed;
}

bool tl_index_query(const tl_index_file *index, const char *sql, tl_values values, tl_sheet *rows,
                    tl_error *error) {
    sqlite3_stmt *statement = tl_index_prepare(index, sql, error);
    tl_index_run(index, statement, values, rows, error);
    sqlite3_finalize(statement);
    return !error->failed;
}

/* Runs any number of statements that have no parameters. */
static bool execute(const tl_index_file *index, const char *sql, tl_error *error) {
    return !error->failed && (sqlite3_exec(index->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
                              fail_sqlite(index, error));
}

tl_transaction tl_index_begin(const tl_index_file *index, tl_error *error) {
    execute(index, "BEGIN IMMEDIATE", error);
    sigset_t requests;
    sigemptyset(&requests);
    sigaddset(&requests, SIGHUP);
    sigaddset(&requests, SIGINT);
    sigaddset(&requests, SIGTERM);
    tl_transaction before;
    pthread_sigmask(SIG_BLOCK, &requests, &before);
    return before;
}

bool tl_index_end(const tl_index_file *index, tl_transaction transaction, tl_error *error) {
    if (!execute(index, "COMMIT", error))
        sqlite3_exec(index->connection, "ROLLBACK", NULL, NULL, NULL);
    pthread_sigmask(SIG_SETMASK, &transaction, NULL);
    return !error->failed;
}

/* 0 for an empty database. Fails if the file is not that, nor an index that this program knows. */
static int64_t version_of(const tl_index_file *index, tl_error *error) {
    tl_sheet *header = tl_sheet_new(TL_TEXT("header"));
    tl_index_query(index,
                   "SELECT application_id, user_version,"
                   " (SELECT count(*) FROM sqlite_master) AS objects"
                   " FROM pragma_application_id, pragma_user_version",
                   (tl_values){0}, header, error);
    int64_t application = tl_cell_under(header, 0, "application_id").integer;
    int64_t version = tl_cell_under(header, 0, "user_version").integer;
    bool empty = !application && !tl_cell_under(header, 0, "objects").integer;
    tl_sheet_free(header);
    if (!empty && application != TL_INDEX_APPLICATION)
        tl_fail(error, "%s: this database is not an index of tl's; name another file with --db",
                index->path);
    if (!empty && (version < 1 || version > TL_INDEX_VERSION))
        tl_fail(error,
                "%s: the index has schema version %lld, and this program knows only up to %d; "
                "use the tl that made it, or add the traces to a new index with --db",
                index->path, (long long)version, TL_INDEX_VERSION);
    return empty ? 0 : version;
}

/* Checks again under the lock, since another writer may have made the tables meanwhile. */
static bool update_tables(const tl_index_file *index, tl_error *error) {
    tl_transaction transaction = tl_index_begin(index, error);
    int64_t version = version_of(index, error);
    if (version < TL_INDEX_VERSION) {
        tl_buffer sql = {0};
        tl_put_format(&sql, "%s%sPRAGMA application_id = %d; PRAGMA user_version = %d",
                      version ? "" : tl_index_schema, tl_index_upgrade, TL_INDEX_APPLICATION,
                      TL_INDEX_VERSION);
        execute(index, tl_buffer_string(&sql), error);
        tl_buffer_free(&sql);
    }
    return tl_index_end(index, transaction, error);
}

/* kernel_work(name): the kind of work that the account reads from a kernel's name. */
static void kernel_work(sqlite3_context *call, int count, sqlite3_value **values) {
    (void)count;
    const char *name = (const char *)sqlite3_value_text(values[0]);
    tl_work work = tl_known_work(sqlite3_user_data(call), tl_text_of(name ? name : ""));
    sqlite3_result_text(call, tl_work_name(work), -1, SQLITE_STATIC);
}

static void forget_kernels(void *known) {
    tl_known_kernels_free(known);
    tl_free(known);
}

static bool refuse_missing(const char *path, tl_error *error) {
    return tl_fail(error, "%s: there is no index here; make one with: tl-index add FOLDER", path);
}

/* Even a reader opens for writing if it can, to roll back the journal of a killed writer. */
bool tl_index_open(tl_index_file *index, const char *path, bool writing, tl_error *error) {
    *index = (tl_index_file){.path = path};
    if (!writing && access(path, F_OK) != 0 && errno == ENOENT)
        return refuse_missing(path, error);
    /* To SQLite, "", ":memory:" and "file:..." are no file names. */
    tl_buffer name = {0};
    tl_put_format(&name, "%s%s", path[0] == '/' ? "" : "./", path);
    int status = sqlite3_open_v2(tl_buffer_string(&name), &index->connection,
                                 SQLITE_OPEN_READWRITE | (writing ? SQLITE_OPEN_CREATE : 0), NULL);
    tl_buffer_free(&name);
    if (status != SQLITE_OK)
        return fail_sqlite(index, error);
    sqlite3_busy_timeout(index->connection, LONGEST_WAIT_MS);
    sqlite3_create_function_v2(index->connection, "kernel_work", 1, SQLITE_UTF8,
                               TL_NEW(tl_known_kernels, 1), kernel_work, NULL, NULL,
                               forget_kernels);
    int64_t version = version_of(index, error);
    if (error->failed)
        return false;
    if (!writing)
        return !version ? refuse_missing(path, error)
                        : execute(index, "PRAGMA query_only = ON", error);
    return execute(index, "PRAGMA foreign_keys = ON", error) &&
           (version == TL_INDEX_VERSION || update_tables(index, error));
}

void tl_index_close(tl_index_file *index) {
    sqlite3_close(index->connection);
    index->connection = NULL;
}
