/* tl-csv. */
#ifndef TL_RENDER_CSV_H
#define TL_RENDER_CSV_H

#include "render/render.h"
#include "table/csv.h"

typedef struct {
    const char *folder; /* for SHEET.csv of every sheet; NULL for one sheet in one file */
    bool no_source;     /* the folder gets no source.csv (table/source.h) */
    bool source;        /* asks for that file, and so for a folder */
    bool no_guard;      /* text that a spreadsheet would run as a formula gets no apostrophe */
    tl_render_settings render;
} tl_csv_settings;

bool tl_csv(tl_words files, const tl_csv_settings *settings, tl_error *error);

#endif
