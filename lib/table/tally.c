#include "table/tally.h"

#include "base/statistics.h"

tl_tallies tl_tallies_new(const tl_groups *groups, bool keeps_values) {
    tl_tallies tallies = {groups, TL_NEW(tl_tally, groups->count)};
    uint32_t count = 0;
    for (size_t group = 0; group < groups->count; group++) {
        tallies.by_group[group] = (tl_tally){tl_integer_cell(0), .first_value = count};
        count += (uint32_t)tl_group_span(groups, group).count;
    }
    tallies.values = keeps_values ? tl_resize(NULL, count, sizeof *tallies.values) : NULL;
    return tallies;
}

void tl_tallies_free(tl_tallies *tallies) {
    tl_free(tallies->by_group);
    tl_free(tallies->values);
}

tl_doubles tl_tallied_values(const tl_tallies *tallies, uint32_t group) {
    const tl_tally *its = &tallies->by_group[group];
    return tallies->values ? (tl_doubles){tallies->values + its->first_value, its->count}
                           : (tl_doubles){0};
}

tl_cell tl_tallied(tl_tallies *tallies, uint32_t group, tl_aggregate how) {
    const tl_tally *its = &tallies->by_group[group];
    tl_doubles values = tl_tallied_values(tallies, group);
    bool timed = tl_tally_is_timed(tallies, group);
    switch (how) {
    case TL_SUM: return its->sum;
    case TL_LEAST: return its->least;
    case TL_GREATEST: return its->greatest;
    case TL_MEAN:
        return tl_number_cell(timed ? (double)its->sum.integer / ((double)its->count * 1e3)
                                    : tl_describe(values.items, values.count).mean);
    case TL_STD: return tl_number_cell(tl_describe(values.items, values.count).deviation);
    default: break;
    }
    /* The median of times is a whole or half nanosecond. */
    double median = tl_median(values.items, values.count);
    return tl_number_cell(timed ? rint(median * 2e3) / 2e3 : median);
}
