/* The collective report: from the traces of many ranks to sheets. */
#ifndef TL_COMM_NCCL_H
#define TL_COMM_NCCL_H

#include "stream/reader.h"

typedef struct {
    tl_words sheets;  /* by name; none for the usual ones */
    tl_words metrics; /* names, or lists of them with commas; none for the usual ones */
    bool summary, no_answer, heatmap, align_clocks, by_place;
    int64_t top;           /* negative for all rows */
    int64_t gpus_per_node; /* negative to take it from the traces */
    int64_t world_size;    /* 0 to take it from the traces */
} tl_comm_settings;

/* Reads the files, folders and patterns in `operands`, and writes the sheets. */
bool tl_report_collectives(tl_words operands, const tl_comm_settings *settings,
                           const tl_filter_settings *filter, tl_error *error);

#endif
