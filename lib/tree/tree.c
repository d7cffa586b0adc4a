#include "tree/tree.h"

#include "tree/grove.h"

const tl_option tl_tree_options[] = {
    {"capture", 0, TL_OPTION_STRING, offsetof(tl_tree_settings, capture), "DIR",
     "graft the graph captures in DIR under the launches that replay them"},
    {"pseudo-ops", 0, TL_OPTION_FLAG, offsetof(tl_tree_settings, pseudo_ops), NULL,
     "add ops that give MoE and attention kernels a name and a model of their own"},
    {"serving", 0, TL_OPTION_FLAG, offsetof(tl_tree_settings, serving), NULL,
     "the same, but only if the trace has a serving engine's steps or ops"},
    {"frames", 0, TL_OPTION_FLAG, offsetof(tl_tree_settings, frames), NULL,
     "keep the Python frames of a raw trace"},
    {"memory", 0, TL_OPTION_FLAG, offsetof(tl_tree_settings, memory), NULL,
     "keep the allocations and frees of a raw trace"},
    {"memory-limit", 0, TL_OPTION_SIZE, offsetof(tl_tree_settings, memory_limit), "SIZE",
     "move lines to a temporary file past this size (default: 32M)"},
    {0},
};

bool tl_tree_run(tl_words files, const tl_tree_settings *settings, bool partial, tl_output *output,
                 tl_error *error) {
    const char *parse_options[3] = {0};
    size_t count = 0;
    if (settings->frames)
        parse_options[count++] = "--frames";
    if (settings->memory)
        parse_options[count++] = "--memory";
    tl_reader *reader = tl_reader_open(files, &(tl_needs){TL_STAGE_EVENTS, partial, parse_options});
    tl_grove grove = {{settings->memory_limit}};
    while (tl_grove_read(&grove, reader, error)) {
        TL_EACH(forest, grove.forests)
            if (!tl_grove_write(&grove, forest, output, error))
                break;
        tl_grove_free(&grove);
    }
    tl_grove_free(&grove);
    return tl_reader_close(reader, error);
}
