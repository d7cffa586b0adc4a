/* What the sheets of tl-path come to, in sentences. */
#include "table/answer.h"
#include "path/sheets.h"

enum { NAMED_CLASSES = 3 };

static const char *const causes[TL_WAIT_CLASSES] = {
    "waiting for the host to launch work", "starting queued kernels",
    "waiting with work queued, usually for another stream"};

static double milliseconds(int64_t time_ns) {
    return (double)time_ns / 1e6;
}

static void put_idle(tl_buffer *text, tl_waits *waits) {
    tl_idle idle = tl_idlest_device(waits);
    if (!idle.idle_ns) {
        tl_put_string(text, waits->trace->gpu.count ? "The GPU is never idle."
                                                    : "The trace has no GPU events.");
        return;
    }
    tl_put_format(text, "The %sGPU is idle for %.3f of %.3f ms (%.1f%%); ",
                  tl_strings_count(&waits->schedule.devices) > 1 ? "idlest " : "",
                  milliseconds(idle.idle_ns), milliseconds(idle.span_ns),
                  tl_percent_cell(idle.idle_ns, idle.span_ns).number);
    if (!waits->trace->kind_counts[TL_KIND_API])
        tl_put_string(text, "the trace has no launches, so it cannot show why.");
    else
        tl_put_format(text, "%.0f%% of that is %s.",
                      tl_percent_cell(idle.time_ns[idle.largest], idle.idle_ns).number,
                      causes[idle.largest]);
    if (idle.largest != TL_HOST_WAIT)
        return;
    tl_sheet *sites = tl_waits_sheet(waits, &tl_idle_sites_def);
    tl_put_format(text, " The host then spends most time in %.*s (%.3f ms).",
                  TL_SPELL(tl_cell_text(tl_cell_with_role(sites, 0, TL_IS_NAME))),
                  milliseconds(tl_cell_with_role(sites, 0, TL_IS_TIME).integer));
    tl_sheet_free(sites);
}

static void put_steps(tl_buffer *text, const tl_steps *steps) {
    const tl_path_step *slowest = tl_slowest_step(steps);
    if (slowest)
        tl_put_format(
            text, "Step %lld is slow: %.3f ms over the median of %.3f ms, with %.3f ms more %s.",
            (long long)slowest->number, milliseconds(slowest->excess_ns),
            milliseconds(steps->median_ns), milliseconds(slowest->part_excess_ns),
            tl_step_part_names[slowest->part]);
    else if (steps->count >= TL_FEWEST_COMPARED_STEPS)
        tl_put_format(text, "None of the %zu steps is slow; the median takes %.3f ms.",
                      steps->count, milliseconds(steps->median_ns));
}

static void put_critical_path(tl_buffer *text, const tl_critical_rows *classes) {
    if (!classes->count)
        return;
    const tl_critical_row *rows = classes->items;
    tl_put_format(text, "The critical path of %s%.*s (%.3f ms) is",
                  rows->window_uid == TL_MISSING ? "the " : "", TL_SPELL(rows->window),
                  milliseconds(rows->window_ns));
    for (size_t i = 0; i < NAMED_CLASSES && rows[i].time_ns; i++)
        tl_put_format(text, "%s %.0f%% %s", i ? "," : "", rows[i].share.number, rows[i].class);
    tl_put_char(text, '.');
}

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_path_source *source = context;
    tl_sheet *answer = tl_empty_sheet(def);
    tl_buffer text = {0};
    put_idle(&text, &source->waits);
    tl_add_sentence(answer, &text);
    put_steps(&text, &source->steps);
    tl_add_sentence(answer, &text);
    put_critical_path(&text, &source->critical_classes);
    tl_add_sentence(answer, &text);
    if (source->peaks.count)
        tl_put_format(&text, "Allocated memory peaks at %.1f MB, in %.*s.",
                      (double)source->peaks.items->level.allocated / 1e6,
                      TL_SPELL(source->peaks.items->op));
    tl_add_sentence(answer, &text);
    tl_buffer_free(&text);
    return answer;
}

const tl_sheet_def tl_path_answer_def = {TL_ANSWER, "Why the GPU waits, in sentences.",
                                         tl_answer_fields, make};
