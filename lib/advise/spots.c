#include "advise/spots.h"

#include "causes/scale.h"
#include "tree/names.h"

typedef struct {
    const tl_evidence *seen;
    const tl_finding *finding;
    tl_spots spots;
} search;

static void add_node(search *found, uint32_t node) {
    TL_PUSH(found->spots, (tl_spot){tl_node_interval(found->seen->trace, node), node});
}

static void add_savings(search *found) {
    bool any_saves = false;
    TL_EACH(saving, found->finding->savings)
        any_saves |= saving->saved_ns > 0;
    TL_EACH(saving, found->finding->savings)
        if (saving->saved_ns > 0 || !any_saves)
            add_node(found, found->seen->trace->gpu.items[saving->event]);
}

/* A change to all of the host's time, or to a whole family of its events, names no place. */
static void add_named(search *found, const tl_scale *scale) {
    const tl_evidence *seen = found->seen;
    const tl_trace *trace = seen->trace;
    bool of_host = scale->label == TL_LABEL_COUNT || scale->label == TL_LABEL_WAIT;
    for (size_t i = 0; !of_host && i < seen->events.count; i++)
        if (tl_text_matches(tl_event_label(seen, scale->label, seen->events.items[i]), scale->glob))
            add_node(found, trace->gpu.items[seen->events.items[i]]);
    if (!of_host || tl_text_ends(tl_text_of(scale->glob), "*"))
        return;
    tl_map fits_by_name = {0};
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *at = tl_node_at(trace, node);
        uint32_t fits = tl_map_get(&fits_by_name, at->name);
        if (fits == TL_NONE)
            tl_map_set(&fits_by_name, at->name,
                       fits = tl_name_fits(tl_node_name(trace, node), scale->glob));
        if (fits && (tl_kind_is_host(at->kind) || at->kind == TL_KIND_RANGE) &&
            tl_is_steady_at(seen, at->start_ns + at->dur_ns / 2))
            add_node(found, node);
    }
    tl_map_free(&fits_by_name);
}

static void add_idle(void *context, const tl_idle_time *idle) {
    search *found = context;
    const tl_finding *finding = found->finding;
    bool is_unexplained = !strcmp(finding->rule->name, "unexplained");
    if (tl_length_ns(finding->stretch) ? tl_shared_ns(finding->stretch, idle->time) > 0
                                       : tl_is_steady_at(found->seen, idle->time.start_ns) &&
                                             (idle->cause != TL_IDLE_HOST) == is_unexplained)
        TL_PUSH(found->spots, (tl_spot){idle->time, TL_NONE});
}

tl_spots tl_spots_of(tl_advice *advice, const tl_finding *finding) {
    const tl_evidence *seen = &advice->seen;
    search found = {seen, finding};
    add_savings(&found);
    for (size_t i = 0; i < finding->scales.count && !finding->savings.count; i++) {
        tl_scale scale;
        if (tl_scale_parse(finding->scales.items[i], &scale, &advice->arena, seen->report->error))
            add_named(&found, &scale);
    }
    if (!found.spots.count && finding->rule->applies == TL_IF_IDLE)
        tl_each_idle(seen->account, (uint32_t)(seen->gpu - seen->account->gpus.items), add_idle,
                     &found);
    return found.spots;
}
