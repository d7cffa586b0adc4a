#include "compare/comment.h"

#include "diff/answer.h"
#include "render/markdown.h"
#include "stream/escape.h"

/* A part has moved if it changed by 1 / LEAST_SHARE of the step. */
enum { LEAST_SHARE = 1000 };

/* In a block of code no name can be markup, a link or a mention. */
static void put_code(tl_buffer *page, tl_text lines) {
    for (tl_text line; tl_text_split(&lines, '\n', &line) && line.size;)
        tl_put_format(page, "    %.*s\n", TL_SPELL(line));
    tl_put_char(page, '\n');
}

static void put_row(tl_buffer *page, const tl_part_change *part) {
    tl_put_string(page, "| ");
    tl_put_markdown(page, part->name);
    for (size_t side = 0; side < TL_SIDES; side++) {
        tl_put_string(page, " | ");
        tl_put_duration_ns(page, (double)part->time_ns[side], TL_TWO_DECIMALS);
    }
    tl_put_string(page, " | ");
    tl_put_growth(page, (double)part->time_ns[0], (double)part->time_ns[1]);
    tl_put_string(page, " |\n");
}

static void put_if_moved(tl_buffer *page, const tl_run_change *change, const tl_part_change *part) {
    if (llabs(tl_delta_ns(part)) > change->total.time_ns[0] / LEAST_SHARE)
        put_row(page, part);
}

static void put_change(tl_buffer *page, const tl_run_change *change) {
    tl_put_string(page, change->per_step ? "| Per step" : "| Whole run");
    for (size_t side = 0; side < TL_SIDES; side++) {
        tl_put_string(page, " | ");
        tl_put_markdown(page, tl_text_of(change->labels[side]));
    }
    tl_put_string(page, " | Change |\n|---|--:|--:|--:|\n");
    if (change->total.time_ns[0] && change->total.time_ns[1])
        put_row(page, &change->total);
    TL_EACH(work, change->works)
        put_if_moved(page, change, work);
    put_if_moved(page, change, &change->idle);
    const tl_part_change *worst = tl_worst_op(change, TL_ABSENT, TL_ABSENT);
    tl_put_string(page, worst ? "\nThe op that grew most:\n\n    " : "\nNo op grew.\n\n");
    if (!worst)
        return;
    tl_buffer name = {0};
    tl_put_short_name(&name, worst->name);
    tl_put_escaped(page, tl_buffer_text(&name));
    tl_put_char(page, ' ');
    tl_put_growth(page, (double)worst->time_ns[0], (double)worst->time_ns[1]);
    tl_put_string(page, "\n\n");
    tl_buffer_free(&name);
}

void tl_put_comment(tl_buffer *page, const tl_saved_reports *reports, const tl_figures *figures,
                    const tl_verdict *verdict) {
    tl_put_format(page, "### GPU time%s\n\n",
                  !verdict                  ? ""
                  : verdict->refusal.failed ? ": cannot judge"
                  : verdict->breaches       ? ": FAIL"
                                            : ": ok");
    if (verdict && verdict->lines.size)
        put_code(page, tl_buffer_text(&verdict->lines));
    tl_buffer notes = {0};
    if (verdict && verdict->refusal.failed) {
        tl_put_escaped(&notes, tl_text_of(verdict->refusal.text));
    } else if (!verdict) {
        tl_error refusal = {0};
        tl_check_comparable(reports, figures, &refusal);
        tl_put_escaped(&notes, tl_text_of(refusal.text));
    }
    if (notes.size)
        put_code(page, tl_buffer_text(&notes));
    tl_buffer_free(&notes);
    /* Figures that the gate refused would only mislead. */
    for (size_t variant = reports->baseline_count;
         variant < reports->count && (!verdict || verdict->lines.size); variant++) {
        tl_run_change change = tl_change_to(figures, reports, variant);
        put_change(page, &change);
        tl_run_change_free(&change);
    }
}
