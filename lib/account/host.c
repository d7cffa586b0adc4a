#include "account/host.h"

#include "account/blocking.h"
#include "account/parts.h"
#include "base/map.h"
#include "formats/vendor.h"
#include "tree/lineage.h"
#include "tree/names.h"
#include "tree/serving/steps.h"

/* Ranges deeper than this are passed over, which keeps those that cross each other cheap. */
enum { DEEPEST_RANGE = 64, BACKWARD_SHARE = 10 };

const char tl_forward[] = "forward", tl_backward[] = "backward", tl_optimizer[] = "optimizer",
           tl_other_phase[] = "other";
static const char data_phase[] = "data";

/* The first row with a word that a range's name holds gives its phase. */
static const struct {
    const char *const *words;
    const char *phase;
} phase_words[] = {
    {TL_LIST("forward", "fwd"), NULL},
    {TL_LIST("optimizer", "optim_step", "optim.step"), tl_optimizer},
    {TL_LIST("dataloader", "data_load", "data load", "load_data", "load_batch", "get_batch",
             "next_batch", "batch-generator"),
     data_phase},
    {TL_LIST("backward", "bwd"), tl_backward},
};

/* Something that a lane is in for a time. A lane is a thread, or a whole process. */
typedef struct {
    tl_interval time;
    uint32_t lane, node;
    tl_id name; /* TL_NONE if it is not to be shown among the ranges */
    const char *phase;
    bool blocks, copies;
} mark;

/* What a lane is in from this time to its next change. */
typedef struct {
    int64_t time_ns;
    uint32_t ranges;
    bool blocked;
    const char *phase;
} change;

typedef struct {
    uint32_t outer;
    tl_id name;
} range_path;

typedef struct {
    uint32_t process; /* its lane */
    uint32_t main;    /* of an autograd thread; else TL_NONE */
    size_t launches, backward_launches;
    size_t bare_launches; /* below no op or range */
} thread;

struct tl_host {
    /* The views of an account share these. */
    const tl_trace *trace;
    thread *threads;
    size_t lane_count;
    uint32_t *thread_of_event;
    bool *is_backward; /* by event */
    bool has_wrappers, has_optimizer, has_phases;
    TL_VECTOR(change) changes;
    size_t *first_change; /* by lane, and then their count */
    /* Questions change these, so each view has its own. */
    bool is_copy;
    size_t *last_found; /* by lane: the change after the time that was last asked about */
    TL_VECTOR(range_path) paths;
    tl_map path_within, joined_paths;
};

typedef TL_VECTOR(mark) marks;

/* Before PyTorch 1.10 no wrapper stands around an autograd node, such as ReluBackward1. */
static bool is_wrapper(tl_text name) {
    name.size -= name.size && tl_is_digit(name.data[name.size - 1]);
    return tl_is_autograd_wrapper(name) || tl_text_ends(name, "Backward") ||
           tl_text_starts(name, "torch::autograd::");
}

static void note_launches(tl_host *host) {
    const tl_trace *trace = host->trace;
    uint32_t *wrappers = tl_trace_may_have(trace, TL_KIND_OP, is_wrapper)
                             ? tl_nearest_named(trace, is_wrapper)
                             : NULL;
    TL_EACH_ROOT(root, trace) {
        const tl_node *top = tl_node_at(trace, root);
        size_t count = tl_node_gpu(trace, root).count;
        for (size_t event = top->first_gpu; event < top->first_gpu + count; event++) {
            bool backward = wrappers && wrappers[event] != TL_NONE;
            host->thread_of_event[event] = tl_kind_is_gpu(top->kind) ? TL_NONE : top->thread;
            host->is_backward[event] = backward;
            host->has_wrappers |= backward;
            host->threads[top->thread].launches += !tl_kind_is_gpu(top->kind);
            host->threads[top->thread].backward_launches += backward;
            host->threads[top->thread].bare_launches += top->kind == TL_KIND_API;
        }
    }
    tl_free(wrappers);
}

/* An old profiler records no op for a hook, so on a thread that mostly runs backward ops, launches
 * below no op count for nothing. */
static bool runs_autograd(const tl_host *host, uint32_t index) {
    const thread *its = &host->threads[index];
    size_t others = its->launches - its->backward_launches;
    others -= others < its->backward_launches ? its->bare_launches : 0;
    return tl_text_has(host->trace->threads.items[index].name, "autograd") ||
           BACKWARD_SHARE * others < its->launches;
}

/* The main thread of a process is the one that launches most, autograd's apart. */
static void find_main_threads(tl_host *host) {
    const tl_trace *trace = host->trace;
    uint32_t count = (uint32_t)trace->threads.count;
    tl_strings pids = {0};
    tl_map main_of = {0};
    for (uint32_t index = 0; index < count; index++) {
        thread *its = &host->threads[index];
        its->process = count + tl_intern(&pids, trace->threads.items[index].pid);
        uint32_t rival = tl_map_get(&main_of, its->process);
        if (its->launches && !runs_autograd(host, index) &&
            (rival == TL_NONE || its->launches > host->threads[rival].launches))
            tl_map_set(&main_of, its->process, index);
    }
    for (uint32_t index = 0; index < count; index++)
        host->threads[index].main = runs_autograd(host, index)
                                        ? tl_map_get(&main_of, host->threads[index].process)
                                        : TL_NONE;
    host->lane_count = count + tl_strings_count(&pids);
    tl_strings_free(&pids);
    tl_map_free(&main_of);
}

/* Where ops show the backward pass, a range's name is the weaker evidence. */
static const char *phase_of_range(const tl_host *host, tl_text name) {
    for (size_t i = 0; i < TL_COUNT_OF(phase_words); i++)
        if (tl_mentions(name, phase_words[i].words))
            return phase_words[i].phase == tl_backward && host->has_wrappers ? NULL
                                                                             : phase_words[i].phase;
    return NULL;
}

/* The mark of a node, but for its place and time. Older profilers file PyTorch's ranges as ops. */
static mark describe(const tl_host *host, const tl_node *node, const char *marker) {
    tl_text name = tl_string(&host->trace->strings, node->name);
    mark made = {.name = TL_NONE};
    if (node->kind == TL_KIND_API) {
        made.blocks = tl_is_sync(tl_wait_kind_named(name));
        made.copies = tl_is_copy_call(name);
    } else if (node->kind == TL_KIND_RANGE || tl_text_starts(name, "Optimizer.") ||
               tl_text_starts(name, "enumerate(DataLoader)")) {
        bool is_step = tl_profiler_step(name) != TL_MISSING ||
                       tl_parse_step_label(name).tier != TL_TIER_NONE ||
                       (marker && tl_text_matches(name, marker));
        made.name = is_step ? TL_NONE : node->name;
        made.phase = is_step ? NULL : phase_of_range(host, name);
    }
    return made;
}

static void list_thread_marks(const tl_host *host, marks *found) {
    const tl_trace *trace = host->trace;
    tl_arena arena = {0};
    const char *marker = tl_facts_meta_text(&trace->facts, "step_marker", &arena).data;
    /* By name, for calls, ops and ranges: a place in `described`, plus one. */
    uint32_t(*known)[3] = tl_allocate(tl_strings_count(&trace->strings), sizeof *known);
    marks described = {0};
    for (uint32_t index = 0; index < trace->nodes.count; index++) {
        const tl_node *node = tl_node_at(trace, index);
        if ((node->kind != TL_KIND_RANGE && node->kind != TL_KIND_OP &&
             node->kind != TL_KIND_API) ||
            !node->dur_ns)
            continue;
        uint32_t *place =
            &known[node->name][(node->kind == TL_KIND_OP) + 2 * (node->kind == TL_KIND_RANGE)];
        if (!*place) {
            TL_PUSH(described, describe(host, node, marker));
            *place = (uint32_t)described.count;
        }
        const mark *its = &described.items[*place - 1];
        tl_interval wait = its->copies ? tl_wait_for_download(trace, index) : (tl_interval){0};
        if (wait.end_ns > wait.start_ns)
            TL_PUSH(*found, (mark){wait, node->thread, index, TL_NONE, .blocks = true});
        else if (its->name != TL_NONE || its->blocks)
            TL_PUSH(*found, (mark){tl_node_interval(trace, index), node->thread, index, its->name,
                                   its->phase, its->blocks});
    }
    TL_RELEASE(described);
    tl_free(known);
    tl_arena_free(&arena);
}

/* An engine's label gives its phase to all that its process launches until the next one. */
static void list_engine_marks(const tl_host *host, marks *found) {
    const tl_trace *trace = host->trace;
    tl_engine_steps labels = tl_engine_steps_in(trace);
    tl_map latest = {0};
    TL_EACH(label, labels) {
        uint32_t lane = host->threads[tl_node_at(trace, label->event)->thread].process;
        uint32_t before = tl_map_get(&latest, lane);
        tl_step_phase phase = tl_phase_of(&label->label);
        if (before != TL_NONE &&
            tl_node_end_ns(trace, found->items[before].node) >= label->time.end_ns)
            continue;
        if (before != TL_NONE)
            found->items[before].time.end_ns = label->time.start_ns;
        tl_map_set(&latest, lane, (uint32_t)found->count);
        TL_PUSH(*found, (mark){{label->time.start_ns, INT64_MAX},
                               lane,
                               label->event,
                               TL_NONE,
                               phase == TL_PHASE_IDLE ? tl_other_phase : tl_phase_word(phase)});
    }
    tl_map_free(&latest);
    TL_RELEASE(labels);
}

static int by_lane_and_time(const void *a, const void *b) {
    const mark *left = a;
    const mark *right = b;
    int order = TL_COMPARE(left->lane, right->lane);
    order = order ? order : TL_COMPARE(left->time.start_ns, right->time.start_ns);
    order = order ? order : TL_COMPARE(right->time.end_ns, left->time.end_ns);
    return order ? order : TL_COMPARE(left->node, right->node);
}

static uint32_t path_within(tl_host *host, uint32_t outer, tl_id name) {
    uint32_t path = tl_map_get(&host->path_within, tl_pair(outer, name));
    if (path == TL_NONE) {
        tl_map_set(&host->path_within, tl_pair(outer, name), path = (uint32_t)host->paths.count);
        TL_PUSH(host->paths, (range_path){outer, name});
    }
    return path;
}

/* The marks that one lane is in, outermost first. */
typedef struct {
    const mark *items[DEEPEST_RANGE];
    size_t count;
} open_marks;

static void note_change(tl_host *host, const open_marks *open, int64_t time_ns) {
    change now = {time_ns, TL_NONE};
    for (size_t i = 0; i < open->count; i++) {
        const mark *within = open->items[i];
        now.ranges =
            within->name == TL_NONE ? now.ranges : path_within(host, now.ranges, within->name);
        now.phase = within->phase ? within->phase : now.phase;
        now.blocked |= within->blocks;
    }
    TL_PUSH(host->changes, now);
}

static void close_until(tl_host *host, open_marks *open, int64_t time_ns) {
    while (open->count) {
        size_t first = 0;
        for (size_t i = 1; i < open->count; i++)
            first = open->items[i]->time.end_ns <= open->items[first]->time.end_ns ? i : first;
        int64_t end_ns = open->items[first]->time.end_ns;
        if (end_ns > time_ns)
            return;
        for (open->count--; first < open->count; first++)
            open->items[first] = open->items[first + 1];
        note_change(host, open, end_ns);
    }
}

static void list_changes(tl_host *host, marks *found) {
    if (found->count)
        qsort(found->items, found->count, sizeof *found->items, by_lane_and_time);
    host->first_change = TL_NEW(size_t, host->lane_count + 1);
    size_t next = 0;
    for (uint32_t lane = 0; lane < host->lane_count; lane++) {
        open_marks open = {0};
        for (; next < found->count && found->items[next].lane == lane; next++) {
            close_until(host, &open, found->items[next].time.start_ns);
            if (open.count == DEEPEST_RANGE)
                continue;
            open.items[open.count++] = &found->items[next];
            note_change(host, &open, found->items[next].time.start_ns);
        }
        close_until(host, &open, INT64_MAX);
        host->first_change[lane + 1] = host->changes.count;
    }
}

static tl_host *find_host(const tl_trace *trace) {
    tl_host *host = TL_NEW(tl_host, 1);
    *host = (tl_host){trace, TL_NEW(thread, trace->threads.count),
                      .thread_of_event = TL_NEW(uint32_t, trace->gpu.count),
                      .is_backward = TL_NEW(bool, trace->gpu.count)};
    note_launches(host);
    find_main_threads(host);
    marks found = {0};
    list_thread_marks(host, &found);
    TL_EACH(each, found)
        host->has_optimizer |= each->phase == tl_optimizer;
    list_engine_marks(host, &found);
    TL_EACH(each, found)
        host->has_phases |= each->phase != NULL;
    list_changes(host, &found);
    TL_RELEASE(found);
    return host;
}

tl_host *tl_host_of(tl_account *account) {
    if (account->host)
        return account->host;
    struct tl_derived *derived = account->derived;
    pthread_mutex_lock(&derived->host_lock);
    derived->host = derived->host ? derived->host : find_host(account->trace);
    pthread_mutex_unlock(&derived->host_lock);
    tl_host *host = memcpy(TL_NEW(tl_host, 1), derived->host, offsetof(tl_host, is_copy));
    host->is_copy = true;
    host->last_found = TL_NEW(size_t, host->lane_count);
    TL_EACH(path, derived->host->paths)
        path_within(host, path->outer, path->name);
    return account->host = host;
}

void tl_host_free(tl_host *host) {
    if (!host)
        return;
    if (!host->is_copy) {
        tl_free(host->threads);
        tl_free(host->thread_of_event);
        tl_free(host->is_backward);
        TL_RELEASE(host->changes);
        tl_free(host->first_change);
    }
    tl_free(host->last_found);
    TL_RELEASE(host->paths);
    tl_map_free(&host->path_within);
    tl_map_free(&host->joined_paths);
    tl_free(host);
}

/* Also brings `until_ns` forward to the lane's next change. Times mostly come in order, so the last
 * answer narrows the search. */
static inline change lane_at(tl_host *host, uint32_t lane, int64_t time_ns, int64_t *until_ns) {
    size_t after = host->first_change[lane];
    size_t high = host->first_change[lane + 1];
    size_t last = host->last_found[lane];
    if (last > after && host->changes.items[last - 1].time_ns <= time_ns)
        after = last;
    if (after < high && host->changes.items[after].time_ns > time_ns)
        high = after;
    while (after < high) {
        size_t middle = after + (high - after) / 2;
        if (host->changes.items[middle].time_ns <= time_ns)
            after = middle + 1;
        else
            high = middle;
    }
    host->last_found[lane] = after;
    if (after < host->first_change[lane + 1])
        *until_ns = TL_MIN(*until_ns, host->changes.items[after].time_ns);
    return after > host->first_change[lane] ? host->changes.items[after - 1]
                                            : (change){.ranges = TL_NONE};
}

static uint32_t join_paths(tl_host *host, uint32_t outer, uint32_t inner) {
    if (outer == TL_NONE || inner == TL_NONE)
        return outer == TL_NONE ? inner : outer;
    uint32_t joined = tl_map_get(&host->joined_paths, tl_pair(outer, inner));
    if (joined != TL_NONE)
        return joined;
    tl_id names[DEEPEST_RANGE];
    size_t count = 0;
    for (uint32_t rest = inner; rest != TL_NONE;)
        names[count++] = tl_take_innermost_range(host, &rest);
    for (joined = outer; count;)
        joined = path_within(host, joined, names[--count]);
    tl_map_set(&host->joined_paths, tl_pair(outer, inner), joined);
    return joined;
}

tl_host_state tl_host_at(tl_host *host, uint32_t thread_index, int64_t time_ns) {
    const thread *its = &host->threads[thread_index];
    int64_t until_ns = INT64_MAX;
    change own = lane_at(host, thread_index, time_ns, &until_ns);
    change serving = lane_at(host, its->process, time_ns, &until_ns);
    change main = its->main == TL_NONE ? (change){.ranges = TL_NONE}
                                       : lane_at(host, its->main, time_ns, &until_ns);
    return (tl_host_state){join_paths(host, main.ranges, own.ranges),
                           serving.phase ? serving.phase
                           : own.phase   ? own.phase
                                         : main.phase,
                           own.blocked || main.blocked, until_ns};
}

uint32_t tl_launching_thread(const tl_host *host, uint32_t event) {
    return host->thread_of_event[event];
}

uint32_t tl_leading_thread(const tl_host *host, uint32_t thread_index) {
    uint32_t main = host->threads[thread_index].main;
    return main == TL_NONE ? thread_index : main;
}

bool tl_is_backward(const tl_host *host, uint32_t event) {
    uint32_t index = host->thread_of_event[event];
    return host->is_backward[event] || (index != TL_NONE && host->threads[index].main != TL_NONE);
}

bool tl_host_marks_phases(const tl_host *host) {
    return host->has_phases;
}

bool tl_host_marks_optimizer(const tl_host *host) {
    return host->has_optimizer;
}

bool tl_host_may_train(const tl_host *host) {
    for (size_t index = 0; index < host->trace->threads.count; index++)
        if (host->threads[index].main != TL_NONE)
            return true;
    return host->has_phases || host->has_wrappers;
}

tl_id tl_take_innermost_range(const tl_host *host, uint32_t *ranges) {
    range_path path = host->paths.items[*ranges];
    *ranges = path.outer;
    return path.name;
}
