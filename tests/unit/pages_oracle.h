/* Holds the rows that are read from a table's pages against those that SQLite gives. */
#ifndef TL_TESTS_PAGES_ORACLE_H
#define TL_TESTS_PAGES_ORACLE_H

#include "formats/database.h"

/* Spells every value both ways, and then the damage. Returns how many rows came from pages. */
static inline size_t spell_table(tl_text bytes, const char *table,
                                 const tl_database_column *columns, bool only_queries,
                                 tl_buffer *spelled) {
    tl_input input;
    tl_input_from_memory(&input, bytes, 0);
    tl_source source = {.name = "memory", .input = &input};
    tl_error error = {0};
    tl_database database;
    size_t walked = 0;
    if (tl_source_is_database(&source, bytes) && tl_database_open(&database, &source, &error)) {
        database.only_queries = only_queries;
        TL_EACH_ROW(rows, &database, table, columns) {
            walked += rows.walked != NULL;
            for (int column = 0; columns[column].name; column++) {
                tl_put_integer(spelled, tl_row_integer(&rows, column));
                tl_text text = tl_row_text(&rows, column);
                tl_put_char(spelled, text.data ? '=' : '-');
                tl_put(spelled, text);
            }
        }
    }
    if (tl_source_is_database(&source, bytes))
        tl_database_close(&database);
    tl_put_format(spelled, "%d %.*s", error.failed,
                  TL_SPELL(source.faults.warnings[TL_FAULT_GARBLED].detail));
    tl_faults_free(&source.faults);
    tl_input_close(&input);
    return walked;
}

static inline bool pages_agree(tl_text bytes, const char *table, const tl_database_column *columns,
                               size_t *walked) {
    tl_buffer fast = {0};
    tl_buffer plain = {0};
    *walked = spell_table(bytes, table, columns, false, &fast);
    spell_table(bytes, table, columns, true, &plain);
    bool agree = tl_text_equal(tl_buffer_text(&fast), tl_buffer_text(&plain));
    tl_buffer_free(&fast);
    tl_buffer_free(&plain);
    return agree;
}

#endif
