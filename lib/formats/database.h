/* A profiler's SQLite database, opened read-only. The file is never locked or changed, and its
 * views get only so much work. */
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

/* A view counts as a table too. */
bool tl_database_has_table(const tl_database *database, const char *table);
bool tl_database_has_view(const tl_database *database, const char *view);

/* Mapped pages that have been read count as memory. This lets them go; they stay readable. */
void tl_database_release_pages(const tl_database *database);

#endif
