#include "base/spool.h"
#include "select/view.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Link host calls, launches and GPU events, and write them in tree order: each event, then\n"
    "those below it. A FILE is a stream of events or a raw trace.",
    "  tl-parse trace.json.gz | tl-tree | gzip > trace.tl.gz\n"
    "  tl-tree --print --depth 2 trace.json.gz\n"
    "  tl-tree trace.json.gz | grep ^kernel | grep 'op=\"aten::mm\"'",
};

int main(int argc, char **argv) {
    (void)argc;
    tl_tree_settings tree = {.memory_limit = TL_DEFAULT_MEMORY_LIMIT};
    tl_view_settings view = TL_VIEW_DEFAULTS;
    tl_filter_settings filter = {0};
    const tl_option_group groups[] = {
        {NULL, tl_tree_options, &tree},
        {NULL, tl_filter_options, &filter},
        {"Views, in place of the stream", tl_view_options, &view},
        {0},
    };
    tl_words files = {0};
    tl_output output = {0};
    tl_error error = {0};
    bool parsed = tl_options_parse(&command, groups, argv, &files, &error);
    if (parsed && tl_view_is_wanted(&view))
        tl_view_run(files, &view, &tree, &filter, &error);
    else if (parsed && tl_output_open(&output, filter.output, &error))
        tl_tree_run(files, &tree, filter.partial, &output, &error);
    tl_output_close(&output, &error);
    TL_RELEASE(files);
    return tl_exit_status(&error);
}
