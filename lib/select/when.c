#include "select/when.h"

#include "tree/names.h"

static bool parse_bound(const char *word, tl_bound_in_time *bound, tl_error *error) {
    bound->relative = word && *word == '+';
    return !word || tl_parse_time(tl_text_of(word + bound->relative), &bound->time_ns) ||
           tl_fail_usage(error,
                         "--from and --to take microseconds as the trace has them, or +N from its "
                         "start, not '%s'",
                         word);
}

bool tl_when_open(tl_when *when, const tl_select_settings *settings, tl_error *error) {
    *when = (tl_when){settings, .from = {-INT64_MAX}, .to = {INT64_MAX}};
    return tl_parse_step_choice(settings->steps, &when->steps, error) &&
           parse_bound(settings->from, &when->from, error) &&
           parse_bound(settings->to, &when->to, error);
}

void tl_when_free(tl_when *when) {
    TL_RELEASE(when->steps);
    tl_when_reset(when);
}

void tl_when_reset(tl_when *when) {
    when->origin_ns = INT64_MAX;
    when->periods_are_merged = when->skips_steps = false;
    TL_RELEASE(when->step_times);
    TL_RELEASE(when->range_times);
    TL_RELEASE(when->held_steps);
    TL_RELEASE(when->periods);
    tl_strings_free(&when->stepping_pids);
    tl_map_free(&when->period_of_number);
}

void tl_when_note(tl_when *when, const tl_event *event) {
    if (event->start_ns == TL_MISSING)
        return;
    tl_interval span = {event->start_ns, event->start_ns + event->dur_ns};
    if (event->kind != TL_KIND_OTHER)
        when->origin_ns = TL_MIN(when->origin_ns, span.start_ns);
    if (event->kind == TL_KIND_RANGE && tl_name_fits_any(event->name, when->settings->ranges))
        TL_PUSH(when->range_times, span);
}

static int against_interval(const void *time_ns, const void *interval) {
    int64_t instant_ns = *(const int64_t *)time_ns;
    const tl_interval *span = interval;
    return instant_ns < span->start_ns ? -1 : instant_ns >= span->end_ns;
}

static bool covers(const tl_intervals *times, int64_t time_ns) {
    return times->count &&
           bsearch(&time_ns, times->items, times->count, sizeof(tl_interval), against_interval);
}

static int64_t resolve(const tl_when *when, tl_bound_in_time bound) {
    return bound.relative ? tl_add(when->origin_ns, bound.time_ns) : bound.time_ns;
}

static int against_span(const void *key, const void *interval) {
    const tl_interval *time = key;
    const tl_interval *span = interval;
    return time->end_ns <= span->start_ns ? -1 : time->start_ns >= span->end_ns;
}

/* A step that a bound cuts has no true period, so it is left out. */
static bool holds_step(const tl_when *when, const tl_host_step *step) {
    const tl_select_settings *settings = when->settings;
    const tl_intervals *ranges = &when->range_times;
    int64_t end_ns = step->range_end_ns == TL_MISSING ? step->host.end_ns : step->range_end_ns;
    return (!settings->steps.count || tl_step_is_chosen(&when->steps, step->number)) &&
           (!settings->ranges.count ||
            (ranges->count && bsearch(&step->host, ranges->items, ranges->count,
                                      sizeof(tl_interval), against_span))) &&
           step->host.start_ns >= resolve(when, when->from) && end_ns <= resolve(when, when->to);
}

static void hold_step(tl_when *when, const tl_host_step *step) {
    TL_PUSH(when->held_steps, *step);
    if (tl_map_get(&when->period_of_number, (uint64_t)step->number) != TL_NONE)
        return;
    int64_t begin_ns = step->begin_ns == TL_MISSING ? step->host.start_ns : step->begin_ns;
    begin_ns = TL_MAX(begin_ns, step->backlog_end_ns);
    tl_map_set(&when->period_of_number, (uint64_t)step->number, (uint32_t)when->periods.count);
    TL_PUSH(when->periods, (tl_interval){begin_ns, TL_MAX(begin_ns, step->range_end_ns)});
}

static bool skips_steps(const tl_when *when, const tl_integers *unchosen) {
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    TL_EACH(step, when->held_steps) {
        first = TL_MIN(first, step->number);
        last = TL_MAX(last, step->number);
    }
    TL_EACH(number, *unchosen)
        if (*number > first && *number < last)
            return true;
    return false;
}

void tl_when_settle(tl_when *when, tl_facts *facts) {
    int64_t stated_ns;
    if (tl_parse_time(tl_facts_meta(facts, "start"), &stated_ns))
        when->origin_ns = stated_ns;
    tl_intervals_merge(&when->range_times);
    tl_host_step step;
    tl_integers unchosen = {0};
    TL_EACH(fact, *facts) {
        if (!tl_step_parse(fact, &step, &facts->arena))
            continue;
        if (step.pid.data)
            tl_intern(&when->stepping_pids, step.pid);
        if (tl_step_is_chosen(&when->steps, step.number))
            TL_PUSH(when->step_times, step.host);
        else if (when->settings->steps.count)
            TL_PUSH(unchosen, step.number);
        if (holds_step(when, &step))
            hold_step(when, &step);
    }
    tl_intervals_merge(&when->step_times);
    when->skips_steps = skips_steps(when, &unchosen);
    TL_RELEASE(unchosen);
}

void tl_put_held_steps(tl_buffer *buffer, const tl_when *when, uint32_t rank) {
    tl_put_fact(buffer, TL_FACT_META, rank);
    tl_put_tag_integer(buffer, "steps", (int64_t)when->periods.count);
    tl_put_char(buffer, '\n');
    TL_EACH(step, when->held_steps)
        tl_put_step(buffer, rank, step);
}

/* Tree order puts the GPU events that have no launch last. */
void tl_when_follow_gpu(tl_when *when, const tl_event *event) {
    if (!when->steps.count || when->periods_are_merged)
        return;
    int64_t number = tl_tag_integer(event->tags, "step", TL_MISSING);
    uint32_t place = tl_map_get(&when->period_of_number, (uint64_t)number);
    if (place != TL_NONE) {
        int64_t *end_ns = &when->periods.items[place].end_ns;
        *end_ns = TL_MAX(*end_ns, event->start_ns + event->dur_ns);
    } else if (number == TL_MISSING && event->parent >= TL_ROOT) {
        tl_intervals_merge(&when->periods);
        when->periods_are_merged = true;
    }
}

/* A GPU event belongs to the step of its launch; without one, to the step in which it starts. */
static bool is_in_step(const tl_when *when, const tl_event *event) {
    int64_t number = tl_tag_integer(event->tags, "step", TL_MISSING);
    if (number != TL_MISSING)
        return tl_step_is_chosen(&when->steps, number);
    if (tl_kind_is_gpu(event->kind))
        return when->periods_are_merged && covers(&when->periods, event->start_ns);
    return covers(&when->step_times, event->start_ns) &&
           !(tl_kind_is_host(event->kind) &&
             tl_strings_find(&when->stepping_pids, event->pid) != TL_NONE);
}

bool tl_when_holds(const tl_when *when, const tl_event *event) {
    const tl_select_settings *settings = when->settings;
    if (settings->steps.count && !is_in_step(when, event))
        return false;
    if (settings->ranges.count && !covers(&when->range_times, event->start_ns))
        return false;
    return (!settings->from && !settings->to) || (event->start_ns >= resolve(when, when->from) &&
                                                  event->start_ns < resolve(when, when->to));
}
