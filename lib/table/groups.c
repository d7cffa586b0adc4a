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
