/* The advice as a short ranked list, for a terminal. */
#include "advise/forms.h"
#include "advise/tables.h"
#include "advise/words.h"
#include "render/terminal/prose.h"

/* The lines that the closing note and the shell's prompt take. */
enum { CLOSING_LINES = 4 };

typedef struct {
    tl_screen *screen;
    tl_advice *advice;
    size_t start; /* of this source's lines in the screen's buffer */
    size_t height;
} listing;

/* Takes back what was printed since `mark` if the list has become too tall. */
static bool fits(listing *list, size_t mark) {
    tl_buffer *buffer = &list->screen->output.buffer;
    size_t lines = CLOSING_LINES;
    for (size_t at = list->start; list->height != SIZE_MAX && at < buffer->size; at++)
        lines += buffer->data[at] == '\n';
    buffer->size = lines > list->height ? mark : buffer->size;
    return lines <= list->height;
}

static void show_head(listing *list) {
    tl_advice *advice = list->advice;
    const tl_evidence *seen = &advice->seen;
    tl_buffer *text = &list->screen->text;
    const tl_budget *times = &seen->budget;
    const struct {
        const char *name;
        int64_t time_ns;
    } parts[] = {{"compute", times->compute_ns},
                 {"communication", times->exposed_comm_ns},
                 {"copies", times->exposed_copy_ns},
                 {"idle", times->idle_ns}};
    tl_screen_gap(list->screen);
    tl_put(text, tl_shared_name(tl_facts_file(&seen->trace->facts, &advice->arena)));
    if (advice->causes && !seen->account->has_idle)
        tl_put_format(text, ": a selection, with %s of GPU time",
                      tl_spell_per_step(advice, (double)times->busy_ns * (double)seen->step_count));
    else if (advice->causes)
        tl_put_format(
            text, ": %s",
            tl_spell_per_step(advice, (double)times->total_ns * (double)seen->step_count));
    if (advice->causes && (seen->report->gpu || seen->gpu->name.size))
        tl_put_format(text, " on %.*s", TL_SPELL(tl_platform_of(advice, false)));
    for (size_t i = 0; advice->causes && seen->account->has_idle && i < TL_COUNT_OF(parts); i++) {
        double percent = 100 * (double)parts[i].time_ns / (double)times->total_ns;
        if (percent >= 0.5)
            tl_put_format(text, ", %.0f%% %s", percent, parts[i].name);
    }
    tl_screen_paragraph(list->screen, "", TL_INK_BOLD);
    TL_EACH(part, advice->differences)
        tl_put_format(text, "%s %.*s %+.3f ms",
                      part == advice->differences.items      ? "Trace 2 - trace 1:"
                      : part < &TL_LAST(advice->differences) ? ","
                                                             : ";",
                      TL_SPELL(part->name), (double)(part->second_ns - part->time_ns) / 1e6);
    if (advice->differences.count)
        tl_screen_paragraph(list->screen, "", TL_INK_PLAIN);
}

static void show_headlines(listing *list, size_t count) {
    tl_advice *advice = list->advice;
    tl_screen *screen = list->screen;
    double together;
    size_t joined = tl_joint_gain(advice, &together);
    if (!advice->findings.count || isnan(advice->findings.items[0].impact))
        tl_put_string(&screen->text, tl_no_findings(advice));
    else
        tl_put_format(&screen->text,
                      "At best, each change shortens the %s by:", tl_period_word(advice));
    tl_screen_paragraph(screen, "", TL_INK_FAINT);
    for (size_t rank = 0; rank < count; rank++) {
        const tl_finding *finding = &advice->findings.items[rank];
        const char *gain =
            isnan(finding->impact) ? "-" : tl_phrase(advice, "%.1f%%", finding->impact);
        tl_put_string(&screen->text, finding->title);
        tl_screen_paragraph(screen, tl_phrase(advice, "%2zu. %6s  ", rank + 1, gain), TL_INK_PLAIN);
    }
    if (joined && joined <= count) {
        tl_put_format(&screen->text, "The first %s together: %.1f%%.",
                      joined == 2 ? "two" : "three", together);
        tl_screen_paragraph(screen, "", TL_INK_FAINT);
    }
}

static void show_evidence(listing *list, size_t rank) {
    tl_screen *screen = list->screen;
    const tl_finding *finding = &list->advice->findings.items[rank];
    tl_screen_gap(screen);
    tl_put_format(&screen->text, "%s %s", finding->evidence, finding->cause);
    tl_screen_paragraph(screen, tl_phrase(list->advice, "%2zu. ", rank + 1), TL_INK_PLAIN);
    tl_put_string(&screen->text, finding->remedy);
    tl_screen_paragraph(screen, "    Try: ", TL_INK_BOLD);
    tl_show_command(screen, tl_text_of(finding->command));
}

/* In full if they fit. Returns whether they did. */
static bool show_warnings(listing *list, const tl_facts *warnings) {
    tl_screen *screen = list->screen;
    size_t mark = screen->output.buffer.size;
    tl_show_warnings(screen, warnings, NULL, SIZE_MAX);
    return !warnings->count || fits(list, mark);
}

static void show_closing(listing *list, size_t unlisted, size_t unexplained, size_t warnings) {
    tl_buffer *text = &list->screen->text;
    const struct {
        const char *before, *noun;
        size_t count;
    } rest[] = {{"", "more finding", unlisted},
                {"the evidence and remedy of ", "listed finding", unexplained},
                {"", "warning", warnings}};
    if (unlisted + unexplained + warnings)
        tl_screen_gap(list->screen);
    for (size_t i = 0; i < TL_COUNT_OF(rest); i++)
        if (rest[i].count)
            tl_put_format(text, "%s%s%zu %s%s", text->size ? ", " : "--all adds ", rest[i].before,
                          rest[i].count, rest[i].noun, tl_plural((int64_t)rest[i].count));
    tl_screen_paragraph(list->screen, "", TL_INK_FAINT);
}

void tl_show_advice(tl_screen *screen, tl_advice *advice, const tl_facts *warnings, size_t most,
                    size_t height) {
    listing list = {screen, advice, screen->output.buffer.size, height};
    size_t listed = TL_MIN(most, advice->findings.count);
    size_t explained = 0;
    show_head(&list);
    show_headlines(&list, listed);
    for (; explained < listed; explained++) {
        size_t mark = screen->output.buffer.size;
        show_evidence(&list, explained);
        if (!fits(&list, mark))
            break;
    }
    bool warned = show_warnings(&list, warnings);
    show_closing(&list, advice->findings.count - listed, listed - explained,
                 warned ? 0 : warnings->count);
}
