#include "fuse/ids.h"

void tl_id_space_free(tl_id_space *space) {
    tl_strings_free(&space->numbers);
}

/* A negative id lands in the nine tenths of a stride that the rank below leaves free. */
void tl_id_space_note(tl_id_space *space, int64_t id) {
    space->greatest = TL_MAX(space->greatest, id < 0 ? -(id / 9) : id);
}

void tl_id_space_plan(tl_id_space *space, uint32_t highest_rank, int64_t limit) {
    int64_t stride = 10;
    bool overflows = false;
    for (int64_t rest = space->greatest; rest; rest /= 10)
        overflows |= __builtin_mul_overflow(stride, 10, &stride);
    int64_t base;
    overflows |= __builtin_mul_overflow(stride, (int64_t)highest_rank, &base);
    space->stride = overflows || base > limit - space->greatest ? 0 : stride;
}

int64_t tl_id_space_map(tl_id_space *space, uint32_t rank, int64_t id) {
    if (space->stride)
        return id + rank * space->stride;
    int64_t key[] = {rank, id};
    return (int64_t)tl_intern(&space->numbers, TL_BYTES_OF(key)) + 1;
}
