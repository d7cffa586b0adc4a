#include "select/when.h"

#include "tree/names.h"
#include "tree/step_label.h"

enum { BEGINS = 1 << 0, LAUNCHES = 1 << 1 };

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
    TL_RELEASE(when->step_times);
    TL_RELEASE(when->range_times);
    tl_map_free(&when->step_signs);
}

void tl_when_reset(tl_when *when) {
    when->origin_ns = INT64_MAX;
    when->step_times.count = when->range_times.count = 0;
    when->step_count = 0;
    tl_map_free(&when->step_signs);
}

void tl_when_note(tl_when *when, const tl_event *event) {
    if (event->start_ns == TL_MISSING)
        return;
    tl_interval span = {event->start_ns, event->start_ns + event->dur_ns};
    if (event->kind != TL_KIND_OTHER)
        when->origin_ns = TL_MIN(when->origin_ns, span.start_ns);
    if (event->kind != TL_KIND_RANGE)
        return;
    if (tl_step_is_chosen(&when->steps, tl_profiler_step(event->name)))
        TL_PUSH(when->step_times, span);
    if (tl_name_fits_any(event->name, when->settings->ranges))
        TL_PUSH(when->range_times, span);
}

void tl_when_settle(tl_when *when, const tl_facts *facts) {
    int64_t stated_ns;
    if (tl_parse_time(tl_facts_meta(facts, "start"), &stated_ns))
        when->origin_ns = stated_ns;
    tl_intervals_merge(&when->step_times);
    tl_intervals_merge(&when->range_times);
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

bool tl_when_holds(const tl_when *when, const tl_event *event) {
    const tl_select_settings *settings = when->settings;
    if (settings->steps.count) {
        int64_t step = tl_tag_integer(event->tags, "step", TL_MISSING);
        /* A GPU event belongs to the step of its call, whenever it runs. */
        bool by_time = step == TL_MISSING && !tl_kind_is_gpu(event->kind);
        if (by_time ? !covers(&when->step_times, event->start_ns)
                    : !tl_step_is_chosen(&when->steps, step))
            return false;
    }
    if (settings->ranges.count && !covers(&when->range_times, event->start_ns))
        return false;
    return (!settings->from && !settings->to) || (event->start_ns >= resolve(when, when->from) &&
                                                  event->start_ns < resolve(when, when->to));
}

static bool is_step(const tl_event *event) {
    if (event->kind == TL_KIND_RANGE && tl_parse_step_label(event->name).tier != TL_TIER_NONE)
        return true;
    return (event->kind == TL_KIND_RANGE || event->kind == TL_KIND_OP) &&
           tl_profiler_step(event->name) != TL_MISSING;
}

void tl_when_count_steps(tl_when *when, const tl_event *event) {
    bool is_gpu = tl_kind_is_gpu(event->kind);
    if (!tl_selects_time(when->settings) ||
        !(is_gpu || (is_step(event) && tl_when_holds(when, event))))
        return;
    int64_t number = tl_tag_integer(event->tags, "step", TL_MISSING);
    if (number == TL_MISSING)
        return;
    uint32_t before = tl_map_get(&when->step_signs, (uint64_t)number);
    uint32_t signs = (before == TL_NONE ? 0 : before) | (is_gpu ? LAUNCHES : BEGINS);
    tl_map_set(&when->step_signs, (uint64_t)number, signs);
    when->step_count += signs != before && signs == (BEGINS | LAUNCHES);
}
