#include "diff/diff.h"
#include "table/choice.h"

static const tl_command command = {
    "[OPTION]... BASELINE OTHER",
    "Say what changed between two traces or folders of ranks: a difference in step time that adds\n"
    "up, the ops behind it, and every GPU event placed in the aligned call trees.",
    "  tl-diff before.json.gz after.json.gz\n"
    "  tl-diff --by layer,work mi300.json.gz b300.json.gz\n"
    "  tl-diff before.json.gz after.json.gz | tl-xlsx -o diff.xlsx\n"
    "  tl-diff --tree --gpu-only before.json.gz after.json.gz | less\n",
    .writes = TL_FILE_SHEETS,
    .folder_kind = TL_FOLDER_SHEETS,
};

#define AT(member) offsetof(tl_diff_settings, member)

static const tl_option options[] = {
    {"by", 0, TL_OPTION_LIST, AT(keys), "KEY,...",
     "split the change by these labels of tl-sum, such as layer,work"},
    {"top", 0, TL_OPTION_COUNT, AT(top), "N",
     "keep N rows of diff_layer, diff_sum, diff_ops and diff_points"},
    {"timeline", 0, TL_OPTION_FLAG, AT(timeline), NULL,
     "add the sheets from which tl-html stacks a step of each"},
    {"tree", 0, TL_OPTION_FLAG, AT(tree), NULL, "draw the merged tree in place of sheets"},
    {"gpu-only", 0, TL_OPTION_FLAG, AT(only_gpu), NULL, "draw only the roots that launch GPU work"},
    {"dir", 'd', TL_OPTION_STRING, AT(folder), "DIR",
     "write the sheets as CSV, the op maps and the merged tree into DIR"},
    {"frames", 0, TL_OPTION_FLAG, AT(frames), NULL, "align Python frames too"},
    {"pseudo-ops", 0, TL_OPTION_FLAG, AT(pseudo_ops), NULL, "add pseudo ops to both trees first"},
    TL_ACCOUNT_OPTIONS(AT(account)),
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_diff_settings settings = {.top = -1};
    const tl_option_group groups[] = {
        {NULL, tl_sheet_options, &settings.sheets},
        {NULL, options, &settings},
        {NULL, tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_diff(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
