/* For the scanners that can shuffle bytes: entry m lists, a byte each, the places of the bits set
 * in m. Shuffling eight bytes by it gathers those that m keeps. */
#ifndef TL_JSON_SCAN_SHUFFLES_H
#define TL_JSON_SCAN_SHUFFLES_H

#include <stdint.h>

#define SET_BELOW(m, i) __builtin_popcount((m) & ((1 << (i)) - 1))
#define PLACE(m, i) ((uint64_t)(((m) >> (i)&1) * (i)) << 8 * SET_BELOW(m, i))
#define SHUFFLE(m)                                                                                 \
    (PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) |           \
     PLACE(m, 7))
#define SHUFFLES_4(m) SHUFFLE(m), SHUFFLE((m) + 1), SHUFFLE((m) + 2), SHUFFLE((m) + 3)
#define SHUFFLES_16(m) SHUFFLES_4(m), SHUFFLES_4((m) + 4), SHUFFLES_4((m) + 8), SHUFFLES_4((m) + 12)
#define SHUFFLES_64(m)                                                                             \
    SHUFFLES_16(m), SHUFFLES_16((m) + 16), SHUFFLES_16((m) + 32), SHUFFLES_16((m) + 48)

static const uint64_t shuffles[256] = {SHUFFLES_64(0), SHUFFLES_64(64), SHUFFLES_64(128),
                                       SHUFFLES_64(192)};

#endif
