/* Items, known by their index, sorted into the rows of a sheet. */
#ifndef TL_TABLE_GROUPS_H
#define TL_TABLE_GROUPS_H

#include "base/memory.h"

/* Group g is items[starts[g]] up to items[starts[g + 1]], in the order they were given. Groups
 * are in order of first appearance. */
typedef struct {
    uint32_t *items, *starts;
    size_t count;
} tl_groups;

static inline tl_span tl_group_span(const tl_groups *groups, size_t group) {
    return (tl_span){groups->items + groups->starts[group],
                     groups->starts[group + 1] - groups->starts[group]};
}

/* Groups items whose group numbers, all below `group_count`, are known: item i is in numbers[i]. */
tl_groups tl_group_by_number(const uint32_t *numbers, size_t group_count, const uint32_t *items,
                             size_t count);

void tl_groups_free(tl_groups *groups);

typedef struct {
    uint32_t item, group;
} tl_group_member;

typedef TL_VECTOR(tl_group_member) tl_group_members;

/* The members of all groups, each group's in their order. One group after another would pass over
 * the items' table as often as there are groups; these pass over it about once. The caller releases
 * them. */
tl_group_members tl_interleave_groups(const tl_groups *groups);

#endif
