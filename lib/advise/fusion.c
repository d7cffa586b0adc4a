/* Runs of kernels that could be one. They are found from the order of the kernels on each stream,
 * so inside graphs too. Fused, a run takes at best as long as its kernels of one name do now. */
#include "advise/rules.h"
#include "formats/vendor.h"

enum { LONGEST_ATTENTION = 8, NAMED_KERNELS = 3, MOST_FINDINGS = 4, NEAR_NS = 1000000 };

/* Small kernels in a row on one stream, and the events around them or TL_NONE. */
typedef struct {
    tl_indices events;
    uint32_t before, after;
    tl_id phase;
} run;

typedef void take_run(tl_advice *advice, const run *found, void *context);

static bool is_small_work(const tl_evidence *seen, uint32_t event) {
    const tl_node *node = tl_event_node(seen->account, event);
    return node->kind == TL_KIND_KERNEL && node->work >= TL_WORK_NORM &&
           node->work <= TL_WORK_INDEX;
}

static bool is_optimizer(const tl_evidence *seen, uint32_t event) {
    return tl_event_kind(seen, event) == TL_WORK_OPTIMIZER ||
           tl_text_is(tl_event_label(seen, TL_LABEL_PHASE, event), tl_optimizer);
}

static bool continues(const tl_evidence *seen, const run *open, uint32_t event) {
    uint32_t last = TL_LAST(open->events);
    return seen->account->events[last].step == seen->account->events[event].step &&
           open->phase == tl_label_of(seen->labeller, TL_LABEL_PHASE, event) &&
           tl_own_time(seen->account, event).start_ns - tl_own_time(seen->account, last).end_ns <
               NEAR_NS;
}

static void each_run(tl_advice *advice, take_run *take, void *context) {
    const tl_evidence *seen = &advice->seen;
    size_t count = seen->account->streams.count;
    run *runs = TL_NEW(run, count);
    for (size_t i = 0; i < count; i++)
        runs[i].before = TL_NONE;
    TL_EACH(event, seen->events) {
        run *open = &runs[seen->account->events[*event].stream];
        bool is_small = is_small_work(seen, *event) && !advice->explained[*event];
        if (tl_event_node(seen->account, *event)->kind == TL_KIND_MEMSET)
            continue;
        if (open->events.count && !(is_small && continues(seen, open, *event))) {
            open->after = *event;
            take(advice, open, context);
            open->before = TL_LAST(open->events);
            open->events.count = 0;
        }
        if (is_small && !open->events.count)
            open->phase = tl_label_of(seen->labeller, TL_LABEL_PHASE, *event);
        if (is_small)
            TL_PUSH(open->events, *event);
        else
            open->before = *event;
    }
    for (size_t i = 0; i < count; i++) {
        runs[i].after = TL_NONE;
        if (runs[i].events.count)
            take(advice, &runs[i], context);
        TL_RELEASE(runs[i].events);
    }
    tl_free(runs);
}

/* The part of a run's time that would be left. Kernels of one name are taken to work on different
 * tensors, so they do not fuse with each other. */
static double left_when_fused(const tl_evidence *seen, const run *found) {
    double most_ns = 0;
    double total_ns = 0;
    TL_EACH(event, found->events) {
        double *sum_ns = &seen->scratch_ns[tl_event_node(seen->account, *event)->name];
        total_ns += (double)tl_own_ns(seen, *event);
        *sum_ns += (double)tl_own_ns(seen, *event);
        most_ns = TL_MAX(most_ns, *sum_ns);
    }
    TL_EACH(event, found->events)
        seen->scratch_ns[tl_event_node(seen->account, *event)->name] = 0;
    return total_ns > 0 ? most_ns / total_ns : 1;
}

static void add_run(tl_advice *advice, tl_finding *finding, const run *found, double left) {
    int64_t runs = finding->count + 1;
    finding->run_length = finding->run_length ? finding->run_length : found->events.count;
    TL_EACH(event, found->events) {
        tl_add_saving(advice, finding, *event,
                      (1 - left) * (double)tl_own_ns(&advice->seen, *event));
        advice->explained[*event] = true;
    }
    finding->count = runs;
}

static void describe(tl_advice *advice, tl_finding *finding) {
    tl_scale_savings(advice, finding);
    finding->evidence = tl_phrase(advice, "%s, in %s that form %s.",
                                  tl_spell_per_step(advice, (double)finding->time_ns),
                                  tl_spell_count(advice, (int64_t)finding->savings.count, "kernel"),
                                  tl_spell_count(advice, finding->count, "run"));
}

static bool is_gemm(const tl_evidence *seen, uint32_t event) {
    return event != TL_NONE && tl_event_kind(seen, event) == TL_WORK_GEMM;
}

static void take_attention(tl_advice *advice, const run *found, void *finding) {
    const tl_evidence *seen = &advice->seen;
    bool has_softmax = false;
    if (!is_gemm(seen, found->before) || !is_gemm(seen, found->after) ||
        found->events.count > LONGEST_ATTENTION)
        return;
    TL_EACH(event, found->events) {
        if (tl_event_kind(seen, *event) == TL_WORK_INDEX)
            return;
        has_softmax |= tl_event_kind(seen, *event) == TL_WORK_REDUCE &&
                       tl_event_is(seen, *event, TL_SOFTMAX_KERNEL);
    }
    /* A router's or a loss's softmax follows a plain product, and attention's a batched one. */
    tl_text op = tl_event_label(seen, TL_LABEL_OP, found->before);
    if (has_softmax &&
        (!tl_event_row(seen, found->before)->instance || tl_is_batched_product(op))) {
        add_run(advice, finding, found, 0);
        advice->explained[found->before] = advice->explained[found->after] = true;
    }
}

void tl_find_unfused_attention(tl_advice *advice) {
    if (!tl_any_kernel_is(&advice->seen, TL_SOFTMAX_KERNEL))
        return;
    tl_finding *finding = tl_propose(advice, NULL);
    each_run(advice, take_attention, finding);
    if (finding->count > advice->seen.step_count)
        describe(advice, finding);
    finding->title =
        tl_phrase(advice, "Attention is written out: softmax and the kernels beside it take %s",
                  tl_spell_share(advice, (double)finding->time_ns));
    finding->remedy = "Use a fused attention kernel (in PyTorch, scaled_dot_product_attention).";
}

static void take_optimizer(tl_advice *advice, const run *found, void *finding) {
    const tl_evidence *seen = &advice->seen;
    if (!is_optimizer(seen, TL_LAST(found->events)))
        return;
    bool is_fused = false;
    TL_EACH(event, found->events)
        is_fused |= tl_event_is(seen, *event, TL_FUSED_OPTIMIZER_KERNEL);
    if (!is_fused)
        add_run(advice, finding, found, left_when_fused(seen, found));
    TL_EACH(event, found->events)
        advice->explained[*event] |= tl_event_kind(seen, *event) == TL_WORK_OPTIMIZER;
}

void tl_find_unfused_optimizer(tl_advice *advice) {
    tl_finding *finding = tl_propose(advice, NULL);
    each_run(advice, take_optimizer, finding);
    describe(advice, finding);
    finding->title = tl_phrase(advice, "The optimiser is not fused, and takes %s",
                               tl_spell_share(advice, (double)finding->time_ns));
    finding->remedy = "Use a fused optimiser (in PyTorch, fused=True).";
}

typedef struct {
    tl_strings subjects;
    TL_VECTOR(tl_finding) findings; /* by the id of the subject */
    const char **names;             /* by row, once spelled */
} run_groups;

/* Runs are alike if their first distinct ops or kernels are. */
static void say_subject(tl_advice *advice, run_groups *groups, const run *found) {
    const tl_evidence *seen = &advice->seen;
    const char *named[NAMED_KERNELS];
    size_t count = 0;
    TL_EACH(event, found->events) {
        const char **name = &groups->names[seen->row_of[*event]];
        *name = *name ? *name : tl_spell_row(advice, tl_event_row(seen, *event));
        size_t same = 0;
        while (same < count && strcmp(named[same], *name) != 0)
            same++;
        if (same == NAMED_KERNELS) {
            tl_say(advice, " and more");
            break;
        }
        if (same == count) {
            tl_say(advice, "%s%s", count ? ", " : "", *name);
            named[count++] = *name;
        }
    }
}

static void take_other(tl_advice *advice, const run *found, void *context) {
    const tl_evidence *seen = &advice->seen;
    run_groups *groups = context;
    size_t generated = 0;
    double left = found->events.count > 1 ? left_when_fused(seen, found) : 1;
    if (left >= 1)
        return;
    TL_EACH(event, found->events)
        generated += tl_event_is(seen, *event, TL_GENERATED_KERNEL);
    /* A compiler has found that these do not fuse. */
    if (2 * generated > found->events.count)
        return;
    say_subject(advice, groups, found);
    tl_id id = tl_intern(&groups->subjects, tl_buffer_text(&advice->text));
    if (id == groups->findings.count)
        TL_PUSH(groups->findings, (tl_finding){.subject = tl_take_sentence(advice)});
    advice->text.size = 0;
    add_run(advice, &groups->findings.items[id], found, left);
}

void tl_find_runs(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    run_groups groups = {.names = TL_NEW(const char *, seen->rows.count)};
    each_run(advice, take_other, &groups);
    for (size_t i = 0; i < MOST_FINDINGS; i++) {
        tl_finding *best = NULL;
        double most_ns = 0;
        TL_EACH(group, groups.findings) {
            double its_ns = group->count > seen->step_count ? tl_saved_ns(group) : 0;
            best = its_ns > most_ns ? group : best;
            most_ns = fmax(most_ns, its_ns);
        }
        if (!best || tl_step_percent(seen, most_ns) < TL_LEAST_GAIN / 2.0)
            break;
        tl_finding *finding = tl_propose(advice, best->subject);
        finding->savings = best->savings;
        finding->time_ns = best->time_ns;
        finding->count = best->count;
        finding->run_length = best->run_length;
        *best = (tl_finding){0};
        describe(advice, finding);
        uint32_t first = finding->savings.items[0].event;
        tl_text module = tl_event_label(seen, TL_LABEL_MODULE,
                                        finding->savings.items[finding->run_length / 2].event);
        finding->title =
            tl_phrase(advice, "%zu kernels in a row could be one, %s: %s", finding->run_length,
                      tl_spell_how_often(advice, finding->count), finding->subject);
        if (module.size)
            finding->evidence = tl_phrase(advice, "%s The first is in %s.", finding->evidence,
                                          tl_spell_name(advice, module));
        finding->remedy =
            tl_event_is(seen, first, TL_EAGER_KERNEL) ||
                    tl_is_framework_op(tl_event_label(seen, TL_LABEL_OP, first))
                ? "Compile this code (torch.compile), or call a fused kernel for it."
                : "Call a fused kernel for these if their library has one, or write one.";
    }
    /* The runs that make no finding are left to the rules that follow. */
    TL_EACH(group, groups.findings) {
        TL_EACH(saving, group->savings)
            advice->explained[saving->event] = false;
        tl_finding_free(group);
    }
    TL_RELEASE(groups.findings);
    tl_strings_free(&groups.subjects);
    tl_free(groups.names);
}
