/* tl-json. */
#ifndef TL_RENDER_JSON_H
#define TL_RENDER_JSON_H

#include "render/render.h"

typedef struct {
    bool facts; /* also write the lines about the stream, and each sheet's titles */
    tl_render_settings render;
} tl_json_settings;

/* Sheets if the input holds them or the settings ask for some; else events. */
bool tl_json_lines(tl_words files, const tl_json_settings *settings, tl_error *error);

#endif
