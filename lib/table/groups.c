#include "table/groups.h"

tl_groups tl_group_by_number(const uint32_t *numbers, size_t group_count, const uint32_t *items,
                             size_t count) {
    tl_groups groups = {TL_NEW(uint32_t, count), TL_NEW(uint32_t, group_count + 2), group_count};
    for (size_t i = 0; i < count; i++)
        groups.starts[numbers[i] + 2]++;
    for (size_t group = 2; group < group_count + 2; group++)
        groups.starts[group] += groups.starts[group - 1];
    for (size_t i = 0; i < count; i++)
        groups.items[groups.starts[numbers[i] + 1]++] = items ? items[i] : (uint32_t)i;
    return groups;
}

void tl_groups_free(tl_groups *groups) {
    tl_free(groups->items);
    tl_free(groups->starts);
    *groups = (tl_groups){0};
}

/* Each round takes from every group its items below a bound, a few on average. */
tl_group_members tl_interleave_groups(const tl_groups *groups) {
    enum { MEMBERS_IN_A_TURN = 8, FEWEST_IN_A_ROUND = 1 << 10 };
    size_t count = groups->count ? groups->starts[groups->count] - groups->starts[0] : 0;
    tl_group_members members = {tl_resize(NULL, count, sizeof *members.items)};
    uint32_t *next = TL_NEW(uint32_t, groups->count);
    uint64_t greatest = 0;
    for (size_t group = 0; group < groups->count; group++) {
        tl_span items = tl_group_span(groups, group);
        greatest = TL_MAX(greatest, items.count ? items.items[items.count - 1] : 0);
        next[group] = groups->starts[group];
    }
    size_t rounds = count / (MEMBERS_IN_A_TURN * groups->count + FEWEST_IN_A_ROUND) + 1;
    for (size_t round = 1; round <= rounds; round++) {
        uint64_t bound = round < rounds ? greatest * round / rounds : UINT64_MAX;
        for (uint32_t group = 0; group < groups->count; group++) {
            uint32_t at = next[group];
            for (; at < groups->starts[group + 1] && groups->items[at] < bound; at++)
                members.items[members.count++] = (tl_group_member){groups->items[at], group};
            next[group] = at;
        }
    }
    tl_free(next);
    return members;
}
