#include <math.h>

#include "index/index.h"

static const tl_command command = {
    "[OPTION]... COMMAND [WORD]...",
    "Keep the summaries of many traces in one SQLite file, and ask it which trace to open.\n"
    "\n"
    "Commands:\n"
    "  add PATH...     index the traces and reports there that are new or changed\n"
    "  list            the traces, by GPU, idle share or category\n"
    "  search TERM...  the ops, kernels and categories whose names hold every term\n"
    "  best TERM...    the best rate seen for a shape, such as: mm 4096x1024 or M=4096\n"
    "  duplicates      the files that have the same bytes as another\n"
    "  sql QUERY       one SQL statement, which may only read\n"
    "  prune           forget the files that no longer exist",
    "  tl-index add runs/\n"
    "  tl-index search aten::addmm\n"
    "  tl-index list --gpu MI300 --min-idle 30 | tl-xlsx -o idle.xlsx\n",
    .writes = TL_FILE_SHEETS,
};

#define AT(member) offsetof(tl_index_settings, member)

static const tl_option add_options[] = {
    {"jobs", 'j', TL_OPTION_COUNT, AT(jobs), "N",
     "read N traces at a time (default: one for each CPU)"},
    {"force", 'f', TL_OPTION_FLAG, AT(force), NULL, "read unchanged files again too"},
    {0},
};

static const tl_option query_options[] = {
    {"gpu", 0, TL_OPTION_STRING, AT(gpu), "TEXT", "only traces whose GPU's name holds TEXT"},
    {"min-idle", 0, TL_OPTION_NUMBER, AT(min_idle), "PERCENT", "only traces at least this idle"},
    {"max-idle", 0, TL_OPTION_NUMBER, AT(max_idle), "PERCENT", "only traces at most this idle"},
    {"category", 0, TL_OPTION_STRING, AT(category), "TEXT",
     "only traces with a category whose name holds TEXT"},
    {"min-share", 0, TL_OPTION_NUMBER, AT(min_share), "PERCENT",
     "and with at least this share of their op time in it"},
    {"sort", 0, TL_OPTION_CHOICE, AT(order), TL_INDEX_ORDERS, "the order of list"},
    {"failed", 0, TL_OPTION_FLAG, AT(failed), NULL, "list the files that were skipped, and why"},
    {"kind", 0, TL_OPTION_CHOICE, AT(kind), TL_INDEX_KINDS, "what search looks at (default: any)"},
    {0},
};

static const tl_option general_options[] = {
    {"db", 0, TL_OPTION_STRING, AT(database), "FILE", "the index (default: " TL_USUAL_INDEX ")"},
    {"top", 0, TL_OPTION_COUNT, AT(top), "N", "write only the first N rows"},
    TL_OUTPUT_OPTION(AT(output)),
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_index_settings settings = {
        .database = TL_USUAL_INDEX,
        .min_idle = NAN,
        .max_idle = NAN,
        .min_share = NAN,
        .order = -1,
        .top = -1,
    };
    const tl_option_group groups[] = {
        {"Adding", add_options, &settings},
        {"Asking", query_options, &settings},
        {"General", general_options, &settings},
        {0},
    };
    tl_words words = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &words, &error))
        tl_index(words, &settings, &error);
    tl_options_release(groups, &words);
    return tl_exit_status(&error);
}
