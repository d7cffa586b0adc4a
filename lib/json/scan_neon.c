/* The scanner for 64-bit Arm. */
#include "json/scan.h"

#ifdef __AARCH64EL__
#include <arm_neon.h>

#include "json/scan_blocks.h"
#include "json/scan_shuffles.h"

enum { PARTS = 4 };

SCAN_INLINE uint8x16_t equal(uint8x16_t bytes, uint8_t byte) {
    return vceqq_u8(bytes, vdupq_n_u8(byte));
}

/* NEON has no instruction for this: give each lane its own bit, and add neighbours up. */
SCAN_INLINE uint64_t bits(const uint8x16_t lanes[PARTS]) {
    const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    uint8x16_t low = vpaddq_u8(lanes[0] & weights, lanes[1] & weights);
    uint8x16_t high = vpaddq_u8(lanes[2] & weights, lanes[3] & weights);
    uint8x16_t all = vpaddq_u8(low, high);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(all, all)), 0);
}

SCAN_INLINE block_masks classify(const char *block) {
    struct {
        uint8x16_t quote[PARTS], opener[PARTS], closer[PARTS], separator[PARTS];
        uint8x16_t blank[PARTS], odd[PARTS];
    } is;
#pragma GCC unroll 4
    for (int part = 0; part < PARTS; part++) {
        uint8x16_t bytes = vld1q_u8((const uint8_t *)block + 16 * part);
        uint8x16_t folded = bytes | vdupq_n_u8(0x20); /* makes [ and ] into { and } */
        uint8x16_t unprintable =
            vcltq_u8(bytes, vdupq_n_u8(' ')) | vcgtq_u8(bytes, vdupq_n_u8('~'));
        is.quote[part] = equal(bytes, '"');
        is.opener[part] = equal(folded, '{');
        is.closer[part] = equal(folded, '}');
        is.separator[part] = equal(bytes, ',') | equal(bytes, ':');
        is.blank[part] =
            equal(bytes, ' ') | equal(bytes, '\n') | equal(bytes, '\t') | equal(bytes, '\r');
        is.odd[part] = unprintable | equal(bytes, '\\');
    }
    return (block_masks){bits(is.quote),     bits(is.opener), bits(is.closer),
                         bits(is.separator), bits(is.blank),  bits(is.odd)};
}

SCAN_INLINE uint64_t running_parity(uint64_t bits) {
    return parity_by_shifts(bits);
}

SCAN_INLINE char *squeeze(const char *block, uint64_t keep, char *out) {
#pragma GCC unroll 8
    for (int at = 0; at < TL_SCAN_BLOCK; at += 8) {
        unsigned kept = (keep >> at) & 0xFF;
        uint8x8_t bytes = vld1_u8((const uint8_t *)block + at);
        vst1_u8((uint8_t *)out, vtbl1_u8(bytes, vcreate_u8(shuffles[kept])));
        out += __builtin_popcount(kept);
    }
    return out;
}

tl_scan tl_scan_neon(tl_text text, char *compact) {
    return compact ? scan_blocks(text, compact) : scan_blocks(text, NULL);
}
#endif
