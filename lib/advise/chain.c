#include "advise/chain.h"

#include "diff/comparison.h"
#include "tree/names.h"

enum { LONG_CHAIN = 5 };

/* Of memory time and vector time, the part of the lesser that a fused kernel does not hide. */
static const double unhidden_part = 0.15;

/* For each place in the list of events, the next one at or after it of each sort, and the last GEMM
 * before it. With these a site is judged in constant time, however much lies below it. */
typedef struct {
    uint32_t next_fused, next_gemm, next_softmax, last_gemm;
} landmark;

typedef struct {
    tl_advice *advice;
    tl_chains found;
    landmark *landmarks;
} finder;

bool tl_is_modelled(const tl_advice *advice, uint32_t event) {
    const tl_instance *owner = tl_owner_of(advice, event);
    return owner && tl_instance_work(owner).bytes > 0;
}

bool tl_is_matrix(tl_advice *advice, uint32_t event) {
    return tl_is_modelled(advice, event)
               ? tl_text_starts(tl_owner_of(advice, event)->model->cost.spec, "matrix_")
               : tl_traits_of(&advice->traits, event) & TL_IS_MATRIX;
}

static bool is_in(const tl_advice *advice, const tl_instance *owner, const char *category) {
    return owner && tl_text_is(tl_report_label(advice->report, owner->category), category);
}

/* The part of an op's bytes that it reads. */
static double input_part(const tl_advice *advice, const tl_instance *owner) {
    const tl_cost *cost = &owner->model->cost;
    if (is_in(advice, owner, "GEMM")) {
        double m = tl_cell_number(tl_cost_parameter(cost, "M"));
        double n = tl_cell_number(tl_cost_parameter(cost, "N"));
        double k = tl_cell_number(tl_cost_parameter(cost, "K"));
        double part = tl_ratio(m * k + k * n, m * k + k * n + m * n);
        return isnan(part) ? 0.5 : part;
    }
    if (is_in(advice, owner, "reduce"))
        return 1;
    return tl_text_is(cost->family, "BinaryElementwise") ? 2.0 / 3 : 0.5;
}

static double vector_tflops(const tl_gpu *gpu) {
    double fallback = INFINITY;
    for (const tl_rate *rate = gpu->rates; rate->spec; rate++) {
        if (rate->tflops > 0 && strcmp(rate->spec, "vector_bf16") == 0)
            return rate->tflops;
        if (rate->tflops > 0 && strcmp(rate->spec, "matrix_bf16") == 0)
            fallback = rate->tflops;
    }
    return fallback;
}

/* What one kernel would save that does the work of the modelled ones among these. */
static double saving_of_merging(const tl_advice *advice, tl_span events) {
    const tl_gpu *gpu = advice->report->gpu;
    const tl_instance *owners[TL_LONGEST_CHAIN];
    const tl_instance *last = NULL;
    size_t count = 0;
    double time_ns = 0;
    double flops = 0;
    TL_EACH(event, events) {
        if (!tl_is_modelled(advice, *event))
            continue;
        last = tl_owner_of(advice, *event);
        time_ns += (double)tl_node_at(advice->trace, *event)->dur_ns;
        size_t same = 0;
        while (same < count && owners[same] != last)
            same++;
        if (same == count) {
            owners[count++] = last;
            flops += fmax(tl_instance_work(last).flops, 0);
        }
    }
    if (!last || !gpu || !(gpu->bandwidth_gbps > 0))
        return 0;
    double bytes = tl_instance_work(owners[0]).bytes * input_part(advice, owners[0]) +
                   tl_instance_work(last).bytes * (1 - input_part(advice, last));
    double memory_ns = bytes / gpu->bandwidth_gbps;
    double vector_ns = flops / vector_tflops(gpu) / 1e3;
    return fmax(0,
                time_ns - fmax(memory_ns, vector_ns) - unhidden_part * fmin(memory_ns, vector_ns));
}

/* NaN for kernels that are no chain. */
static double saving_by_models(tl_advice *advice, tl_span events) {
    size_t working = 0;
    size_t matrices = 0;
    size_t norms = 0;
    size_t modelled = 0;
    size_t prologue = 0;
    double epilogues_ns = 0;
    TL_EACH(event, events) {
        tl_traits traits = tl_traits_of(&advice->traits, *event);
        working += !(traits & TL_IS_TRANSFER);
        modelled += tl_is_modelled(advice, *event);
        if (tl_is_matrix(advice, *event)) {
            matrices++;
            continue;
        }
        norms += (traits & TL_IS_NORM) != 0;
        prologue += !matrices;
        epilogues_ns += matrices ? (double)tl_node_at(advice->trace, *event)->dur_ns : 0;
    }
    double least_modelled = events.count >= LONG_CHAIN ? 0.75 : 0.5;
    if (working < 2 || (matrices && matrices + norms == events.count) ||
        (double)modelled < least_modelled * (double)events.count)
        return NAN;
    return epilogues_ns + saving_of_merging(advice, (tl_span){events.items, prologue});
}

size_t tl_counterparts(const tl_advice *advice, tl_span events, uint32_t *found) {
    const tl_comparison *comparison = advice->report->comparison;
    size_t count = 0;
    for (size_t i = 0; i < events.count; i++) {
        uint32_t lca = tl_comparison_lca(comparison, 0, events.items[i]);
        size_t first = 0;
        while (tl_comparison_lca(comparison, 0, events.items[first]) != lca)
            first++;
        tl_span others = first == i ? tl_comparison_events(comparison, 1, lca) : (tl_span){0};
        if (others.count > TL_LONGEST_CHAIN - count)
            return SIZE_MAX;
        TL_EACH(other, others)
            found[count++] = *other;
    }
    return count;
}

static int by_duration(const void *trace, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_node_at(trace, a)->dur_ns, tl_node_at(trace, b)->dur_ns);
}

static double saving_by_comparison(tl_advice *advice, tl_span events) {
    uint32_t others[TL_LONGEST_CHAIN];
    size_t other_count = tl_counterparts(advice, events, others);
    if (!other_count || other_count >= events.count)
        return NAN;
    uint32_t sorted[TL_LONGEST_CHAIN];
    memcpy(sorted, events.items, events.count * sizeof *sorted);
    tl_sort(sorted, events.count, by_duration, advice->trace);
    tl_traits excuses = TL_IS_TRANSFER | TL_IS_LAYOUT_CHANGE;
    for (size_t i = 0; i < events.count - other_count; i++)
        excuses &= tl_traits_of(&advice->traits, sorted[i]);
    double saving_ns = 0;
    TL_EACH(event, events)
        saving_ns += (double)tl_node_at(advice->trace, *event)->dur_ns;
    for (size_t i = 0; i < other_count; i++)
        saving_ns -= (double)tl_node_at(advice->report->second, others[i])->dur_ns;
    return excuses ? NAN : saving_ns;
}

static void find_landmarks(finder *search) {
    tl_advice *advice = search->advice;
    const tl_indices *events = &search->found.events;
    landmark *marks = search->landmarks = TL_NEW(landmark, events->count + 1);
    uint32_t end = (uint32_t)events->count;
    marks[end] = (landmark){end, end, end};
    for (uint32_t i = end; i-- > 0;) {
        tl_traits traits = tl_traits_of(&advice->traits, events->items[i]);
        bool is_gemm = is_in(advice, tl_owner_of(advice, events->items[i]), "GEMM");
        marks[i] = (landmark){traits & TL_IS_FUSED ? i : marks[i + 1].next_fused,
                              is_gemm ? i : marks[i + 1].next_gemm,
                              traits & TL_IS_SOFTMAX ? i : marks[i + 1].next_softmax};
    }
    for (uint32_t i = 1; i < end; i++)
        marks[i].last_gemm = marks[i - 1].next_gemm == i - 1 ? i - 1 : marks[i - 1].last_gemm;
}

/* Unfused attention is the run from the GEMM before its softmax to the one after. */
static void narrow_to_attention(const landmark *marks, tl_chain *chain) {
    uint32_t end = chain->first + chain->count;
    uint32_t gemm = marks[chain->first].next_gemm;
    uint32_t softmax = gemm < end ? marks[gemm + 1].next_softmax : end;
    uint32_t closing = softmax < end ? marks[softmax + 1].next_gemm : end;
    if (closing < end) {
        chain->first = marks[softmax].last_gemm;
        chain->count = closing + 1 - chain->first;
    }
}

static bool judge(finder *search, tl_chain *chain) {
    bool compared = search->advice->report->comparison;
    if (!compared) {
        if (search->landmarks[chain->first].next_fused < chain->first + chain->count)
            return false;
        narrow_to_attention(search->landmarks, chain);
    }
    if (chain->count > TL_LONGEST_CHAIN)
        return false;
    chain->saving_ns = (compared ? saving_by_comparison : saving_by_models)(
        search->advice, tl_chain_events(&search->found, chain));
    return !isnan(chain->saving_ns);
}

static bool is_site(const tl_trace *trace, uint32_t node) {
    tl_kind kind = tl_node_at(trace, node)->kind;
    return tl_node_gpu(trace, node).count > 1 &&
           (kind == TL_KIND_OP ||
            (kind == TL_KIND_FRAME && (tl_is_module_frame(tl_node_name(trace, node)) ||
                                       tl_is_user_frame(tl_node_name(trace, node)))));
}

/* A collective that a hook launches below an op is no part of that op's work. */
static bool counts(const tl_advice *advice, uint32_t event) {
    const tl_comparison *comparison = advice->report->comparison;
    if (tl_node_at(advice->trace, event)->gpu_class == TL_CLASS_COMM)
        return false;
    return comparison ? tl_comparison_lca(comparison, 0, event) != TL_NONE
                      : tl_node_at(advice->trace, event)->kind == TL_KIND_KERNEL;
}

static void offer_siblings(finder *search, uint32_t site) {
    const tl_advice *advice = search->advice;
    tl_indices *events = &search->found.events;
    tl_chain chain = {site, (uint32_t)events->count, .of_siblings = true};
    TL_EACH_CHILD(child, advice->trace, site) {
        tl_span own = tl_node_gpu(advice->trace, child);
        const tl_instance *owner = own.count == 1 ? tl_owner_of(advice, own.items[0]) : NULL;
        if (owner && owner->host == child && counts(advice, own.items[0]))
            TL_PUSH(*events, own.items[0]);
    }
    chain.count = (uint32_t)events->count - chain.first;
    if (chain.count > 1)
        TL_PUSH(search->found, chain);
    else
        events->count = chain.first;
}

/* The list starts with the counted events in tree order, so those of a site are contiguous. */
static void offer_lists(finder *search) {
    const tl_advice *advice = search->advice;
    const tl_trace *trace = advice->trace;
    uint32_t *before = TL_NEW(uint32_t, trace->gpu.count + 1);
    for (size_t i = 0; i < trace->gpu.count; i++) {
        if (counts(advice, trace->gpu.items[i]))
            TL_PUSH(search->found.events, trace->gpu.items[i]);
        before[i + 1] = (uint32_t)search->found.events.count;
    }
    for (uint32_t site = 0; site < trace->nodes.count; site++) {
        if (!is_site(trace, site))
            continue;
        const uint32_t *from = before + tl_node_at(trace, site)->first_gpu;
        tl_chain whole = {site, *from, from[tl_node_gpu(trace, site).count] - *from};
        if (whole.count > 1)
            TL_PUSH(search->found, whole);
        if (!advice->report->comparison)
            offer_siblings(search, site);
    }
    free(before);
}

tl_chains tl_find_chains(tl_advice *advice) {
    finder search = {advice};
    offer_lists(&search);
    find_landmarks(&search);
    size_t kept = 0;
    TL_EACH(chain, search.found)
        if (judge(&search, chain))
            search.found.items[kept++] = *chain;
    search.found.count = kept;
    free(search.landmarks);
    return search.found;
}
