#include "tracelens/inference/sanity.h"

#include "stream/escape.h"

/* How many GPU events of one name the trace has, and how many the instances own. */
typedef struct {
    int64_t in_trace, owned;
} tally;

static const char *verdict(bool passes) {
    return passes ? "PASS" : "FAIL";
}

static bool counts(const tl_trace *trace, uint32_t event, bool collectives) {
    return collectives || !(tl_node_at(trace, event)->flags & TL_NODE_COLLECTIVE);
}

static void put_time_check(tl_buffer *text, tl_report *report, const char *title,
                           const tl_instances *list, bool collectives) {
    tl_budget times = tl_report_budget(report, report->account);
    int64_t least_ns = collectives ? times.busy_ns : times.compute_ns;
    int64_t time_ns = 0;
    TL_EACH(instance, *list)
        time_ns = tl_add(time_ns, instance->time_ns);
    tl_put_format(text, "  %s %s: kernel time %.3f ms, against %s %.3f ms\n",
                  verdict(time_ns >= least_ns), title, (double)time_ns / 1e6,
                  collectives ? "busy_time" : "computation_time", (double)least_ns / 1e6);
}

static void put_count_checks(tl_buffer *text, const tl_trace *trace, const char *title,
                             const tl_instances *list, bool collectives) {
    size_t name_count = tl_strings_count(&trace->strings);
    tally *by_name = TL_NEW(tally, name_count);
    TL_EACH(event, trace->gpu)
        by_name[tl_node_at(trace, *event)->name].in_trace += counts(trace, *event, collectives);
    TL_EACH(event, list->events)
        by_name[tl_node_at(trace, *event)->name].owned += counts(trace, *event, collectives);
    tally all = {0};
    size_t mismatches = 0;
    for (tl_id name = 0; name < name_count; name++) {
        all.in_trace += by_name[name].in_trace;
        all.owned += by_name[name].owned;
        mismatches += by_name[name].in_trace != by_name[name].owned;
    }
    tl_put_format(text, "  %s %s: %lld GPU events, of %lld in the trace\n",
                  verdict(all.owned == all.in_trace), title, (long long)all.owned,
                  (long long)all.in_trace);
    tl_put_format(text, "  %s %s: the counts differ for %zu name%s\n", verdict(!mismatches), title,
                  mismatches, mismatches == 1 ? "" : "s");
    for (tl_id name = 0; name < name_count; name++) {
        if (by_name[name].in_trace == by_name[name].owned)
            continue;
        tl_put_format(text, "    %lld of %lld: ", (long long)by_name[name].owned,
                      (long long)by_name[name].in_trace);
        tl_put_escaped(text, tl_string(&trace->strings, name));
        tl_put_char(text, '\n');
    }
    tl_free(by_name);
}

void tl_put_sanity_check(tl_buffer *text, tl_report *report, bool collectives) {
    const struct {
        const char *title;
        const tl_instances *list;
        bool collectives;
    } subjects[] = {
        {"kernel_launchers", tl_report_launchers(report), false},
        {"unified_perf", tl_report_unified(report), collectives},
    };
    tl_put_string(text, "Perf Report Sanity Check\n");
    for (size_t i = 0; i < TL_COUNT_OF(subjects); i++) {
        put_time_check(text, report, subjects[i].title, subjects[i].list, subjects[i].collectives);
        put_count_checks(text, report->trace, subjects[i].title, subjects[i].list,
                         subjects[i].collectives);
    }
}
