#include "split/split.h"
#include "stream/reader.h"
#include "stream/sheet.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Cut a trace into its steps, its prefill and decode phases, or windows of its steady state.\n"
    "Steps are those that a serving engine has labelled, or else the turns of the main loop.\n"
    "With no option, list them. A FILE is a raw trace or a stream of events.",
    "  tl-split trace.json.gz\n"
    "  tl-split --steady -d windows trace.json.gz\n"
    "  tl-split --match -d pairs before.json.gz after.json.gz",
};

int main(int argc, char **argv) {
    (void)argc;
    tl_split_settings split = tl_split_defaults;
    tl_filter_settings filter = {0};
    const tl_option_group groups[] = {{"Pieces", tl_split_options, &split},
                                      {"Two traces", tl_split_match_options, &split},
                                      {"General", tl_filter_options, &filter},
                                      {0}};
    tl_words files = {0};
    tl_output output = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error) &&
        tl_output_open_sheets(&output, filter.output, &error)) {
        split.partial = filter.partial;
        (split.match ? tl_split_match : tl_split_run)(files, &split, &output, &error);
    }
    tl_output_close(&output, &error);
    TL_RELEASE(files);
    return tl_exit_status(&error);
}
