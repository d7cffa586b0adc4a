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

static bool finds(const tl_database *database, const char *query, const char *name) {
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database->connection, query, -1, &statement, NULL);
    sqlite3_bind_text(statement, 1, name, -1, SQLITE_STATIC);
    bool found = sqlite3_step(statement) == SQLITE_ROW;
    sqlite3_finalize(statement);
    return found;
}

#define NAMED "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE"

bool tl_database_has_table(const tl_database *database, const char *table) {
    return finds(database, NAMED, table);
}

bool tl_database_has_view(const tl_database *database, const char *view) {
    return finds(database, NAMED " AND type = 'view'", view);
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

/* The first page has been changed. */
void tl_database_release_pages(const tl_database *database) {
    size_t kept = (size_t)sysconf(_SC_PAGESIZE);
    if (database->image && database->size > kept)
        tl_discard((char *)database->image + kept, database->size - kept);
}
