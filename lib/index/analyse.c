#include "index/analyse.h"

#include "index/rows.h"
#include "report/layout.h"

/* The message without the file's name, which the index gives beside it. */
static void shorten_reason(const char *path, tl_error *refusal) {
    tl_error whole = *refusal;
    tl_text reason = tl_text_of(whole.text);
    if (tl_text_starts(reason, path))
        reason = tl_text_trim(tl_text_after(reason, strlen(path) + 1));
    *refusal = (tl_error){0};
    tl_fail(refusal, "%.*s", TL_SPELL(reason));
}

void tl_index_analyse(const char *path, tl_book *book, tl_error *refusal) {
    tl_report_settings settings = tl_report_defaults();
    settings.kernel_summary = true;
    tl_print_warnings(false);
    tl_read_book(book, (tl_words){&path, 1}, settings, NULL, refusal);
    tl_print_warnings(true);
    if (refusal->failed)
        shorten_reason(path, refusal);
    else if (!tl_index_suits(book))
        tl_fail(refusal, "it has none of the sheets of a performance report");
}
