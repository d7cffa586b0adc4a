#include "path/answer.h"

enum { NAMED_CLASSES = 3 };

static const char *const causes[TL_WAIT_CLASSES] = {
    "waiting for the host to launch work", "starting queued kernels",
    "waiting with work queued, usually for another stream"};

static void say(tl_sheet *answer, tl_buffer *text) {
    if (!text->size)
        return;
    tl_sheet_add_row(answer);
    tl_sheet_put(answer, "answer", tl_text_cell(tl_buffer_text(text)));
    text->size = 0;
}

static double milliseconds(int64_t time_ns) {
    return (double)time_ns / 1e6;
}

static void put_idle(tl_buffer *text, tl_waits *waits, const tl_sheet *sites) {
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
    if (idle.largest == TL_HOST_WAIT)
        tl_put_format(text, " The host then spends most time in %.*s (%.3f ms).",
                      TL_SPELL(tl_cell_text(tl_cell_under(sites, 0, "site"))),
                      milliseconds(tl_cell_under(sites, 0, "time_us").integer));
}

static void put_steps(tl_buffer *text, const tl_steps *steps) {
    const tl_step *slowest = tl_slowest_step(steps);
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

static void put_critical_path(tl_buffer *text, const tl_sheet *critical) {
    if (!critical->row_count)
        return;
    tl_cell window = tl_cell_under(critical, 0, "window");
    tl_put_format(text, "The critical path of %s%.*s (%.3f ms) is",
                  tl_cell_under(critical, 0, "window_UID").kind == TL_CELL_EMPTY ? "the " : "",
                  TL_SPELL(tl_cell_text(window)),
                  milliseconds(tl_cell_under(critical, 0, "window_us").integer));
    for (size_t row = 0; row < NAMED_CLASSES && tl_cell_under(critical, row, "time_us").integer;
         row++)
        tl_put_format(text, "%s %.0f%% %.*s", row ? "," : "",
                      tl_cell_under(critical, row, "window (%)").number,
                      TL_SPELL(tl_cell_text(tl_cell_under(critical, row, "class"))));
    tl_put_char(text, '.');
}

tl_sheet *tl_path_answer(tl_waits *waits, const tl_steps *steps, const tl_sheet *sites,
                         const tl_sheet *critical, const tl_sheet *memory) {
    tl_sheet *answer = tl_sheet_new(TL_TEXT("answer"));
    tl_buffer text = {0};
    put_idle(&text, waits, sites);
    say(answer, &text);
    put_steps(&text, steps);
    say(answer, &text);
    put_critical_path(&text, critical);
    say(answer, &text);
    if (memory->row_count)
        tl_put_format(&text, "Allocated memory peaks at %.1f MB, in %.*s.",
                      tl_number_under(memory, 0, "peak_bytes") / 1e6,
                      TL_SPELL(tl_cell_text(tl_cell_under(memory, 0, "peak_op"))));
    say(answer, &text);
    tl_buffer_free(&text);
    return answer;
}
