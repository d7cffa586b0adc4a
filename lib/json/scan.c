#include "json/scan.h"

size_t tl_scanners(tl_scanner scanners[TL_MOST_SCANNERS]) {
    size_t count = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("pclmul"))
        scanners[count++] = (tl_scanner){"avx2", tl_scan_avx2};
    scanners[count++] = (tl_scanner){"sse2", tl_scan_sse2};
#elif defined(__AARCH64EL__)
    scanners[count++] = (tl_scanner){"neon", tl_scan_neon};
#endif
    scanners[count++] = (tl_scanner){"scalar", tl_scan_scalar};
    return count;
}
