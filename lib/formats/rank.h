/* The rank that a trace's path states. */
#ifndef TL_FORMATS_RANK_H
#define TL_FORMATS_RANK_H

#include "base/text.h"

/* N of the last "rankN", "rank_N", "rank-N", "rank[N" or "rank/N" that numbers a process; or -1. */
int64_t tl_rank_in_path(const char *path);

#endif
