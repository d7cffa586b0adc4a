/* Views of the call tree, which tl-tree writes in place of the stream. */
#ifndef TL_SELECT_VIEW_H
#define TL_SELECT_VIEW_H

#include "tree/tree.h"

typedef struct {
    bool print, modules, module_sheets, folded; /* at most one; the others imply `print` */
    int64_t depth;                              /* levels below the roots; -1 for all */
    int64_t node;                               /* the uid of the only root; -1 for none */
    const char *root;                           /* a pattern for the names of the roots, or NULL */
    bool gpu_only;
} tl_view_settings;

#define TL_VIEW_DEFAULTS ((tl_view_settings){.depth = -1, .node = -1})

/* Fills a tl_view_settings. */
extern const tl_option tl_view_options[];

bool tl_view_is_wanted(const tl_view_settings *view);

bool tl_view_run(tl_words files, const tl_view_settings *view, const tl_tree_settings *tree,
                 const tl_filter_settings *filter, tl_error *error);

#endif
