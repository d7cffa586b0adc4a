#include "render/headline.h"
#include "render/html/sections.h"
#include "render/spell.h"
#include "render/warnings.h"

enum { MOST_WARNINGS = 20, MOST_SENTENCES = 20, OPEN_FINDINGS = 2, LONGEST_SENTENCE = 2000 };

/* Appends `text` between two pieces of markup, and empties it. Nothing, if it is empty. */
static void put_element(tl_buffer *html, const char *open, tl_buffer *text, const char *close) {
    if (!text->size)
        return;
    tl_put_string(html, open);
    tl_put_markup_text(html, tl_buffer_text(text), LONGEST_SENTENCE);
    tl_put_string(html, close);
    text->size = 0;
}

static void put_tile(tl_buffer *html, const char *label, tl_buffer *figure) {
    tl_put_format(html, "<div><dt>%s</dt>", label);
    put_element(html, "<dd>", figure, "</dd>");
    tl_put_string(html, "</div>");
}

static void put_split(tl_buffer *html, const char *title, const tl_time_split *split,
                      tl_buffer *text) {
    tl_put_string(html, "<dl class=\"figures\">");
    tl_put_duration(text, split->total_us);
    put_tile(html, title, text);
    for (size_t part = 0; part < TL_PART_COUNT && split->total_us > 0; part++) {
        if (isnan(split->time_us[part]))
            continue;
        tl_put_format(text, "%.1f%%", 100 * split->time_us[part] / split->total_us);
        put_tile(html, tl_time_part_names[part], text);
    }
    tl_put_string(html, "</dl>\n");
}

/* Without a summary, only for a single block: several may be of different traces. */
static void put_figures(tl_buffer *html, const tl_book *book, tl_buffer *text) {
    tl_headline headline = tl_headline_of(book);
    if (headline.summary) {
        put_split(html, headline.title, &headline.split, text);
        tl_put_steps_note(text, &headline);
        tl_put_char(text, ' ');
        tl_put_gpus_note(text, &headline);
        tl_buffer more = {0};
        tl_put_efficiency_note(&more, book, &headline);
        tl_put_format(text, " %s", tl_buffer_string(&more));
        put_element(html, "<p>", text, "</p>\n");
        tl_buffer_free(&more);
        return;
    }
    tl_breakdown breakdown = tl_breakdown_of(book);
    if (breakdown.blocks.count == 1 && breakdown.blocks.items->total_us > 0)
        put_split(html, "GPU time", breakdown.blocks.items, text);
    tl_breakdown_free(&breakdown);
}

static void put_warnings(tl_buffer *html, const tl_facts *facts, const tl_sheet *source,
                         tl_buffer *text) {
    tl_arena arena = {0};
    tl_words sentences = tl_warning_sentences(facts, source, MOST_WARNINGS, &arena);
    TL_EACH(sentence, sentences) {
        tl_put_string(text, *sentence);
        put_element(html, "<p class=\"warning\"><b>Warning:</b> ", text, "</p>\n");
    }
    TL_RELEASE(sentences);
    tl_arena_free(&arena);
}

static void put_finding(tl_buffer *html, const tl_sheet *findings, size_t row, tl_buffer *text) {
    static const struct {
        tl_role role;
        const char *open, *close;
    } parts[] = {
        {TL_IS_EVIDENCE, "<p>", "</p>"},
        {TL_IS_REMEDY, "<p><b>Try:</b> ", "</p>"},
        {TL_IS_COMMAND, "<pre>", "</pre>"},
    };
    tl_put_format(html, "<li><details%s><summary>", row < OPEN_FINDINGS ? " open" : "");
    tl_put_cell(text, tl_cell_of(findings, row, TL_IS_NAME));
    put_element(html, "", text, " ");
    double impact = tl_number_of(findings, row, TL_IS_SHARE, TL_PERCENT);
    if (!isnan(impact))
        tl_put_format(html, "<span class=\"badge\">impact %.1f%%</span>", impact);
    tl_put_string(html, "</summary>");
    for (size_t i = 0; i < TL_COUNT_OF(parts); i++) {
        tl_put_cell(text, tl_cell_of(findings, row, parts[i].role));
        put_element(html, parts[i].open, text, parts[i].close);
    }
    tl_put_string(html, "</details></li>\n");
}

void tl_put_html_summary(tl_buffer *html, const tl_book *book, const tl_sheet *source) {
    tl_buffer text = {0};
    put_figures(html, book, &text);
    const tl_sheet *answer = tl_answer_of(book);
    if (answer && answer->row_count) {
        tl_put_string(html, "<section id=\"answer\"><h2>Summary</h2>\n");
        for (size_t row = 0; row < TL_MIN(answer->row_count, MOST_SENTENCES); row++) {
            tl_put_cell(&text, tl_sheet_get(answer, row, 0));
            put_element(html, "<p>", &text, "</p>\n");
        }
        tl_put_string(html, "</section>\n");
    }
    put_warnings(html, &book->facts, source, &text);
    tl_buffer_free(&text);
}

bool tl_put_html_findings(tl_buffer *html, const tl_book *book) {
    const tl_sheet *findings = tl_findings_of(book);
    if (!findings)
        return false;
    tl_buffer text = {0};
    tl_put_string(html, "<section id=\"findings\" class=\"half\"><h2>Findings</h2><ol>\n");
    for (size_t row = 0; row < TL_MIN(findings->row_count, TL_FINDINGS_ON_PAGE); row++)
        put_finding(html, findings, row, &text);
    tl_put_string(html, "</ol></section>\n");
    tl_buffer_free(&text);
    return true;
}
