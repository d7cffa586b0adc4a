/* Writes some steps of a trace as a trace of their own: a piece. */
#ifndef TL_SPLIT_CUTTER_H
#define TL_SPLIT_CUTTER_H

#include "base/folder.h"
#include "fuse/chrome.h"
#include "split/reach.h"
#include "split/split.h"

/* Set the first four members and leave the rest zero. The holder frees it. */
typedef struct {
    tl_forest *forest;
    const tl_facts *facts;
    const tl_engine_steps *steps;
    const tl_split_settings *settings;
    /* Private. */
    bool as_stream;
    tl_reach reach;
    tl_warning left_out;   /* by --inside-steps */
    uint32_t *first_child; /* by record: a list of its GPU events */
    tl_map followers;      /* by correlation: a list of the flows and GPU marks that have it */
    uint32_t *next;        /* by record: links both kinds of list */
    uint32_t *piece_of;    /* by record: the last piece that took it, counted from 1 */
    bool *is_instant;      /* by record, for those of the kind `other` */
    uint32_t *root_thread; /* by record: the thread of the root above it, which a graft lacks */
    uint32_t piece_count;
    tl_indices metadata; /* what every piece gets */
    bool is_raw;
    tl_chrome_writer writer;
} tl_cutter;

typedef struct {
    int64_t event_count, gpu_event_count;
    int64_t gpu_span_ns; /* summed over the steps: from the first start to the last end */
    int64_t gpu_time_ns; /* overlaps count twice */
} tl_piece_figures;

/* Replaces the file only on success. A path that ends in .gz is compressed. */
bool tl_cut_piece(tl_cutter *cutter, const tl_indices *places, tl_folder *folder, const char *path,
                  tl_piece_figures *figures, tl_error *error);

/* Says what --inside-steps has left out of the pieces so far, if anything. */
void tl_cutter_warn(const tl_cutter *cutter, tl_text file);

void tl_cutter_free(tl_cutter *cutter);

#endif
