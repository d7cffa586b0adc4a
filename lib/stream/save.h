/* The rules for outputs, and tl-save, which gives them to scripts. */
#ifndef TL_STREAM_SAVE_H
#define TL_STREAM_SAVE_H

#include "base/options.h"
#include "base/output.h"

typedef struct {
    const char *output, *folder;
    bool check;
} tl_save_settings;

bool tl_save(const tl_save_settings *settings, tl_error *error);

/* As tl_output_open(), but the sheets pass through the renderer that the name's suffix picks, or
 * through tl-show if they are bound for a terminal. */
bool tl_output_open_sheets(tl_output *output, const char *path, tl_error *error);

/* The same for events, which stay a stream unless the name promises JSON. */
bool tl_output_open_events(tl_output *output, const char *path, tl_error *error);

/* For a program that reads its traces before it opens its sheets. A terminal shows the warnings
 * with those, so they are not printed as they are found. */
void tl_expect_sheets(const char *path);

#endif
