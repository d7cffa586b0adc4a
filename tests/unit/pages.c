/* Reading a table's pages gives what SQLite gives, whatever the schema, the values or the damage.
 */
#include <sqlite3.h>

#include "check.h"
#include "pages_oracle.h"

#define TABLE "CREATE TABLE t(a INTEGER, skipped, b TEXT, c);"
/* Integers of every width and sign, and texts that may be numbers. */
#define FILL                                                                                       \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) "               \
    "INSERT INTO t(a, skipped, b, c) SELECT (1 - i % 2 * 2) * ((1 << i % 63) + i % 3 - 1), 0.5, "  \
    "substr('12 and some words', 1, i % 17), nullif(i % 4, 3) FROM n;"

enum { ROWS = 300 };

static const tl_database_column columns[] = {{"c"}, {"absent"}, {"a"}, {"B"}, {0}};

static const struct {
    const char *script;
    size_t walked;
} cases[] = {
    {TABLE FILL, ROWS},
    {"PRAGMA page_size = 65536;" TABLE FILL, ROWS},
    {TABLE FILL "CREATE INDEX covering ON t(b, a, c); DELETE FROM t WHERE rowid % 3 = 0", 200},
    {TABLE FILL "UPDATE t SET c = 1.5 WHERE rowid = 101", 100},
    {TABLE FILL "UPDATE t SET c = x'31' WHERE rowid = 101", 100},
    {TABLE FILL "UPDATE t SET b = hex(zeroblob(999)) WHERE rowid = 1", 0},
    {TABLE FILL "ALTER TABLE t ADD absent DEFAULT 7", 0},
    {"PRAGMA encoding = 'UTF-16';" TABLE FILL, 0},
    {"CREATE TABLE t(a INTEGER, skipped, b TEXT, c REAL);" FILL, 0},
    {"CREATE TABLE t(absent INTEGER PRIMARY KEY, a, skipped, b, c);" FILL, 0},
    {"CREATE TABLE t(computed AS (1), a, skipped, b, c);" FILL, 0},
    {"CREATE TABLE t(a, skipped, b, c, k PRIMARY KEY DEFAULT (random())) WITHOUT ROWID;" FILL, 0},
    {TABLE FILL "ALTER TABLE t RENAME TO u; CREATE VIEW t AS SELECT * FROM u", 0},
    {TABLE, 0},
};

static tl_buffer database_of(const char *script) {
    sqlite3 *connection;
    sqlite3_int64 size;
    sqlite3_open(":memory:", &connection);
    sqlite3_exec(connection, "PRAGMA page_size = 512", NULL, NULL, NULL);
    CHECK(sqlite3_exec(connection, script, NULL, NULL, NULL) == SQLITE_OK);
    unsigned char *image = sqlite3_serialize(connection, "main", &size, 0);
    tl_buffer bytes = {0};
    tl_put(&bytes, (tl_text){(char *)image, (size_t)size});
    sqlite3_free(image);
    sqlite3_close(connection);
    return bytes;
}

int main(void) {
    size_t walked;
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++) {
        tl_buffer bytes = database_of(cases[i].script);
        if (!CHECK(pages_agree(tl_buffer_text(&bytes), "t", columns, &walked) &&
                   walked == cases[i].walked))
            fprintf(stderr, "    case %zu: %zu rows from pages\n", i, walked);
        tl_buffer_free(&bytes);
    }
    tl_buffer bytes = database_of(TABLE FILL);
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        /* Half of the damage is to the header of a page. */
        size_t at = next_random(&seed) % bytes.size & (i % 2 ? SIZE_MAX : ~(size_t)0x1F0);
        char sound = bytes.data[at];
        bytes.data[at] = (char)(next_random(&seed) >> (i % 3 ? 56 : 60));
        if (!CHECK(pages_agree(tl_buffer_text(&bytes), "t", columns, &walked)))
            fprintf(stderr, "    byte %zu is %d\n", at, bytes.data[at]);
        bytes.data[at] = sound;
    }
    tl_buffer_free(&bytes);
    return check_status();
}
