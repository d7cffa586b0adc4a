/* The sheets of TraceLens's report on the kernels and HIP calls of a Perfetto trace. */
#include "report/layout.h"

#include "table/choice.h"
#include "tracelens/hip_activity/categories.h"
#include "tracelens/hip_activity/summaries.h"

enum { TRACELENS_LEAST_NS = 5000 };
enum { WITH_NOTES = 1 << 0, WITH_KERNELS = 1 << 1, WITH_CALLS = 1 << 2 };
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
    tl_event_table table;
    const activity_settings *settings;
    tl_gpu_numbers gpus;
    bool has_flash_attention_3;
} selection;

static bool is_too_short(const selection *all, uint32_t node) {
    return !tl_is_visible(all->table.report, node) ||
           tl_node_at(all->table.trace, node)->dur_ns < all->settings->least_ns;
}

static bool is_selected(const selection *all, int64_t thread) {
    return (double)thread >= all->settings->least_thread &&
           (double)thread <= all->settings->greatest_thread;
}

static void select_kernels(selection *all) {
    tl_event_table *table = &all->table;
    tl_warning left_out = {&short_kernels};
    tl_indices nodes = tl_nodes_of_kind(table->trace, TL_KIND_KERNEL);
    TL_EACH(node, nodes) {
        if (!is_selected(all, tl_node_integer(table->trace, *node, "thread", 0)))
            continue;
        if (is_too_short(all, *node))
            tl_count_left_out(&left_out, table->trace, *node);
        if (!tl_is_visible(table->report, *node))
            continue;
        tl_add_kernel(table, *node, tl_recorded_name(table, *node));
        struct tl_event_row *row = &table->rows[*node];
        tl_text name = tl_report_label(table->report, row->name);
        all->has_flash_attention_3 |= row->category == TL_HIP_CK_BACKWARD &&
                                      !is_too_short(all, *node) && tl_text_has(name, "kernel_func");
        if (all->settings->merge)
            row->name = tl_intern(&table->report->labels, tl_without_digits(name, &table->text));
    }
    tl_warn_left_out(table->report, &left_out);
    TL_RELEASE(nodes);
}

static tl_sheet *make_notes(const tl_sheet_def *def, void *context) {
    const selection *all = context;
    tl_sheet *sheet = tl_empty_sheet(def);
    tl_buffer line = {0};
    tl_put_format(&line, "Agents:%s", tl_strings_count(&all->gpus.agents) ? "" : " none");
    for (tl_id gpu = 0; gpu < tl_strings_count(&all->gpus.agents); gpu++)
        tl_put_format(&line, "%s Agent-%.*s (GPU ID %u)", gpu ? "," : "",
                      TL_SPELL(tl_string(&all->gpus.agents, gpu)), gpu);
    tl_add_note(sheet, &line);
    tl_put_format(&line, "Used FA v3 kernels detected: %d", all->has_flash_attention_3);
    tl_add_note(sheet, &line);
    tl_buffer_free(&line);
    return sheet;
}

static tl_sheet *make_categories(const tl_sheet_def *def, void *context) {
    const selection *all = context;
    tl_sheet *sheet = tl_sheet_new(tl_text_of(def->name));
    tl_indices kernels = {0};
    TL_CHOOSE_KERNELS(kernels, &all->table, node, !is_too_short(all, *node));
    if (tl_strings_count(&all->gpus.agents))
        tl_add_hip_category_rows(sheet, &all->table, &kernels, &all->gpus);
    TL_RELEASE(kernels);
    return sheet;
}

/* With no nodes, TraceLens's sheet has no columns. Shares are of the time of `whole`. */
static tl_sheet *summarize(const tl_sheet_def *def, tl_event_table *table, tl_indices *nodes,
                           const tl_indices *whole, unsigned grouping) {
    table->whole_ns = tl_summed_ns(table->trace, (tl_span){whole->items, whole->count});
    return nodes->count ? tl_group_events(def, table, nodes, grouping)
                        : tl_sheet_new(tl_text_of(def->name));
}

static tl_sheet *make_xla_top(const tl_sheet_def *def, void *context) {
    selection *all = context;
    tl_indices kernels = {0};
    TL_CHOOSE_KERNELS(kernels, &all->table, node, all->table.rows[*node].category == TL_HIP_XLA);
    tl_sheet *sheet = summarize(def, &all->table, &kernels, &kernels, 0);
    tl_sheet_keep_first(sheet, all->settings->top_xla);
    return sheet;
}

static tl_indices long_kernels(const selection *all, bool with_rccl) {
    tl_indices kernels = {0};
    TL_CHOOSE_KERNELS(kernels, &all->table, node,
                      !is_too_short(all, *node) &&
                          (with_rccl || all->table.rows[*node].category != TL_HIP_RCCL));
    return kernels;
}

static tl_sheet *make_kernels(const tl_sheet_def *def, void *context) {
    selection *all = context;
    tl_indices kernels = long_kernels(all, all->settings->with_rccl);
    tl_indices baseline = long_kernels(all, all->settings->baseline == OF_TOTAL);
    unsigned grouping =
        all->settings->kernel_grouping == BY_CONFIGURATION ? TL_BY_CONFIGURATION : 0;
    tl_sheet *sheet = summarize(def, &all->table, &kernels, &baseline, grouping);
    TL_RELEASE(baseline);
    return sheet;
}

static tl_sheet *make_calls(const tl_sheet_def *def, void *context) {
    selection *all = context;
    tl_event_table *table = &all->table;
    tl_warning left_out = {&short_calls};
    tl_indices calls = {0};
    tl_indices nodes = tl_nodes_of_kind(table->trace, TL_KIND_API);
    TL_EACH(node, nodes) {
        if (!is_selected(all, tl_value_integer(tl_node_thread(table->trace, *node)->tid, 0)) ||
            tl_tag_find(tl_node_tags(table->trace, *node), "domain").data)
            continue;
        table->rows[*node].name =
            tl_intern(&table->report->labels, tl_node_name(table->trace, *node));
        if (is_too_short(all, *node))
            tl_count_left_out(&left_out, table->trace, *node);
        else
            TL_PUSH(calls, *node);
    }
    TL_RELEASE(nodes);
    tl_warn_left_out(table->report, &left_out);
    tl_sheet *sheet =
        summarize(def, table, &calls, &calls, call_groupings[all->settings->call_grouping]);
    /* The columns are those of kernel_summary, but these times are the host's. */
    TL_EACH(column, sheet->columns)
        if (column->meaning.role == TL_IS_GPU_TIME)
            column->meaning.role = TL_IS_HOST_TIME;
    return sheet;
}

/* clang-format off */
static const tl_sheet_def *const sheets[] = {
    &(const tl_sheet_def){"answer", "The agents, and whether FlashAttention 3 ran.",
        tl_note_fields, make_notes, .needs = WITH_NOTES},
    &(const tl_sheet_def){"category_summary", "Kernel time by GPU and category.",
        tl_hip_category_fields, make_categories, .even_if_empty = true},
    &(const tl_sheet_def){"xla_top", "The kernels of no known library, by name.",
        tl_xla_top_fields, make_xla_top, "Total time (ms)", .even_if_empty = true},
    &(const tl_sheet_def){"kernel_summary", "Kernels by name and launch configuration.",
        tl_hip_summary_fields, make_kernels, "Total Time (ns)", .needs = WITH_KERNELS, .even_if_empty = true},
    &(const tl_sheet_def){"hip_summary", "HIP calls by name.",
        tl_hip_summary_fields, make_calls, "Total Time (ns)", .needs = WITH_CALLS, .even_if_empty = true},
    NULL,
};
/* clang-format on */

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
    selection all = {tl_event_table_new(report, (tl_classifier){tl_hip_categories}), settings,
                     tl_number_gpus(report)};
    select_kernels(&all);
    tl_write_event_sheets(&all.table, sheets,
                          (report->settings->notes ? WITH_NOTES : 0) |
                              (settings->no_kernels ? 0 : WITH_KERNELS) |
                              (settings->no_calls ? 0 : WITH_CALLS));
    tl_gpu_numbers_free(&all.gpus);
    tl_event_table_free(&all.table);
}

const tl_layout tl_layout_hip_activity = {
    .name = "hip-activity",
    .title = "With --layout hip-activity",
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .prepare = prepare,
    .sheets = sheets,
    .write = write_sheets,
};
