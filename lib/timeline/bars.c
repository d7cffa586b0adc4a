#include "timeline/bars.h"

#include <math.h>

#include "base/number.h"
#include "base/sort.h"

/* Other lanes are merged over stretches so many times as long as those of streams. */
enum { COARSER = 4 };

static int64_t length_ns(const tl_bar *bar) {
    return tl_add(bar->time.end_ns, -bar->time.start_ns);
}

static int by_row_and_time(const void *context, uint32_t a, uint32_t b) {
    const tl_bar *left = (const tl_bar *)context + a;
    const tl_bar *right = (const tl_bar *)context + b;
    int order = TL_COMPARE(left->lane, right->lane);
    order = order ? order : TL_COMPARE(left->depth, right->depth);
    order = order ? order : TL_COMPARE(left->time.start_ns, right->time.start_ns);
    return order ? order : TL_COMPARE(right->time.end_ns, left->time.end_ns);
}

static void sort(tl_bars *bars) {
    uint32_t *order = tl_identity(bars->count);
    tl_bar *sorted = TL_NEW(tl_bar, bars->count);
    tl_sort(order, bars->count, by_row_and_time, bars->items);
    for (size_t i = 0; i < bars->count; i++)
        sorted[i] = bars->items[order[i]];
    tl_free(order);
    tl_free(bars->items);
    *bars = (tl_bars){sorted, bars->count, bars->count};
}

void tl_stack_bars(tl_bars *bars, uint32_t rows) {
    int64_t *ends_ns = TL_NEW(int64_t, rows + 1);
    sort(bars);
    TL_EACH(bar, *bars) {
        for (uint32_t row = 0; row < rows && (bar == bars->items || bar[-1].lane != bar->lane);
             row++)
            ends_ns[row] = INT64_MIN;
        while (bar->depth < rows && ends_ns[bar->depth] > bar->time.start_ns)
            bar->depth++;
        ends_ns[bar->depth] = bar->time.end_ns;
    }
    tl_free(ends_ns);
}

/* By bar; release with tl_free(). */
static bool *find_examples(const tl_bars *bars) {
    const tl_bar *longest[TL_MOST_MARKED_FINDINGS] = {0};
    bool *is_example = TL_NEW(bool, bars->count);
    TL_EACH(bar, *bars)
        for (size_t i = 0; bar->count == 1 && bar->findings >> i; i++)
            if (bar->findings >> i & 1 && (!longest[i] || length_ns(bar) > length_ns(longest[i])))
                longest[i] = bar;
    for (size_t i = 0; i < TL_MOST_MARKED_FINDINGS; i++)
        if (longest[i])
            is_example[longest[i] - bars->items] = true;
    return is_example;
}

/* The end of the run that begins with bar `first` and is no longer than its limit. */
static size_t end_of_run(const tl_bars *bars, const bool *is_example, size_t first,
                         double limit_ns) {
    const tl_bar *head = &bars->items[first];
    size_t end = first + 1;
    limit_ns *= head->is_stream ? 1 : COARSER;
    while (!is_example[first] && end < bars->count && !is_example[end] &&
           bars->items[end].lane == head->lane && bars->items[end].depth == head->depth &&
           (double)tl_add(bars->items[end].time.end_ns, -head->time.start_ns) <= limit_ns)
        end++;
    return end;
}

static size_t count_runs(const tl_bars *bars, const bool *is_example, double limit_ns) {
    size_t count = 0;
    for (size_t at = 0; at < bars->count; at = end_of_run(bars, is_example, at, limit_ns))
        count++;
    return count;
}

static tl_bar merged(const tl_bar *first, const tl_bar *end) {
    tl_bar run = *first;
    const tl_bar *longest = first;
    for (const tl_bar *bar = first + 1; bar < end; bar++) {
        longest = bar->busy_ns > longest->busy_ns ? bar : longest;
        run.time.end_ns = TL_MAX(run.time.end_ns, bar->time.end_ns);
        run.busy_ns = tl_add(run.busy_ns, bar->busy_ns);
        run.count += bar->count;
        run.findings |= bar->findings;
    }
    run.item = longest->item;
    return run;
}

void tl_merge_bars(tl_bars *bars, size_t most) {
    sort(bars);
    if (bars->count <= most)
        return;
    bool *is_example = find_examples(bars);
    double too_short_ns = 1;
    double limit_ns = 0x1p64;
    while (limit_ns > 1.1 * too_short_ns) {
        double middle_ns = sqrt(too_short_ns * limit_ns);
        *(count_runs(bars, is_example, middle_ns) > most ? &too_short_ns : &limit_ns) = middle_ns;
    }
    size_t kept = 0;
    for (size_t at = 0, end; at < bars->count; at = end) {
        end = end_of_run(bars, is_example, at, limit_ns);
        bars->items[kept++] = merged(&bars->items[at], &bars->items[end]);
    }
    bars->count = kept;
    tl_free(is_example);
}
