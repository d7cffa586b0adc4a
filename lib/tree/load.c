#include "tree/load.h"

tl_load_settings tl_load_defaults(bool partial) {
    return (tl_load_settings){{.rank = -1, .partial = partial}, {TL_DEFAULT_MEMORY_LIMIT}};
}

static bool read_files(tl_words files, const tl_parse_settings *settings, const tl_routes *routes,
                       tl_error *error) {
    for (size_t place = 0; place < TL_MAX(files.count, 1) && !error->failed; place++)
        tl_parse_file(files.count ? files.items[place] : NULL, place, settings, routes, error);
    return !error->failed;
}

/* `builder` is the one that the sink belongs to, or NULL. */
static bool read_trees(tl_words files, tl_load_settings settings, tl_sink sink, tl_builder *builder,
                       tl_error *error) {
    /* Captures are matched to their replays by Python frames. */
    settings.parse.frames |= settings.tree.capture != NULL;
    tl_tree_stage *tree = tl_tree_open(&settings.tree, sink, builder, error);
    if (tree)
        read_files(files, &settings.parse,
                   &(tl_routes){tl_tree_sink(tree),
                                settings.relink || settings.tree.step_marker ? (tl_sink){0} : sink,
                                settings.sheets},
                   error);
    tl_tree_close(tree);
    return !error->failed;
}

bool tl_load_events(tl_words files, const tl_load_settings *settings, tl_sink sink,
                    tl_error *error) {
    return read_files(files, &settings->parse, &(tl_routes){sink, .sheets = settings->sheets},
                      error);
}

bool tl_load_tree(tl_words files, const tl_load_settings *settings, tl_sink sink, tl_error *error) {
    return read_trees(files, *settings, sink, NULL, error);
}

bool tl_load_traces(tl_words files, const tl_load_settings *settings, tl_trace_content content,
                    tl_take_trace take, void *context, tl_error *error) {
    tl_builder *builder = tl_builder_open(content, take, context);
    read_trees(files, *settings, tl_builder_sink(builder), builder, error);
    tl_builder_close(builder);
    return !error->failed;
}
