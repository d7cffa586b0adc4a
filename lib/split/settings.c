#include <math.h>

#include "base/spool.h"
#include "split/split.h"

#define AT(member) offsetof(tl_split_settings, member)

const tl_split_settings tl_split_defaults = {
    .window = -1,
    .shortest_share = NAN,
    .match_phases = "decode_only,prefilldecode",
    .memory_limit = TL_DEFAULT_MEMORY_LIMIT,
};

const tl_option tl_split_options[] = {
    {"dir", 'd', TL_OPTION_STRING, AT(folder), "DIR", "write the pieces into this folder"},
    {"steps", 0, TL_OPTION_STRING, AT(steps), "N|A:B",
     "only step N, or those from A and before B; alone, they make one piece"},
    {"each", 0, TL_OPTION_FLAG, AT(each), NULL, "a piece for each step"},
    {"phases", 0, TL_OPTION_FLAG, AT(phases), NULL,
     "a piece for each steady run of prefilling or of decoding steps"},
    {"steady", 0, TL_OPTION_FLAG, AT(steady), NULL,
     "three windows of the steady state: mixed, decoding and prefilling"},
    {"window", 0, TL_OPTION_COUNT, AT(window), "N",
     "steps in a window (default: 32), or in a matched block (16; 0 for any)"},
    {"concurrency", 0, TL_OPTION_COUNT, AT(concurrency), "N",
     "the benchmark's concurrent requests"},
    {"output-length", 0, TL_OPTION_COUNT, AT(output_length), "N",
     "the benchmark's longest output, in tokens"},
    {"shortest-share", 0, TL_OPTION_NUMBER, AT(shortest_share), "R",
     "its shortest output, as a share of the longest"},
    {"profiler-steps", 0, TL_OPTION_FLAG, AT(profiler_steps), NULL,
     "cut along the ProfilerStep#N ranges"},
    {"format", 0, TL_OPTION_CHOICE, AT(format), "json|stream",
     "write traces that Perfetto opens (the default), or streams"},
    {"memory-limit", 0, TL_OPTION_SIZE, AT(memory_limit), "SIZE",
     "move lines to a temporary file past this size (default: 64M)"},
    {0},
};

const tl_option tl_split_match_options[] = {
    {"match", 0, TL_OPTION_FLAG, AT(match), NULL,
     "cut the most alike block of steps of each phase from two traces"},
    {"match-phases", 0, TL_OPTION_STRING, AT(match_phases), "LIST",
     "of decode_only, prefilldecode and prefill_only (default: the first two)"},
    {"reports-only", 0, TL_OPTION_FLAG, AT(reports_only), NULL, "write no pieces of the blocks"},
    {0},
};
