#include "select/select.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Keep whole subtrees: ops with the calls and GPU events below them. A repeated option gives\n"
    "alternatives; different options must all hold. A PATTERN is a whole name, with * and ?.\n"
    "A FILE is a stream of events or a raw trace.",
    "  tl-select --step 7 trace.json.gz | tl-perf\n"
    "  tl-select --module '*Attention' --backward trace.json.gz | tl-perf\n"
    "  tl-select --op aten::mm --kind kernel --fields dur,name trace.json.gz | sort -gr | head",
    .writes = TL_FILE_EVENTS | TL_FILE_TSV,
};

#define AT(member) offsetof(tl_select_settings, member)

static const tl_option selection_options[] = {
    {"step", 0, TL_OPTION_LIST, AT(steps), "N",
     "what starts in these steps: 7, 7-9 or 7,9; may be repeated"},
    {"step-marker", 0, TL_OPTION_STRING, AT(step_marker), "PATTERN",
     "take the ranges or ops of this name as the steps"},
    {"range", 0, TL_OPTION_LIST, AT(ranges), "PATTERN",
     "what starts in an annotation of this name; may be repeated"},
    {"module", 0, TL_OPTION_LIST, AT(modules), "PATTERN",
     "the calls of an nn.Module, by class (Linear) or instance (Linear_3); may be repeated"},
    {"op", 0, TL_OPTION_LIST, AT(ops), "PATTERN",
     "the ops or runtime calls of this name; may be repeated"},
    {"forward", 0, TL_OPTION_FLAG, AT(forward), NULL, "what autograd does not run"},
    {"backward", 0, TL_OPTION_FLAG, AT(backward), NULL,
     "what autograd runs; with --module or --op, their backward ops"},
    {"from", 0, TL_OPTION_STRING, AT(from), "US",
     "what starts at or after this time; +US counts from the trace's start"},
    {"to", 0, TL_OPTION_STRING, AT(to), "US", "what starts before this time"},
    {0},
};

static const tl_option output_options[] = {
    {"ancestors", 0, TL_OPTION_FLAG, AT(ancestors), NULL,
     "also keep the lines above each subtree, and the annotations"},
    {"kind", 0, TL_OPTION_LIST, AT(kinds), "KIND",
     "write only lines of these kinds: op, kernel, ...; may be repeated"},
    {"fields", 'f', TL_OPTION_STRING, AT(fields), "LIST",
     "write these fields and tags as plain columns: kind, rank, uid, parent, pid, tid, start, dur, "
     "end, name, or any tag"},
    {"header", 0, TL_OPTION_FLAG, AT(header), NULL, "begin the columns with their names"},
    {"frames", 0, TL_OPTION_FLAG, AT(frames), NULL, "keep the Python frames of a raw trace"},
    {"memory", 0, TL_OPTION_FLAG, AT(memory), NULL,
     "keep the allocations and frees of a raw trace"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_select_settings settings = {0};
    const tl_option_group groups[] = {
        {"Selection", selection_options, &settings},
        {"Output", output_options, &settings},
        {"General", tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_select(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
