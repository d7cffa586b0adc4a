#include "tracelens/jax/variant.h"

#include "table/literal.h"
#include "json/value.h"

enum { ATTENTION_INPUTS = 3 };

const tl_name_category tl_jax_categories[] = {
    [TL_JAX_GEMM] = {"GEMM", TL_LIST("Cijk", "gemm", "nvjet", "cublasLt")},
    [TL_JAX_ATTENTION_BACKWARD] = {"FA BWD",
                                   TL_LIST("FmhaBwd", "flash_bprop",
                                           "ck_fused_attn::dk_dv_reduce_thd", "fmha_bwd")},
    [TL_JAX_ATTENTION_FORWARD] = {"FA FWD", TL_LIST("FmhaFwd", "flash_fprop", "fmha_fwd")},
    [TL_JAX_ATTENTION_V3] = {"FA V3", TL_LIST("kernel_func")},
    [TL_JAX_CONVOLUTION] = {"Conv", TL_LIST("conv_", "conv.", "conv-")},
    [TL_JAX_TRANSFORMER_ENGINE] = {"TE", TL_LIST("transformer_engine", "te_fused_attn")},
    [TL_JAX_COMMUNICATION] = {"Communication rccl/nccl", .is_communication = true},
    [TL_JAX_UNCATEGORIZED] = {"Uncategorized Events/XLA"},
};

static tl_jax_category category_of(tl_text name) {
    return (tl_jax_category)tl_category_of_name(tl_jax_categories, true, name);
}

/* A convolution may run a GEMM kernel, so the instruction decides, except for attention kernels. */
static void categorise(tl_jax_variant *variant, tl_text instruction, bool communicates) {
    if (communicates) {
        variant->category = variant->category_of_name = variant->category_of_instruction =
            TL_JAX_COMMUNICATION;
        return;
    }
    tl_jax_category named = variant->category_of_name = category_of(variant->name);
    variant->category_of_instruction = category_of(instruction);
    bool attends = named >= TL_JAX_ATTENTION_BACKWARD && named <= TL_JAX_ATTENTION_V3;
    variant->category = attends || variant->category_of_instruction == TL_JAX_UNCATEGORIZED
                            ? named
                            : variant->category_of_instruction;
}

/* Kernels whose tags differ in some id still share these texts. */
static tl_text keep_text(tl_jax_variants *table) {
    tl_id id = tl_intern(&table->texts, tl_buffer_text(&table->text));
    table->text.size = 0;
    return tl_string(&table->texts, id);
}

static tl_text keep_tuple(tl_jax_variants *table, tl_buffer *items) {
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
static void spell_inputs(tl_jax_variants *table, tl_jax_variant *variant, bool is_attention) {
    enum { DIMS, TYPES, VALUES, LIST_COUNT };
    tl_buffer lists[LIST_COUNT] = {0};
    for (size_t i = 0; i < LIST_COUNT; i++)
        tl_put_char(&lists[i], '[');
    tl_json_document dims = {0};
    tl_json_document types = {0};
    tl_json type = tl_json_first(tl_json_parse(&types, tl_tag_find(variant->tags, "types")));
    size_t place = 0;
    TL_JSON_EACH(shape, tl_json_parse(&dims, tl_tag_find(variant->tags, "dims"))) {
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
    variant->dims = keep_tuple(table, &lists[DIMS]);
    variant->types = keep_tuple(table, &lists[TYPES]);
    variant->concrete_inputs = keep_tuple(table, &lists[VALUES]);
    tl_json_free(&dims);
    tl_json_free(&types);
}

static void put_text_or_na(tl_buffer *text, const char *key, tl_text value) {
    tl_put_format(text, ", '%s': ", key);
    tl_put_python_string(text, value.data ? value : TL_TEXT("NA"));
}

static void spell_details(tl_jax_variants *table, tl_jax_variant *variant, tl_text target,
                          tl_arena *scratch) {
    tl_buffer *text = &table->text;
    tl_text metadata = tl_tag_text(variant->tags, "metadata", scratch);
    if (metadata.data) {
        tl_put_string(text, "metadata={");
        tl_put(text, metadata);
        variant->metadata = keep_text(table);
    }
    put_text_or_na(text, "custom_call_target",
                   target.data
                       ? tl_arena_format(scratch, "custom_call_target=\"%.*s\"", TL_SPELL(target))
                       : TL_ABSENT);
    tl_text operands = tl_tag_find(variant->tags, "operands");
    tl_put_string(text, ", 'operands': ");
    tl_put_python_json(text, operands.data ? operands : TL_TEXT("NA"), TL_AS_LISTS);
    put_text_or_na(text, "outputs", TL_ABSENT);
    put_text_or_na(text, "metadata", variant->metadata);
    variant->details = keep_text(table);
}

static void find_model(tl_jax_variants *table, tl_jax_variant *variant, uint32_t node) {
    if (variant->category >= TL_JAX_COMMUNICATION)
        return;
    tl_op_model *model = tl_costs_by_name(&table->report->costs, node);
    tl_text family = model->cost.family;
    bool is_product = tl_text_is(family, "GEMM");
    if (!model->cost.evaluated || (is_product && variant->category != TL_JAX_GEMM) ||
        (tl_text_is(family, "CONV") && variant->category != TL_JAX_CONVOLUTION) || !family.data)
        return;
    variant->model = model;
    if (is_product && tl_put_transposition(&table->text, variant->name))
        variant->transposition = tl_literal_cell(keep_text(table));
}

static tl_id instruction_of(tl_jax_variants *table, tl_text tags) {
    static const char *const keys[] = {"hlo_op", "hlo_module", "program_id"};
    if (!tl_tag_find(tags, keys[0]).data)
        return TL_NONE;
    for (size_t i = 0; i < TL_COUNT_OF(keys); i++)
        tl_put_tag(&table->text, keys[i], tl_tag_find(tags, keys[i]));
    return tl_intern(&table->texts, keep_text(table));
}

static const tl_jax_variant *new_variant(tl_jax_variants *table, uint32_t node) {
    const tl_trace *trace = table->report->trace;
    tl_jax_variant *variant = TL_ARENA_NEW(&table->arena, tl_jax_variant, 1);
    tl_arena scratch = {0};
    tl_text tags = variant->tags = tl_node_tags(trace, node);
    tl_text target = tl_tag_text(tags, "custom_call_target", &scratch);
    table->text.size = 0;
    variant->name = tl_node_name(trace, node);
    variant->label = tl_intern(&table->report->labels, variant->name);
    variant->instruction = instruction_of(table, tags);
    variant->input_bytes = tl_tag_double(tags, "input_bytes", 0);
    variant->path =
        tl_tag_text(tags, tl_tag_find(tags, "op_name").data ? "op_name" : "name", &table->arena);
    categorise(variant, tl_tag_text(tags, "hlo_op", &scratch),
               tl_node_at(trace, node)->gpu_class == TL_CLASS_COMM);
    spell_inputs(table, variant,
                 tl_text_has(target, "te_fused_attn_forward_ffi") ||
                     tl_text_has(target, "te_fused_attn_backward_ffi"));
    spell_details(table, variant, target, &scratch);
    find_model(table, variant, node);
    tl_arena_free(&scratch);
    return variant;
}

const tl_jax_variant *tl_jax_variant_of(tl_jax_variants *table, uint32_t node) {
    const tl_node *kernel = tl_node_at(table->report->trace, node);
    uint64_t key = tl_pair(kernel->name, kernel->tags);
    uint32_t index = tl_map_get(&table->by_name_and_tags, key);
    if (index != TL_NONE)
        return table->variants.items[index];
    tl_map_set(&table->by_name_and_tags, key, (uint32_t)table->variants.count);
    TL_PUSH(table->variants, new_variant(table, node));
    return TL_LAST(table->variants);
}

void tl_jax_variants_free(tl_jax_variants *table) {
    TL_RELEASE(table->variants);
    tl_map_free(&table->by_name_and_tags);
    tl_strings_free(&table->texts);
    tl_buffer_free(&table->text);
    tl_arena_free(&table->arena);
}
