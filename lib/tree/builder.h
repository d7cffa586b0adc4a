/* A sink that makes a node table of each source of events in tree order. */
#ifndef TL_TREE_BUILDER_H
#define TL_TREE_BUILDER_H

#include "stream/sink.h"
#include "tree/forest.h"
#include "tree/trace.h"

/* Every table holds the GPU events, the calls that launch, wait, record or allocate, the ops above
 * those, the outermost ops and calls, and the ranges and other marks. These add to that. */
typedef struct {
    bool frames;
    bool idle;   /* every host node, even those that launch nothing */
    bool memory; /* mem lines, as roots */
    /* Without `idle`: whether to keep an op that launches nothing. May be NULL. */
    bool (*keeps)(const void *context, tl_text name, tl_text tags);
    const void *context;
    bool dispatch_ids; /* among the tags, so that no two kernels share theirs */
} tl_trace_content;

/* The table is freed afterwards, unless the function moves it. */
typedef bool (*tl_take_trace)(void *context, tl_trace *trace, tl_error *error);

typedef struct tl_builder tl_builder;

tl_builder *tl_builder_open(tl_trace_content content, tl_take_trace take, void *context);
void tl_builder_close(tl_builder *builder);

tl_sink tl_builder_sink(tl_builder *builder);

/* The same as putting what tl_forest_write() gives into that sink, but no tag is spelled. Then
 * the forest can only be written, or if it `drains`, only be freed. */
bool tl_builder_add_forest(tl_builder *builder, tl_forest *forest, bool drains, tl_error *error);

#endif
