#include "select/view.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Link host calls, launches and GPU events, and write them in tree order: each event, then\n"
    "those below it. A FILE is a stream of events or a raw trace.",
    "  tl-parse trace.json.gz | tl-tree | gzip > trace.tl.gz\n"
    "  tl-tree --print --depth 2 trace.json.gz\n"
    "  tl-tree trace.json.gz | grep ^kernel | grep 'op=\"aten::mm\"'",
    .writes = TL_FILE_SHEETS,
};

#define AT(member) offsetof(tl_view_settings, member)

static const tl_option tree_options[] = {
    {"capture", 0, TL_OPTION_STRING, AT(load.tree.capture), "DIR",
     "graft the graph captures in DIR under the launches that replay them"},
    {"shapes-from", 0, TL_OPTION_STRING, AT(load.tree.shapes_from), "EAGER",
     "give GPU events the ops, modules and shapes that they have in this eager run"},
    {"pseudo-ops", 0, TL_OPTION_FLAG, AT(load.tree.pseudo_ops), NULL,
     "add ops that give MoE and attention kernels a name and a model of their own"},
    {"serving", 0, TL_OPTION_FLAG, AT(load.tree.serving), NULL,
     "the same, but only if the trace has a serving engine's steps or ops"},
    {"step-marker", 0, TL_OPTION_STRING, AT(load.tree.step_marker), "PATTERN",
     "take the ranges or ops of this name as the steps"},
    {"lean", 0, TL_OPTION_FLAG, AT(load.tree.lean), NULL,
     "leave out the views, allocations and queries that launch nothing"},
    {"frames", 0, TL_OPTION_FLAG, AT(load.parse.frames), NULL,
     "keep the Python frames of a raw trace"},
    {"memory", 0, TL_OPTION_FLAG, AT(load.parse.memory), NULL,
     "keep the allocations and frees of a raw trace"},
    {"default-rank", 0, TL_OPTION_COUNT, AT(load.parse.default_rank), "N",
     "count from N for raw traces whose content and name give no rank"},
    {"memory-limit", 0, TL_OPTION_SIZE, AT(load.tree.memory_limit), "SIZE",
     "hold events in a temporary file past this (default: 64M)"},
    {0},
};

static const tl_option view_options[] = {
    {"print", 'p', TL_OPTION_FLAG, AT(print), NULL, "print the tree as text, with GPU time"},
    {"modules", 0, TL_OPTION_FLAG, AT(modules), NULL,
     "print the nn.Module calls, with forward and backward GPU time"},
    {"module-sheets", 0, TL_OPTION_FLAG, AT(module_sheets), NULL,
     "write them as the sheets modules and module_classes"},
    {"folded", 0, TL_OPTION_FLAG, AT(folded), NULL,
     "write folded stacks, weighted by GPU nanoseconds"},
    {"depth", 0, TL_OPTION_COUNT, AT(depth), "N", "show N levels below the roots"},
    {"node", 0, TL_OPTION_COUNT, AT(node), "UID",
     "show only this node, its ancestors and its subtree"},
    {"root", 0, TL_OPTION_STRING, AT(root), "PATTERN", "the same for each node of this name"},
    {"gpu-only", 0, TL_OPTION_FLAG, AT(gpu_only), NULL, "leave out what launches no GPU work"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_view_settings settings = {.load = tl_load_defaults(false), .depth = -1, .node = -1};
    const tl_option_group groups[] = {
        {"The tree", tree_options, &settings},
        {"Views, in place of the stream", view_options, &settings},
        {"General", tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_tree(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
