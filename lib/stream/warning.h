/* Warnings: reasons to distrust a result. The stage that finds one prints it, once, and writes it
 * as a #warning line, which later stages carry into the final report. */
#ifndef TL_STREAM_WARNING_H
#define TL_STREAM_WARNING_H

#include "stream/fact.h"

/* A row of a table of warnings. The table of those about a trace itself is in stream/fault.h. */
typedef struct {
    const char *code;   /* one word, for scripts */
    const char *cause;  /* what is wrong */
    const char *unit;   /* what the count counts, in the singular; NULL for no count */
    const char *remedy; /* what to do */
} tl_warning_type;

/* Repeats are counted, not repeated. */
typedef struct {
    const tl_warning_type *type;
    int64_t count;
    int64_t time_ns; /* the time affected, or 0 */
    tl_text detail;  /* such as the first case; may be absent */
} tl_warning;

/* Appends the #warning line. */
void tl_put_warning(tl_buffer *buffer, uint32_t rank, const tl_warning *warning);

/* Appends the line and prints it on standard error, as being about `file`, which may be absent. */
void tl_warn(tl_buffer *buffer, uint32_t rank, tl_text file, const tl_warning *warning);

/* Turns that printing off or on for the whole process, for a program that shows or keeps the
 * warnings itself. Call it while no other thread runs. */
void tl_print_warnings(bool wanted);

/* Appends the tags of a #warning line as a sentence: "cause (count, time; detail); remedy". */
void tl_put_warning_sentence(tl_buffer *buffer, tl_text tags);

#endif
