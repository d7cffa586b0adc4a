/* tl-split's job: cutting a trace into steps, phases and steady windows, or two traces into
 * comparable blocks. */
#ifndef TL_SPLIT_SPLIT_H
#define TL_SPLIT_SPLIT_H

#include "base/options.h"
#include "base/output.h"

typedef enum { TL_PIECES_AS_JSON, TL_PIECES_AS_STREAMS } tl_piece_format;

typedef struct {
    const char *folder;
    int format; /* a tl_piece_format */
    const char *steps;
    bool each, phases, steady, profiler_steps;
    int64_t window;                     /* -1 for the usual length */
    int64_t concurrency, output_length; /* 0 if not known */
    double shortest_share;              /* NaN if not known */
    bool match, reports_only;
    const char *match_phases;
    int64_t memory_limit;
    bool partial;
} tl_split_settings;

extern const tl_split_settings tl_split_defaults;

/* Each fills a tl_split_settings. */
extern const tl_option tl_split_options[];
extern const tl_option tl_split_match_options[];

/* Writes the pieces and their summary into the folder, and a sheet of them to `output`. If no piece
 * is asked for, the sheet lists the steps. */
bool tl_split_run(tl_words files, const tl_split_settings *settings, tl_output *output,
                  tl_error *error);

/* match.c. The same for --match. */
bool tl_split_match(tl_words files, const tl_split_settings *settings, tl_output *output,
                    tl_error *error);

#endif
