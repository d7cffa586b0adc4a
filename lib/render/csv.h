/* Sheets as CSV files (RFC 4180, with plain newlines). */
#ifndef TL_RENDER_CSV_H
#define TL_RENDER_CSV_H

#include "base/folder.h"
#include "render/render.h"

typedef struct {
    const char *folder; /* for SHEET.csv of every sheet; NULL for one sheet in one file */
    bool no_source;     /* the folder gets no source.csv (render/source.h) */
    bool source;        /* asks for that file, and so for a folder */
    bool no_guard;      /* text that a spreadsheet would run as a formula gets no apostrophe */
    tl_render_settings render;
} tl_csv_settings;

bool tl_csv(tl_words files, const tl_csv_settings *settings, tl_error *error);

/* The same for a book at hand. Without a folder, the book must have one sheet, which goes to `path`
 * as tl_output_open() takes it. */
bool tl_csv_write(const tl_book *book, const tl_csv_settings *settings, const char *path,
                  tl_error *error);

/* Adds the book's files to an open folder. */
bool tl_csv_fill_folder(tl_folder *folder, const tl_book *book, const tl_csv_settings *settings,
                        tl_error *error);

/* `guard` puts an apostrophe before text that a spreadsheet would run as a formula. */
bool tl_csv_write_sheet(const tl_sheet *sheet, bool guard, tl_output *output, tl_error *error);

#endif
