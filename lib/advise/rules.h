/* The rules. Each reads the evidence and proposes findings; advice.c has their table. */
#ifndef TL_ADVISE_RULES_H
#define TL_ADVISE_RULES_H

#include "advise/finding.h"
#include "advise/words.h"

typedef void tl_rule_finder(tl_advice *advice);

/* pauses.c: idle time that no change of the loop would win back. */
tl_rule_finder tl_find_start_up, tl_find_warm_up, tl_find_pause, tl_find_unexplained;

/* host.c: idle time in which the GPU waits for the host. */
tl_rule_finder tl_find_allocator, tl_find_loader, tl_find_host_work, tl_find_syncs,
    tl_find_launches;

/* transfers.c */
tl_rule_finder tl_find_copies, tl_find_bubble, tl_find_communication;

/* kernels.c */
tl_rule_finder tl_find_fp32, tl_find_layout_changes, tl_find_slow_kinds, tl_find_unmodelled,
    tl_find_whole_graphs;

/* fusion.c */
tl_rule_finder tl_find_unfused_attention, tl_find_unfused_optimizer, tl_find_runs;

/* against.c. The first fills the advice's `differences`. */
bool tl_compare_runs(tl_advice *advice, tl_error *error);
tl_rule_finder tl_find_losses;

#endif
