#include "tree/load.h"

#include "base/file.h"
#include "base/task.h"

tl_load_settings tl_load_defaults(bool partial) {
    return (tl_load_settings){{.rank = -1, .partial = partial}, {TL_DEFAULT_MEMORY_LIMIT}};
}

/* A sink that shows each line to another first. */
static bool tee(void *context, const tl_line *line, tl_error *error) {
    const tl_sink *sinks = context;
    return tl_sink_put(sinks[0], line, error) && tl_sink_put(sinks[1], line, error);
}

static const char *captures_of(const char *path, const tl_load_settings *settings,
                               tl_arena *arena) {
    return settings->tree.capture || settings->no_captures || settings->tree.only_link
               ? settings->tree.capture
               : tl_captures_beside(path, arena);
}

bool tl_load_finds_captures(tl_words files, const tl_load_settings *settings) {
    tl_operands found = {0};
    bool finds = false;
    tl_expand_operands(files, &found, &(tl_error){0});
    TL_EACH(file, found)
        finds = finds || captures_of(file->path, settings, &found.arena);
    tl_operands_free(&found);
    return finds;
}

bool tl_may_read_beside(const char *path) {
    return tl_may_use_threads(0) && strcmp(path, "-") != 0 &&
           (tl_is_file(path) || tl_is_folder(path));
}

/* `builder` is the one that the sink belongs to, or NULL. */
static bool read_trees(tl_words files, tl_load_settings settings, tl_sink sink, tl_builder *builder,
                       tl_error *error) {
    tl_operands found = {0};
    tl_sink copied[] = {sink, settings.tree.copy};
    tl_sink ordered = settings.tree.copy.take ? (tl_sink){tee, copied} : sink;
    settings.tree.may_use_threads = tl_may_use_threads(settings.parse.threads);
    tl_tree_stage *tree = tl_tree_open(&settings.tree, sink, builder);
    tl_sink tapped[] = {settings.tap, tl_tree_sink(tree)};
    bool relinks = settings.relink || settings.tree.step_marker || settings.tap.take;
    tl_routes routes = {settings.tap.take ? (tl_sink){tee, tapped} : tl_tree_sink(tree),
                        relinks ? (tl_sink){0} : ordered, settings.sheets};
    tl_find_traces(files, &settings.parse, &found, error);
    for (size_t place = 0; place < found.count && !error->failed; place++) {
        const char *captures = captures_of(found.items[place].path, &settings, &found.arena);
        tl_parse_settings parse = settings.parse;
        /* Captures are matched to their replays by Python frames. */
        parse.frames |= captures != NULL;
        if (tl_tree_use_captures(tree, captures, error))
            tl_parse_operand(&found, place, parse, &routes, error);
    }
    tl_tree_close(tree);
    tl_operands_free(&found);
    return !error->failed;
}

bool tl_load_events(tl_words files, const tl_load_settings *settings, tl_sink sink,
                    tl_error *error) {
    tl_operands found = {0};
    tl_find_traces(files, &settings->parse, &found, error);
    for (size_t place = 0; place < found.count && !error->failed; place++)
        tl_parse_operand(&found, place, settings->parse,
                         &(tl_routes){sink, .sheets = settings->sheets}, error);
    tl_operands_free(&found);
    return !error->failed;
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
