/* The launches of a profile, found by their correlation.
 *
 * A large file has millions, so past a budget they move from the heap to a mapped temporary file.
 */
#ifndef TL_FORMATS_XPLANE_LAUNCHES_H
#define TL_FORMATS_XPLANE_LAUNCHES_H

#include "base/error.h"
#include "base/memory.h"

/* Uids are smaller than this, to leave a bit free. */
enum { TL_LAUNCH_UID_LIMIT = INT32_MAX };

typedef struct {
    int64_t correlation, start_ns, dur_ns;
    uint32_t tid;
    uint32_t uid : 31;
    uint32_t launches_graph : 1;
} tl_launch;

typedef struct {
    char *bytes;
    size_t capacity;
    bool spilled;
    int descriptor;
} tl_launch_store;

/* All zeros is an empty table; the holder frees it. */
typedef struct {
    tl_launch_store records, slots;
    size_t count, slot_count;
    int64_t least, most; /* of the correlations */
    bool is_dense;       /* there is a slot for each number between those */
    size_t use_count;
    bool has_repeats; /* of a correlation */
    size_t expected;  /* the record after the one that was found last */
} tl_launches;

void tl_launches_free(tl_launches *launches);

bool tl_launches_add(tl_launches *launches, tl_launch launch, tl_error *error);

/* Called once, after the last launch has been added and before any is sought. */
bool tl_launches_index(tl_launches *launches, tl_error *error);

/* The last one added with this correlation, or NULL. */
const tl_launch *tl_launches_find(tl_launches *launches, int64_t correlation);

#endif
