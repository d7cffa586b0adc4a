/* tl-advise's job: the advice on each source, as sheets, a list, Markdown or JSON. */
#ifndef TL_ADVISE_ADVISE_H
#define TL_ADVISE_ADVISE_H

#include "report/settings.h"
#include "table/field.h"

typedef struct {
    bool text, markdown, json, sheets; /* at most one; with none, the output's name decides */
    const char *folder;
    int64_t top; /* -1 for the usual number */
    bool all, no_frames;
    tl_report_settings report; /* with the options of every filter */
} tl_advise_settings;

bool tl_advise(tl_words files, tl_advise_settings *settings, tl_error *error);

extern const tl_sheet_def *const tl_advise_sheets[];

#endif
