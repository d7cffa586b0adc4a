#include "report/layout.h"
#include "stream/choice.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Make the performance sheets: where GPU time goes, by category, op and shape, and how far "
    "each\n"
    "op is from the roofline. A FILE is a stream of events or a raw trace.",
    "  tl-parse trace.json.gz | tl-tree | tl-perf | tl-xlsx -o report.xlsx\n"
    "  tl-perf --sheet GEMM trace.json.gz",
};

static const tl_option layout_options[] = {
    {"layout", 0, TL_OPTION_LIST, 0, "NAME",
     "make this set of sheets in place of the standard one; may be repeated"},
    {0},
};

typedef TL_VECTOR(tl_option_group) option_groups;
typedef TL_VECTOR(tl_layout_use) layout_list;

static bool choose_layouts(const tl_layout_use *layouts, tl_words *names, layout_list *chosen,
                           tl_error *error) {
    if (!names->count)
        TL_PUSH(*names, "standard");
    tl_layout_use found;
    TL_EACH(name, *names)
        if (tl_layouts_find(layouts, *name, &found, error))
            TL_PUSH(*chosen, found);
    TL_PUSH(*chosen, (tl_layout_use){0});
    return !error->failed;
}

int main(int argc, char **argv) {
    (void)argc;
    tl_report_settings report = tl_report_defaults;
    tl_filter_settings filter = {0};
    tl_words layout_names = {0};
    tl_layout_use *layouts = tl_layouts_open();
    option_groups groups = {0};
    TL_PUSH(groups, (tl_option_group){"Sheets", tl_sheet_options, &report.sheets});
    TL_PUSH(groups, (tl_option_group){NULL, tl_report_sheet_options, &report});
    TL_PUSH(groups, (tl_option_group){NULL, layout_options, &layout_names});
    TL_PUSH(groups, (tl_option_group){"Input and models", tl_report_input_options, &report});
    TL_PUSH(groups, (tl_option_group){NULL, tl_simulator_options, &report.simulator});
    for (const tl_layout_use *use = layouts; use->layout; use++)
        if (use->layout->options)
            TL_PUSH(groups,
                    (tl_option_group){use->layout->title, use->layout->options, use->settings});
    TL_PUSH(groups, (tl_option_group){"General", tl_filter_options, &filter});
    TL_PUSH(groups, (tl_option_group){0});

    tl_words files = {0};
    layout_list chosen = {0};
    tl_output output = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups.items, argv, &files, &error) &&
        choose_layouts(layouts, &layout_names, &chosen, &error) &&
        tl_output_open_sheets(&output, filter.output, &error)) {
        report.partial = filter.partial;
        tl_report_run(files, &report, chosen.items, &output, &error);
    }
    tl_output_close(&output, &error);
    tl_layouts_close(layouts);
    TL_RELEASE(chosen);
    TL_RELEASE(groups);
    TL_RELEASE(layout_names);
    TL_RELEASE(report.sheets);
    TL_RELEASE(files);
    return tl_exit_status(&error);
}
