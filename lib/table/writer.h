/* The one driver that chooses sheets, has them made, and writes them as a source. */
#ifndef TL_TABLE_WRITER_H
#define TL_TABLE_WRITER_H

#include "table/book.h"
#include "table/field.h"

typedef struct {
    tl_words patterns; /* of --sheet; none means the usual sheets */
    tl_output *output;
    tl_error *error;          /* once it holds a failure, no sheet is wanted or written */
    int64_t top;              /* the most rows of a ranked sheet; negative for all */
    unsigned features;        /* see tl_sheet_def.needs */
    bool patterns_give_order; /* else sheets come in the order of their list */
    tl_book *book;      /* if not NULL, it takes the facts and sheets in place of the output */
    const char *layout; /* the one at work, for messages */
    /* Private. */
    tl_strings names;
    TL_VECTOR(struct tl_offer) offers; /* by the id of the name */
} tl_writer;

/* A usage error if a pattern fits none of the sheets, for programs that know so before reading. */
bool tl_check_sheet_names(tl_words patterns, const tl_sheet_def *const *defs, tl_error *error);

/* Begins a source. `facts` may be NULL; more may be put in the output until the end. */
void tl_writer_begin(tl_writer *writer, uint32_t rank, const tl_facts *facts);

/* Makes and adds those of the sheets that are wanted. */
void tl_writer_run(tl_writer *writer, const tl_sheet_def *const *defs, void *context);

/* Says which patterns found no rows, or fails if one fits no sheet that was offered. Ends the
 * source, after which the writer holds no memory and may begin another. */
bool tl_writer_end(tl_writer *writer);

/* Whether the sheet would be made. It may be asked at any time. */
bool tl_writer_wants(const tl_writer *writer, const tl_sheet_def *def);

/* The steps of tl_writer_run(). Offer even a sheet that will be empty, so that a misspelt name can
 * be told from it; the answer is whether it is wanted. */
bool tl_writer_offer(tl_writer *writer, const tl_sheet_def *def);

/* Writes and frees a sheet, which may be NULL. A second one of its name is a usage error. */
void tl_writer_add(tl_writer *writer, const tl_sheet_def *def, tl_sheet *sheet);

/* Writes a long sheet to the output a batch at a time, so that it is never whole in memory. Its
 * rows are the groups, or the items if that is NULL. A `make` that calls this returns NULL. */
void tl_writer_stream(tl_writer *writer, const tl_sheet_def *def, const tl_items *items,
                      const tl_groups *groups);

/* Whether every sheet that --sheet names has been offered, so that the rest need not be found. */
bool tl_writer_is_complete(const tl_writer *writer);

#endif
