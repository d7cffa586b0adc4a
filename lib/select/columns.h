/* Chosen fields and tags of event lines, as plain columns with tabs between them. */
#ifndef TL_SELECT_COLUMNS_H
#define TL_SELECT_COLUMNS_H

#include "stream/event.h"

typedef struct {
    TL_VECTOR(struct tl_plain_column) columns;
    tl_buffer scratch;
    tl_arena arena;
} tl_plain_columns;

/* `list` has commas between the names. Free the columns even on failure. */
bool tl_plain_columns_parse(tl_plain_columns *plain, const char *list, tl_error *error);
void tl_plain_columns_free(tl_plain_columns *plain);

/* Each appends a line. A tag that an event lacks gives an empty column. */
void tl_put_plain_header(tl_buffer *buffer, const tl_plain_columns *plain);
void tl_put_plain_row(tl_buffer *buffer, tl_plain_columns *plain, tl_text line,
                      const tl_event *event);

#endif
