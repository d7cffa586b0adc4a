/* How much of the linked compute time has FLOPs and bytes, and which ops have none, and why. */
#include "report/sheets.h"
#include "tree/names.h"

#define TIME "Kernel Time (µs)_sum"

enum { MOST_OPS = 25 };
enum { NAME, REASON, COMPUTE_TIME };

static const tl_warning_type unusable_shapes = {
    "unusable-shapes",
    "ops have missing or unusable shapes or arguments, so they have no FLOPs or bytes", "op",
    "see the sheet coverage for each op's reason"};

static const tl_column columns[] = {
    {"name", TL_KEY, NAME},
    {"operation_count", TL_COUNT},
    {TIME, TL_SUM, COMPUTE_TIME},
    {"reason", TL_KEY, REASON},
    {0},
};

static int64_t compute_ns(const tl_report *report, const tl_instance *instance) {
    int64_t sum_ns = 0;
    tl_span events = tl_instance_events(&report->unified, instance);
    TL_EACH(event, events) {
        const tl_node *node = tl_node_at(report->trace, *event);
        sum_ns = tl_add(sum_ns, node->gpu_class == TL_CLASS_COMPUTE ? node->dur_ns : 0);
    }
    return sum_ns;
}

static tl_text reason(const tl_report *report, const tl_instance *instance) {
    if (instance->priced)
        return instance->priced->cost.failure.data ? instance->priced->cost.failure
                                                   : TL_TEXT("its model gave no figures");
    if (!instance->synthetic)
        return TL_TEXT("no model for this op");
    if (tl_node_at(report->trace, instance->host)->kind == TL_KIND_OP)
        return TL_TEXT("launched beside the modelled ops of its host");
    return tl_is_graph_launch(tl_node_name(report->trace, instance->host))
               ? TL_TEXT("replayed from a graph; --capture gives its op and shapes")
               : TL_TEXT("launched outside any op");
}

static tl_cell of_instance(void *context, uint32_t item, int field) {
    const tl_report *report = context;
    const tl_instance *instance = &report->unified.items[item];
    if (field == COMPUTE_TIME)
        return tl_time_cell(compute_ns(report, instance));
    return tl_text_cell(field == NAME ? tl_report_label(report, instance->name)
                                      : reason(report, instance));
}

typedef struct {
    const char *name;
    int64_t count, time_ns;
} total;

static void add_to(total *sum, int64_t time_ns) {
    sum->count++;
    sum->time_ns = tl_add(sum->time_ns, time_ns);
}

static tl_sheet *coverage(tl_report *report) {
    enum { MODELLED, INFERRED, NOT_MODELLED };
    total totals[] = {{"modelled"}, {"modelled, from an inferred type or shape"}, {"not modelled"}};
    const tl_instances *list = tl_report_unified(report);
    tl_indices missing = {0};
    TL_EACH(instance, *list) {
        int64_t time_ns = compute_ns(report, instance);
        bool evaluated = tl_instance_evaluated(instance);
        if (!time_ns)
            continue;
        add_to(&totals[evaluated ? MODELLED : NOT_MODELLED], time_ns);
        if (evaluated && instance->priced->cost.inferred)
            add_to(&totals[INFERRED], time_ns);
        if (!evaluated)
            TL_PUSH(missing, (uint32_t)(instance - list->items));
    }
    tl_sheet *ops = tl_summarize("coverage", columns, &(tl_fields){report, of_instance},
                                 missing.items, missing.count);
    tl_sheet_sort(ops, (tl_sort_key[]){{TIME, true}, {0}});
    tl_sheet_keep_first(ops, MOST_OPS);

    /* The totals are added last, and moved to the top. */
    uint32_t rows[TL_COUNT_OF(totals) + MOST_OPS];
    for (uint32_t row = 0; row < ops->row_count; row++)
        rows[TL_COUNT_OF(totals) + row] = row;
    for (size_t i = 0; i < TL_COUNT_OF(totals); i++) {
        rows[i] = (uint32_t)tl_sheet_add_row(ops);
        tl_sheet_put(ops, "name", tl_string_cell(totals[i].name));
        tl_sheet_put(ops, "operation_count", tl_integer_cell(totals[i].count));
        tl_sheet_put(ops, TIME, tl_time_cell(totals[i].time_ns));
    }
    tl_sheet_select(ops, rows, ops->row_count);
    tl_add_percent_column(ops, TL_SHARE_COLUMN, TIME,
                          tl_add(totals[MODELLED].time_ns, totals[NOT_MODELLED].time_ns));
    tl_sheet_move_column(ops, tl_sheet_find(ops, "reason"), (uint32_t)ops->columns.count - 1);
    TL_RELEASE(missing);
    return ops;
}

/* A trace that has no shapes at all already carries a warning of its own. */
static void warn_of_failures(tl_report *report) {
    if (tl_report_has_fault(report, TL_FAULT_NO_SHAPES))
        return;
    tl_warning failed = {&unusable_shapes};
    tl_arena arena = {0};
    TL_EACH(instance, report->unified) {
        if (!instance->priced || instance->priced->cost.evaluated ||
            instance->priced->cost.unrecordable)
            continue;
        if (!failed.count++)
            failed.detail =
                tl_arena_format(&arena, "first: %.*s, %.*s", TL_BRIEF(instance->priced->op.name),
                                TL_SPELL(reason(report, instance)));
        failed.time_ns = tl_add(failed.time_ns, instance->time_ns);
    }
    if (failed.count)
        tl_report_warn(report, &failed);
    tl_arena_free(&arena);
}

void tl_report_add_coverage(tl_report *report) {
    bool usual = report->settings->op_set == TL_OPS_ALL;
    if (tl_report_wants_optional(report, "coverage", usual) && tl_report_has_ops(report))
        tl_report_add(report, coverage(report));
    warn_of_failures(report);
}
