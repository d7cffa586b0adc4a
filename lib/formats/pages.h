/* The rows of an SQLite table, read straight from its pages at a tenth of the cost of a query.
 *
 * This is a fast path. It stops before the first row or page that is anything but plain and sound,
 * and leaves the rest of the table, and every judgement of damage, to SQLite.
 * The format is that of https://www.sqlite.org/fileformat2.html. */
#ifndef TL_FORMATS_PAGES_H
#define TL_FORMATS_PAGES_H

#include "base/number.h"

enum { TL_PAGES_DEEPEST = 16, TL_PAGES_MOST_COLUMNS = 64 };

/* NULL is TL_MISSING with an absent text. A text is TL_MISSING too. */
typedef struct {
    int64_t integer;
    tl_text text;
    bool is_integer;
} tl_stored_value;

/* Set the members up to `places`, and leave the rest zero. Nothing needs freeing. */
typedef struct {
    const unsigned char *image; /* it holds `page_count` pages */
    size_t page_size, usable_size;
    uint32_t page_count, root;
    size_t count;                          /* of the columns to give */
    uint8_t places[TL_PAGES_MOST_COLUMNS]; /* of each in a stored row, from 1; 0 gives NULL */
    /* Private. */
    struct tl_open_page {
        const unsigned char *bytes;
        size_t cell_count, next;
    } path[TL_PAGES_DEEPEST];
    size_t depth, stored_count;
    uint32_t visited;
} tl_page_walk;

typedef enum { TL_PAGES_ROW, TL_PAGES_END, TL_PAGES_DECLINED } tl_page_step;

/* Sets `count` values, whose texts lie in the image. After anything but a row, the walk is over. */
tl_page_step tl_pages_next(tl_page_walk *walk, tl_stored_value *values);

#endif
