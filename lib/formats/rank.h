/* The rank that a trace's path or pids state. */
#ifndef TL_FORMATS_RANK_H
#define TL_FORMATS_RANK_H

#include "base/intern.h"
#include "base/map.h"

/* N of the last "rankN", "rank_N", "rank-N", "rank[N" or "rank/N" that numbers a process, else of
 * SGLang's "-TP-N"; or -1. */
int64_t tl_rank_in_path(const char *path);

/* N of a data-parallel replica's "dpN", "DP-N" or "replica_N"; or -1. */
int64_t tl_replica_in_path(const char *path);

/* The ranks of SGLang's merged trace, whose pids are like "[TP01-DP00] 101". All zeros is none. */
typedef struct {
    tl_strings labels;
    tl_indices ranks;
    tl_map taken;
    uint32_t next;
} tl_merged_ranks;

/* The number after TP or, if another label has that, the next free one. TL_NONE for a plain pid. */
uint32_t tl_merged_rank(tl_merged_ranks *known, tl_text pid);
void tl_merged_ranks_free(tl_merged_ranks *known);

#endif
