#include "render/terminal/prose.h"

#include "render/overview.h"
#include "render/warnings.h"

void tl_show_answer(tl_screen *screen, const tl_sheet *answer) {
    tl_screen_gap(screen);
    for (size_t row = 0; row < answer->row_count; row++) {
        tl_put_cell(&screen->text, tl_sheet_get(answer, row, 0));
        tl_screen_paragraph(screen, "", TL_INK_PLAIN);
    }
}

void tl_show_command(tl_screen *screen, tl_text command) {
    tl_put_string(&screen->text, "    $ ");
    tl_put(&screen->text, command);
    tl_screen_field(screen, 0, TL_FIT_OVERFLOW, TL_INK_FAINT);
    tl_screen_end_line(screen);
}

static void show_finding(tl_screen *screen, const tl_sheet *findings, size_t row, bool brief) {
    tl_buffer number = {0};
    tl_put_format(&number, "%2zu. ", row + 1);
    tl_put_cell(&screen->text, tl_cell_of(findings, row, TL_IS_NAME));
    double impact = tl_number_of(findings, row, TL_IS_SHARE, TL_PERCENT);
    if (!isnan(impact))
        tl_put_format(&screen->text, " (impact %.1f%%)", impact);
    tl_screen_paragraph(screen, tl_buffer_string(&number), brief ? TL_INK_PLAIN : TL_INK_BOLD);
    tl_buffer_free(&number);
    if (!brief) {
        tl_put_cell(&screen->text, tl_cell_of(findings, row, TL_IS_EVIDENCE));
        tl_screen_paragraph(screen, "    ", TL_INK_PLAIN);
    }
    tl_put_cell(&screen->text, tl_cell_of(findings, row, TL_IS_REMEDY));
    tl_screen_paragraph(screen, "    Try: ", brief ? TL_INK_FAINT : TL_INK_PLAIN);
    tl_text command = tl_cell_text(tl_cell_of(findings, row, TL_IS_COMMAND));
    if (!brief && command.size)
        tl_show_command(screen, command);
}

void tl_show_findings(tl_screen *screen, const tl_sheet *findings, size_t rows, bool brief) {
    tl_screen_gap(screen);
    tl_put_string(&screen->text, "findings");
    if (rows < findings->row_count)
        tl_put_format(&screen->text, " (%zu of %zu)", rows, findings->row_count);
    tl_screen_paragraph(screen, "", TL_INK_BOLD);
    for (size_t row = 0; row < TL_MIN(rows, findings->row_count); row++)
        show_finding(screen, findings, row, brief);
}

void tl_show_warnings(tl_screen *screen, const tl_facts *facts, const tl_sheet *source,
                      size_t most) {
    tl_arena arena = {0};
    tl_words sentences = tl_warning_sentences(facts, source, most, &arena);
    if (sentences.count)
        tl_screen_gap(screen);
    for (size_t i = 0; i < sentences.count; i++) {
        tl_put_string(&screen->text, sentences.items[i]);
        tl_screen_paragraph(screen, i < most ? "warning: " : "", TL_INK_WARNING);
    }
    TL_RELEASE(sentences);
    tl_arena_free(&arena);
}
