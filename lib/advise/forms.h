/* The forms in which advice is written, beside its sheets. `warnings` holds #warning lines. */
#ifndef TL_ADVISE_FORMS_H
#define TL_ADVISE_FORMS_H

#include "advise/advice.h"
#include "render/terminal/screen.h"

/* analysis.md. Programs read its headings, labels and markers. */
void tl_put_analysis(tl_buffer *page, tl_advice *advice, const tl_facts *warnings);

/* One object. */
void tl_put_advice_json(tl_buffer *json, tl_advice *advice, const tl_facts *warnings);

/* A ranked list of the best `most` findings; then the evidence of as many of them as keep it all
 * within `height` lines. */
void tl_show_advice(tl_screen *screen, tl_advice *advice, const tl_facts *warnings, size_t most,
                    size_t height);

/* warnings.c. Appends #warning lines: reasons to doubt the findings, beyond those that the trace
 * carries. */
void tl_put_advice_warnings(tl_buffer *lines, tl_advice *advice);

#endif
