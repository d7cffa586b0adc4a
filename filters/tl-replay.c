#include "replay/replay.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Write a reproducer that runs and times ops of a trace, with their shapes and random data.\n"
    "It needs only PyTorch, and holds nothing else of the model.",
    "  tl-replay --top 10 -o replay.py trace.json.gz && python replay.py\n"
    "  tl-parse trace.json.gz | grep aten::convolution | tl-replay -d bundle\n",
    .writes = TL_FILE_PYTHON,
    .folder_kind = TL_FOLDER_BUNDLE,
};

#define AT(member) offsetof(tl_replay_settings, member)

static const tl_option options[] = {
    {"uid", 0, TL_OPTION_LIST, AT(uids), "N", "pick the op with this uid; may be repeated"},
    {"name", 0, TL_OPTION_LIST, AT(names), "PATTERN", "pick the ops of this name; may be repeated"},
    {"all", 'a', TL_OPTION_FLAG, AT(all), NULL,
     "pick every op, not only those that launch GPU work"},
    {"top", 0, TL_OPTION_COUNT, AT(top), "N", "keep the N distinct calls with most GPU time"},
    {"dir", 'd', TL_OPTION_STRING, AT(folder), "DIR", "write a bundle in place of one script"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_replay_settings settings = {.top = -1};
    const tl_option_group groups[] = {
        {NULL, options, &settings},
        {NULL, tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_write_replay(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
