#include "advise/finding.h"

#include "advise/words.h"
#include "causes/predict.h"
#include "causes/scale.h"
#include "render/frames.h"

enum { MOST_KERNELS = 3, MOST_OPS = 6, SHORTEST_PREFIX = 40, LONGEST_PREFIX = 90 };

tl_finding *tl_propose(tl_advice *advice, const char *subject) {
    TL_PUSH(advice->findings, (tl_finding){advice->rule, subject, .impact = NAN, .together = NAN,
                                           .cause = advice->rule->cause});
    return &TL_LAST(advice->findings);
}

void tl_finding_free(tl_finding *finding) {
    TL_RELEASE(finding->scales);
    TL_RELEASE(finding->savings);
}

void tl_add_saving(const tl_advice *advice, tl_finding *finding, uint32_t event, double saved_ns) {
    TL_PUSH(finding->savings, (tl_saving){event, saved_ns});
    finding->time_ns = tl_add(finding->time_ns, tl_own_ns(&advice->seen, event));
    finding->count++;
}

double tl_saved_ns(const tl_finding *finding) {
    double sum_ns = 0;
    TL_EACH(saving, finding->savings)
        sum_ns += saving->saved_ns;
    return sum_ns;
}

void tl_scale_pattern(tl_advice *advice, tl_finding *finding, const char *kind, const char *pattern,
                      double factor) {
    TL_PUSH(finding->scales,
            tl_phrase(advice, "%s:%s=%g", kind, pattern, round(1e3 * fmax(factor, 0)) / 1e3));
}

/* A ? stands for each byte that a pattern would misread or a terminal act on. */
static const char *as_pattern(tl_advice *advice, tl_text name) {
    char *pattern = TL_ARENA_NEW(&advice->arena, char, name.size + 1);
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        pattern[i] = (char)(c < ' ' || c > '~' || strchr("*[\\", c) ? '?' : c);
    }
    return pattern;
}

void tl_scale_name(tl_advice *advice, tl_finding *finding, const char *kind, tl_text name,
                   double factor) {
    tl_text shown = tl_hide_frame_folders(name, &advice->arena);
    tl_scale_pattern(
        advice, finding, kind,
        tl_phrase(advice, "%s%s", shown.size < name.size ? "*" : "", as_pattern(advice, shown)),
        factor);
}

/* The start of a kernel's name that no other kernel has; NULL if that is too long. */
static const char *kernel_pattern(tl_advice *advice, tl_text name) {
    const tl_evidence *seen = &advice->seen;
    size_t size = SHORTEST_PREFIX;
    for (size_t i = 0; i < seen->names.count && size <= LONGEST_PREFIX; i++) {
        tl_text other = tl_string(&seen->trace->strings, seen->names.items[i]);
        while (other.data != name.data && size < name.size &&
               tl_text_equal(tl_text_first(name, size), tl_text_first(other, size)))
            size++;
    }
    if (size > LONGEST_PREFIX)
        return NULL;
    return tl_phrase(advice, "%s%s", as_pattern(advice, tl_text_first(name, size)),
                     size < name.size ? "*" : "");
}

/* Savings and times by some key of the events, in order of first appearance. */
typedef struct {
    uint32_t event;
    double saved_ns, time_ns;
} tally;

typedef TL_VECTOR(tally) tallies;

static tl_id key_of(const tl_evidence *seen, uint32_t event, bool by_kernel) {
    return by_kernel ? tl_event_node(seen->account, event)->name : tl_event_kind(seen, event);
}

static tallies tally_by(const tl_evidence *seen, const tl_finding *finding, bool by_kernel) {
    const double *times_ns = by_kernel ? seen->kernel_ns : seen->kind_ns;
    tallies sums = {0};
    tl_map places = {0};
    TL_EACH(saving, finding->savings) {
        if (!(saving->saved_ns > 0))
            continue;
        tl_id key = key_of(seen, saving->event, by_kernel);
        uint32_t place = tl_map_get(&places, key);
        if (place >= sums.count) {
            tl_map_set(&places, key, place = (uint32_t)sums.count);
            TL_PUSH(sums, (tally){saving->event, 0, times_ns[key]});
        }
        sums.items[place].saved_ns += saving->saved_ns;
    }
    tl_map_free(&places);
    return sums;
}

/* The op that launches an event and nothing else; or NULL. */
static const tl_node *own_op(const tl_evidence *seen, uint32_t event) {
    uint32_t launch = seen->account->events[event].launch;
    uint32_t op = launch == TL_NONE ? TL_NONE : tl_outer_op(seen->trace, launch, 1);
    return op != TL_NONE && tl_node_at(seen->trace, op)->kind == TL_KIND_OP &&
                   tl_node_gpu(seen->trace, op).count == 1
               ? tl_node_at(seen->trace, op)
               : NULL;
}

void tl_scale_launches(tl_advice *advice, tl_finding *finding) {
    const tl_evidence *seen = &advice->seen;
    const tl_trace *trace = seen->trace;
    size_t count = tl_strings_count(&trace->strings);
    tally *ops = TL_NEW(tally, count);
    TL_EACH(saving, finding->savings) {
        const tl_node *op = own_op(seen, saving->event);
        if (op && saving->saved_ns > 0)
            ops[op->name].saved_ns +=
                (double)op->dur_ns * saving->saved_ns / (double)tl_own_ns(seen, saving->event);
    }
    /* A factor fits every op of the name, also those that are not fused. */
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *op = tl_node_at(trace, node);
        if (!(ops[op->name].saved_ns > 0) || !tl_node_gpu(trace, node).count)
            continue;
        if (tl_is_judged(seen, op->first_gpu))
            ops[op->name].time_ns += (double)op->dur_ns;
    }
    for (size_t i = 0; i < MOST_OPS; i++) {
        tally *most = ops;
        for (tally *op = ops; op < ops + count; op++)
            most = op->saved_ns > most->saved_ns ? op : most;
        if (!(most->saved_ns > 0))
            break;
        tl_scale_name(advice, finding, "host", tl_string(&trace->strings, (tl_id)(most - ops)),
                      1 - most->saved_ns / fmax(most->time_ns, most->saved_ns));
        most->saved_ns = 0;
    }
    tl_free(ops);
}

void tl_scale_savings(tl_advice *advice, tl_finding *finding) {
    const tl_evidence *seen = &advice->seen;
    tallies kernels = tally_by(seen, finding, true);
    tallies kinds = tally_by(seen, finding, false);
    const char *patterns[MOST_KERNELS] = {0};
    double others_ns = 0; /* of the kernels of the same kinds that save nothing */
    TL_EACH(kind, kinds)
        others_ns += kind->time_ns;
    TL_EACH(kernel, kernels)
        others_ns -= kernel->time_ns;
    bool by_kernel = kernels.count <= MOST_KERNELS && others_ns > 0;
    for (size_t i = 0; by_kernel && i < kernels.count; i++) {
        patterns[i] = kernel_pattern(advice, tl_event_name(seen, kernels.items[i].event));
        by_kernel = patterns[i] != NULL;
    }
    const tallies *chosen = by_kernel ? &kernels : &kinds;
    TL_EACH(sum, *chosen) {
        double factor = 1 - sum->saved_ns / sum->time_ns;
        if (by_kernel)
            tl_scale_pattern(advice, finding, "kernel", patterns[sum - chosen->items], factor);
        else
            tl_scale_name(advice, finding, "work",
                          tl_kind_text(seen, tl_event_kind(seen, sum->event)), factor);
    }
    TL_RELEASE(kernels);
    TL_RELEASE(kinds);
}

/* Each scale is read back from its text, so that the figure is the command's. */
static void apply(tl_advice *advice, tl_scaling *change, tl_finding *findings, size_t count) {
    for (tl_finding *finding = findings; finding < findings + count; finding++) {
        size_t kept = 0;
        TL_EACH(text, finding->scales) {
            tl_scale scale;
            if (tl_scale_parse(*text, &scale, &advice->arena, advice->seen.report->error) &&
                tl_scale_apply(change, &scale, advice->seen.labeller))
                finding->scales.items[kept++] = *text;
        }
        finding->scales.count = kept;
    }
}

tl_scaling tl_change_of(tl_advice *advice, tl_finding *findings, size_t count) {
    tl_scaling change = tl_scaling_open(advice->causes);
    apply(advice, &change, findings, count);
    return change;
}

double tl_gain_of(tl_advice *advice, tl_finding *findings, size_t count) {
    if (advice->change.factors)
        tl_scaling_reset(&advice->change);
    else
        advice->change = tl_scaling_open(advice->causes);
    apply(advice, &advice->change, findings, count);
    return tl_gain_percent(tl_predict_step(&advice->change));
}
