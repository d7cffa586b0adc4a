#include "compare/compare.h"
#include "model/cost.h"
#include "perf/layouts.h"

static const tl_command command = {
    "[OPTION]... BASELINE VARIANT...",
    "Compare reports sheet by sheet, or fail if a time has grown past a limit. A report is a\n"
    "trace, a folder of ranks, a stream of sheets, a workbook or a folder of CSV files.",
    "  tl-compare before.xlsx after.json.gz | tl-xlsx -o comparison.xlsx\n"
    "  tl-compare base new --fail-over GEMM=5% --fail-over total=2%\n"
    "  tl-compare --baseline a --baseline b new --fail-over total=2% -o comment.md\n",
    .writes = TL_FILE_SHEETS,
};

#define AT(member) offsetof(tl_compare_settings, member)

static const tl_option options[] = {
    {"name", 0, TL_OPTION_LIST, AT(names), "TAG",
     "what to call each report, in order; may be repeated"},
    {"sheet", 0, TL_OPTION_LIST, AT(groups), "GROUP",
     "only summary, gpu_timeline, ops_summary, kernel_summary, ops_all, roofline or all; may be "
     "repeated"},
    {"top", 0, TL_OPTION_COUNT, AT(top), "N", "keep N rows of diff_ops"},
    {"layout", 0, TL_OPTION_STRING, AT(layout), "NAME",
     "the layout of tl-perf to report a trace in, such as rocprof or jax (default: standard)"},
    TL_OPS_OPTION(AT(op_set)),
    {"fail-over", 0, TL_OPTION_LIST, AT(rules), "NAME=LIMIT",
     "exit 3 if total, busy, idle, a kind of work, a category or an op grows by more per step, "
     "such "
     "as 5% or 2ms, and 1 if that cannot be judged; may be repeated"},
    {"baseline", 0, TL_OPTION_LIST, AT(baselines), "FILE",
     "a run of the baseline, so that all operands are variants; repeat it to give the noise "
     "between runs"},
    {"steps", 0, TL_OPTION_LIST, AT(steps), "N",
     "the steps that each report covers, in order; may be repeated"},
    TL_ACCOUNT_OPTIONS(AT(account)),
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_compare_settings settings = {
        .top = -1, .layout = "standard", .known_layouts = tl_known_layouts};
    const tl_option_group groups[] = {
        {NULL, options, &settings},
        {NULL, tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_compare(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
