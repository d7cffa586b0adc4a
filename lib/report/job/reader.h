/* Fills a book as table/book.h does, but makes one report of the sources of a job.
 *
 * Their findings become one list. Their digests (comm/digest.h) never reach the book: if they are
 * of several ranks, it gets the answer, the spread and the collectives in their place. */
#ifndef TL_REPORT_JOB_READER_H
#define TL_REPORT_JOB_READER_H

#include "table/book.h"
#include "table/field.h"

typedef struct tl_job_reader tl_job_reader;

tl_job_reader *tl_job_reader_open(tl_book *book);
tl_sink tl_job_reader_sink(tl_job_reader *reader);

/* Finishes the book, unless `error` holds a failure. */
void tl_job_reader_close(tl_job_reader *reader, tl_error *error);

/* Whether a sheet is so short that a job of any size has it for every rank. */
bool tl_is_brief_sheet(tl_text name);

/* For the manual. */
extern const tl_sheet_def *const tl_job_sheets[];

/* The names of the sheets that a report begins with. */
extern const char *const tl_leading_sheets[];

#endif
