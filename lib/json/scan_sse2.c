/* The scanner for any x86-64 CPU. */
#include "json/scan.h"

#ifdef __x86_64__
#include <emmintrin.h>

#include "json/scan_blocks.h"

SCAN_INLINE __m128i equal(__m128i bytes, char byte) {
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte));
}

SCAN_INLINE uint64_t bits(__m128i lanes, int offset) {
    return (uint64_t)(unsigned)_mm_movemask_epi8(lanes) << offset;
}

SCAN_INLINE block_masks classify(const char *block) {
    block_masks is = {0};
    for (int at = 0; at < TL_SCAN_BLOCK; at += 16) {
        __m128i bytes = _mm_loadu_si128((const void *)(block + at));
        __m128i folded = bytes | _mm_set1_epi8(0x20); /* makes [ and ] into { and } */
        __m128i line_blank = equal(bytes, '\n') | equal(bytes, '\t') | equal(bytes, '\r');
        /* Adding 1 takes 0x7f to the negative bytes. */
        __m128i unprintable =
            _mm_cmplt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8(1)), _mm_set1_epi8(' ' + 1));
        is.quote |= bits(equal(bytes, '"'), at);
        is.opener |= bits(equal(folded, '{'), at);
        is.closer |= bits(equal(folded, '}'), at);
        is.separator |= bits(equal(bytes, ',') | equal(bytes, ':'), at);
        is.blank |= bits(line_blank | equal(bytes, ' '), at);
        is.odd |= bits(unprintable | equal(bytes, '\\'), at);
    }
    return is;
}

SCAN_INLINE uint64_t running_parity(uint64_t bits) {
    return parity_by_shifts(bits);
}

SCAN_INLINE char *squeeze(const char *block, uint64_t keep, char *out) {
    return squeeze_by_runs(block, keep, out);
}

tl_scan tl_scan_sse2(tl_text text, char *compact) {
    return scan_blocks(text, compact);
}
#endif
