#include "base/spool.h"
#include "fuse/fuse.h"

static const tl_command command = {
    "[OPTION]... [FILE | DIR | PATTERN]...",
    "Fuse the traces of many ranks into one JSON trace for Perfetto, with a row of processes for\n"
    "each rank. The output is compressed if its name ends in .gz.",
    "  tl-fuse traces/ -o fused.json.gz\n"
    "  tl-fuse --collectives --align-clocks --ranks 0,4-7 traces/ -o collectives.json\n"
    "  tl-parse --raw rank*.json.gz | grep -v aten::empty | tl-fuse -o fused.json.gz",
    .writes = TL_FILE_JSON,
};

#define AT(member) offsetof(tl_fuse_settings, member)

static const tl_option options[] = {
    {"ranks", 0, TL_OPTION_STRING, AT(selection.ranks), "LIST",
     "keep only these ranks, as in 0,4-7"},
    {"frames", 0, TL_OPTION_FLAG, AT(selection.frames), NULL, "keep Python frames"},
    {"collectives", 0, TL_OPTION_FLAG, AT(selection.collectives), NULL,
     "keep only collective kernels and their annotations"},
    {"category", 0, TL_OPTION_LIST, AT(selection.categories), "NAME",
     "keep only this category or kind, such as kernel; may be repeated"},
    {"name", 0, TL_OPTION_LIST, AT(selection.names), "TEXT",
     "keep only events with TEXT in their name; may be repeated"},
    {"align-clocks", 0, TL_OPTION_FLAG, AT(align_clocks), NULL,
     "correct the clocks that are off, as tl-nccl does"},
    {"tracks", 0, TL_OPTION_FLAG, AT(tracks), NULL,
     "add tracks of the findings, the causes of idle time and the critical path"},
    {"by-place", 0, TL_OPTION_FLAG, AT(by_place), NULL,
     "number the ranks in the order given, whatever they say"},
    {"memory-limit", 0, TL_OPTION_SIZE, AT(memory_limit), "SIZE",
     "hold events in a temporary file past this (default: 64M)"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_fuse_settings settings = {.memory_limit = TL_DEFAULT_MEMORY_LIMIT};
    const tl_option_group groups[] = {
        {NULL, options, &settings},
        {NULL, tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_fuse(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
