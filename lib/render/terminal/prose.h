/* The parts of a report that are sentences, not tables. */
#ifndef TL_RENDER_TERMINAL_PROSE_H
#define TL_RENDER_TERMINAL_PROSE_H

#include "render/terminal/screen.h"
#include "table/book.h"

/* A sheet for which tl_is_answer() holds. */
void tl_show_answer(tl_screen *screen, const tl_sheet *answer);

/* Neither wrapped nor cut, so that it can be pasted. */
void tl_show_command(tl_screen *screen, tl_text command);

/* The first `rows` rows of the sheet "findings". If `brief`, each has only its remedy. */
void tl_show_findings(tl_screen *screen, const tl_sheet *findings, size_t rows, bool brief);

/* The first `most` warnings. `source` is as for tl_put_source_warning(). */
void tl_show_warnings(tl_screen *screen, const tl_facts *facts, const tl_sheet *source,
                      size_t most);

#endif
