/* The roofline sheets: for each family of models, its ops grouped by their parameters. */
#include "report/names.h"
#include "report/sheets.h"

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

const tl_sheet_def tl_roofline_sheet = {
    "FAMILY", "The ops of one [family](models.md), such as GEMM or SDPA_fwd, by their parameters.",
    tl_roofline_fields, .argument = TL_BACKWARD_FIRST};

/* The ops of each family, by uid. */
typedef struct {
    tl_strings names;
    tl_groups ops;
} family_ops;

/* An op of a family. */
typedef struct {
    uint32_t node, uid;
    tl_id family;
} member;

static tl_keys by_uid(const void *members, uint32_t place) {
    return (tl_keys){((const member *)members)[place].uid};
}

/* Without shapes most ops give nothing, and are best left out while their nodes are at hand. */
static bool may_add_to_sheet(tl_costs *costs, uint32_t op) {
    const tl_cost *cost = &tl_costs_by_name(costs, op)->cost;
    return cost->evaluated || cost->parameter_count || tl_costs_of(costs, op)->cost.evaluated;
}

static void find_families(tl_report *report, family_ops *all) {
    const tl_trace *trace = report->trace;
    TL_VECTOR(member) members = {0};
    tl_indices open = {0};
    tl_warning deep = {&too_deep};
    for (uint32_t node = 0; node < trace->nodes.count && tl_report_has_ops(report); node++) {
        const tl_node *op = tl_node_at(trace, node);
        tl_text family = op->kind == TL_KIND_OP
                             ? tl_costs_by_name(&report->costs, node)->cost.family
                             : TL_ABSENT;
        if (!family.data)
            continue;
        while (open.count && tl_node_at(trace, TL_LAST(open))->end <= node)
            open.count--;
        deep.count += open.count > DEEPEST_NESTING;
        tl_id known = tl_strings_find(&all->names, family);
        if (open.count <= DEEPEST_NESTING &&
            (known == TL_NONE || may_add_to_sheet(&report->costs, node)))
            TL_PUSH(members, (member){node, op->uid, known});
        TL_PUSH(open, node);
    }
    if (deep.count)
        tl_report_warn(report, &deep);
    uint32_t *ops = tl_identity(members.count);
    uint32_t *family_of = TL_NEW(uint32_t, members.count);
    tl_sort_by_keys(ops, members.count, by_uid, members.items);
    for (size_t i = 0; i < members.count; i++) {
        member op = members.items[ops[i]];
        ops[i] = op.node;
        family_of[i] =
            op.family != TL_NONE
                ? op.family
                : tl_intern(&all->names, tl_costs_by_name(&report->costs, op.node)->cost.family);
    }
    all->ops = tl_group_by_number(family_of, tl_strings_count(&all->names), ops, members.count);
    tl_free(ops);
    tl_free(family_of);
    TL_RELEASE(members);
    TL_RELEASE(open);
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
        instance.model = tl_costs_of(&report->costs, *op);
        instance.backward = true;
        if (!instance.model->cost.evaluated || !instance.model->cost.has_backward)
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
        if (op + TL_FETCH_AHEAD < ops.items + ops.count)
            tl_fetch_subtree(report->trace, op[TL_FETCH_AHEAD]);
        tl_instance instance = tl_report_instance(report, *op);
        instance.model = tl_costs_of(&report->costs, *op);
        const tl_op_model *model = instance.model;
        bool is_backward = tl_text_ends(model->cost.category, "_bwd");
        if (model->cost.evaluated &&
            (wanted == EVERY_OP || is_backward == (wanted == BACKWARD_OPS)) &&
            !(report->serving && tl_fits_any(model->op.name, never_serving, tl_text_is)))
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

static void add_sheet(tl_report *report, const tl_sheet_def *def, tl_span ops, selection wanted) {
    tl_instances list = {0};
    if (wanted == BACKWARD_OPS)
        add_linked_backward(report, ops, &list);
    add_own(report, ops, wanted, &list);
    tl_instance_reader reader;
    tl_instance_reader_open(&reader, report, &list);
    if (wanted == BACKWARD_OPS && list.count)
        add_forward_parameters(&reader, ops);
    tl_writer_add(&report->writer, def,
                  tl_op_sheet_make(def, &reader, report->settings->top_roofline_ops));
    tl_instance_reader_close(&reader);
    tl_instances_free(&list);
}

static void add_family(tl_report *report, const family_ops *all, tl_id family) {
    bool known = family < TL_COUNT_OF(families);
    naming sheets = known ? families[family].sheets : SPLIT;
    bool whole = sheets == WHOLE || (sheets == WHOLE_IN_PLAIN && !report->serving);
    bool undivided = whole || report->serving;
    const uint32_t *starts = &all->ops.starts[family];
    tl_span ops = {all->ops.items + starts[0], starts[1] - starts[0]};
    tl_buffer name = {0};
    for (int overlap = 0; overlap <= report->settings->overlap; overlap++) {
        for (int backward = 0; backward <= !undivided; backward++) {
            name.size = 0;
            tl_put_format(&name, "%s%s%s", tl_string(&all->names, family).data,
                          backward          ? "_bwd"
                          : whole || !known ? ""
                                            : "_fwd",
                          overlap ? TL_OVERLAP_SUFFIX : "");
            tl_sheet_def def = tl_roofline_sheet;
            def.name = tl_buffer_string(&name);
            if (tl_writer_offer(&report->writer, &def) && ops.count)
                add_sheet(report, &def, ops,
                          undivided  ? EVERY_OP
                          : backward ? BACKWARD_OPS
                                     : FORWARD_OPS);
        }
    }
    tl_buffer_free(&name);
}

void tl_report_add_roofline_sheets(tl_report *report) {
    if (tl_writer_is_complete(&report->writer))
        return;
    family_ops all = {0};
    for (size_t i = 0; i < TL_COUNT_OF(families); i++)
        tl_intern(&all.names, tl_text_of(families[i].name));
    find_families(report, &all);
    for (tl_id family = 0; family < all.ops.count; family++)
        add_family(report, &all, family);
    tl_groups_free(&all.ops);
    tl_strings_free(&all.names);
}
