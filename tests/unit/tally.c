#include "table/tally.h"
#include "base/statistics.h"
#include "check.h"

enum { ITEMS = 30000 };

static double value_of(uint32_t item) {
    return item * 7919 % 101;
}

static void check_group(tl_tallies *tallies, uint32_t group) {
    tl_span items = tl_group_span(tallies->groups, group);
    tl_doubles values = {0};
    TL_EACH(item, items)
        TL_PUSH(values, value_of(*item));
    tl_doubles added = tl_tallied_values(tallies, group);
    CHECK(added.count == values.count);
    if (!values.count)
        return;
    CHECK(memcmp(added.items, values.items, values.count * sizeof *values.items) == 0);
    tl_statistics plain = tl_describe(values.items, values.count);
    CHECK(tl_cell_number(tl_tallied(tallies, group, TL_SUM)) == plain.sum);
    CHECK(tl_cell_number(tl_tallied(tallies, group, TL_MEAN)) == plain.mean);
    CHECK(tl_cell_number(tl_tallied(tallies, group, TL_LEAST)) == plain.min);
    CHECK(tl_cell_number(tl_tallied(tallies, group, TL_GREATEST)) == plain.max);
    CHECK(tl_cell_number(tl_tallied(tallies, group, TL_MEDIAN)) ==
          tl_median(values.items, values.count));
    TL_RELEASE(values);
}

/* Interleaved, every group still gets all its items in their order, be that rising or not. */
static void interleaving_changes_no_statistic(size_t group_count, bool rising, uint64_t *seed) {
    uint32_t *numbers = TL_NEW(uint32_t, ITEMS);
    uint32_t *items = TL_NEW(uint32_t, ITEMS);
    for (uint32_t i = 0; i < ITEMS; i++) {
        numbers[i] = (uint32_t)(next_random(seed) % group_count);
        items[i] = rising ? 3 * i : (uint32_t)(next_random(seed) % ITEMS);
    }
    tl_groups groups = tl_group_by_number(numbers, group_count, items, ITEMS);
    tl_group_members members = tl_interleave_groups(&groups);
    CHECK(members.count == ITEMS);
    tl_tallies tallies = tl_tallies_new(&groups, true);
    TL_EACH(member, members)
        tl_tally_add(&tallies, member->group, tl_integer_cell((int64_t)value_of(member->item)));
    for (uint32_t group = 0; group < group_count; group++)
        check_group(&tallies, group);
    tl_tallies_free(&tallies);
    TL_RELEASE(members);
    tl_groups_free(&groups);
    tl_free(items);
    tl_free(numbers);
}

int main(void) {
    uint64_t seed = 5;
    for (size_t groups = 1; groups <= 2 * (size_t)ITEMS; groups *= 14) {
        interleaving_changes_no_statistic(groups, true, &seed);
        interleaving_changes_no_statistic(groups, false, &seed);
    }
    return check_status();
}
