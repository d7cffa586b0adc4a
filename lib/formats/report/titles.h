/* The spelling of the titles by which programs find a report's columns, for headers whose case a
 * user or a spreadsheet has changed. */
#ifndef TL_FORMATS_REPORT_TITLES_H
#define TL_FORMATS_REPORT_TITLES_H

#include "base/buffer.h"

/* Whether the text is this title, in any case and with blanks or underscores between its words. */
bool tl_is_title(tl_text text, const char *title);

/* Sheets that spell their titles alike. One family has "name" and "Count", another "Name" and
 * "count". */
typedef struct tl_title_family tl_title_family;

/* The family that a title shows its sheet to be of; or NULL. */
const tl_title_family *tl_title_family_of(tl_text title);

/* Gives a title its usual case, if the family has it. `family` may be NULL. */
void tl_respell_title(const tl_title_family *family, tl_buffer *title);

#endif
