/* Launches that have no GPU event: recorded into a graph, or lost by the profiler. */
#include "tree/forest.h"
#include "tree/names.h"

/* A trace with no replay is a capture if at least one launch in so many went into a graph; the
 * others are the runs that warm it up. */
enum { CAPTURED_SHARE = 5 };

typedef struct {
    int64_t launches, captured, replays;
    int64_t lost;
    uint32_t first_lost;
} tally;

static bool begins_capture(tl_text name) {
    return tl_call_role_of(name) == TL_CALL_BEGINS_CAPTURE;
}

/* Marks the calls that a process makes between the beginning and the end of a capture. NULL if
 * there is none. */
static bool *find_captured(const tl_forest *forest, const uint8_t *roles) {
    if (!tl_forest_has(forest, TL_KIND_API, begins_capture))
        return NULL;
    bool *captured = TL_NEW(bool, forest->records.count);
    uint32_t *depths = TL_NEW(uint32_t, tl_process_count(&forest->threads));
    TL_EACH(index, forest->by_time) {
        const tl_tree_record *call = tl_record_at(forest, *index);
        if (!roles[call->name] || call->kind != TL_KIND_API)
            continue;
        uint32_t *depth = &depths[tl_record_process(forest, call)];
        *depth += roles[call->name] == TL_CALL_BEGINS_CAPTURE;
        *depth -= roles[call->name] == TL_CALL_ENDS_CAPTURE && *depth;
        captured[*index] = *depth > 0;
    }
    tl_free(depths);
    return captured;
}

static bool has_gpu_event(const tl_forest *forest, uint32_t place) {
    for (uint32_t below = place + 1; below <= forest->last[place]; below++) {
        tl_kind kind = tl_record_in_order(forest, below)->kind;
        /* One that was left out for its times has a warning of its own. */
        if (tl_kind_is_gpu(kind) || kind == TL_KIND_OTHER)
            return true;
    }
    return false;
}

/* A launch may make further calls, of the driver or of a grafted capture, and counts once. */
static tally count_launches(tl_forest *forest, const uint8_t *roles, const bool *captured) {
    tally found = {0};
    for (uint32_t place = 0; place < forest->records.count; place++) {
        uint32_t index = forest->order[place];
        const tl_tree_record *call = tl_record_in_order(forest, place);
        bool replays = roles[call->name] == TL_CALL_LAUNCHES_GRAPH;
        if (call->kind != TL_KIND_API || !(replays || roles[call->name] == TL_CALL_LAUNCHES_KERNEL))
            continue;
        bool ran = has_gpu_event(forest, place);
        bool is_captured = !ran && captured && captured[index];
        found.captured += is_captured;
        found.launches += !is_captured;
        found.replays += ran && replays;
        if (!ran && !is_captured) {
            uint32_t step =
                tl_forest_step_at(forest, tl_record_process(forest, call), call->start_ns);
            if (step != TL_NONE)
                forest->steps.items[step].step.lost_work = true;
            found.first_lost = found.lost++ ? found.first_lost : index;
        }
        place = forest->last[place];
    }
    return found;
}

void tl_forest_find_lost_work(tl_forest *forest) {
    uint8_t *roles = TL_NEW(uint8_t, tl_strings_count(&forest->names));
    for (tl_id name = 0; name < tl_strings_count(&forest->names); name++)
        roles[name] = (uint8_t)tl_call_role_of(tl_string(&forest->names, name));
    bool *captured = find_captured(forest, roles);
    tally found = count_launches(forest, roles, captured);
    if (!found.replays && found.captured * (CAPTURED_SHARE - 1) >= TL_MAX(found.launches, 1))
        tl_note_fault(&forest->faults, TL_FAULT_CAPTURE, found.captured, 0, "");
    else if (found.lost)
        tl_note_fault(&forest->faults, TL_FAULT_LOST_WORK, found.lost, 0,
                      "%lld of %lld; first: event %u, %.*s", (long long)found.lost,
                      (long long)found.launches, tl_record_at(forest, found.first_lost)->uid,
                      TL_BRIEF(tl_record_name(forest, found.first_lost)));
    tl_free(captured);
    tl_free(roles);
}
