/* The part of the scanner that every instruction set shares. Each scan_*.c defines SCAN_TARGET,
 * includes this file, and then defines the three functions declared here. */
#ifndef TL_JSON_SCAN_BLOCKS_H
#define TL_JSON_SCAN_BLOCKS_H

#include "json/scan.h"

#ifndef SCAN_TARGET
#define SCAN_TARGET
#endif
#define SCAN_INLINE SCAN_TARGET __attribute__((always_inline)) static inline

/* Bit i of each is about byte i of a block. */
typedef struct {
    uint64_t quote, opener, closer;
    uint64_t separator; /* comma or colon */
    uint64_t blank;     /* space, tab, newline or carriage return */
    uint64_t odd;       /* backslash, control byte, or above 0x7e */
} block_masks;

SCAN_INLINE block_masks classify(const char *block);

/* Bit i of the result is the parity of bits 0 to i. */
SCAN_INLINE uint64_t running_parity(uint64_t bits);

/* Copies the bytes whose bit is set, and returns their end. May write up to a block past that. */
SCAN_INLINE char *squeeze(const char *block, uint64_t keep, char *out);

SCAN_INLINE uint64_t parity_by_shifts(uint64_t bits) {
    for (int shift = 1; shift < TL_SCAN_BLOCK; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

SCAN_INLINE char *squeeze_by_runs(const char *block, uint64_t keep, char *out) {
    while (keep) {
        uint64_t after_run = keep + (keep & -keep);
        int start = __builtin_ctzll(keep);
        int end = after_run ? __builtin_ctzll(after_run) : TL_SCAN_BLOCK;
        memcpy(out, block + start, (size_t)(end - start));
        out += end - start;
        keep &= after_run;
    }
    return out;
}

/* Applies the brackets of a block to `depth`. Returns the bit of the one that ends the value, or 0.
 */
SCAN_INLINE uint64_t follow_brackets(uint64_t opener, uint64_t closer, int *depth) {
    int closers = __builtin_popcountll(closer);
    if (closers >= *depth) {
        for (int passed = 1; closer; closer &= closer - 1, passed++) {
            uint64_t bit = closer & -closer;
            if (*depth + __builtin_popcountll(opener & (bit - 1)) == passed)
                return bit;
        }
    }
    *depth += __builtin_popcountll(opener) - closers;
    return 0;
}

SCAN_INLINE tl_scan scan_blocks(tl_text text, char *compact) {
    char *out = compact;
    int depth = 0;
    /* What the block before hands on. */
    uint64_t was_quoted = 0;
    uint64_t was_bare = 0;
    uint64_t value_ended = 0;
    for (size_t offset = 0; offset < text.size; offset += TL_SCAN_BLOCK) {
        block_masks is = classify(text.data + offset);
        size_t left = text.size - offset;
        uint64_t within = left < TL_SCAN_BLOCK ? ((uint64_t)1 << left) - 1 : UINT64_MAX;
        /* From an opening quote up to, but not with, its closing one. */
        uint64_t quoted = running_parity(is.quote) ^ was_quoted;
        uint64_t blank = is.blank & ~quoted;
        uint64_t closer = is.closer & ~quoted & within;
        uint64_t bare = ~(quoted | blank | is.quote | is.opener | is.closer | is.separator);

        /* Adding a bit to a run of blanks carries it to the first byte after them. */
        uint64_t ends = (is.quote & ~quoted) | closer;
        uint64_t after = ends << 1 | value_ended | ((bare << 1 | was_bare) & ~bare);
        uint64_t carried;
        value_ended = __builtin_add_overflow(after & blank, blank, &carried) | ends >> 63;
        uint64_t unsound =
            ((after | carried) & ~(blank | is.separator | is.closer)) | (is.odd & ~blank);

        uint64_t last = follow_brackets(is.opener & ~quoted & within, closer, &depth);
        if (last)
            within = last | (last - 1);
        if ((unsound & within) || depth > TL_SCAN_DEEPEST)
            return (tl_scan){TL_SCAN_DECLINED};
        if (compact)
            out = squeeze(text.data + offset, ~blank & within, out);
        if (last) {
            size_t size = offset + (size_t)__builtin_ctzll(last) + 1;
            /* In ASCII, each closing bracket is two after its opening one. */
            bool paired = text.data[size - 1] == text.data[0] + 2;
            return (tl_scan){paired ? TL_SCAN_DONE : TL_SCAN_DECLINED, (uint32_t)size,
                             compact ? (uint32_t)(out - compact) : 0};
        }
        was_quoted = -(quoted >> 63);
        was_bare = bare >> 63;
    }
    return (tl_scan){TL_SCAN_UNFINISHED};
}

#endif
