/* The sheet of lines that a Markdown summary begins with. */
#ifndef TL_REPORT_NOTES_H
#define TL_REPORT_NOTES_H

#include "table/sheet.h"

/* Adds a line, and empties the buffer. */
void tl_notes_add(tl_sheet *notes, tl_buffer *line);

#endif
