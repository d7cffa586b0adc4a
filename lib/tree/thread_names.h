/* Names the threads of a node table from its #process and #thread lines. */
#ifndef TL_TREE_THREAD_NAMES_H
#define TL_TREE_THREAD_NAMES_H

#include "tree/threads.h"
#include "tree/trace.h"

/* Fills `trace->threads`, with an entry for each of `numbered`. */
void tl_trace_name_threads(tl_trace *trace, const tl_threads *numbered);

#endif
