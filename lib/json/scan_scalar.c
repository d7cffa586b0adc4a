/* The scanner in plain C: the reference for the vector ones, and for other CPUs.
 */
#include "json/scan_blocks.h"

SCAN_INLINE block_masks classify(const char *block) {
    block_masks is = {0};
    for (int i = 0; i < TL_SCAN_BLOCK; i++) {
        unsigned char byte = (unsigned char)block[i];
        uint64_t bit = (uint64_t)1 << i;
        switch (byte) {
        case '"': is.quote |= bit; break;
        case '{':
        case '[': is.opener |= bit; break;
        case '}':
        case ']': is.closer |= bit; break;
        case ',':
        case ':': is.separator |= bit; break;
        case ' ':
        case '\t':
        case '\n':
        case '\r': is.blank |= bit; break;
        default: break;
        }
        is.odd |= byte < ' ' || byte > '~' || byte == '\\' ? bit : 0;
    }
    return is;
}

SCAN_INLINE uint64_t running_parity(uint64_t bits) {
    return parity_by_shifts(bits);
}

SCAN_INLINE char *squeeze(const char *block, uint64_t keep, char *out) {
    return squeeze_by_runs(block, keep, out);
}

tl_scan tl_scan_scalar(tl_text text, char *compact) {
    return scan_blocks(text, compact);
}
