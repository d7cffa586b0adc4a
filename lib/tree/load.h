/* The one way in. It opens files and folders, and runs in this process the stages that each has not
 * been through: the reader of its format for a raw trace, and the tree for events out of order. */
#ifndef TL_TREE_LOAD_H
#define TL_TREE_LOAD_H

#include "formats/parse.h"
#include "stream/filter.h"
#include "tree/tree.h"

typedef struct {
    tl_parse_settings parse;
    tl_tree_settings tree;
    bool relink; /* run the tree stage even on a stream that has been through it */
    /* Where the lines of a saved report go. Without one, a report is an error. */
    tl_sink sheets;
    bool no_captures; /* leave the graph captures beside a trace alone */
    tl_sink tap;      /* if there is one, it sees every line before the tree stage does */
} tl_load_settings;

/* The defaults, and whether a stream that was cut off is accepted. */
tl_load_settings tl_load_defaults(bool partial);

/* Whether any of the files will have graph captures grafted into it. */
bool tl_load_finds_captures(tl_words files, const tl_load_settings *settings);

/* Whether a task may load this operand while another is loaded. A pipe might never end. */
bool tl_may_read_beside(const char *path);

/* A file may be a job's folder, or a pattern (formats/operands.h). No files means standard input.
 * The first gives events as they come, the second in tree order. */
bool tl_load_events(tl_words files, const tl_load_settings *settings, tl_sink sink,
                    tl_error *error);
bool tl_load_tree(tl_words files, const tl_load_settings *settings, tl_sink sink, tl_error *error);

/* Gives a node table for each rank of each source. */
bool tl_load_traces(tl_words files, const tl_load_settings *settings, tl_trace_content content,
                    tl_take_trace take, void *context, tl_error *error);

#endif
