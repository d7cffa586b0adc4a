/* The scanner for x86-64 CPUs since 2013. */
#include "json/scan.h"

#ifdef __x86_64__
#include <immintrin.h>

#define SCAN_TARGET __attribute__((target("avx2,bmi,popcnt,pclmul")))
#include "json/scan_blocks.h"
#include "json/scan_shuffles.h"

SCAN_INLINE __m256i equal(__m256i bytes, char byte) {
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
}

/* Tests for bytes with different low halves at once: each is in `members` at its low half. */
SCAN_INLINE __m256i among(__m256i bytes, __m128i members) {
    return _mm256_cmpeq_epi8(bytes,
                             _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(members), bytes));
}

SCAN_INLINE uint64_t bits(__m256i lanes, int offset) {
    return (uint64_t)(unsigned)_mm256_movemask_epi8(lanes) << offset;
}

SCAN_INLINE void classify_half(const char *block, int at, block_masks *is) {
    const __m128i blanks = _mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0);
    const __m128i separators = _mm_setr_epi8(1, 0, 0, 0, 0, 0, 0, 0, 0, 0, ':', 0, ',', 0, 0, 0);
    __m256i bytes = _mm256_loadu_si256((const void *)(block + at));
    __m256i folded = bytes | _mm256_set1_epi8(0x20); /* makes [ and ] into { and } */
    /* Adding 1 takes 0x7f to the negative bytes. */
    __m256i unprintable =
        _mm256_cmpgt_epi8(_mm256_set1_epi8(' ' + 1), _mm256_add_epi8(bytes, _mm256_set1_epi8(1)));
    is->quote |= bits(equal(bytes, '"'), at);
    is->opener |= bits(equal(folded, '{'), at);
    is->closer |= bits(equal(folded, '}'), at);
    is->separator |= bits(among(bytes, separators), at);
    is->blank |= bits(among(bytes, blanks), at);
    is->odd |= bits(unprintable | equal(bytes, '\\'), at);
}

SCAN_INLINE block_masks classify(const char *block) {
    block_masks is = {0};
    classify_half(block, 0, &is);
    classify_half(block, TL_SCAN_BLOCK / 2, &is);
    return is;
}

SCAN_INLINE uint64_t running_parity(uint64_t bits) {
    __m128i product =
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)bits), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

SCAN_INLINE char *squeeze(const char *block, uint64_t keep, char *out) {
#pragma GCC unroll 8
    for (int at = 0; at < TL_SCAN_BLOCK; at += 8) {
        unsigned kept = (keep >> at) & 0xFF;
        __m128i bytes = _mm_loadl_epi64((const void *)(block + at));
        _mm_storel_epi64((void *)out,
                         _mm_shuffle_epi8(bytes, _mm_loadl_epi64((const void *)&shuffles[kept])));
        out += __builtin_popcount(kept);
    }
    return out;
}

SCAN_TARGET tl_scan tl_scan_avx2(tl_text text, char *compact) {
    return compact ? scan_blocks(text, compact) : scan_blocks(text, NULL);
}
#endif
