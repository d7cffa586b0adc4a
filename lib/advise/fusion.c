/* The fusion tier: chains grouped by the name of their site. */
#include "advise/chain.h"
#include "advise/words.h"
#include "select/modules.h"
#include "tree/names.h"

enum { LEAST_SAVING_NS = 100000, LEAST_SHARE = 2 };

typedef struct {
    tl_text name;
    tl_indices chains;
    uint32_t example; /* the chain whose site has the least uid */
    uint32_t depth;
    bool is_module;
    double saving_ns;
} candidate;

typedef struct {
    tl_advice *advice;
    tl_chains chains;
    TL_VECTOR(candidate) candidates;
} contest;

/* What a chain is made of. The first row applies that fits; the last fits all. */
static const struct pattern {
    const char *name;
    size_t least_matrices, most_matrices, least_others;
    tl_traits needed;
    const char *cause, *remedy;
} patterns[] = {
    {"attention", 2, TL_LONGEST_CHAIN, 0, TL_IS_SOFTMAX,
     "Attention is written out, so its scores go through memory.",
     "Use fused attention, such as scaled_dot_product_attention."},
    {"norm", 0, TL_LONGEST_CHAIN, 0, TL_IS_RSQRT, "A norm is written out as simple ops.",
     "Use one fused norm op."},
    {"mlp", 2, TL_LONGEST_CHAIN, 1, 0, "The ops between GEMMs each pass through memory.",
     "Use a fused gated activation, or a GEMM epilogue."},
    {"rope", 0, TL_LONGEST_CHAIN, 0, TL_IS_NEGATION | TL_IS_CONCATENATION,
     "A rotary embedding is written out as simple ops.", "Use a fused rotary kernel."},
    {"chain", 0, 0, 3, 0, "Each op of a chain reads what the last one wrote.",
     "Compile the site, for instance with torch.compile."},
    {"other", 0, TL_LONGEST_CHAIN, 0, 0, "Neighbouring kernels each pass through memory.",
     "Look for a fused version of the site, or compile it."},
};

static const char *const *const telling_names =
    TL_LIST("attention", "sdpa", "self_attn", "rmsnorm", "rms_norm", "layernorm", "layer_norm",
            "batchnorm", "batch_norm", "mlp", "rotary", "rope", "silu", "swiglu");

static const tl_chain *example_of(const contest *all, const candidate *one) {
    return &all->chains.items[one->example];
}

static void add_chain(contest *all, candidate *one, uint32_t number) {
    const tl_trace *trace = all->advice->trace;
    const tl_chain *chain = &all->chains.items[number];
    const tl_chain *last = one->chains.count ? &all->chains.items[TL_LAST(one->chains)] : NULL;
    /* A site inside another of its name would count the same kernels again. */
    if (last && chain->first < last->first + last->count &&
        last->first < chain->first + chain->count)
        return;
    if (!last || tl_by_uid(trace, chain->site, example_of(all, one)->site) < 0)
        one->example = number;
    one->saving_ns += chain->saving_ns;
    TL_PUSH(one->chains, number);
}

static void gather(contest *all) {
    const tl_trace *trace = all->advice->trace;
    tl_strings names = {0};
    tl_map place_of_key = {0};
    for (uint32_t number = 0; number < all->chains.count; number++) {
        const tl_chain *chain = &all->chains.items[number];
        tl_text name = tl_node_name(trace, chain->site);
        bool is_module = tl_is_module_frame(name);
        name = is_module ? tl_module_class(name) : tl_without_index(name);
        uint64_t key = tl_pair(tl_intern(&names, name), chain->of_siblings);
        uint32_t place = tl_map_get(&place_of_key, key);
        if (place == TL_NONE) {
            tl_map_set(&place_of_key, key, place = (uint32_t)all->candidates.count);
            TL_PUSH(all->candidates, (candidate){name, .is_module = is_module});
        }
        add_chain(all, &all->candidates.items[place], number);
    }
    tl_strings_free(&names);
    tl_map_free(&place_of_key);
}

static int by_merit(const void *context, uint32_t a, uint32_t b) {
    const contest *all = context;
    const candidate *left = &all->candidates.items[a];
    const candidate *right = &all->candidates.items[b];
    int order = TL_COMPARE(right->saving_ns, left->saving_ns);
    if (!order)
        order = TL_COMPARE(right->is_module, left->is_module);
    if (!order)
        order = TL_COMPARE(example_of(all, left)->of_siblings, example_of(all, right)->of_siblings);
    return order ? order : TL_COMPARE(right->depth, left->depth);
}

/* The candidates that save enough, best first. */
static tl_indices shortlist(contest *all) {
    const tl_trace *trace = all->advice->trace;
    tl_indices listed = {0};
    for (uint32_t i = 0; i < all->candidates.count; i++) {
        double saving_ns = all->candidates.items[i].saving_ns;
        if (saving_ns >= LEAST_SAVING_NS &&
            tl_share_of_total(all->advice, saving_ns) >= LEAST_SHARE)
            TL_PUSH(listed, i);
    }
    if (listed.count < 2)
        return listed;
    uint32_t *depths = TL_NEW(uint32_t, trace->nodes.count);
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        uint32_t parent = tl_node_at(trace, node)->parent;
        depths[node] = parent == TL_NONE ? 0 : depths[parent] + 1;
    }
    TL_EACH(one, all->candidates)
        one->depth = depths[example_of(all, one)->site];
    free(depths);
    tl_sort(listed.items, listed.count, by_merit, all);
    return listed;
}

/* Returns the time of the candidate's events, or TL_MISSING if better ones hold most of it. */
static int64_t claim(contest *all, const candidate *one, uint32_t priority) {
    tl_advice *advice = all->advice;
    int64_t time_ns = 0;
    int64_t taken_ns = 0;
    TL_EACH(number, one->chains) {
        tl_span events = tl_chain_events(&all->chains, &all->chains.items[*number]);
        TL_EACH(event, events) {
            const tl_node *node = tl_node_at(advice->trace, *event);
            time_ns = tl_add(time_ns, node->dur_ns);
            taken_ns = tl_add(taken_ns, advice->fused_by[node->first_gpu] ? node->dur_ns : 0);
        }
    }
    if (taken_ns > time_ns - taken_ns)
        return TL_MISSING;
    TL_EACH(number, one->chains) {
        tl_span events = tl_chain_events(&all->chains, &all->chains.items[*number]);
        TL_EACH(event, events) {
            uint32_t *holder = &advice->fused_by[tl_node_at(advice->trace, *event)->first_gpu];
            *holder = *holder ? *holder : priority;
        }
    }
    return time_ns;
}

static const struct pattern *pattern_of(tl_advice *advice, tl_span events) {
    size_t matrices = 0;
    tl_traits traits = 0;
    TL_EACH(event, events) {
        matrices += tl_is_matrix(advice, *event);
        traits |= tl_traits_of(&advice->traits, *event);
    }
    const struct pattern *pattern = patterns;
    while (matrices < pattern->least_matrices || matrices > pattern->most_matrices ||
           events.count - matrices < pattern->least_others ||
           (traits & pattern->needed) != pattern->needed)
        pattern++;
    return pattern;
}

static void keep_events(tl_advice *advice, tl_finding *finding, tl_span events) {
    uint32_t *own = TL_ARENA_NEW(&advice->arena, uint32_t, 2 * TL_LONGEST_CHAIN);
    uint32_t *others = own + TL_LONGEST_CHAIN;
    finding->events[0] =
        (tl_span){memcpy(own, events.items, events.count * sizeof *own), events.count};
    if (advice->report->comparison)
        finding->events[1] = (tl_span){others, tl_counterparts(advice, events, others)};
    TL_EACH(event, events)
        finding->modelled_count += tl_is_modelled(advice, *event);
}

static void describe(tl_advice *advice, tl_finding *finding, double saving_ns) {
    const char *site = tl_spell_name(advice, finding->site);
    size_t count = finding->events[0].count;
    if (advice->report->comparison)
        tl_say(advice, "%s runs %zu kernels where trace 2 runs %zu", site, count,
               finding->events[1].count);
    else
        tl_say(advice, "Fuse the %zu kernels of %s", count, site);
    finding->title = tl_take_sentence(advice);
    tl_say(advice,
           "In %lld call%s these kernels take %s, of which fusion could save %s (%s confidence).",
           (long long)finding->count, tl_plural(finding->count),
           tl_spell_time(advice, finding->time_ns), tl_spell_time(advice, llround(saving_ns)),
           tl_confidence_names[finding->confidence]);
    finding->evidence = tl_take_sentence(advice);
}

static void add_finding(contest *all, const candidate *one, int64_t time_ns) {
    tl_advice *advice = all->advice;
    tl_span events = tl_chain_events(&all->chains, example_of(all, one));
    const struct pattern *pattern = pattern_of(advice, events);
    bool is_known = pattern + 1 < patterns + TL_COUNT_OF(patterns);
    tl_finding finding = {
        TL_TIER_FUSION,
        .rule = tl_text_of(pattern->name),
        .cause = tl_text_of(pattern->cause),
        .remedy = tl_text_of(pattern->remedy),
        .command = tl_command_for_node(advice, example_of(all, one)->site),
        .score = tl_score_up_to(tl_share_of_total(advice, one->saving_ns)),
        .time_ns = time_ns,
        .count = (int64_t)one->chains.count,
        .site = one->name,
        .confidence = (tl_confidence)(is_known + tl_mentions(one->name, telling_names)),
    };
    finding.impact = finding.score.mid;
    keep_events(advice, &finding, events);
    describe(advice, &finding, one->saving_ns);
    TL_PUSH(advice->findings, finding);
}

void tl_find_fusion(tl_advice *advice) {
    contest all = {advice, tl_find_chains(advice)};
    gather(&all);
    tl_indices listed = shortlist(&all);
    TL_EACH(place, listed) {
        const candidate *one = &all.candidates.items[*place];
        int64_t time_ns = claim(&all, one, (uint32_t)advice->findings.count + 1);
        if (time_ns != TL_MISSING)
            add_finding(&all, one, time_ns);
    }
    TL_RELEASE(listed);
    TL_EACH(one, all.candidates)
        TL_RELEASE(one->chains);
    TL_RELEASE(all.candidates);
    TL_RELEASE(all.chains.events);
    TL_RELEASE(all.chains);
}
