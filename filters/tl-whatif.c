#include "whatif/whatif.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Predict what a change would gain: write the same events at the times that they would have.\n"
    "At a terminal, print the step time before and after. A FILE is a stream of events, a raw\n"
    "trace of any format, or the folder of a job's ranks.",
    "  tl-whatif --scale work:GEMM=0.5 trace.json.gz\n"
    "  tl-whatif --scale 'host:*DataLoader*=0' trace.json.gz | tl-perf --sheet summary\n"
    "  tl-whatif --rank 2 --scale 'kernel:*=0.8' traces/",
    .writes = TL_FILE_EVENTS | TL_FILE_TEXT,
};

#define AT(member) offsetof(tl_whatif_settings, member)

static const tl_option options[] = {
    {"scale", 0, TL_OPTION_LIST, AT(scales), "KIND:GLOB=FACTOR",
     "multiply the time of what fits; KIND is host, sync, or a label such as work, op or kernel; "
     "may be "
     "repeated"},
    {"rank", 0, TL_OPTION_LIST, AT(ranks), "N",
     "change only these ranks: 2, 0-3 or 0,4; all are re-timed; may be repeated"},
    {"text", 0, TL_OPTION_FLAG, AT(text), NULL,
     "print the step time before and after, as at a terminal"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_whatif_settings settings = {0};
    const tl_option_group groups[] = {
        {NULL, options, &settings},
        {NULL, tl_account_options, &settings.account},
        {NULL, tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_whatif(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
