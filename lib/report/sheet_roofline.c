/* The roofline sheets: for each family of models, its ops grouped by their parameters. */
#include "report/names.h"
#include "report/sheets.h"

#define TIME "Kernel Time (µs)"

/* Ops of a family nest about four deep. Each counts all the kernels below it, so without a bound
 * the work would grow with the square of the depth. */
enum { DEEPEST_NESTING = 32 };

static const tl_warning_type too_deep = {
    "deep-models", "ops nested in more than 32 modelled ops were left out of the roofline sheets",
    "op", "the ops around them count their kernels"};

typedef enum {
    SPLIT,          /* into FAMILY_fwd and FAMILY_bwd */
    WHOLE,          /* one sheet of the family's name */
    WHOLE_IN_PLAIN, /* but FAMILY_fwd in a serving report */
} naming;

/* In the order of their sheets. Any other family follows, under the name it was given. */
static const struct {
    const char *name;
    naming sheets;
} families[] = {
    {"GEMM", WHOLE},
    {"SDPA", SPLIT},
    {"CONV", SPLIT},
    {"InferenceAttention", SPLIT},
    {"BinaryElementwise", WHOLE},
    {"GroupedGEMM", SPLIT},
    {"MoE_comm", SPLIT},
    {"SSM", SPLIT},
    {"RoPE", SPLIT},
    {"CrossEntropy", SPLIT},
    {"UnaryElementwise", WHOLE},
    {"MoE_fused", SPLIT},
    {"MoE_unfused", SPLIT},
    {"MoE_aux", SPLIT},
    {"RMSNorm", SPLIT},
    {"elementwise", SPLIT},
    {"GroupQuant", SPLIT},
    {"FusedRoPE", SPLIT},
    {"CustomCollective", SPLIT},
    {"mHC", SPLIT},
    {"Normalization", WHOLE_IN_PLAIN},
    {"Reduce", SPLIT},
    {"Softmax", SPLIT},
    {"Pool", SPLIT},
    {"Loss", SPLIT},
    {"Index", SPLIT},
    {"Concat", WHOLE},
    {"Fill", WHOLE},
    {"Optimizer", WHOLE},
};

/* Their backward passes are ops with models of their own, or do not exist. */
static const char *const never_backward[] = {"aten::convolution", "ConvBias_", "ConvBiasReLU_",
                                             "vllm::unified_attention_with_output", NULL};
static const char *const never_serving[] = {"aten::convolution_backward",
                                            "flash_attn::_flash_attn_varlen_backward", NULL};

static const tl_column leading_columns[] = {
    {"name", TL_KEY, TL_OF_NAME},
    {"overlapping_kernel_names_first", TL_KEY, TL_OF_COMPANION_NAMES, TL_IF_TWIN},
    {"", TL_KEY, TL_OF_PARAMETERS},
    {"", TL_KEY, TL_OF_BACKWARD},
};

static const tl_column trailing_columns[] = {
    {"num_kernels", TL_KEY, TL_OF_KERNEL_COUNT, TL_IF_KERNEL_COUNT},
    {"is_recompute", TL_KEY, TL_OF_RECOMPUTE, TL_IF_RECOMPUTE},
    TL_WORK_COLUMNS,
    {"process_name_first", TL_FIRST, TL_OF_PROCESS},
    {"process_label_first", TL_FIRST, TL_OF_PROCESS_LABEL},
    {"thread_name_first", TL_FIRST, TL_OF_THREAD},
    {"Compute Spec", TL_FIRST, TL_OF_SPEC},
    {"Roofline Time (µs)_first", TL_FIRST, TL_OF_ROOFLINE_TIME, TL_IF_ROOFLINE},
    {"Roofline Bound_first", TL_FIRST, TL_OF_ROOFLINE_BOUND, TL_IF_ROOFLINE},
    {"Pct Roofline", TL_STATS, TL_OF_ROOFLINE_SHARE, TL_IF_ROOFLINE},
    TL_SIMULATOR_COLUMNS,
    {"kernel_details__summarize_kernel_stats", TL_CUSTOM, TL_OF_KERNELS},
    {"trunc_kernel_details", TL_CUSTOM, TL_OF_BRIEF_KERNELS},
    {"overlapping_kernels_details__summarize_kernel_stats", TL_CUSTOM, TL_OF_COMPANIONS,
     TL_IF_TWIN},
    {"trunc_overlapping_kernels_details", TL_CUSTOM, TL_OF_BRIEF_COMPANIONS, TL_IF_TWIN},
    {"overlap_pct", TL_STATS, TL_OF_OVERLAP, TL_IF_TWIN},
    {"Input Dims_first", TL_FIRST, TL_OF_DIMS_LIST},
    {"Input type_first", TL_FIRST, TL_OF_TYPES_LIST},
    {"Input Strides_first", TL_FIRST, TL_OF_STRIDES_LIST},
    {"Concrete Inputs_first", TL_FIRST, TL_OF_VALUES_LIST},
    {TIME, TL_STATS, TL_OF_TIME},
    {TIME "_sum", TL_SUM, TL_OF_TIME},
    {"name_count", TL_COUNT},
    {"UID_first", TL_FIRST, TL_OF_UID},
    {"mt_m", TL_FIRST, TL_OF_TILE_M, TL_IF_TILED},
    {"mt_n", TL_FIRST, TL_OF_TILE_N, TL_IF_TILED},
    {"num_tiles", TL_FIRST, TL_OF_TILES, TL_IF_TILED},
    {"tile_eff", TL_FIRST, TL_OF_TILE_EFFICIENCY, TL_IF_TILED},
    {"wq_eff", TL_FIRST, TL_OF_WAVE_EFFICIENCY, TL_IF_TILED},
    {"dim_eff", TL_FIRST, TL_OF_SHAPE_EFFICIENCY, TL_IF_TILED},
    {"inferred", TL_FIRST, TL_OF_INFERRED, TL_IF_INFERRED},
    {0},
};

/* The ops of each family, by uid. */
typedef struct {
    tl_strings names;
    tl_groups ops;
} census;

static void take_census(tl_report *report, census *all) {
    const tl_trace *trace = report->trace;
    tl_indices ops = {0};
    tl_indices open = {0};
    tl_warning deep = {&too_deep};
    for (uint32_t node = 0; node < trace->nodes.count && tl_report_has_ops(report); node++) {
        if (tl_node_at(trace, node)->kind != TL_KIND_OP ||
            !tl_costs_by_name(&report->costs, node)->cost.family.data)
            continue;
        while (open.count && tl_node_at(trace, TL_LAST(open))->end <= node)
            open.count--;
        deep.count += open.count > DEEPEST_NESTING;
        if (open.count <= DEEPEST_NESTING)
            TL_PUSH(ops, node);
        TL_PUSH(open, node);
    }
    if (deep.count)
        tl_report_warn(report, &deep);
    tl_sort(ops.items, ops.count, tl_by_uid, trace);
    tl_indices family_of = {0};
    TL_EACH(op, ops)
        TL_PUSH(family_of,
                tl_intern(&all->names, tl_costs_by_name(&report->costs, *op)->cost.family));
    all->ops =
        tl_group_by_number(family_of.items, tl_strings_count(&all->names), ops.items, ops.count);
    TL_RELEASE(ops);
    TL_RELEASE(open);
    TL_RELEASE(family_of);
}

/* The first link whose forward op is at or after this node. */
static size_t first_link(const tl_trace *trace, uint32_t node) {
    size_t low = 0;
    for (size_t high = trace->backward.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (trace->backward.items[middle].forward < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int by_place(const void *unused, uint32_t a, uint32_t b) {
    (void)unused;
    return TL_COMPARE(a, b);
}

/* The GPU events of the backward passes of an op and of the ops below it, each once. */
static void gather_backward_events(const tl_trace *trace, uint32_t op, tl_indices *events) {
    tl_indices wrappers = {0};
    size_t end = first_link(trace, tl_node_at(trace, op)->end);
    for (size_t link = first_link(trace, op); link < end; link++)
        TL_PUSH(wrappers, trace->backward.items[link].wrapper);
    tl_sort(wrappers.items, wrappers.count, by_place, NULL);
    events->count = 0;
    uint32_t covered = 0;
    TL_EACH(wrapper, wrappers) {
        tl_span below = *wrapper < covered ? (tl_span){0} : tl_node_gpu(trace, *wrapper);
        TL_EACH(event, below)
            TL_PUSH(*events, *event);
        covered = TL_MAX(covered, tl_node_at(trace, *wrapper)->end);
    }
    TL_RELEASE(wrappers);
}

/* Forward ops, costed by their backward formulas over the kernels of their backward passes. */
static void add_linked_backward(tl_report *report, tl_span ops, tl_instances *list) {
    const tl_trace *trace = report->trace;
    tl_indices events = {0};
    TL_EACH(op, ops) {
        if (first_link(trace, *op) == first_link(trace, *op + 1) ||
            tl_fits_any(tl_node_name(trace, *op), never_backward, tl_text_is))
            continue;
        tl_instance instance = tl_report_instance(report, *op);
        instance.priced = tl_costs_of(&report->costs, *op);
        instance.backward = true;
        if (!instance.priced->cost.evaluated || !instance.priced->cost.has_backward)
            continue;
        gather_backward_events(trace, *op, &events);
        tl_report_add_instance(report, list, instance, (tl_span){events.items, events.count},
                               tl_by_start);
    }
    TL_RELEASE(events);
}

typedef enum { EVERY_OP, FORWARD_OPS, BACKWARD_OPS } selection;

static void add_own(tl_report *report, tl_span ops, selection wanted, tl_instances *list) {
    TL_EACH(op, ops) {
        tl_instance instance = tl_report_instance(report, *op);
        instance.priced = tl_costs_of(&report->costs, *op);
        const tl_priced *priced = instance.priced;
        bool is_backward = tl_text_ends(priced->cost.category, "_bwd");
        if (priced->cost.evaluated &&
            (wanted == EVERY_OP || is_backward == (wanted == BACKWARD_OPS)) &&
            !(report->serving && tl_fits_any(priced->op.name, never_serving, tl_text_is)))
            tl_report_add_instance(report, list, instance, tl_node_gpu(report->trace, *op),
                                   tl_by_start);
    }
}

/* A backward sheet has the columns of its family's forward ops, even of those that give no row. */
static void add_forward_parameters(tl_instance_reader *reader, tl_span ops) {
    TL_EACH(op, ops) {
        const tl_cost *cost = &tl_costs_by_name(&reader->report->costs, *op)->cost;
        if (cost->has_backward || tl_text_ends(cost->category, "_bwd"))
            continue;
        for (size_t i = 0; i < cost->parameter_count; i++)
            tl_intern(&reader->parameter_names, cost->parameters[i].name);
    }
}

static void add_sheet(tl_report *report, const char *name, tl_span ops, selection wanted) {
    tl_instances list = {0};
    if (wanted == BACKWARD_OPS)
        add_linked_backward(report, ops, &list);
    add_own(report, ops, wanted, &list);
    tl_instance_reader reader;
    tl_instance_reader_open(&reader, report, &list);
    if (wanted == BACKWARD_OPS && list.count)
        add_forward_parameters(&reader, ops);
    TL_VECTOR(tl_column) columns = {0};
    for (size_t i = 0; i < TL_COUNT_OF(leading_columns); i++)
        TL_PUSH(columns, leading_columns[i]);
    for (tl_id id = 0; id < tl_strings_count(&reader.parameter_names); id++) {
        tl_text title = tl_arena_format(&reader.arena, "param: %s",
                                        tl_string(&reader.parameter_names, id).data);
        TL_PUSH(columns, (tl_column){title.data, TL_FIRST, TL_OF_PARAMETER + (int)id});
    }
    for (size_t i = 0; i < TL_COUNT_OF(trailing_columns); i++)
        TL_PUSH(columns, trailing_columns[i]);
    tl_op_sheet layout = {columns.items, .backward_first = true};
    tl_report_add(report,
                  tl_op_sheet_make(name, &layout, &reader, report->settings->top_roofline_ops));
    TL_RELEASE(columns);
    tl_instance_reader_close(&reader);
    tl_instances_free(&list);
}

static void add_family(tl_report *report, const census *all, tl_id family) {
    bool known = family < TL_COUNT_OF(families);
    naming sheets = known ? families[family].sheets : SPLIT;
    bool whole = sheets == WHOLE || (sheets == WHOLE_IN_PLAIN && !report->serving);
    bool undivided = whole || report->serving;
    const uint32_t *starts = &all->ops.starts[family];
    tl_span ops = {all->ops.items + starts[0], starts[1] - starts[0]};
    tl_buffer name = {0};
    for (int twin = 0; twin <= report->settings->overlap; twin++) {
        for (int backward = 0; backward <= !undivided; backward++) {
            name.size = 0;
            tl_put_format(&name, "%s%s%s", tl_string(&all->names, family).data,
                          backward          ? "_bwd"
                          : whole || !known ? ""
                                            : "_fwd",
                          twin ? TL_TWIN_SUFFIX : "");
            if (tl_report_wants(report, tl_buffer_string(&name)) && ops.count)
                add_sheet(report, name.data, ops,
                          undivided  ? EVERY_OP
                          : backward ? BACKWARD_OPS
                                     : FORWARD_OPS);
        }
    }
    tl_buffer_free(&name);
}

void tl_report_add_roofline_sheets(tl_report *report) {
    if (tl_report_is_complete(report))
        return;
    census all = {0};
    for (size_t i = 0; i < TL_COUNT_OF(families); i++)
        tl_intern(&all.names, tl_text_of(families[i].name));
    take_census(report, &all);
    for (tl_id family = 0; family < all.ops.count; family++)
        add_family(report, &all, family);
    tl_groups_free(&all.ops);
    tl_strings_free(&all.names);
}
