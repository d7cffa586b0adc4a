/* Reasons to doubt the findings. */
#include "advise/words.h"
#include "stream/warning.h"
#include "tree/names.h"

enum { MANY_CALLS = 10, LARGE_SHARE = 5, HOST_RATIO = 5, MUCH_HOST_NS = 1000000 };

static void note(tl_warning *warning, int64_t time_ns, tl_text example) {
    warning->detail = warning->count++ ? warning->detail : example;
    warning->time_ns = tl_add(warning->time_ns, time_ns);
}

static void find_unstable(tl_advice *advice, tl_warning *warning) {
    TL_EACH(row, advice->rows)
        if (row->instances.count > MANY_CALLS && row->spread > 1 &&
            tl_share_of_total(advice, (double)row->time_ns) >= LARGE_SHARE)
            note(warning, row->time_ns, tl_row_name(advice, row));
}

static void find_above_peak(tl_advice *advice, tl_warning *warning) {
    TL_EACH(row, advice->rows)
        if (row->roofline > TL_MOST_EFFICIENCY)
            note(warning, row->time_ns, tl_row_name(advice, row));
}

static void find_host_heavy(tl_advice *advice, tl_warning *warning) {
    int64_t *excess_ns = TL_NEW(int64_t, advice->categories.count);
    TL_EACH(row, advice->rows)
        if ((double)row->host_ns > HOST_RATIO * (double)row->time_ns)
            excess_ns[row->category] =
                tl_add(excess_ns[row->category], row->host_ns - row->time_ns);
    for (size_t i = 0; i < advice->categories.count; i++) {
        const tl_category *category = &advice->categories.items[i];
        if (excess_ns[i] > MUCH_HOST_NS && excess_ns[i] > category->time_ns / 10) {
            tl_say(advice, "%s%.*s", warning->count ? ", " : "", TL_SPELL(category->name));
            note(warning, excess_ns[i], TL_ABSENT);
        }
    }
    warning->detail = tl_take_sentence(advice);
    free(excess_ns);
}

static void find_no_arch(tl_advice *advice, tl_warning *warning) {
    warning->count = advice->rows.count && !advice->report->gpu;
}

static void find_no_ops(tl_advice *advice, tl_warning *warning) {
    warning->count = advice->trace->gpu.count && !advice->trace->kind_counts[TL_KIND_OP];
}

static void find_no_shapes(tl_advice *advice, tl_warning *warning) {
    warning->count = advice->rows.count > 0;
    TL_EACH(row, advice->rows)
        if (tl_tag_find(tl_node_tags(advice->trace, row->first->host), "dims").data)
            warning->count = 0;
}

static void find_no_frames(tl_advice *advice, tl_warning *warning) {
    const tl_trace *trace = advice->trace;
    warning->count = trace->kind_counts[TL_KIND_OP] && !trace->kind_counts[TL_KIND_FRAME];
    if (tl_facts_left_out(&trace->facts, "frames"))
        warning->detail = TL_TEXT("tl-parse ran without --frames");
}

static void find_unlinked(tl_advice *advice, tl_warning *warning) {
    TL_EACH(event, advice->trace->gpu)
        if (tl_node_at(advice->trace, *event)->parent == TL_NONE)
            note(warning, tl_node_at(advice->trace, *event)->dur_ns, TL_ABSENT);
}

static void find_replays(tl_advice *advice, tl_warning *warning) {
    const tl_trace *trace = advice->trace;
    uint32_t call = TL_NONE;
    bool replays = false;
    TL_EACH(event, trace->gpu) {
        uint32_t parent = tl_node_at(trace, *event)->parent;
        if (parent != call)
            replays = parent != TL_NONE && tl_is_graph_launch(tl_node_name(trace, parent));
        call = parent;
        if (replays)
            note(warning, tl_node_at(trace, *event)->dur_ns, TL_ABSENT);
    }
}

static const struct {
    void (*find)(tl_advice *advice, tl_warning *warning);
    tl_warning_type type;
} checks[] = {
    {find_unstable,
     {"unstable-timing", "unstable timing: calls of one shape vary by more than their mean", "row",
      "record again after a warm-up, on a quiet GPU"}},
    {find_above_peak,
     {"above-peak",
      "above peak: ops pass 110% of their roofline, so the model or the arch is wrong", "row",
      "check --gpu; data that stays in a cache can do this too"}},
    {find_host_heavy,
     {"host-heavy", "host-heavy category: its ops take over five times as long as their kernels",
      NULL, "cut the host's work first, with a graph or a compiler"}},
    {find_no_arch,
     {"no-arch", "poor evidence: no arch is known, so no op has a roofline", NULL,
      "name the GPU with --gpu"}},
    {find_no_ops,
     {"no-ops", "poor evidence: no ops, so there are no compute or fusion findings", NULL,
      "record with the framework's profiler, or see tl-perf's kernel_summary"}},
    {find_no_shapes,
     {"no-shapes", "poor evidence: no shapes, so no op has a model", NULL,
      "record with record_shapes=True"}},
    {find_no_frames,
     {"no-frames", "poor evidence: no Python frames, so sites are only annotations and ops", NULL,
      "record with with_stack=True"}},
    {find_unlinked,
     {"unlinked", "poor evidence: unlinked GPU events belong to no op", "event",
      "synchronise before the profiler starts"}},
    {find_replays,
     {"graphs", "poor evidence: graph replays without a capture hide their ops", "event",
      "give the capture traces with --capture"}},
};

static bool is_known(const tl_facts *facts, const char *code) {
    TL_EACH(fact, *facts)
        if (fact->kind == TL_FACT_WARNING && tl_text_is(tl_tag_find(fact->tags, "code"), code))
            return true;
    return false;
}

void tl_put_advice_warnings(tl_buffer *lines, tl_advice *advice) {
    for (size_t i = 0; i < TL_COUNT_OF(checks); i++) {
        tl_warning warning = {&checks[i].type};
        checks[i].find(advice, &warning);
        if (warning.count && !is_known(&advice->trace->facts, checks[i].type.code))
            tl_put_warning(lines, advice->trace->rank, &warning);
    }
}
