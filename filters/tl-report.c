#include "perf/report.h"

static const tl_command command = {
    "[OPTION]... TRACE...",
    "Write the performance report of a trace or of a job's folder, and print its summary.",
    "  tl-report trace.json.gz\n"
    "  tl-report traces/\n"
    "  tl-report --frames --gpu MI300X -o report.html trace.json.gz",
    .writes = TL_FILE_ANY,
    .folder_kind = TL_FOLDER_SHEETS,
};

#define AT(member) offsetof(tl_report_job, member)

static const tl_option options[] = {
    {"output", 'o', TL_OPTION_STRING, AT(perf.report.filter.output), "FILE",
     "the report: NAME.xlsx, NAME.html, NAME.md, NAME.json, or else a folder of CSV (default: "
     "TRACE_report.xlsx, here)"},
    {"dry-run", 'n', TL_OPTION_FLAG, AT(dry_run), NULL, "print the pipeline that does the same"},
    {"quiet", 'q', TL_OPTION_FLAG, AT(quiet), NULL, "print no summary"},
    {"filter", 0, TL_OPTION_STRING, AT(filter), "FILE",
     "pass the tree through this executable filter"},
    {"partial", 0, TL_OPTION_FLAG, AT(perf.report.filter.partial), NULL,
     "accept a stream that was cut off"},
    {0},
};

static const tl_option parse_options[] = {
    {"rank", 0, TL_OPTION_COUNT, AT(perf.report.load.parse.rank), "N",
     "give every event this rank"},
    {"strict", 0, TL_OPTION_FLAG, AT(perf.report.load.parse.strict), NULL,
     "fail on any damage to the trace instead of repairing it"},
    {"threads", 0, TL_OPTION_COUNT, AT(perf.report.load.parse.threads), "N",
     "use at most N threads"},
    {0},
};

static const tl_option tree_options[] = {
    {"memory-limit", 0, TL_OPTION_SIZE, AT(perf.report.load.tree.memory_limit), "SIZE",
     "hold events in a temporary file past this (default: 64M)"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_report_job job = {tl_perf_settings_new()};
    const tl_option_group own_groups[] = {
        {"The report", options, &job},
        {NULL, parse_options, &job, &job.parse_options},
        {NULL, tree_options, &job, &job.tree_options},
        {0},
    };
    const tl_option_group *groups = tl_perf_option_groups(&job.perf, own_groups);
    tl_words traces = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &traces, &error) &&
        tl_report_job_settle(&job, traces, &error) &&
        tl_options_guard(&command, groups, traces, !job.form->type, &error))
        tl_report_job_run(&job, traces, &error);
    tl_options_release(groups, &traces);
    tl_report_job_free(&job);
    return tl_exit_status(&error);
}
