#include "formats/database.h"

#include <errno.h>
#include <sqlite3.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Places in the header of an SQLite file. */
enum {
    PAGE_SIZE_AT = 16,
    WRITE_VERSION_AT = 18,
    READ_VERSION_AT = 19,
    CHANGE_COUNT_AT = 24,
    PAGE_COUNT_AT = 28,
    PAGE_COUNT_VALID_AT = 92,
    HEADER_BYTES = 100,
};

/* A view in the file is SQL that may never end. A valid file takes about one of SQLite's steps per
 * byte. */
enum {
    STEPS_PER_CHECK = 10000,
    STEPS_PER_BYTE = 100,
    LEAST_CHECKS = 100,
    LONGEST_VALUE = 64 << 20
};

enum { ROWS_PER_RELEASE = 1 << 14 };

bool tl_source_is_database(tl_source *source, tl_text head) {
    /* Another format's check may have moved compressed or piped input to a temporary file. */
    tl_error ignored = {0};
    if (source->input && !head.size && tl_input_offset(source->input))
        tl_input_map(source->input, &head, &ignored);
    return tl_text_equal(tl_text_first(head, 16), TL_TEXT("SQLite format 3\0"));
}

static uint64_t big_endian(const unsigned char *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* The least size that the file can have if it is whole. */
static uint64_t stated_size(const unsigned char *header, size_t size) {
    if (size < HEADER_BYTES)
        return HEADER_BYTES;
    uint64_t page_size = big_endian(header + PAGE_SIZE_AT, 2);
    bool counted = memcmp(header + CHANGE_COUNT_AT, header + PAGE_COUNT_VALID_AT, 4) == 0;
    return (page_size == 1 ? 1 << 16 : page_size) *
           (counted ? big_endian(header + PAGE_COUNT_AT, 4) : 1);
}

static bool fail_sqlite(const tl_database *database) {
    return tl_fail(database->error,
                   "%s:byte %d: cannot read the database's schema: %s; copy or export it again",
                   database->source->name, HEADER_BYTES, sqlite3_errmsg(database->connection));
}

/* A private mapping serves compressed and piped input too, and needs no lock or journal. */
static bool open_image(tl_database *database) {
    const char *name = database->source->name;
    tl_error *error = database->error;
    int descriptor = tl_input_whole_file(database->source->input, error);
    struct stat status;
    if (descriptor < 0)
        return false;
    void *image = fstat(descriptor, &status) != 0
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (image == MAP_FAILED)
        return tl_fail(error, "%s: cannot map: %s", name, strerror(errno));
    database->image = image;
    database->size = (size_t)status.st_size;
    unsigned char *bytes = image;
    uint64_t whole_size = stated_size(bytes, database->size);
    if (whole_size > database->size)
        return tl_fail(error,
                       "%s:byte %zu: the database is truncated: it should have %llu bytes; copy it "
                       "again, or let the profiler finish writing",
                       name, database->size, (unsigned long long)whole_size);
    /* SQLite refuses an image that is marked for write-ahead logging. */
    if (mprotect(image, HEADER_BYTES, PROT_READ | PROT_WRITE) == 0)
        bytes[WRITE_VERSION_AT] = bytes[READ_VERSION_AT] = 1;
    return (sqlite3_open_v2(":memory:", &database->connection,
                            SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK &&
            sqlite3_deserialize(database->connection, "main", bytes, status.st_size, status.st_size,
                                SQLITE_DESERIALIZE_READONLY) == SQLITE_OK) ||
           fail_sqlite(database);
}

/* The size of the write-ahead log beside the file, which holds rows that the file lacks. */
static size_t log_size(const char *path) {
    if (!path)
        return 0;
    tl_buffer name = {0};
    tl_put_format(&name, "%s-wal", path);
    struct stat status;
    bool found = stat(tl_buffer_string(&name), &status) == 0;
    tl_buffer_free(&name);
    return found ? (size_t)status.st_size : 0;
}

static bool open_with_log(tl_database *database) {
    const char *path = database->source->path;
    struct stat status;
    database->size = log_size(path) + (stat(path, &status) == 0 ? (size_t)status.st_size : 0);
    tl_buffer name = {0};
    tl_put_format(&name, "%s%s", path[0] == '/' ? "" : "./", path);
    int result = sqlite3_open_v2(tl_buffer_string(&name), &database->connection,
                                 SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    tl_buffer_free(&name);
    return result == SQLITE_OK || fail_sqlite(database);
}

static int spend_work(void *context) {
    tl_database *database = context;
    database->work_left -= database->work_left > 0;
    return !database->work_left;
}

bool tl_database_open(tl_database *database, tl_source *source, tl_error *error) {
    *database = (tl_database){source, error};
    if (!(log_size(source->path) ? open_with_log(database) : open_image(database)))
        return false;
    sqlite3 *connection = database->connection;
    database->work_left = LEAST_CHECKS + database->size / (STEPS_PER_CHECK / STEPS_PER_BYTE);
    sqlite3_progress_handler(connection, STEPS_PER_CHECK, spend_work, database);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    return sqlite3_exec(connection, "PRAGMA cell_size_check = ON; SELECT 1 FROM sqlite_master",
                        NULL, NULL, NULL) == SQLITE_OK ||
           fail_sqlite(database);
}

void tl_database_close(tl_database *database) {
    sqlite3_close(database->connection);
    if (database->image)
        munmap(database->image, database->size);
    *database = (tl_database){0};
}

bool tl_database_has_table(const tl_database *database, const char *table) {
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database->connection,
                       "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE", -1, &statement,
                       NULL);
    sqlite3_bind_text(statement, 1, table, -1, SQLITE_STATIC);
    bool found = sqlite3_step(statement) == SQLITE_ROW;
    sqlite3_finalize(statement);
    return found;
}

bool tl_source_has_table(tl_source *source, tl_text head, const char *table) {
    if (!tl_source_is_database(source, head))
        return false;
    tl_database database;
    tl_error ignored = {0};
    bool found =
        tl_database_open(&database, source, &ignored) && tl_database_has_table(&database, table);
    tl_database_close(&database);
    return found;
}

static bool has_column(sqlite3_stmt *statement, const char *name) {
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        if (tl_text_is_any_case(tl_text_of(sqlite3_column_name(statement, column)), name))
            return true;
    return false;
}

/* The rows come in the order in which they are stored. */
static sqlite3_stmt *prepare(const tl_rows *rows, tl_buffer *query) {
    sqlite3_stmt *statement = NULL;
    tl_put_format(query, " FROM \"%s\" NOT INDEXED", rows->table);
    if (sqlite3_prepare_v2(rows->database->connection, tl_buffer_string(query), -1, &statement,
                           NULL) != SQLITE_OK)
        tl_fail(rows->database->error, "%s:%s: cannot be read: %s; copy or export it again",
                rows->database->source->name, rows->table,
                sqlite3_errmsg(rows->database->connection));
    query->size = 0;
    return statement;
}

tl_rows tl_rows_open(tl_database *database, const char *table, const tl_database_column *columns) {
    tl_error *error = database->error;
    tl_rows rows = {database, table, columns};
    if (error->failed || !tl_database_has_table(database, table))
        return rows;
    tl_buffer query = {0};
    tl_put_string(&query, "SELECT *");
    sqlite3_stmt *everything = prepare(&rows, &query);
    for (const tl_database_column *column = columns; column->name && everything; column++) {
        bool present = has_column(everything, column->name);
        if (!present && column->required)
            tl_fail(error,
                    "%s:%s: there is no column %s; give the database as the profiler wrote it",
                    database->source->name, table, column->name);
        tl_put_string(&query, column == columns ? "SELECT " : ", ");
        if (present)
            tl_put_format(&query, "\"%s\"", column->name);
        else
            tl_put_string(&query, "NULL");
    }
    sqlite3_finalize(everything);
    if (!error->failed)
        rows.statement = prepare(&rows, &query);
    tl_buffer_free(&query);
    return rows;
}

/* Pages that have been read would count as the program's memory. The first has been changed. */
static void release_pages(const tl_database *database) {
    size_t kept = (size_t)sysconf(_SC_PAGESIZE);
    if (database->image && database->size > kept)
        madvise((char *)database->image + kept, database->size - kept, MADV_DONTNEED);
}

bool tl_rows_next(tl_rows *rows) {
    tl_error *error = rows->database->error;
    if (!rows->statement)
        return false;
    int result = error->failed ? SQLITE_DONE : sqlite3_step(rows->statement);
    if (result == SQLITE_ROW) {
        if (++rows->count % ROWS_PER_RELEASE == 0)
            release_pages(rows->database);
        return true;
    }
    tl_source *source = rows->database->source;
    if (result == SQLITE_INTERRUPT)
        tl_fail(error,
                "%s:%s: the view takes far more work than the file's size explains; give the "
                "database as the profiler wrote it",
                source->name, rows->table);
    else if (result != SQLITE_DONE)
        tl_note_fault(&source->faults, TL_FAULT_GARBLED, 1, 0, "%s after row %llu: %s", rows->table,
                      (unsigned long long)rows->count, sqlite3_errmsg(rows->database->connection));
    sqlite3_finalize(rows->statement);
    rows->statement = NULL;
    return false;
}

tl_text tl_row_text(const tl_rows *rows, int column) {
    const char *text = (const char *)sqlite3_column_text(rows->statement, column);
    return text ? (tl_text){text, (size_t)sqlite3_column_bytes(rows->statement, column)}
                : TL_ABSENT;
}

int64_t tl_row_integer(const tl_rows *rows, int column) {
    sqlite3_value *value = sqlite3_column_value(rows->statement, column);
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
    case SQLITE_FLOAT: return sqlite3_value_int64(value);
    case SQLITE_TEXT: return tl_value_integer(tl_row_text(rows, column), TL_MISSING);
    default: return TL_MISSING;
    }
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
