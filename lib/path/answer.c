/* What the sheets of tl-path come to, in sentences. */
#include "table/answer.h"
#include "path/sheets.h"

enum { NAMED_CLASSES = 3 };

static const char *const causes[TL_WAIT_CLASSES] = {
    "waiting for the host to launch work", "starting queued kernels",
    "unexplained: work is queued, or the host is waiting for the GPU"};

static double milliseconds(int64_t time_ns) {
    return (double)time_ns / 1e6;
}

static void put_idle(tl_buffer *text, tl_waits *waits) {
    tl_idle idle = tl_idlest_device(waits);
    if (!idle.idle_ns) {
        tl_put_string(text, !waits->trace->gpu.count ? "The trace has no GPU events."
                            : waits->account->is_capture
                                ? "This is a graph capture, not a run, so it has no idle time."
                            : !waits->account->has_idle
                                ? "This is a selection, so it has no idle time."
                                : "The GPU is never idle.");
        return;
    }
    tl_put_format(text, "The %sGPU is idle for %.3f of %.3f ms (%.1f%%); ",
                  waits->account->gpus.count > 1 ? "idlest " : "", milliseconds(idle.idle_ns),
                  milliseconds(idle.span_ns), tl_percent_cell(idle.idle_ns, idle.span_ns).number);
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

static void put_steps(tl_buffer *text, const tl_account *account, const tl_steps *steps) {
    const tl_compared_step *slowest = tl_slowest_step(steps);
    size_t count = tl_account_step_count(account);
    if (slowest) {
        tl_put_format(text, "Step %lld is slow", (long long)slowest->step->number);
        if (account->gpus.count > 1) {
            tl_put_string(text, " on GPU ");
            tl_put_cell(text, slowest->device);
        }
        tl_put_format(text, ": %.3f ms over the median of %.3f ms, with %.3f ms more %s.",
                      milliseconds(slowest->excess_ns), milliseconds(slowest->median_ns),
                      milliseconds(slowest->part_excess_ns), tl_step_part_names[slowest->part]);
    } else if (count >= TL_FEWEST_COMPARED_STEPS) {
        tl_step_phase phase = TL_LAST(*steps).step->host->phase;
        tl_put_format(text, "None of the %zu steps is slow; the median %s%stakes %.3f ms.", count,
                      phase ? tl_phase_word(phase) : "", phase ? " step " : "",
                      milliseconds(TL_LAST(*steps).median_ns));
    }
}

static void put_critical_path(tl_buffer *text, const tl_critical_rows *classes) {
    if (!classes->count)
        return;
    const tl_critical_row *rows = classes->items;
    tl_put_format(text, "The critical path of %s%.*s (%.3f ms) is",
                  tl_text_is(rows->window, "trace") ? "the " : "", TL_SPELL(rows->window),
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
    put_steps(&text, source->waits.account, &source->steps);
    tl_add_sentence(answer, &text);
    put_critical_path(&text, &source->critical_classes);
    tl_add_sentence(answer, &text);
    tl_put_memory_peak(&text, source);
    tl_add_sentence(answer, &text);
    tl_buffer_free(&text);
    return answer;
}

const tl_sheet_def tl_path_answer_def = {TL_ANSWER, "Why the GPU waits, in sentences.",
                                         tl_answer_fields, make};
