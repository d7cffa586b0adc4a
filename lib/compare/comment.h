/* A comparison as a short comment for a pull request, in GitHub's Markdown. */
#ifndef TL_COMPARE_COMMENT_H
#define TL_COMPARE_COMMENT_H

#include "compare/gate.h"

/* The verdict, which is NULL if there are no rules, the parts that moved and the worst op. */
void tl_put_comment(tl_buffer *page, const tl_saved_reports *reports, const tl_figures *figures,
                    const tl_verdict *verdict);

#endif
