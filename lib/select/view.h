/* tl-tree's job: the stream in tree order or, in its place, a view of the call tree. */
#ifndef TL_SELECT_VIEW_H
#define TL_SELECT_VIEW_H

#include "tree/load.h"

typedef struct {
    tl_filter_settings filter;
    tl_load_settings load;
    bool print, modules, module_sheets, folded; /* at most one; the others imply `print` */
    int64_t depth;                              /* levels below the roots; -1 for all */
    int64_t node;                               /* the uid of the only root; -1 for none */
    const char *root;                           /* a pattern for the names of the roots, or NULL */
    bool gpu_only;
} tl_view_settings;

/* Writes the stream unless some member asks for a view. */
bool tl_tree(tl_words files, const tl_view_settings *settings, tl_error *error);

#endif
