#include "comm/offsets.h"

tl_offset_link *tl_offsets_new(size_t rank_count) {
    tl_offset_link *links = TL_NEW(tl_offset_link, rank_count);
    for (size_t rank = 0; rank < rank_count; rank++)
        links[rank].parent = TL_NONE;
    return links;
}

uint32_t tl_offsets_head(const tl_offset_link *links, uint32_t rank, double *ahead_ns) {
    for (*ahead_ns = 0; links[rank].parent != TL_NONE; rank = links[rank].parent)
        *ahead_ns += links[rank].ahead_ns;
    return rank;
}

double tl_offsets_between(const tl_offset_link *links, uint32_t first, uint32_t second) {
    double first_ns;
    double second_ns;
    uint32_t head = tl_offsets_head(links, first, &first_ns);
    return head == tl_offsets_head(links, second, &second_ns) ? second_ns - first_ns : 0;
}

void tl_offsets_learn(tl_offset_link *links, uint32_t first, uint32_t second, double ahead_ns) {
    double first_ns;
    double second_ns;
    first = tl_offsets_head(links, first, &first_ns);
    second = tl_offsets_head(links, second, &second_ns);
    if (first == second)
        return;
    ahead_ns += first_ns - second_ns;
    /* The smaller set goes below the larger, which keeps every path short. */
    uint32_t below = links[first].others < links[second].others ? first : second;
    uint32_t above = below == first ? second : first;
    links[above].others += links[below].others + 1;
    links[below].parent = above;
    links[below].ahead_ns = below == second ? ahead_ns : -ahead_ns;
}
