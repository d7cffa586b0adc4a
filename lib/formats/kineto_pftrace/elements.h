/* The packets of PyTorch's .pftrace export, as the elements of its JSON export. */
#ifndef TL_FORMATS_KINETO_PFTRACE_ELEMENTS_H
#define TL_FORMATS_KINETO_PFTRACE_ELEMENTS_H

#include "formats/pftrace/packet.h"

/* All zeros to start with; the holder frees it. */
typedef struct {
    tl_buffer json; /* whole elements, each followed by a comma */
    int64_t base_ns;
    /* Private. */
    tl_sequence names;
    tl_map place_of_track;
    TL_VECTOR(struct tl_open_slices) tracks;
    tl_unpacker unpacker;
} tl_torch_elements;

/* False if the packet is corrupt. */
bool tl_torch_elements_add(tl_torch_elements *elements, const tl_packet *packet);

/* Returns the number of slices that never ended. */
size_t tl_torch_elements_free(tl_torch_elements *elements);

#endif
