#include "render/terminal/prose.h"

#include "base/ranges.h"
#include "render/overview.h"
#include "table/source.h"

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

/* A warning, and the other ranks that have one with its cause. */
typedef struct {
    const tl_fact *first;
    tl_indices other_ranks;
} repeated_warning;

void tl_show_warnings(tl_screen *screen, const tl_facts *facts, const tl_sheet *source,
                      size_t most) {
    enum { MOST_RUNS = 6 };
    TL_VECTOR(repeated_warning) warnings = {0};
    tl_strings causes = {0};
    tl_indices place_of_cause = {0};
    for (int of_job = 1; of_job >= 0; of_job--) {
        TL_EACH(fact, *facts) {
            if (fact->kind != TL_FACT_WARNING || tl_is_job_warning(fact) != of_job)
                continue;
            tl_text cause = tl_tag_find(fact->tags, "cause");
            tl_id id = tl_intern(&causes, cause.size ? cause : fact->tags);
            if (id == place_of_cause.count)
                TL_PUSH(place_of_cause, (uint32_t)warnings.count);
            uint32_t place = place_of_cause.items[id];
            if (place < warnings.count && warnings.items[place].first->rank != fact->rank)
                TL_PUSH(warnings.items[place].other_ranks, fact->rank);
            else
                TL_PUSH(warnings, (repeated_warning){fact});
        }
    }
    if (warnings.count && most)
        tl_screen_gap(screen);
    for (size_t i = 0; i < TL_MIN(warnings.count, most); i++) {
        tl_indices *ranks = &warnings.items[i].other_ranks;
        tl_put_source_warning(&screen->text, source, warnings.items[i].first);
        tl_sort_distinct(ranks);
        if (ranks->count) {
            tl_put_format(&screen->text, " (also rank%s ", ranks->count > 1 ? "s" : "");
            tl_put_ranges(&screen->text, ranks, MOST_RUNS);
            tl_put_char(&screen->text, ')');
        }
        tl_screen_paragraph(screen, "warning: ", TL_INK_WARNING);
    }
    if (warnings.count > most)
        tl_put_format(&screen->text, "and %zu more, which the full report lists",
                      warnings.count - most);
    tl_screen_paragraph(screen, "", TL_INK_WARNING);
    TL_EACH(warning, warnings)
        TL_RELEASE(warning->other_ranks);
    TL_RELEASE(warnings);
    TL_RELEASE(place_of_cause);
    tl_strings_free(&causes);
}
