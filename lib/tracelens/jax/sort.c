/* What a kernel's name and tags say: its category, its input cells and its model. */
#include "report/names.h"
#include "table/literal.h"
#include "tracelens/jax/kernels.h"
#include "json/value.h"

enum { ATTENTION_INPUTS = 3 };

static const tl_name_category categories[] = {
    [TL_JAX_GEMM] = {"GEMM", TL_LIST("Cijk", "gemm", "nvjet", "cublasLt")},
    [TL_JAX_ATTENTION_BACKWARD] = {"FA BWD",
                                   TL_LIST("FmhaBwd", "flash_bprop",
                                           "ck_fused_attn::dk_dv_reduce_thd", "fmha_bwd")},
    [TL_JAX_ATTENTION_FORWARD] = {"FA FWD", TL_LIST("FmhaFwd", "flash_fprop", "fmha_fwd")},
    [TL_JAX_ATTENTION_V3] = {"FA V3", TL_LIST("kernel_func")},
    [TL_JAX_CONVOLUTION] = {"Conv", TL_LIST("conv_", "conv.", "conv-")},
    [TL_JAX_TRANSFORMER_ENGINE] = {"TE", TL_LIST("transformer_engine", "te_fused_attn")},
    [TL_JAX_COMMUNICATION] = {"Communication rccl/nccl", TL_LIST("rccl", "nccl")},
    [TL_JAX_UNCATEGORIZED] = {"Uncategorized Events/XLA"},
};

const char *tl_jax_category_name(tl_jax_category category) {
    return categories[category].name;
}

static tl_jax_category category_of(tl_text name) {
    return (tl_jax_category)tl_category_of_name(categories, true, name);
}

/* A convolution may run a GEMM kernel, so the instruction decides, except for attention kernels. */
static void categorise(tl_jax_sort *sort, tl_text instruction) {
    tl_jax_category named = sort->category_of_name = category_of(sort->name);
    sort->category_of_instruction = category_of(instruction);
    bool attends = named >= TL_JAX_ATTENTION_BACKWARD && named <= TL_JAX_ATTENTION_V3;
    sort->category = attends || sort->category_of_instruction == TL_JAX_UNCATEGORIZED
                         ? named
                         : sort->category_of_instruction;
}

/* Kernels whose tags differ in some id still share these texts. */
static tl_text keep_text(tl_jax_kernels *table) {
    tl_id id = tl_intern(&table->texts, tl_buffer_text(&table->text));
    table->text.size = 0;
    return tl_string(&table->texts, id);
}

static tl_text keep_tuple(tl_jax_kernels *table, tl_buffer *items) {
    tl_put_char(items, ']');
    tl_put_python_json(&table->text, tl_buffer_text(items), TL_AS_TUPLES);
    tl_buffer_free(items);
    return keep_text(table);
}

static void add_item(tl_buffer *items, tl_json item) {
    tl_put_string(items, items->size > 1 ? "," : "");
    tl_put(items, tl_json_raw(item));
}

/* Scalars are left out. Attention shows Q, K and V, and the shape of its bias as a value. */
static void spell_inputs(tl_jax_kernels *table, tl_jax_sort *sort, bool is_attention) {
    enum { DIMS, TYPES, VALUES, LIST_COUNT };
    tl_buffer lists[LIST_COUNT] = {0};
    for (size_t i = 0; i < LIST_COUNT; i++)
        tl_put_char(&lists[i], '[');
    tl_json_document dims = {0};
    tl_json_document types = {0};
    tl_json type = tl_json_first(tl_json_parse(&types, tl_tag_find(sort->tags, "types")));
    size_t place = 0;
    TL_JSON_EACH(shape, tl_json_parse(&dims, tl_tag_find(sort->tags, "dims"))) {
        if (is_attention && place == ATTENTION_INPUTS) {
            add_item(&lists[VALUES], shape);
            break;
        }
        if (tl_json_size(shape) && type.document) {
            add_item(&lists[DIMS], shape);
            add_item(&lists[TYPES], type);
        }
        type = tl_json_next(type);
        place++;
    }
    sort->dims = keep_tuple(table, &lists[DIMS]);
    sort->types = keep_tuple(table, &lists[TYPES]);
    sort->concrete_inputs = keep_tuple(table, &lists[VALUES]);
    tl_json_free(&dims);
    tl_json_free(&types);
}

static void put_text_or_na(tl_buffer *text, const char *key, tl_text value) {
    tl_put_format(text, ", '%s': ", key);
    tl_put_python_string(text, value.data ? value : TL_TEXT("NA"));
}

static void spell_details(tl_jax_kernels *table, tl_jax_sort *sort, tl_text target,
                          tl_arena *scratch) {
    tl_buffer *text = &table->text;
    tl_text metadata = tl_tag_text(sort->tags, "metadata", scratch);
    if (metadata.data) {
        tl_put_string(text, "metadata={");
        tl_put(text, metadata);
        sort->metadata = keep_text(table);
    }
    put_text_or_na(text, "custom_call_target",
                   target.data
                       ? tl_arena_format(scratch, "custom_call_target=\"%.*s\"", TL_SPELL(target))
                       : TL_ABSENT);
    tl_text operands = tl_tag_find(sort->tags, "operands");
    tl_put_string(text, ", 'operands': ");
    tl_put_python_json(text, operands.data ? operands : TL_TEXT("NA"), TL_AS_LISTS);
    put_text_or_na(text, "outputs", TL_ABSENT);
    put_text_or_na(text, "metadata", sort->metadata);
    sort->details = keep_text(table);
}

static void find_model(tl_jax_kernels *table, tl_jax_sort *sort, uint32_t node) {
    if (sort->category >= TL_JAX_COMMUNICATION)
        return;
    tl_priced *priced = tl_costs_by_name(&table->report->costs, node);
    tl_text family = priced->cost.family;
    bool is_product = tl_text_is(family, "GEMM");
    if (!priced->cost.evaluated || (is_product && sort->category != TL_JAX_GEMM) ||
        (tl_text_is(family, "CONV") && sort->category != TL_JAX_CONVOLUTION) || !family.data)
        return;
    sort->priced = priced;
    if (is_product && tl_put_transposition(&table->text, sort->name))
        sort->transposition = tl_literal_cell(keep_text(table));
}

static tl_id instruction_of(tl_jax_kernels *table, tl_text tags) {
    static const char *const keys[] = {"hlo_op", "hlo_module", "program_id"};
    if (!tl_tag_find(tags, keys[0]).data)
        return TL_NONE;
    for (size_t i = 0; i < TL_COUNT_OF(keys); i++)
        tl_put_tag(&table->text, keys[i], tl_tag_find(tags, keys[i]));
    return tl_intern(&table->texts, keep_text(table));
}

static const tl_jax_sort *new_sort(tl_jax_kernels *table, uint32_t node) {
    const tl_trace *trace = table->report->trace;
    tl_jax_sort *sort = TL_ARENA_NEW(&table->arena, tl_jax_sort, 1);
    tl_arena scratch = {0};
    tl_text tags = sort->tags = tl_node_tags(trace, node);
    tl_text target = tl_tag_text(tags, "custom_call_target", &scratch);
    table->text.size = 0;
    sort->name = tl_node_name(trace, node);
    sort->instruction = instruction_of(table, tags);
    sort->input_bytes = tl_tag_double(tags, "input_bytes", 0);
    sort->path =
        tl_tag_text(tags, tl_tag_find(tags, "op_name").data ? "op_name" : "name", &table->arena);
    categorise(sort, tl_tag_text(tags, "hlo_op", &scratch));
    spell_inputs(table, sort,
                 tl_text_has(target, "te_fused_attn_forward_ffi") ||
                     tl_text_has(target, "te_fused_attn_backward_ffi"));
    spell_details(table, sort, target, &scratch);
    find_model(table, sort, node);
    tl_arena_free(&scratch);
    return sort;
}

const tl_jax_sort *tl_jax_sort_of(tl_jax_kernels *table, uint32_t node) {
    const tl_node *kernel = tl_node_at(table->report->trace, node);
    uint64_t key = tl_pair(kernel->name, kernel->tags);
    uint32_t index = tl_map_get(&table->sort_by_name_and_tags, key);
    if (index != TL_NONE)
        return table->sorts.items[index];
    tl_map_set(&table->sort_by_name_and_tags, key, (uint32_t)table->sorts.count);
    TL_PUSH(table->sorts, new_sort(table, node));
    return TL_LAST(table->sorts);
}
