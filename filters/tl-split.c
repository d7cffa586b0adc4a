#include <math.h>

#include "base/spool.h"
#include "split/split.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Cut a trace into its steps, its prefill and decode phases, or windows of its steady state.\n"
    "With no option, list the steps. A FILE is a raw trace or a stream of events.",
    "  tl-split trace.json.gz\n"
    "  tl-split --steady -d windows trace.json.gz\n"
    "  tl-split --match -d pairs before.json.gz after.json.gz",
    .writes = TL_FILE_SHEETS,
};

#define AT(member) offsetof(tl_split_settings, member)

static const tl_option piece_options[] = {
    {"dir", 'd', TL_OPTION_STRING, AT(folder), "DIR", "write the pieces into this folder"},
    {"steps", 0, TL_OPTION_STRING, AT(steps), "N|A:B",
     "only step N, or those from A and before B; alone, they make one piece"},
    {"each", 0, TL_OPTION_FLAG, AT(each), NULL, "a piece for each step"},
    {"phases", 0, TL_OPTION_FLAG, AT(phases), NULL,
     "a piece for each steady run of prefilling or of decoding steps"},
    {"steady", 0, TL_OPTION_FLAG, AT(steady), NULL,
     "three windows of the steady state: mixed, decoding and prefilling"},
    {"window", 0, TL_OPTION_COUNT, AT(window), "N",
     "steps in a window (default: 32), or in a matched block (default: 16; 0 for any)"},
    {"concurrency", 0, TL_OPTION_COUNT, AT(concurrency), "N",
     "the benchmark's concurrent requests"},
    {"output-length", 0, TL_OPTION_COUNT, AT(output_length), "N",
     "the benchmark's longest output, in tokens"},
    {"shortest-share", 0, TL_OPTION_NUMBER, AT(shortest_share), "R",
     "its shortest output, as a share of the longest"},
    {"step-marker", 0, TL_OPTION_STRING, AT(step_marker), "PATTERN",
     "take the ranges or ops of this name as the steps"},
    {"tracelens-steps", 0, TL_OPTION_FLAG, AT(tracelens_steps), NULL,
     "find steps as TraceLens does: an engine's labels, else a loop of Python calls"},
    {"profiler-steps", 0, TL_OPTION_FLAG, AT(profiler_steps), NULL,
     "cut only along ProfilerStep#N ranges"},
    {"inside-steps", 0, TL_OPTION_FLAG, AT(inside_steps), NULL,
     "leave out unlinked GPU events and work between steps, as TraceLens does"},
    {"format", 0, TL_OPTION_CHOICE, AT(format), "json|stream",
     "write traces that Perfetto opens, or streams (default: json)"},
    {"memory-limit", 0, TL_OPTION_SIZE, AT(memory_limit), "SIZE",
     "hold events in a temporary file past this (default: 64M)"},
    {0},
};

static const tl_option match_options[] = {
    {"match", 0, TL_OPTION_FLAG, AT(match), NULL,
     "cut the most alike block of steps of each phase from two traces"},
    {"match-phases", 0, TL_OPTION_STRING, AT(match_phases), "LIST",
     "of decode_only, prefilldecode and prefill_only (default: the first two)"},
    {"reports-only", 0, TL_OPTION_FLAG, AT(reports_only), NULL, "write no pieces of the blocks"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_split_settings settings = {
        .window = -1,
        .shortest_share = NAN,
        .match_phases = "decode_only,prefilldecode",
        .memory_limit = TL_DEFAULT_MEMORY_LIMIT,
    };
    const tl_option_group groups[] = {
        {"Pieces", piece_options, &settings},
        {"Two traces", match_options, &settings},
        {"General", tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_split(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
