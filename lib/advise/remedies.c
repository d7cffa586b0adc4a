/* What to say of a compute finding. A trace shows durations and shapes, not occupancy, cache misses
 * or the choice of tile, so no line claims those. */
#include "advise/words.h"
#include "render/spell.h"

/* Evidence counts if one of this many of a finding's best rows has it. */
enum { EXAMINED_ROWS = 10 };

typedef struct {
    tl_advice *advice;
    const tl_finding *finding;
    const tl_row *row; /* one of its best */
    tl_text op;
    tl_text figure; /* what a test measured, to follow the cause; may stay absent */
} patient;

static double parameter(const patient *it, const char *name) {
    const tl_instance *first = it->row->first;
    return tl_instance_evaluated(first)
               ? tl_cell_number(tl_cost_parameter(&first->model->cost, name))
               : NAN;
}

static bool is_launch_bound(patient *it) {
    enum { MANY_CALLS = 1000, SHORT_NS = 10000 };
    return it->finding->count > MANY_CALLS && it->finding->time_ns < it->finding->count * SHORT_NS;
}

static bool has_few_rows(patient *it) {
    tl_flops_bytes work = tl_instance_work(it->row->first);
    double intensity = tl_ratio(work.flops, work.bytes);
    it->figure = tl_arena_format(&it->advice->arena, "%.1f FLOPs a byte", intensity);
    return intensity < 100;
}

static bool is_paged(const patient *it) {
    return tl_mentions(it->op, TL_LIST("unified_attention", "paged_attention", "vllm")) ||
           it->row->traits & TL_IS_PAGED;
}

static bool is_unfused_attention(patient *it) {
    return !tl_mentions(it->op, TL_LIST("flash", "fmha")) && !(it->row->traits & TL_IS_FLASH) &&
           !is_paged(it);
}

static bool is_usual_for_its_length(patient *it) {
    static const struct {
        double below_queries, least, most;
    } usual[] = {{512, 5, 15}, {1536, 20, 40}, {4096, 40, 60}, {INFINITY, 50, 70}};
    double queries = parameter(it, "N_Q");
    for (size_t i = 0; i < TL_COUNT_OF(usual); i++) {
        if (queries < usual[i].below_queries) {
            it->figure =
                tl_arena_format(&it->advice->arena, "%.0f-%.0f%% is usual for %.0f queries",
                                usual[i].least, usual[i].most, queries);
            return it->row->roofline >= usual[i].least && it->row->roofline <= usual[i].most;
        }
    }
    return false;
}

static tl_text first_shape(const tl_advice *advice, const tl_row *row) {
    tl_text dims = tl_tag_find(tl_node_tags(advice->trace, row->first->host), "dims");
    const char *end = tl_text_find(dims, "]");
    return end ? tl_text_between(dims.data, end) : TL_ABSENT;
}

static bool has_copies_of_queries(patient *it) {
    tl_text queries = first_shape(it->advice, it->row);
    TL_EACH(row, it->advice->rows)
        if (queries.size && tl_text_is(tl_row_name(it->advice, row), "aten::copy_") &&
            tl_text_equal(first_shape(it->advice, row), queries))
            return true;
    return false;
}

static double context_share(patient *it) {
    double context = parameter(it, "c_sq");
    double share = is_paged(it) ? tl_ratio(context, context + parameter(it, "g_sq")) : NAN;
    it->figure =
        tl_arena_format(&it->advice->arena, "%.0f%% of the tokens are context", 100 * share);
    return share;
}

static bool is_decoding(patient *it) {
    return context_share(it) < 0.2;
}

static bool is_prefilling(patient *it) {
    return context_share(it) > 0.8;
}

static bool writes_much_cache(patient *it) {
    int64_t time_ns = 0;
    TL_EACH(row, it->finding->rows)
        time_ns = tl_add(time_ns, tl_row_time_with(it->advice, &it->advice->rows.items[*row],
                                                   TL_IS_CACHE_WRITE));
    return is_paged(it) && time_ns > it->finding->time_ns / 10;
}

static bool converts_layout(patient *it) {
    const tl_category *category = &it->advice->categories.items[it->row->category];
    int64_t time_ns = 0;
    TL_EACH(row, it->advice->rows)
        if (row->category == it->row->category)
            time_ns = tl_add(time_ns, tl_row_time_with(it->advice, row, TL_IS_TRANSPOSE));
    double percent = 100 * (double)time_ns / (double)category->time_ns;
    it->figure =
        tl_arena_format(&it->advice->arena, "%stransposes take %s, %.0f%% of the %s of %.*s",
                        percent > 20 ? "urgent: " : "", tl_spell_time(it->advice, time_ns), percent,
                        tl_spell_time(it->advice, category->time_ns), TL_SPELL(category->name));
    return percent > 10;
}

/* A filter of shape (out, 1, ...) in more than one group. */
static bool is_depthwise(patient *it) {
    if (!(parameter(it, "groups") > 1))
        return tl_text_has_any_case(it->op, "depthwise");
    tl_text filter = tl_cell_text(tl_cost_parameter(&it->row->first->model->cost, "filter_shape"));
    const char *comma = tl_text_find(filter, ",");
    return comma && tl_text_starts(tl_text_between(comma, tl_text_end(filter)), ", 1,");
}

static bool is_below_20(patient *it) {
    return it->row->roofline < 20;
}

static bool is_below_30(patient *it) {
    return it->row->roofline < 30;
}

static bool is_slow_and_simple(patient *it) {
    return tl_mentions(it->op, TL_LIST("add", "mul", "copy", "fill")) && it->row->roofline < 50;
}

static bool is_softmax_of_attention(patient *it) {
    if (!tl_text_has_any_case(it->op, "softmax"))
        return false;
    for (uint32_t node = it->row->first->host;
         (node = tl_report_nearest_module(it->advice->report, node)) != TL_NONE;)
        if (tl_mentions(tl_node_name(it->advice->trace, node), TL_LIST("attention", "attn")))
            return true;
    return false;
}

static bool is_memory_bound(patient *it) {
    return it->finding->bound == TL_BOUND_MEMORY;
}

typedef struct {
    const char *cause, *remedy;
} prescription;

/* Every row applies whose category fits and whose test holds; NULL always holds. */
static const struct {
    const char *const *categories;
    bool (*test)(patient *it);
    prescription says;
} rules[] = {
    {TL_LIST("*"),
     is_launch_bound,
     {"Each launch has a fixed cost, and these are many and short",
      "Use batched, grouped or foreach ops, or capture a graph."}},
    {TL_LIST("gemm", "groupedgemm_*"),
     has_few_rows,
     {"Few rows are multiplied for each weight that is read",
      "Enlarge the batch, narrow the weights, or fold the bias and activation in."}},
    {TL_LIST("sdpa_*"),
     is_unfused_attention,
     {"The attention scores go through memory", "Use a fused attention backend."}},
    {TL_LIST("sdpa_*"),
     is_usual_for_its_length,
     {"The sequences are too short to reach the roofline",
      "Pack sequences, and expect less than the score."}},
    {TL_LIST("sdpa_*"),
     has_copies_of_queries,
     {"Tensors of the queries' shape are copied, as when a wrapper makes inputs contiguous",
      "Pass strided tensors."}},
    {TL_LIST("*"),
     is_decoding,
     {"Decoding rereads the KV cache for each token",
      "Batch more requests, or use speculative decoding."}},
    {TL_LIST("*"), is_prefilling, {"The prompts are long", "Use chunked prefill."}},
    {TL_LIST("*"),
     writes_much_cache,
     {"Writing the KV cache takes over a tenth of the time", "Try block sizes of 16, 32 and 64."}},
    {TL_LIST("conv_*"),
     converts_layout,
     {"The layout is converted around each call",
      "Use channels_last for the model and its inputs."}},
    {TL_LIST("conv_*"),
     is_depthwise,
     {"A depthwise convolution reuses little of what it reads",
      "Use a dedicated depthwise kernel."}},
    {TL_LIST("norm_*", "rmsnorm"),
     is_below_20,
     {"This is slow enough to be a generic reduction kernel",
      "Use the vendor's or a fused norm, and channels_last for batch norm."}},
    {TL_LIST("elementwise"),
     is_slow_and_simple,
     {"Strides, broadcasts, casts or tiny tensors slow these simple ops",
      "Remove the copy or cast, or compile the region."}},
    {TL_LIST("reduce", "softmax*"),
     is_softmax_of_attention,
     {"Attention is written out by hand", "Use fused attention."}},
    {TL_LIST("triton"),
     is_below_30,
     {"The generated schedule is poor",
      "Autotune, remove graph breaks, or use a library kernel for the main op."}},
    {TL_LIST("moe_*"),
     is_memory_bound,
     {"Each expert gets few tokens (the bytes assume even routing)",
      "Run more tokens a step, or narrow the weights."}},
    {TL_LIST("moe_unfused"),
     NULL,
     {"Activations go through memory between the stages", "Use a fused expert kernel."}},
};

/* Where no rule applies. */
static const prescription by_bound[] = {
    [TL_BOUND_UNMODELED] = {"The cause is unknown, since there is no roofline to compare with",
                            "Look for a library version, or inspect it with a kernel profiler."},
    [TL_BOUND_UNKNOWN] = {"Trace 2 does this work with faster kernels",
                          "Compare the kernels that the two traces run, and adopt trace 2's."},
    [TL_BOUND_COMPUTE] = {"The kernel suits this shape badly",
                          "Autotune or change library; use a narrower type if accuracy allows "
                          "(not below FP4)."},
    [TL_BOUND_MEMORY] = {"Access is strided, or each launch has too little work",
                         "Make the operands contiguous, batch them, or fuse with the neighbours."},
};

static void add(tl_advice *advice, tl_buffer *remedies, prescription says, tl_text figure) {
    tl_say(advice, "%s%s%s%.*s%s.", remedies->size ? " " : "", says.cause, figure.size ? " (" : "",
           TL_SPELL(figure), figure.size ? ")" : "");
    tl_put_format(remedies, "%s%s", remedies->size ? " " : "", says.remedy);
}

void tl_prescribe(tl_advice *advice, tl_finding *finding) {
    tl_buffer remedies = {0};
    for (size_t i = 0; i < TL_COUNT_OF(rules); i++) {
        size_t count = tl_matches_any(finding->rule, rules[i].categories)
                           ? TL_MIN(finding->rows.count, EXAMINED_ROWS)
                           : 0;
        for (size_t place = 0; place < count; place++) {
            const tl_row *row = &advice->rows.items[finding->rows.items[place]];
            patient it = {advice, finding, row, tl_row_name(advice, row)};
            if (!rules[i].test || rules[i].test(&it)) {
                add(advice, &remedies, rules[i].says, it.figure);
                break;
            }
        }
    }
    if (!remedies.size)
        add(advice, &remedies, by_bound[finding->bound], TL_ABSENT);
    finding->cause = tl_take_sentence(advice);
    finding->remedy = tl_arena_copy(&advice->arena, tl_buffer_text(&remedies));
    tl_buffer_free(&remedies);
}
