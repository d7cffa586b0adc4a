/* The steps of a loop that has no labels: a sequence of kernels that repeats three times or more,
 * and holds most of a process's kernels on its busiest GPU. */
#include "base/period.h"
#include "tree/step_marks.h"

enum { FEWEST_TURNS = 3, FOREIGN_SHARE = 10 };

/* The kernels of one call are one item, since no step ends inside a graph, and since those of its
 * branches start in no fixed order. */
typedef struct {
    const tl_forest *forest;
    TL_VECTOR(tl_launched) kernels;
    tl_indices symbols;
    tl_indices firsts; /* of each item, its first kernel; and then their count */
} sequence;

/* `count` turns of `period` items, from item `first` on. */
typedef struct {
    size_t first, period, count;
} loop;

static const tl_launched *item_at(const sequence *items, size_t item) {
    return &items->kernels.items[items->firsts.items[item]];
}

static const tl_tree_record *kernel_at(const sequence *items, size_t kernel) {
    return tl_record_at(items->forest, items->kernels.items[kernel].event);
}

static tl_id lane_of(const tl_forest *forest, const tl_launched *kernel, bool by_stream) {
    return by_stream ? kernel->stream : forest->threads.process_of.items[kernel->stream];
}

/* Keeps the kernels of the GPU, or of the stream, that has most. */
static void keep_busiest(sequence *items, bool by_stream) {
    tl_map counts = {0};
    tl_id busiest = TL_NONE;
    uint32_t most = 0;
    TL_EACH(kernel, items->kernels) {
        tl_id lane = lane_of(items->forest, kernel, by_stream);
        uint32_t its = tl_map_get(&counts, lane) + 1;
        tl_map_set(&counts, lane, its);
        busiest = its >= most ? lane : busiest;
        most = TL_MAX(most, its);
    }
    tl_map_free(&counts);
    size_t kept = 0;
    TL_EACH(kernel, items->kernels)
        if (lane_of(items->forest, kernel, by_stream) == busiest)
            items->kernels.items[kept++] = *kernel;
    items->kernels.count = kept;
}

static void list_items(sequence *items) {
    tl_map symbol_of_sum = {0};
    items->symbols.count = items->firsts.count = 0;
    const tl_launched *kernels = items->kernels.items;
    for (size_t first = 0, end = 0; first < items->kernels.count; first = end) {
        uint64_t sum = 0;
        for (; end < items->kernels.count && kernels[end].time_ns == kernels[first].time_ns; end++)
            sum += tl_text_hash(TL_BYTES_OF(kernel_at(items, end)->name));
        if (tl_map_get(&symbol_of_sum, sum) == TL_NONE)
            tl_map_set(&symbol_of_sum, sum, (uint32_t)symbol_of_sum.count);
        TL_PUSH(items->symbols, tl_map_get(&symbol_of_sum, sum));
        TL_PUSH(items->firsts, (uint32_t)first);
    }
    TL_PUSH(items->firsts, (uint32_t)items->kernels.count);
    tl_map_free(&symbol_of_sum);
}

/* The repetition that holds most kernels. It must hold the middle one. */
static bool find_repetition(sequence *items, size_t kernel_count, tl_repetition *found) {
    list_items(items);
    size_t middle = 0;
    while (items->firsts.items[middle + 1] <= items->kernels.count / 2)
        middle++;
    *found =
        tl_longest_repetition(items->symbols.items, items->symbols.count, middle, FEWEST_TURNS);
    size_t held = items->firsts.items[found->end] - items->firsts.items[found->start];
    return found->period && 2 * held > kernel_count;
}

static double time_of_kernels(const sequence *items, size_t first, size_t end) {
    double time_ns = 0;
    for (size_t i = first; i < end; i++)
        time_ns += (double)kernel_at(items, i)->dur_ns;
    return time_ns;
}

/* A model's layers repeat too, but its head follows them: kernels that begin no further turn, for
 * over a tenth of one by count or by time. */
static bool are_layers(const sequence *items, tl_repetition run) {
    size_t first = items->firsts.items[run.end - run.period];
    size_t end = items->firsts.items[run.end];
    size_t count = items->kernels.count;
    return FOREIGN_SHARE * (count - end) > end - first ||
           FOREIGN_SHARE * time_of_kernels(items, end, count) > time_of_kernels(items, first, end);
}

/* The ranges of one name that have so far begun a period apart. */
typedef struct {
    size_t first, count; /* in items, and in turns */
    int64_t total_ns;
} repeating_range;

/* Visits the ranges of the process that hold a launch, by start. With `marks`, it marks those named
 * `chosen` that begin turns. Returns the name of the longest that begins every turn, or TL_NONE. */
static tl_id follow_ranges(const sequence *items, loop turns, size_t spare, tl_id chosen,
                           tl_step_marks *marks) {
    const tl_forest *forest = items->forest;
    tl_id process = item_at(items, 0)->process;
    repeating_range *ranges = TL_NEW(repeating_range, tl_strings_count(&forest->names));
    tl_id best = TL_NONE;
    size_t item = 0;
    TL_EACH(index, forest->marks) {
        const tl_tree_record *range = tl_record_at(forest, *index);
        if (range->kind != TL_KIND_RANGE || range->start_ns == TL_MISSING ||
            (process != TL_NONE && tl_record_process(forest, range) != process))
            continue;
        while (item < items->symbols.count && item_at(items, item)->time_ns < range->start_ns)
            item++;
        repeating_range *its = &ranges[range->name];
        bool begins_turn = its->count ? item == its->first + its->count * turns.period
                                      : item >= turns.first && item <= turns.first + spare;
        if (!begins_turn || its->count == turns.count)
            continue;
        its->first = its->count++ ? its->first : item;
        its->total_ns = tl_add(its->total_ns, range->dur_ns);
        if (its->count == turns.count && (best == TL_NONE || its->total_ns > ranges[best].total_ns))
            best = range->name;
        if (marks && range->name == chosen) {
            int64_t last_launch_ns = item_at(items, item + turns.period - 1)->time_ns;
            tl_interval time = tl_record_interval(range);
            bool holds_turn = time.end_ns > last_launch_ns;
            time.end_ns = TL_MAX(time.end_ns, last_launch_ns + 1);
            TL_PUSH(*marks, (tl_step_mark){process, time, TL_MISSING, *index, true, holds_turn});
        }
    }
    tl_free(ranges);
    return best;
}

/* Where the turns could begin at several items, the host is taken to pause between them. */
static size_t longest_pause(const sequence *items, loop turns, size_t spare) {
    size_t best = turns.first;
    double best_ns = -1;
    for (size_t first = turns.first; first <= turns.first + spare; first++) {
        double pause_ns = 0;
        for (size_t turn = 1; turn < turns.count; turn++) {
            size_t item = first + turn * turns.period;
            pause_ns += (double)(item_at(items, item)->time_ns - item_at(items, item - 1)->time_ns);
        }
        best = pause_ns > best_ns ? first : best;
        best_ns = TL_MAX(best_ns, pause_ns);
    }
    return best;
}

/* The start of the highest op that launches this item and not the one before. */
static int64_t start_of(const sequence *items, size_t item) {
    int64_t earlier_ns = item ? item_at(items, item - 1)->time_ns : INT64_MIN;
    int64_t start_ns = item_at(items, item)->time_ns;
    for (uint32_t above = item_at(items, item)->call; above < TL_ROOT;) {
        const tl_tree_record *record = tl_record_at(items->forest, above);
        if (record->start_ns <= earlier_ns)
            break;
        start_ns = record->kind == TL_KIND_FRAME ? start_ns : TL_MIN(start_ns, record->start_ns);
        above = record->parent;
    }
    return start_ns;
}

static void mark_turns(const sequence *items, tl_repetition run, tl_step_marks *marks) {
    loop turns = {run.start, run.period, (run.end - run.start) / run.period};
    size_t spare = (run.end - run.start) % run.period;
    tl_id range = follow_ranges(items, turns, spare, TL_NONE, NULL);
    if (range != TL_NONE) {
        follow_ranges(items, turns, spare, range, marks);
        return;
    }
    size_t item = longest_pause(items, turns, spare);
    for (size_t turn = 0; turn < turns.count; turn++, item += turns.period) {
        const tl_launched *last = item_at(items, item + turns.period - 1);
        TL_PUSH(*marks, (tl_step_mark){last->process,
                                       {start_of(items, item), last->time_ns + 1},
                                       TL_MISSING,
                                       TL_NONE});
    }
}

/* Kernels of different streams may start in no fixed order, so one stream may repeat alone. */
static bool find_loop(sequence *items, tl_repetition *run) {
    keep_busiest(items, false);
    size_t kernel_count = items->kernels.count;
    if (find_repetition(items, kernel_count, run))
        return true;
    keep_busiest(items, true);
    return items->kernels.count < kernel_count && find_repetition(items, kernel_count, run);
}

void tl_mark_by_loop(const tl_step_evidence *evidence, tl_step_marks *marks) {
    const tl_launch_list *launches = evidence->launches;
    for (size_t first = 0, end; first < launches->count; first = end) {
        end = tl_first_launch_from(launches, launches->items[first].process, INT64_MAX);
        sequence items = {evidence->forest};
        TL_RESERVE(items.kernels, end - first);
        for (size_t i = first; i < end; i++)
            if (tl_launched_event(items.forest, launches, i)->kind == TL_KIND_KERNEL)
                TL_PUSH(items.kernels, launches->items[i]);
        tl_repetition run;
        if (items.kernels.count && find_loop(&items, &run) && !are_layers(&items, run))
            mark_turns(&items, run, marks);
        TL_RELEASE(items.kernels);
        TL_RELEASE(items.symbols);
        TL_RELEASE(items.firsts);
    }
}
