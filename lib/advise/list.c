/* The advice as a short ranked list, for a terminal. */
#include "advise/forms.h"
#include "advise/words.h"
#include "advise/workload.h"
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
    tl_buffer *text = &list->screen->text;
    const tl_budget *times = &advice->times;
    const struct {
        const char *name;
        int64_t time_ns;
    } parts[] = {{"compute", times->compute_ns},
                 {"communication", times->exposed_comm_ns},
                 {"copies", times->exposed_copy_ns},
                 {"idle", times->idle_ns}};
    tl_screen_gap(list->screen);
    tl_put_format(text, "%.*s: %s on %.*s",
                  TL_SPELL(tl_shared_name(tl_facts_file(&advice->trace->facts, &advice->arena))),
                  times->total_ns ? tl_spell_time(advice, times->total_ns) : "no time",
                  TL_SPELL(tl_platform_of(advice, advice->trace)));
    for (size_t i = 0; i < TL_COUNT_OF(parts); i++)
        if (tl_share_of_total(advice, (double)parts[i].time_ns) >= 0.5)
            tl_put_format(text, ", %.0f%% %s", tl_share_of_total(advice, (double)parts[i].time_ns),
                          parts[i].name);
    tl_screen_paragraph(list->screen, "", TL_INK_BOLD);
}

static void show_difference(listing *list) {
    tl_advice *advice = list->advice;
    tl_sheet *parts = tl_difference_sheet(advice);
    tl_put_format(&list->screen->text, "Trace 2 - trace 1:");
    for (size_t row = 0; row < parts->row_count; row++)
        tl_put_format(&list->screen->text, "%s %.*s %+.3f ms",
                      !row                         ? ""
                      : row + 1 < parts->row_count ? ","
                                                   : ";",
                      TL_SPELL(tl_cell_text(tl_cell_with_role(parts, row, TL_IS_NAME))),
                      tl_cell_number(tl_cell_with_role(parts, row, TL_IS_GPU_TIME)) / 1e3);
    tl_screen_paragraph(list->screen, "", TL_INK_PLAIN);
    tl_sheet_free(parts);
}

static void show_headline(listing *list, uint32_t rank) {
    tl_advice *advice = list->advice;
    const tl_finding *finding = &advice->findings.items[rank];
    tl_text lead = tl_arena_format(&advice->arena, "%2u. %5.1f%% %-7s ", rank + 1, finding->impact,
                                   tl_tier_names[finding->tier]);
    tl_put(&list->screen->text, tl_headline(advice, finding));
    tl_screen_paragraph(list->screen, lead.data, TL_INK_PLAIN);
}

static void show_evidence(listing *list, uint32_t rank) {
    tl_screen *screen = list->screen;
    const tl_finding *finding = &list->advice->findings.items[rank];
    tl_screen_gap(screen);
    tl_put_format(&screen->text, "%.*s %.*s", TL_SPELL(finding->evidence),
                  TL_SPELL(finding->cause));
    tl_screen_paragraph(screen, tl_arena_format(&list->advice->arena, "%2u. ", rank + 1).data,
                        TL_INK_PLAIN);
    tl_put(&screen->text, finding->remedy);
    tl_screen_paragraph(screen, "    Try: ", TL_INK_BOLD);
    tl_show_command(screen, finding->command);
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

void tl_show_advice(tl_screen *screen, tl_advice *advice, const tl_facts *warnings, size_t others,
                    size_t height) {
    listing list = {screen, advice, screen->output.buffer.size, height};
    tl_indices listed = {0};
    for (uint32_t rank = 0, taken = 0; rank < advice->findings.count; rank++)
        if (advice->findings.items[rank].tier == TL_TIER_SYSTEM || taken++ < others)
            TL_PUSH(listed, rank);
    show_head(&list);
    if (advice->report->comparison)
        show_difference(&list);
    tl_put_string(&screen->text, listed.count
                                     ? "Most to gain, in percent of that time (the gains overlap):"
                                     : "No rule finds anything to fix.");
    tl_screen_paragraph(screen, "", TL_INK_FAINT);
    TL_EACH(rank, listed)
        show_headline(&list, *rank);
    size_t explained = 0;
    for (; explained < listed.count; explained++) {
        size_t mark = screen->output.buffer.size;
        show_evidence(&list, listed.items[explained]);
        if (!fits(&list, mark))
            break;
    }
    bool warned = show_warnings(&list, warnings);
    show_closing(&list, advice->findings.count - listed.count, listed.count - explained,
                 warned ? 0 : warnings->count);
    TL_RELEASE(listed);
}
