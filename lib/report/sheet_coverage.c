/* How much of the linked compute time has FLOPs and bytes, and which ops have none, and why. */
#include "report/sheets.h"
#include "tree/names.h"

enum { MOST_OPS = 25 };
enum { MODELLED, INFERRED, NOT_MODELLED, TOTAL_COUNT };

static const tl_warning_type unusable_shapes = {
    "unusable-shapes",
    "ops have missing or unusable shapes or arguments, so they have no FLOPs or bytes", "op",
    "see the sheet coverage for each op's reason"};

typedef struct {
    tl_text name, reason;
    int64_t count, time_ns;
    double share;
} row;

/* clang-format off */
static const tl_field fields[] = {
    {"name",                TL_KEY,   TL_MEMBER(row, name),    TL_IS_NAME,     0,          "a total, or an op with no figures"},
    {"operation_count",     TL_COUNT, TL_MEMBER(row, count),   TL_IS_COUNT,    0,          "calls, not kernels"},
    {TL_KERNEL_TIME "_sum", TL_SUM,   TL_MEMBER(row, time_ns), TL_IS_GPU_TIME, TL_US,      "the time of their compute kernels"},
    {TL_SHARE_COLUMN,       TL_VALUE, TL_MEMBER(row, share),   TL_IS_SHARE,    TL_PERCENT, "of the time of all linked compute kernels"},
    {"reason",              TL_KEY,   TL_MEMBER(row, reason),  0,              0,          "why it has no figures"},
    {0},
};
/* clang-format on */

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
    if (instance->model)
        return instance->model->cost.failure.data ? instance->model->cost.failure
                                                  : TL_TEXT("its model gave no figures");
    if (!instance->synthetic)
        return TL_TEXT("no model for this op");
    if (tl_node_at(report->trace, instance->host)->kind == TL_KIND_OP)
        return TL_TEXT("launched beside the modelled ops of its host");
    return tl_is_graph_launch(tl_node_name(report->trace, instance->host))
               ? TL_TEXT("replayed from a graph; --capture gives its op and shapes")
               : TL_TEXT("launched outside any op");
}

static void add_to(row *sum, int64_t time_ns) {
    sum->count++;
    sum->time_ns = tl_add(sum->time_ns, time_ns);
}

static int by_time(const void *rows, uint32_t a, uint32_t b) {
    return TL_COMPARE(((const row *)rows)[b].time_ns, ((const row *)rows)[a].time_ns);
}

static tl_sheet *coverage(const tl_sheet_def *def, void *context) {
    tl_report *report = context;
    if (!tl_report_has_ops(report))
        return NULL;
    TL_VECTOR(row) rows = {0};
    TL_PUSH(rows, (row){TL_TEXT("modelled")});
    TL_PUSH(rows, (row){TL_TEXT("modelled, from an inferred type or shape")});
    TL_PUSH(rows, (row){TL_TEXT("not modelled")});
    tl_strings reasons = {0};
    tl_text last_reason = TL_ABSENT;
    tl_id reason_id = TL_NONE;
    tl_map places = {0};
    const tl_instances *list = tl_report_unified(report);
    TL_EACH(instance, *list) {
        int64_t time_ns = compute_ns(report, instance);
        bool evaluated = tl_instance_evaluated(instance);
        if (!time_ns)
            continue;
        add_to(&rows.items[evaluated ? MODELLED : NOT_MODELLED], time_ns);
        if (evaluated && instance->model->cost.inferred)
            add_to(&rows.items[INFERRED], time_ns);
        if (evaluated)
            continue;
        tl_text why = reason(report, instance);
        if (why.data != last_reason.data)
            reason_id = tl_intern(&reasons, last_reason = why);
        uint32_t place = tl_map_get(&places, tl_pair(instance->name, reason_id));
        if (place == TL_NONE) {
            tl_map_set(&places, tl_pair(instance->name, reason_id), place = (uint32_t)rows.count);
            TL_PUSH(rows, (row){tl_report_label(report, instance->name), why});
        }
        add_to(&rows.items[place], time_ns);
    }
    int64_t whole_ns = tl_add(rows.items[MODELLED].time_ns, rows.items[NOT_MODELLED].time_ns);
    TL_EACH(each, rows)
        each->share = 100 * tl_ratio((double)each->time_ns, (double)whole_ns);
    uint32_t *order = tl_identity(rows.count);
    tl_sort(order + TOTAL_COUNT, rows.count - TOTAL_COUNT, by_time, rows.items);
    rows.count = TL_MIN(rows.count, TOTAL_COUNT + MOST_OPS);
    tl_sheet *sheet = tl_list_sheet(def, &(tl_items){TL_ITEMS(NULL, rows), order});
    tl_free(order);
    tl_strings_free(&reasons);
    tl_map_free(&places);
    TL_RELEASE(rows);
    return sheet;
}

const tl_sheet_def tl_coverage_sheet = {
    "coverage", "How much compute time has FLOPs and bytes, and the largest ops that have none.",
    fields, coverage, .needs = TL_WITH_COVERAGE};

/* A trace that has no shapes at all already carries a warning of its own. */
void tl_report_warn_of_failed_models(tl_report *report) {
    if (tl_report_has_fault(report, TL_FAULT_NO_SHAPES))
        return;
    tl_warning failed = {&unusable_shapes};
    tl_arena arena = {0};
    TL_EACH(instance, report->unified) {
        if (!instance->model || instance->model->cost.evaluated ||
            instance->model->cost.unrecordable)
            continue;
        if (!failed.count++)
            failed.detail =
                tl_arena_format(&arena, "first: %.*s, %.*s", TL_BRIEF(instance->model->op.name),
                                TL_SPELL(reason(report, instance)));
        failed.time_ns = tl_add(failed.time_ns, instance->time_ns);
    }
    if (failed.count)
        tl_report_warn(report, &failed);
    tl_arena_free(&arena);
}
