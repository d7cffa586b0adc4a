/* A trace against a second one: per steady step, by kind of work. */
#include "account/sums.h"
#include "advise/rules.h"

static int by_loss(const void *a, const void *b) {
    const tl_difference *left = a;
    const tl_difference *right = b;
    int order = TL_COMPARE(left->second_ns - left->time_ns, right->second_ns - right->time_ns);
    return order ? order : tl_text_compare(left->name, right->name);
}

static void add_side(tl_advice *advice, tl_strings *names, bool second) {
    tl_report *report = advice->seen.report;
    tl_costs second_costs = {report->second, report->costs.op_set};
    tl_sums sums = {.per_step = true};
    TL_PUSH(sums.keys, TL_LABEL_WORK);
    tl_sums_add(&sums, second ? report->second_account : report->account,
                second ? &second_costs : &report->costs);
    tl_sums_finish(&sums);
    TL_EACH(sum, sums.rows) {
        tl_id id = tl_intern(names, sum->labels[0]);
        if (id == advice->differences.count)
            TL_PUSH(advice->differences,
                    (tl_difference){tl_arena_copy(&advice->arena, sum->labels[0])});
        tl_difference *part = &advice->differences.items[id];
        *(second ? &part->second_ns : &part->time_ns) = sum->wall_ns;
        *(second ? &part->second_calls : &part->calls) = sum->calls;
    }
    tl_sums_free(&sums);
    tl_costs_free(&second_costs);
}

bool tl_compare_runs(tl_advice *advice, tl_error *error) {
    const tl_report *report = advice->seen.report;
    const tl_account *sides[] = {report->account, report->second_account};
    size_t steps[] = {tl_account_step_count(sides[0]), tl_account_step_count(sides[1])};
    for (size_t side = 0; side < 2; side++) {
        const tl_trace *trace = sides[side]->trace;
        if (!trace->gpu.count || sides[side]->is_capture)
            return tl_fail(error, "%s: this holds no run on a GPU, so there is nothing to compare",
                           trace->input);
        if (!steps[side] && steps[!side] > 1)
            return tl_fail(error,
                           "%s: this has no steps, and the other trace has %zu; name the steps "
                           "with --step-marker",
                           trace->input, steps[!side]);
    }
    tl_strings names = {0};
    tl_difference total = {TL_TEXT("total")};
    add_side(advice, &names, false);
    add_side(advice, &names, true);
    tl_strings_free(&names);
    TL_EACH(part, advice->differences) {
        total.time_ns = tl_add(total.time_ns, part->time_ns);
        total.second_ns = tl_add(total.second_ns, part->second_ns);
    }
    if (advice->differences.count)
        qsort(advice->differences.items, advice->differences.count, sizeof total, by_loss);
    TL_PUSH(advice->differences, total);
    return true;
}

/* Copies and communication have rules of their own. */
void tl_find_losses(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    for (const tl_difference *part = advice->differences.items;
         part < &TL_LAST(advice->differences); part++) {
        tl_id kind = tl_strings_find(&seen->account->labels, part->name);
        double factor = (double)part->second_ns / (double)part->time_ns;
        double lost_ns = (double)(part->time_ns - part->second_ns) * (double)seen->step_count;
        if (kind == TL_WORK_COPY || kind == TL_WORK_COMMUNICATION || !(part->calls > 0) ||
            tl_step_percent(seen, lost_ns) < TL_LEAST_GAIN)
            continue;
        const char *name = tl_spell_name(advice, part->name);
        tl_finding *finding = tl_propose(advice, name);
        TL_EACH(event, seen->events)
            if (tl_event_kind(seen, *event) == kind)
                tl_add_saving(advice, finding, *event,
                              (1 - factor) * (double)tl_own_ns(seen, *event));
        tl_scale_name(advice, finding, "work", part->name, factor);
        finding->title =
            tl_phrase(advice, "%s takes %.0f%% less time in trace 2", name, 100 - 100 * factor);
        finding->evidence = tl_phrase(
            advice, "In each %s it takes %s in %.0f kernels, and in trace 2 %s in %.0f.",
            tl_period_word(advice), tl_spell_time(advice, (double)part->time_ns), part->calls,
            tl_spell_time(advice, (double)part->second_ns), part->second_calls);
        finding->remedy =
            part->second_calls < 0.9 * part->calls
                ? "Trace 2 runs fewer kernels for it: see with tl-diff which it fuses or omits."
                : "See with tl-diff which kernels differ, and adopt trace 2's.";
    }
}

#define PART ((const tl_difference *)at->item)

TL_GETTER(delta_of, tl_time_cell(PART->second_ns - PART->time_ns))

/* clang-format off */
static const tl_field fields[] = {
    {"part", TL_VALUE, TL_MEMBER(tl_difference, name), TL_IS_NAME, TL_NO_UNIT, "a kind of work, idle or total"},
    {"trace1_us", TL_VALUE, TL_MEMBER(tl_difference, time_ns), TL_IS_BASELINE, TL_US, "in a step of the first trace"},
    {"trace2_us", TL_VALUE, TL_MEMBER(tl_difference, second_ns), TL_IS_VARIANT, TL_US, "in a step of the second trace"},
    {"delta_us", TL_DIFFERENCE, TL_GET(delta_of), TL_IS_GPU_TIME, TL_US, "the second less the first"},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_advice *advice = context;
    return advice->differences.count
               ? tl_list_sheet(def, &(tl_items){TL_ITEMS(advice, advice->differences)})
               : NULL;
}

const tl_sheet_def tl_difference_def = {
    "difference", "With --against, the parts that add up to the change in step time.", fields,
    make};
