/* Idle time that is no fault of the loop: start-up, one-off pauses, and what the trace does not
 * explain. These findings only inform. */
#include "advise/rules.h"
#include "tree/names.h"

enum { LONG_CALL_NS = 1000000, LEAST_WARM_UP_NS = 5000000, NOTABLE_PERCENT = 10 };

/* An op with more kernels than this is no single call of a library. */
enum { FEW_KERNELS = 8 };

/* A pause is so many times as long as any other gap, and start-up as a step. */
enum { PAUSE_RATIO = 4, START_UP_RATIO = 2, LEAST_STEPS = 3 };

static void inform(tl_advice *advice, const char *program, int64_t time_ns, int64_t count,
                   const char *title, const char *evidence, const char *remedy) {
    tl_finding *finding = tl_propose(advice, NULL);
    finding->time_ns = time_ns;
    finding->count = count;
    finding->title = title;
    finding->evidence = evidence;
    finding->remedy = remedy;
    finding->command = tl_spell_command(advice, program, finding);
}

void tl_find_start_up(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    if (seen->gpu->steps.count < 2 || seen->gpu->steps.items[0].steady)
        return;
    const tl_step *first = seen->gpu->steps.items;
    tl_interval time = {seen->account->window.start_ns, first->period.end_ns};
    int64_t idle_ns = tl_budget_of(seen->account, tl_gpu_events(seen->gpu), time).idle_ns;
    if (tl_length_ns(time) / START_UP_RATIO <= seen->budget.total_ns ||
        idle_ns - seen->budget.idle_ns < tl_length_ns(time) / 5 || first->host->lost_work)
        return;
    inform(advice, "tl-sum --by step,class", 0, 0,
           tl_phrase(advice,
                     "Start-up: %s pass until the end of step %lld, and a steady step takes %s",
                     tl_spell_time(advice, (double)tl_length_ns(time)), (long long)first->number,
                     tl_spell_time(advice, (double)seen->budget.total_ns)),
           tl_phrase(advice, "The GPU idles for %s of that%s. No other finding counts this time.",
                     tl_spell_time(advice, (double)idle_ns), tl_spell_place(advice, time)),
           "Nothing, if the job runs long: it happens once.");
    TL_LAST(advice->findings).stretch = time;
}

/* With no second step to compare with, warm-up shows as long calls that launch a kernel for the
 * first time. */
void tl_find_warm_up(tl_advice *advice) {
    tl_evidence *seen = &advice->seen;
    tl_map met = {0};
    tl_intervals calls = {0};
    int64_t longest_ns = 0;
    for (size_t i = 0; seen->gpu->steps.count < 2 && i < seen->events.count; i++) {
        const tl_node *event = tl_event_node(seen->account, seen->events.items[i]);
        uint32_t launch = seen->account->events[seen->events.items[i]].launch;
        if (tl_map_set(&met, event->name, 0) != TL_NONE || launch == TL_NONE ||
            event->gpu_class == TL_CLASS_COPY ||
            tl_is_graph_launch(tl_node_name(seen->trace, launch)))
            continue;
        tl_interval call = {
            tl_node_at(seen->trace, tl_outer_op(seen->trace, launch, FEW_KERNELS))->start_ns,
            tl_node_end_ns(seen->trace, launch)};
        int64_t idle_ns = tl_host_idle_in(seen, call);
        if (idle_ns >= LONG_CALL_NS)
            TL_PUSH(calls, call);
        longest_ns = TL_MAX(longest_ns, idle_ns);
    }
    int64_t time_ns = 0;
    tl_intervals_merge(&calls);
    TL_EACH(call, calls)
        time_ns += tl_host_idle_in(seen, *call);
    advice->is_cold =
        time_ns >= LEAST_WARM_UP_NS && tl_step_percent(seen, (double)time_ns) >= NOTABLE_PERCENT;
    if (advice->is_cold)
        inform(advice, "tl-sum --by class", time_ns, (int64_t)calls.count,
               tl_phrase(advice, "This is a cold run: first launches hold up the GPU for %s",
                         tl_spell_share(advice, (double)time_ns)),
               tl_phrase(
                   advice,
                   "The GPU idles for %s in %zu first launch%s of a kernel; the longest takes %s.",
                   tl_spell_time(advice, (double)time_ns), calls.count,
                   calls.count == 1 ? "" : "es", tl_spell_time(advice, (double)longest_ns)),
               "Run a few steps before the profiler starts, and record again.");
    tl_map_free(&met);
    TL_RELEASE(calls);
}

void tl_find_pause(tl_advice *advice) {
    tl_evidence *seen = &advice->seen;
    tl_interval longest = {0};
    int64_t next_ns = 0;
    TL_EACH(gap, seen->host_gaps) {
        next_ns = TL_MAX(next_ns, TL_MIN(tl_length_ns(gap->time), tl_length_ns(longest)));
        longest = tl_length_ns(gap->time) > tl_length_ns(longest) ? gap->time : longest;
    }
    int64_t time_ns = tl_length_ns(longest);
    uint32_t step = tl_step_at(seen->gpu, longest.start_ns + time_ns / 2);
    if (seen->step_count < LEAST_STEPS || time_ns / PAUSE_RATIO <= next_ns || step == TL_NONE ||
        time_ns < LONG_CALL_NS || time_ns < seen->budget.total_ns / PAUSE_RATIO)
        return;
    advice->named_idle_ns += tl_explain_idle(seen, &(tl_intervals){&longest, 1});
    inform(advice, "tl-sum --by step,class", time_ns, 1,
           tl_phrase(advice, "One-off pause: the GPU waits %s for the host in step %lld",
                     tl_spell_time(advice, (double)time_ns),
                     (long long)seen->gpu->steps.items[step].number),
           tl_phrase(advice, "It adds %s to the mean of %lld steps%s.",
                     tl_spell_time(advice, (double)time_ns / (double)seen->step_count),
                     (long long)seen->step_count, tl_spell_place(advice, longest)),
           "Record more steps to see whether it comes back, as checkpoints, recompiling and "
           "garbage collection do.");
    TL_LAST(advice->findings).stretch = longest;
}

void tl_find_unexplained(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    bool has_launches = false;
    TL_EACH(event, seen->events)
        has_launches |= seen->account->events[*event].launch != TL_NONE;
    const struct {
        int64_t time_ns;
        const char *when, *remedy;
    } parts[] = {
        {seen->lost_ns, "where launches have lost their GPU events",
         "Record again, and let the GPU finish before the profiler stops."},
        {seen->blocked_ns, "while the host waits for the GPU",
         "Look for work that the profiler does not record: loops inside a graph, or another "
         "process on the GPU."},
        {has_launches ? seen->queued_ns : 0, "before work that is queued already",
         "Look for work that was queued before the trace began or was cut from it, or for another "
         "process on the GPU."},
        {has_launches ? 0 : seen->queued_ns, "before work whose launch is not in the trace",
         "Record the host's calls too (rocprofv3 --hip-trace, nsys --trace=cuda), and give all the "
         "files."},
    };
    size_t largest = 0;
    int64_t time_ns = seen->lost_ns + seen->blocked_ns + seen->queued_ns;
    if (tl_step_percent(seen, (double)time_ns) < NOTABLE_PERCENT)
        return;
    for (size_t i = 0; i < TL_COUNT_OF(parts); i++) {
        largest = parts[i].time_ns > parts[largest].time_ns ? i : largest;
        if (tl_step_percent(seen, (double)parts[i].time_ns) >= TL_LEAST_GAIN)
            tl_say(advice, "%s %s %s", advice->text.size ? ", and" : "No event runs for",
                   tl_spell_per_step(advice, (double)parts[i].time_ns), parts[i].when);
    }
    tl_say(advice, ".");
    const char *evidence = tl_take_sentence(advice);
    inform(advice, "tl-sum --by wait --per-step", time_ns, 0,
           tl_phrase(advice, "Unexplained: no GPU event in %s",
                     tl_spell_share(advice, (double)time_ns)),
           evidence, parts[largest].remedy);
}
