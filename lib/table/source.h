/* What a book's facts say of its source: the file, the GPUs, the roofline's basis, and warnings. */
#ifndef TL_TABLE_SOURCE_H
#define TL_TABLE_SOURCE_H

#include "table/book.h"

/* The first worksheet of a workbook that has one for a person to read. It is no sheet, and reading
 * the workbook passes over it. */
#define TL_OVERVIEW "Overview"

/* The rows of the sheet "source" that come from facts. The table ends with zeros. */
typedef struct {
    tl_fact_kind kind;
    const char *key, *item;
    bool is_counted;   /* each fact is one GPU */
    bool is_read_back; /* it becomes a fact again when a saved report is read */
} tl_source_item;

extern const tl_source_item tl_source_items[];

/* A new sheet named "source", with the columns item, value, count, time ms and remedy. An item is
 * "file" (without its folder), "format", "GPU", "warning" and so on. Where the facts are of several
 * ranks, a last column gives the rank of each warning. */
tl_sheet *tl_source_sheet(const tl_facts *facts);

/* A cell of the first row for an item in that sheet; empty if there is none. */
tl_cell tl_source_cell(const tl_sheet *source, const char *item, const char *title);

/* Appends the values of an item in that sheet, briefly: of more than two values only the first.
 * False if there is none. */
bool tl_put_source_item(tl_buffer *buffer, const tl_sheet *source, const char *item);

/* Appends one line on the format, the GPUs and the roofline's basis; it may be empty. */
void tl_put_source_line(tl_buffer *buffer, const tl_sheet *source);

/* Whether a #warning fact is about a job as a whole, and no single rank. */
bool tl_is_job_warning(const tl_fact *warning);

/* Appends a #warning fact as a sentence, with its rank if the facts are of several. `source` may
 * be NULL if they are known to be of one. */
void tl_put_source_warning(tl_buffer *buffer, const tl_sheet *source, const tl_fact *warning);

#endif
