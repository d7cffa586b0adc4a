/* The scanner: finds the end of a JSON object or array, 64 bytes at a time, and can copy it without
 * its blanks on the way. It takes only what is plainly sound: ASCII, no escapes, and a comma, colon
 * or closing bracket after every value. A stray quote breaks that last rule at the next key, so the
 * scanner declines the one value and is never led astray. */
#ifndef TL_JSON_SCAN_H
#define TL_JSON_SCAN_H

#include "base/text.h"

enum { TL_SCAN_BLOCK = 64, TL_SCAN_DEEPEST = 64 };

typedef enum { TL_SCAN_DONE, TL_SCAN_UNFINISHED, TL_SCAN_DECLINED } tl_scan_status;

typedef struct {
    tl_scan_status status;
    uint32_t size, compact_size; /* when done */
} tl_scan;

/* `text` begins with a bracket and is followed by TL_SCAN_BLOCK readable bytes. `compact` is NULL,
 * or has room for that much more than the text. */
typedef tl_scan (*tl_scan_function)(tl_text text, char *compact);

typedef struct {
    const char *name;
    tl_scan_function scan;
} tl_scanner;

enum { TL_MOST_SCANNERS = 3 };

/* Those that this CPU can run, the fastest first. All give the same results. Returns how many. */
size_t tl_scanners(tl_scanner scanners[TL_MOST_SCANNERS]);

/* One for each instruction set; only those of this architecture are defined. */
tl_scan tl_scan_scalar(tl_text text, char *compact);
tl_scan tl_scan_sse2(tl_text text, char *compact);
tl_scan tl_scan_avx2(tl_text text, char *compact);
tl_scan tl_scan_neon(tl_text text, char *compact);

#endif
