#include "stream/save.h"

static const tl_command command = {
    "[OPTION]... -o FILE [FILE | DIR | PATTERN]...",
    "Save standard input as tl's programs save their results: whole or not at all, in the form\n"
    "that the name promises, and never over a trace or over the inputs that are named.",
    "  tl-perf trace.json.gz | grep -v aten::copy_ | tl-save -o report.xlsx trace.json.gz\n"
    "  tl-save --check -o \"$output\" -- \"$@\" >/dev/null || exit",
    .writes = TL_FILE_ANY,
    .folder_kind = TL_FOLDER_SHEETS,
};

#define AT(member) offsetof(tl_save_settings, member)

static const tl_option options[] = {
    TL_OUTPUT_OPTION(AT(output)),
    {"check", 0, TL_OPTION_FLAG, AT(check), NULL,
     "write nothing; fail if the result would be refused, else print its type"},
    {"dir", 'd', TL_OPTION_STRING, AT(folder), "DIR", "with --check: a folder for sheets"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_save_settings settings = {0};
    const tl_option_group groups[] = {
        {NULL, options, &settings},
        {0},
    };
    tl_words inputs = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &inputs, &error))
        tl_save(&settings, &error);
    tl_options_release(groups, &inputs);
    return tl_exit_status(&error);
}
