#include "perf/perf.h"

#include "perf/layouts.h"
#include "table/choice.h"

#define AT(member) offsetof(tl_perf_settings, member)

static const tl_option options[] = {
    {"layout", 0, TL_OPTION_LIST, AT(layout_names), "NAME",
     "make this set of sheets; may be repeated (default: standard)"},
    {"micro-idle-thresh-us", 0, TL_OPTION_TIME, AT(report.micro_idle_ns), "US",
     "split idle time at gaps of this length"},
    {"enable-kernel-summary", 0, TL_OPTION_FLAG, AT(report.kernel_summary), NULL,
     "add kernel_summary"},
    {"disable-coll-analysis", 0, TL_OPTION_FLAG, AT(report.no_collectives), NULL,
     "leave out coll_analysis"},
    {"short-kernel-study", 0, TL_OPTION_FLAG, AT(report.short_kernels), NULL,
     "add the two sheets on short kernels"},
    {"short-kernel-threshold-us", 0, TL_OPTION_TIME, AT(report.short_kernel_ns), "US",
     "a kernel below this is short (default: 10)"},
    {"short-kernel-histogram-bins", 0, TL_OPTION_COUNT, AT(report.histogram_bins), "N",
     "bins of their histogram (default: 100)"},
    {"topk-short-kernels", 0, TL_OPTION_COUNT, AT(report.top_short_kernels), "N",
     "keep N rows of short_kernels_summary"},
    {"topk-ops", 0, TL_OPTION_COUNT, AT(report.top_ops), "N", "keep N rows of ops_unique_args"},
    {"topk-roofline-ops", 0, TL_OPTION_COUNT, AT(report.top_roofline_ops), "N",
     "keep N rows of each roofline sheet"},
    {"group-by-num-kernels", 0, TL_OPTION_FLAG, AT(report.by_kernel_count), NULL,
     "tell ops apart by how many kernels they launch"},
    {"group-by-parent-module", 0, TL_OPTION_FLAG, AT(report.by_module), NULL,
     "tell ops apart by their nn.Module; needs frames"},
    {"include-first-occurrence-time", 0, TL_OPTION_FLAG, AT(report.first_occurrence), NULL,
     "say when each op first ran"},
    {"include-overlap-info", 0, TL_OPTION_FLAG, AT(report.overlap), NULL,
     "add sheets on which kernels run beside each op"},
    {"include-call-stack", 0, TL_OPTION_FLAG, AT(report.call_stack), NULL,
     "add each op's call stack; needs frames"},
    {"detect-recompute", 0, TL_OPTION_FLAG, AT(report.recompute), NULL,
     "tell recomputed ops apart; needs frames"},
    {"kernel-details", 0, TL_OPTION_FLAG, AT(report.kernel_details), NULL,
     "with --layout rocprof or genesis: add kernel_details, with a row for each dispatch"},
    {"notes", 0, TL_OPTION_FLAG, AT(report.notes), NULL,
     "with --layout genesis or hip-activity: add the sheets of a Markdown summary"},
    {0},
};

static size_t count_layouts(void) {
    size_t count = 0;
    while (tl_known_layouts[count])
        count++;
    return count;
}

tl_perf_settings tl_perf_settings_new(void) {
    tl_layout_use *layouts = TL_NEW(tl_layout_use, count_layouts() + 1);
    for (size_t i = 0; tl_known_layouts[i]; i++)
        layouts[i] = tl_layout_use_new(tl_known_layouts[i]);
    return (tl_perf_settings){.report = tl_report_defaults(), .layouts = layouts};
}

void tl_perf_settings_free(tl_perf_settings *settings) {
    for (tl_layout_use *use = settings->layouts; use->layout; use++)
        tl_free(use->settings);
    tl_free(settings->layouts);
    TL_RELEASE(settings->groups);
    TL_RELEASE(settings->given);
}

const tl_option_group *tl_perf_option_groups(tl_perf_settings *settings,
                                             const tl_option_group *own) {
    tl_given_options *given = &settings->given;
    tl_report_settings *report = &settings->report;
    TL_PUSH(settings->groups,
            (tl_option_group){"Sheets", tl_sheet_options, &report->sheets, given});
    TL_PUSH(settings->groups, (tl_option_group){NULL, options, settings, given});
    TL_PUSH(settings->groups,
            (tl_option_group){"Input and models", tl_report_input_options, report, given});
    TL_PUSH(settings->groups,
            (tl_option_group){NULL, tl_simulator_options, &report->simulator, given});
    for (const tl_layout_use *use = settings->layouts; use->layout; use++)
        if (use->layout->options)
            TL_PUSH(settings->groups, (tl_option_group){use->layout->title, use->layout->options,
                                                        use->settings, given});
    do
        TL_PUSH(settings->groups, *own);
    while (own++->options);
    return settings->groups.items;
}

static bool has_option(const tl_option *option, const char *name) {
    while (option && option->name && strcmp(option->name, name) != 0)
        option++;
    return option && option->name;
}

static bool check_option(const char *name, const tl_layout_use *chosen, tl_error *error) {
    for (; chosen->layout; chosen++)
        if (has_option(chosen->layout->options, name))
            return true;
    if (has_option(options, name) || has_option(tl_report_input_options, name))
        return true;
    tl_buffer owners = {0};
    for (const tl_layout *const *layout = tl_known_layouts; *layout; layout++)
        if (has_option((*layout)->options, name))
            tl_put_format(&owners, "%s--layout %s", owners.size ? " or " : "", (*layout)->name);
    if (owners.size)
        tl_fail_usage(error, "--%s belongs to a layout that was not chosen; add %s", name,
                      tl_buffer_string(&owners));
    tl_buffer_free(&owners);
    return !error->failed;
}

/* A layout that is named twice runs once. The caller frees the list, which is NULL on failure. */
static tl_layout_use *choose_layouts(const tl_perf_settings *settings, tl_error *error) {
    tl_layout_use *chosen = TL_NEW(tl_layout_use, count_layouts() + 1);
    const char *usual = tl_layout_standard.name;
    tl_words names = settings->layout_names.count ? settings->layout_names : (tl_words){&usual, 1};
    TL_EACH(name, names) {
        const tl_layout *const *known = tl_find_layout(tl_known_layouts, *name, error);
        if (!known)
            break;
        size_t place = 0;
        while (chosen[place].layout && chosen[place].layout != *known)
            place++;
        chosen[place] = settings->layouts[known - tl_known_layouts];
    }
    TL_EACH(option, settings->given)
        if (error->failed || !check_option(option->name, chosen, error))
            break;
    if (!error->failed)
        return chosen;
    tl_free(chosen);
    return NULL;
}

bool tl_perf(tl_words files, tl_perf_settings *settings, tl_error *error) {
    tl_layout_use *chosen = choose_layouts(settings, error);
    tl_output output = {0};
    if (chosen && tl_output_open_sheets(&output, settings->report.filter.output, error))
        tl_report_run(files, &settings->report, chosen, &output, error);
    tl_free(chosen);
    return tl_output_close(&output, error);
}

bool tl_perf_book(tl_book *book, tl_words files, tl_perf_settings *settings, tl_error *error) {
    tl_layout_use *chosen = choose_layouts(settings, error);
    if (chosen)
        tl_report_into_book(book, files, &settings->report, chosen, error);
    tl_free(chosen);
    return !error->failed;
}
