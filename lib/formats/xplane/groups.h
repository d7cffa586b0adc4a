/* The replica groups of a collective instruction, as lists of devices. */
#ifndef TL_FORMATS_XPLANE_GROUPS_H
#define TL_FORMATS_XPLANE_GROUPS_H

#include "formats/xplane/program.h"

/* A few bytes could ask for billions of devices, so groups are worked out only up to these numbers:
 * for one instruction, and for all together beyond one for each byte of the file. */
enum { TL_HLO_MOST_DEVICES = 1 << 16, TL_HLO_MOST_GROUPED = 1 << 22 };

/* All zeros is no groups; the holder frees them. */
typedef struct {
    TL_VECTOR(int64_t) devices;
    tl_indices ends; /* of each group, in `devices` */
} tl_hlo_groups;

void tl_hlo_groups_free(tl_hlo_groups *groups);

static inline tl_hlo_numbers tl_hlo_group(const tl_hlo_groups *groups, size_t index) {
    uint32_t start = index ? groups->ends.items[index - 1] : 0;
    return (tl_hlo_numbers){groups->devices.items + start, groups->ends.items[index] - start};
}

/* Each source and target of a permute is a group of two. There are no groups if the instruction's
 * make no sense. Appends the groups as XLA prints them to `spelling`. */
tl_hlo_groups tl_hlo_groups_read(const tl_hlo_op *op, tl_buffer *spelling);

/* Appends a list of lists, within these two brackets. */
void tl_put_hlo_groups(tl_buffer *buffer, const tl_hlo_groups *groups, const char *brackets);

#endif
