/* The sheets of TraceLens's report on the kernels and HIP calls of a Perfetto trace. */
#include "report/layout.h"

#include "report/notes.h"
#include "table/choice.h"
#include "tracelens/hip_activity/activity.h"

enum { TRACELENS_LEAST_NS = 5000 };
enum { OF_TOTAL, OF_COMPUTE };
enum { BY_CONFIGURATION, BY_NAME };

/* By --hip-summary-group. */
static const unsigned call_groupings[] = {0, TL_BY_STREAM, TL_BY_OPERATION,
                                          TL_BY_STREAM | TL_BY_OPERATION};

static const tl_warning_type short_kernels = {
    "short-kernels", "the shortest kernels were left out of the totals", "kernel",
    "tl-perf --layout hip-activity counts them"};
static const tl_warning_type short_calls = {"short-calls",
                                            "the shortest calls were left out of hip_summary",
                                            "call", "tl-perf --layout hip-activity counts them"};

typedef struct {
    int64_t least_ns, top_xla;
    double least_thread, greatest_thread;
    bool merge, no_kernels, no_calls, with_rccl;
    int baseline, kernel_grouping, call_grouping;
} activity_settings;

static const activity_settings defaults = {
    .least_ns = -1, .top_xla = 30, .least_thread = -1e9, .greatest_thread = 1e9};

#define AT(member) offsetof(activity_settings, member)

static const tl_option options[] = {
    {"min-event-ns", 0, TL_OPTION_COUNT, AT(least_ns), "NS",
     "leave shorter kernels and calls out of all but xla_top (default: 0)"},
    {"min-tid", 0, TL_OPTION_NUMBER, AT(least_thread), "N", "leave out threads below this"},
    {"max-tid", 0, TL_OPTION_NUMBER, AT(greatest_thread), "N", "leave out threads above this"},
    {"merge-kernels", 0, TL_OPTION_FLAG, AT(merge), NULL, "delete the digits of kernels' names"},
    {"top-xla", 0, TL_OPTION_COUNT, AT(top_xla), "N", "keep N rows of xla_top (default: 30)"},
    {"no-kernel-summary", 0, TL_OPTION_FLAG, AT(no_kernels), NULL, "leave out kernel_summary"},
    {"no-hip-summary", 0, TL_OPTION_FLAG, AT(no_calls), NULL, "leave out hip_summary"},
    {"kernel-summary-include-rccl", 0, TL_OPTION_FLAG, AT(with_rccl), NULL,
     "list collective kernels too"},
    {"kernel-summary-baseline", 0, TL_OPTION_CHOICE, AT(baseline), "total|compute",
     "what a kernel's share is of (default: total)"},
    {"kernel-summary-group", 0, TL_OPTION_CHOICE, AT(kernel_grouping), "config|name",
     "what tells kernels apart (default: config)"},
    {"hip-summary-group", 0, TL_OPTION_CHOICE, AT(call_grouping),
     "name|name+stream|name+op|name+stream+op", "what tells calls apart (default: name)"},
    {0},
};

typedef struct {
    tl_report *report;
    const activity_settings *settings;
    tl_gpu_numbers gpus;
    tl_activities kernels, calls;
    tl_warning short_kernels, short_calls;
    bool has_flash_attention_3;
} selection;

static bool is_too_short(const selection *all, uint32_t node) {
    return !tl_is_visible(all->report, node) ||
           tl_node_at(all->report->trace, node)->dur_ns < all->settings->least_ns;
}

static bool is_selected(const selection *all, int64_t thread) {
    return (double)thread >= all->settings->least_thread &&
           (double)thread <= all->settings->greatest_thread;
}

static tl_id merged_label(tl_report *report, tl_id label, tl_buffer *scratch) {
    return tl_intern(&report->labels, tl_without_digits(tl_report_label(report, label), scratch));
}

static void select_kernels(selection *all) {
    tl_report *report = all->report;
    tl_classifier classifier = {tl_activity_classes};
    tl_buffer scratch = {0};
    tl_indices nodes = tl_nodes_of_kind(report->trace, TL_KIND_KERNEL);
    TL_EACH(each, nodes) {
        if (!is_selected(all, tl_node_integer(report->trace, *each, "thread", 0)))
            continue;
        bool too_short = is_too_short(all, *each);
        if (too_short)
            tl_count_left_out(&all->short_kernels, report->trace, *each);
        if (!tl_is_visible(report, *each))
            continue;
        const tl_node *node = tl_node_at(report->trace, *each);
        tl_activity kernel = {*each, tl_recorded_name(report, *each, &scratch),
                              all->gpus.of_thread[node->thread], .too_short = too_short};
        kernel.class_of = (uint8_t)tl_classify(&classifier, report, kernel.name);
        all->has_flash_attention_3 |=
            kernel.class_of == TL_ACTIVITY_CK_BACKWARD && !kernel.too_short &&
            tl_text_has(tl_report_label(report, kernel.name), "kernel_func");
        if (all->settings->merge)
            kernel.name = merged_label(report, kernel.name, &scratch);
        TL_PUSH(all->kernels, kernel);
    }
    TL_RELEASE(nodes);
    tl_buffer_free(&scratch);
    tl_classifier_free(&classifier);
}

static void select_calls(selection *all) {
    const tl_trace *trace = all->report->trace;
    tl_indices nodes = tl_nodes_of_kind(trace, TL_KIND_API);
    TL_EACH(node, nodes) {
        if (!is_selected(all, tl_value_integer(tl_node_thread(trace, *node)->tid, 0)) ||
            tl_tag_find(tl_node_tags(trace, *node), "domain").data)
            continue;
        if (is_too_short(all, *node))
            tl_count_left_out(&all->short_calls, trace, *node);
        else
            TL_PUSH(all->calls, (tl_activity){*node, tl_intern(&all->report->labels,
                                                               tl_node_name(trace, *node))});
    }
    TL_RELEASE(nodes);
}

static tl_sheet *notes(const selection *all) {
    tl_sheet *sheet = tl_notes_new();
    tl_buffer line = {0};
    tl_put_format(&line, "Agents:%s", tl_strings_count(&all->gpus.agents) ? "" : " none");
    for (tl_id gpu = 0; gpu < tl_strings_count(&all->gpus.agents); gpu++)
        tl_put_format(&line, "%s Agent-%.*s (GPU ID %u)", gpu ? "," : "",
                      TL_SPELL(tl_string(&all->gpus.agents, gpu)), gpu);
    tl_notes_add(sheet, &line);
    tl_put_format(&line, "Used FA v3 kernels detected: %d", all->has_flash_attention_3);
    tl_notes_add(sheet, &line);
    tl_buffer_free(&line);
    return sheet;
}

static tl_sheet *xla_top(const selection *all) {
    tl_indices chosen = {0};
    for (uint32_t item = 0; item < all->kernels.count; item++)
        if (all->kernels.items[item].class_of == TL_ACTIVITY_XLA)
            TL_PUSH(chosen, item);
    tl_sheet *sheet = tl_activity_top(all->report, &all->kernels, &chosen);
    tl_sheet_keep_first(sheet, all->settings->top_xla);
    TL_RELEASE(chosen);
    return sheet;
}

static int64_t length_of(const selection *all, const tl_activity *activity) {
    return tl_node_at(all->report->trace, activity->node)->dur_ns;
}

static tl_sheet *kernel_summary(const selection *all) {
    const activity_settings *settings = all->settings;
    tl_indices chosen = {0};
    int64_t baseline_ns = 0;
    for (uint32_t item = 0; item < all->kernels.count; item++) {
        const tl_activity *kernel = &all->kernels.items[item];
        bool computes = kernel->class_of != TL_ACTIVITY_RCCL;
        if (!kernel->too_short && (computes || settings->baseline == OF_TOTAL))
            baseline_ns = tl_add(baseline_ns, length_of(all, kernel));
        if (!kernel->too_short && (computes || settings->with_rccl))
            TL_PUSH(chosen, item);
    }
    unsigned grouping = settings->kernel_grouping == BY_CONFIGURATION ? TL_BY_CONFIGURATION : 0;
    tl_sheet *sheet = tl_activity_summary(all->report, "kernel_summary", &all->kernels, &chosen,
                                          grouping, baseline_ns);
    TL_RELEASE(chosen);
    return sheet;
}

static tl_sheet *hip_summary(const selection *all) {
    tl_indices chosen = {tl_identity(all->calls.count), all->calls.count};
    int64_t baseline_ns = 0;
    TL_EACH(call, all->calls)
        baseline_ns = tl_add(baseline_ns, length_of(all, call));
    tl_sheet *sheet =
        tl_activity_summary(all->report, "hip_summary", &all->calls, &chosen,
                            call_groupings[all->settings->call_grouping], baseline_ns);
    TL_RELEASE(chosen);
    return sheet;
}

static bool prepare(void *own, tl_report_plan *plan, tl_error *error) {
    (void)error;
    activity_settings *settings = own;
    if (settings->least_ns < 0)
        settings->least_ns = tl_omits_as_tracelens(plan->settings) ? TRACELENS_LEAST_NS : 0;
    plan->content.idle |=
        !settings->no_calls || tl_sheet_is_chosen(plan->settings->sheets, "hip_summary");
    return true;
}

static void write_sheets(tl_report *report, const void *own) {
    const activity_settings *settings = own;
    selection all = {report, settings, tl_number_gpus(report), .short_kernels = {&short_kernels},
                     .short_calls = {&short_calls}};
    select_kernels(&all);
    select_calls(&all);
    tl_warn_left_out(report, &all.short_kernels);
    if (tl_report_wants_optional(report, "answer", report->settings->notes))
        tl_report_add(report, notes(&all));
    if (tl_report_wants(report, "category_summary"))
        tl_report_add_even_if_empty(
            report,
            tl_activity_categories(report, &all.kernels, tl_strings_count(&all.gpus.agents)));
    if (tl_report_wants(report, "xla_top"))
        tl_report_add_even_if_empty(report, xla_top(&all));
    if (tl_report_wants_optional(report, "kernel_summary", !settings->no_kernels))
        tl_report_add_even_if_empty(report, kernel_summary(&all));
    if (tl_report_wants_optional(report, "hip_summary", !settings->no_calls)) {
        tl_warn_left_out(report, &all.short_calls);
        tl_report_add_even_if_empty(report, hip_summary(&all));
    }
    tl_gpu_numbers_free(&all.gpus);
    TL_RELEASE(all.kernels);
    TL_RELEASE(all.calls);
}

const tl_layout tl_layout_hip_activity = {
    .name = "hip-activity",
    .title = "With --layout hip-activity",
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .prepare = prepare,
    .write = write_sheets,
};
