/* tl-split's job: cutting a trace into steps, phases and steady windows, or two traces into
 * comparable blocks. */
#ifndef TL_SPLIT_SPLIT_H
#define TL_SPLIT_SPLIT_H

#include "stream/filter.h"

typedef enum { TL_PIECES_AS_JSON, TL_PIECES_AS_STREAMS } tl_piece_format;

typedef struct {
    tl_filter_settings filter;
    const char *folder;
    int format; /* a tl_piece_format */
    const char *steps;
    bool each, phases, steady, profiler_steps;
    const char *step_marker;
    bool tracelens_steps; /* an engine's labels as TraceLens reads them, else a loop of calls */
    bool inside_steps; /* only what is launched inside the ranges of the steps, as in TraceLens */
    int64_t window;    /* -1 for the usual length */
    int64_t concurrency, output_length; /* 0 if not known */
    double shortest_share;              /* NaN if not known */
    bool match, reports_only;
    const char *match_phases;
    int64_t memory_limit;
} tl_split_settings;

/* Writes the pieces and their summary into the folder, and a sheet of them to the output. If no
 * piece is asked for, the sheet lists the steps. */
bool tl_split(tl_words files, const tl_split_settings *settings, tl_error *error);

#endif
