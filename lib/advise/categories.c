/* The categories of ops beside each other, and beside those of a second trace. */
#include "advise/advice.h"
#include "base/sort.h"
#include "diff/change.h"

enum { MOST_RANKED_CATEGORIES = 6 };

/* A part of the time spent computing. */
static const double large_category = 0.05;

static int by_score(const void *context, uint32_t a, uint32_t b) {
    const tl_category *categories = context;
    return TL_COMPARE(categories[b].score.mid, categories[a].score.mid);
}

static int by_time(const void *context, uint32_t a, uint32_t b) {
    const tl_category *categories = context;
    return TL_COMPARE(categories[b].time_ns, categories[a].time_ns);
}

tl_indices tl_rank_categories(const tl_advice *advice) {
    const tl_category *categories = advice->categories.items;
    size_t count = advice->categories.count;
    tl_indices ranking = {tl_identity(count), 0, count};
    tl_sort(ranking.items, count, by_score, categories);
    while (ranking.count < TL_MIN(count, MOST_RANKED_CATEGORIES) &&
           categories[ranking.items[ranking.count]].score.mid > 0)
        ranking.count++;
    tl_sort(ranking.items + ranking.count, count - ranking.count, by_time, categories);
    while (ranking.count < count && categories[ranking.items[ranking.count]].time_ns > 0 &&
           (double)categories[ranking.items[ranking.count]].time_ns >=
               large_category * (double)advice->times.compute_ns)
        ranking.count++;
    return ranking;
}

const tl_category *tl_heaviest_category(const tl_advice *advice, bool of_second) {
    const tl_category *heaviest = NULL;
    int64_t most_ns = 0;
    TL_EACH(category, advice->categories) {
        int64_t time_ns = of_second ? category->second_ns : category->time_ns;
        heaviest = time_ns > most_ns ? category : heaviest;
        most_ns = TL_MAX(most_ns, time_ns);
    }
    return heaviest;
}

static void add_difference(tl_sheet *sheet, tl_text part, int64_t first_ns, int64_t second_ns) {
    tl_add_row(sheet, tl_waterfall_fields,
               &(tl_part_change){part, .time_ns = {first_ns, second_ns}});
}

tl_sheet *tl_difference_sheet(const tl_advice *advice) {
    static const tl_sort_key by_delta[] = {{"delta_us"}, {0}};
    tl_sheet *sheet = tl_empty_sheet(&tl_difference_def);
    const tl_budget *first = &advice->times;
    const tl_budget *second = &advice->second_times;
    int64_t rest_ns[] = {first->busy_ns - first->exposed_comm_ns,
                         second->busy_ns - second->exposed_comm_ns};
    TL_EACH(category, advice->categories) {
        if (category->time_ns || category->second_ns)
            add_difference(sheet, category->name, category->time_ns, category->second_ns);
        rest_ns[0] = tl_add(rest_ns[0], -category->time_ns);
        rest_ns[1] = tl_add(rest_ns[1], -category->second_ns);
    }
    if (first->exposed_comm_ns || second->exposed_comm_ns)
        add_difference(sheet, TL_TEXT("exposed communication"), first->exposed_comm_ns,
                       second->exposed_comm_ns);
    add_difference(sheet, TL_TEXT("idle"), first->idle_ns, second->idle_ns);
    tl_sheet_sort(sheet, by_delta);
    add_difference(sheet, TL_TEXT("remainder"), rest_ns[0], rest_ns[1]);
    add_difference(sheet, TL_TEXT("total"), first->total_ns, second->total_ns);
    return sheet;
}

static tl_sheet *make(const tl_sheet_def *def, void *advice) {
    (void)def;
    return ((const tl_advice *)advice)->report->comparison ? tl_difference_sheet(advice) : NULL;
}

const tl_sheet_def tl_difference_def = {
    "difference", "With --against, the parts that add up to the change in total time.",
    tl_waterfall_fields, make};
