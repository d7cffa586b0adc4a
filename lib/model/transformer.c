#include "model/transformer.h"

#include <math.h>

#include "base/file.h"
#include "base/input.h"
#include "json/value.h"

enum { LARGEST_CONFIG = 1 << 22, LARGEST_SIZE = 1 << 26 };

enum {
    PLAIN_MLP = 1 << 0,   /* two matrices, with no gate */
    WINDOW = 1 << 1,      /* it heeds sliding_window */
    LATE_WINDOW = 1 << 2, /* only from layer max_window_layers on */
    EXPERTS = 1 << 3,
    LATENT = 1 << 4,
    CHUNKS = 1 << 5, /* Llama 4's: local attention in chunks, and one shared expert */
};

typedef struct {
    const char *model_type; /* without the _text of a multimodal model's language model */
    unsigned traits;
    const char *defaults; /* those of transformers, for keys that real configs leave out */
} architecture;

#define NO_WINDOW "{\"use_sliding_window\": false"
#define ALTERNATING "{\"sliding_window_pattern\": 2"
#define MLA                                                                                        \
    "{\"q_lora_rank\": 1536, \"kv_lora_rank\": 512, \"qk_nope_head_dim\": 128, "                   \
    "\"qk_rope_head_dim\": 64, \"v_head_dim\": 128}"

/* clang-format off */
static const architecture architectures[] = {
    {"cohere"},
    {"cohere2",       WINDOW,               "{\"sliding_window\": 4096, \"sliding_window_pattern\": 4}"},
    {"deepseek_v2",   EXPERTS | LATENT,     MLA},
    {"deepseek_v3",   EXPERTS | LATENT,     MLA},
    {"gemma",         0,                    "{\"head_dim\": 256}"},
    {"gemma2",        WINDOW,               ALTERNATING ", \"sliding_window\": 4096, \"head_dim\": 256}"},
    {"gemma3",        WINDOW,               "{\"sliding_window\": 4096, \"sliding_window_pattern\": 6, \"head_dim\": 256, \"vocab_size\": 262208, \"num_attention_heads\": 8, \"num_key_value_heads\": 4}"},
    {"glm4",          0,                    "{\"head_dim\": 128}"},
    {"glm4_moe",      EXPERTS},
    {"glm4_moe_lite", EXPERTS | LATENT,     "{\"first_k_dense_replace\": 1}"},
    {"glm4v"},
    {"glm4v_moe",     EXPERTS},
    {"gpt2",          PLAIN_MLP},
    {"gpt_neox",      PLAIN_MLP},
    {"gpt_oss",       EXPERTS | WINDOW,     ALTERNATING ", \"sliding_window\": 128, \"head_dim\": 64}"},
    {"granite"},
    {"granitemoe",    EXPERTS},
    {"kimi_k2",       EXPERTS | LATENT,     MLA},
    {"llama"},
    {"llama4",        EXPERTS | CHUNKS,     "{\"attention_chunk_size\": 8192, \"sliding_window_pattern\": 4, \"n_shared_experts\": 1, \"head_dim\": 128}"},
    {"minimax_m2",    EXPERTS,              "{\"head_dim\": 128}"},
    {"ministral",     WINDOW,               "{\"sliding_window\": 4096}"},
    {"ministral3",    WINDOW,               "{\"head_dim\": 128}"},
    {"mistral",       WINDOW,               "{\"sliding_window\": 4096, \"num_key_value_heads\": 8}"},
    {"mistral4",      EXPERTS | LATENT},
    {"mixtral",       EXPERTS | WINDOW,     "{\"num_key_value_heads\": 8}"},
    {"nemotron",      PLAIN_MLP},
    {"olmo2"},
    {"olmo3",         WINDOW,               "{\"sliding_window\": 4096, \"sliding_window_pattern\": 4}"},
    {"olmoe",         EXPERTS},
    {"phi",           PLAIN_MLP},
    {"phi3",          WINDOW},
    {"phimoe",        EXPERTS | WINDOW},
    {"qwen2",         WINDOW | LATE_WINDOW, NO_WINDOW "}"},
    {"qwen2_5_vl",    WINDOW | LATE_WINDOW, NO_WINDOW "}"},
    {"qwen2_moe",     EXPERTS | WINDOW,     NO_WINDOW ", \"sliding_window_pattern\": 2}"},
    {"qwen2_vl",      WINDOW | LATE_WINDOW, NO_WINDOW "}"},
    {"qwen3",         WINDOW | LATE_WINDOW, NO_WINDOW ", \"head_dim\": 128}"},
    {"qwen3_moe",     EXPERTS | WINDOW,     NO_WINDOW "}"},
    {"qwen3_vl",      0,                    "{\"head_dim\": 128}"},
    {"qwen3_vl_moe",  EXPERTS},
    {"seed_oss",      0,                    "{\"head_dim\": 128}"},
    {"smollm3",       WINDOW,               NO_WINDOW "}"},
    {"starcoder2",    PLAIN_MLP | WINDOW},
};

/* LLaVA saves only the keys in which its language model differs from one of 7 billion weights. */
static const char llava_defaults[] = "{\"hidden_size\": 4096, \"num_hidden_layers\": 32, \"num_attention_heads\": 32, \"vocab_size\": 32000, \"intermediate_size\": 11008}";

/* In the order of TL_FORMAT_CHOICES. Weights with no spec are widened before they are multiplied. */
enum { AS_IN_CONFIG, FP32, BF16, FP16, FP8, INT8, INT4, FP4 };
static const tl_number_format formats[] = {
    [FP32] = {4, "matrix_fp32"}, [BF16] = {2, "matrix_bf16"}, [FP16] = {2, "matrix_fp16"},
    [FP8] = {1, "matrix_fp8"},   [INT8] = {1, "matrix_int8"}, [INT4] = {0.5 + 2.0 / 128},
    [FP4] = {0.5 + 1.0 / 16, "matrix_fp4"},
};
/* clang-format on */

typedef struct {
    const char *path;
    tl_json top, text; /* the second is the language model's part of the first */
    tl_json defaults, nested_defaults;
    tl_json quantisation;
    tl_error *error;
} config;

static bool is_given(tl_json value) {
    return tl_json_type_of(value) > TL_JSON_NULL;
}

static tl_text word_of(tl_json value) {
    tl_text raw = tl_json_raw(value);
    bool is_quoted = tl_json_type_of(value) == TL_JSON_STRING && tl_text_starts(raw, "\"");
    return is_quoted ? (tl_text){raw.data + 1, raw.size - 2} : raw;
}

static bool holds(tl_json value, const char *word) {
    return tl_text_is_any_case(word_of(value), word);
}

/* A null in the file overrides a default. */
static tl_json value_of(const config *file, const char *key) {
    tl_json value = tl_json_member(file->text, key);
    value = value.document ? value : tl_json_member(file->defaults, key);
    return value.document ? value : tl_json_member(file->nested_defaults, key);
}

/* For what a multimodal model may state once, for all its parts. */
static tl_json shared_value(const config *file, const char *key) {
    tl_json value = tl_json_member(file->text, key);
    return is_given(value) ? value : tl_json_member(file->top, key);
}

/* The first of the keys that is given. It must be, and be positive, if `fallback` is NaN. */
static double size_of(const config *file, const char *const *keys, double fallback) {
    for (const char *const *key = keys; *key; key++) {
        if (!is_given(value_of(file, *key)))
            continue;
        double size = tl_json_double(value_of(file, *key), NAN);
        if (size >= isnan(fallback) && size <= LARGEST_SIZE && size == floor(size))
            return size > 0 ? size : fallback;
        tl_fail(file->error, "%s: %s is %.*s, which is no size", file->path, *key,
                TL_BRIEF(tl_json_raw(value_of(file, *key))));
        return 1;
    }
    if (isnan(fallback))
        tl_fail(file->error, "%s: the key %s is missing", file->path, keys[0]);
    return isnan(fallback) ? 1 : fallback;
}

#define REQUIRED(...) size_of(file, TL_LIST(__VA_ARGS__), NAN)
#define SIZE_OR(fallback, ...) size_of(file, TL_LIST(__VA_ARGS__), fallback)

static void read_attention(const config *file, unsigned traits, tl_transformer *model) {
    model->heads = REQUIRED("num_attention_heads", "n_head");
    model->key_heads = SIZE_OR(model->heads, "num_key_value_heads");
    model->head_size = model->value_size = SIZE_OR(floor(model->hidden / model->heads), "head_dim");
    if (traits & LATENT) {
        model->query_rank = SIZE_OR(0, "q_lora_rank");
        model->cache_rank = REQUIRED("kv_lora_rank");
        model->rotary_size = REQUIRED("qk_rope_head_dim");
        model->head_size = REQUIRED("qk_nope_head_dim") + model->rotary_size;
        model->value_size = REQUIRED("v_head_dim");
    }
    if (traits & WINDOW && !holds(value_of(file, "use_sliding_window"), "false"))
        model->window = SIZE_OR(0, "sliding_window");
    model->has_chunks = traits & CHUNKS;
    if (model->has_chunks)
        model->window = SIZE_OR(0, "attention_chunk_size");
    size_t period = (size_t)SIZE_OR(0, "sliding_window_pattern", "_sliding_window_pattern");
    size_t first = traits & LATE_WINDOW ? (size_t)SIZE_OR(0, "max_window_layers") : 0;
    tl_json type = tl_json_first(value_of(file, "layer_types"));
    for (size_t i = 0; i < model->layer_count; i++, type = tl_json_next(type)) {
        bool slides = type.document ? holds(type, model->has_chunks ? "chunked_attention"
                                                                    : "sliding_attention")
                                    : i >= first && (!period || (i + 1) % period);
        if (type.document && !slides && !holds(type, "full_attention"))
            tl_fail(file->error, "%s: layers of type %.*s are not known", file->path,
                    TL_BRIEF(tl_json_raw(type)));
        model->layers[i].slides = slides && model->window > 0;
    }
}

static void read_experts(const config *file, tl_transformer *model) {
    model->experts = REQUIRED("num_experts", "num_local_experts", "n_routed_experts");
    model->experts_per_token = REQUIRED("num_experts_per_tok", "experts_per_token");
    if (model->experts_per_token > model->experts)
        tl_fail(file->error, "%s: num_experts_per_tok exceeds the number of experts", file->path);
    model->expert_inner = SIZE_OR(model->inner, "moe_intermediate_size");
    model->inner = SIZE_OR(model->inner, "intermediate_size_mlp");
    model->shared_inner = SIZE_OR(0, "shared_expert_intermediate_size");
    model->gates_shared_experts = model->shared_inner > 0;
    model->shared_inner += model->expert_inner * SIZE_OR(0, "n_shared_experts");
    size_t first = (size_t)SIZE_OR(0, "first_k_dense_replace");
    size_t period = (size_t)SIZE_OR(1, "decoder_sparse_step", "interleave_moe_layer_step");
    tl_json type = tl_json_first(value_of(file, "mlp_layer_types"));
    for (size_t i = 0; i < model->layer_count; i++, type = tl_json_next(type))
        model->layers[i].has_experts =
            type.document ? holds(type, "sparse") : i >= first && (i + 1) % period == 0;
    TL_JSON_EACH(layer, value_of(file, "mlp_only_layers"))
        if ((uint64_t)tl_json_integer(layer, -1) < model->layer_count)
            model->layers[tl_json_integer(layer, -1)].has_experts = false;
}

/* Each group of weights has a scale: of 8 bits for floats, and of 16 for integers. */
static tl_number_format grouped(tl_json scheme, const char *bits_key, bool is_float) {
    double bits = tl_json_double(tl_json_member(scheme, bits_key), 0);
    double group = tl_json_double(tl_json_member(scheme, "group_size"), 0);
    return (tl_number_format){
        bits >= 1 && bits <= 16 ? bits / 8 + (group >= 1 ? (2 - is_float) / group : 0) : 0};
}

/* Its width is 0 if the method is not known. */
static tl_number_format quantised_format(tl_json scheme) {
    tl_json method = tl_json_member(scheme, "quant_method");
    tl_json algorithm = tl_json_member(scheme, "quant_algo");
    if (holds(method, "fp8") || holds(method, "fbgemm_fp8") || holds(algorithm, "FP8"))
        return formats[FP8];
    if (holds(algorithm, "NVFP4"))
        return formats[FP4];
    if (holds(method, "mxfp4"))
        return (tl_number_format){0.5 + 1.0 / 32};
    if (holds(method, "awq") || holds(method, "gptq"))
        return grouped(scheme, "bits", false);
    if (holds(method, "bitsandbytes"))
        return formats[holds(tl_json_member(scheme, "load_in_4bit"), "true") ? INT4 : INT8];
    tl_json groups = tl_json_member(scheme, "config_groups");
    if (tl_json_size(groups) != 1)
        return (tl_number_format){0};
    tl_json weights = tl_json_member(tl_json_first(groups), "weights");
    bool is_float = holds(tl_json_member(weights, "type"), "float");
    tl_number_format format = grouped(weights, "num_bits", is_float);
    if (is_given(tl_json_member(tl_json_first(groups), "input_activations")))
        format.spec = formats[!is_float ? INT8 : format.width < 1 ? FP4 : FP8].spec;
    return format;
}

static bool spares_attention(tl_json scheme) {
    static const char *const whole[] = {"*self_attn\"", "*self_attn?\"", "*self_attn.?\"",
                                        "*q_proj\"", NULL};
    for (const char *const *key =
             TL_LIST("modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules");
         *key; key++)
        TL_JSON_EACH(module, tl_json_member(scheme, *key))
            if (tl_fits_any(tl_json_raw(module), whole, tl_text_matches))
                return true;
    return false;
}

static void read_formats(const config *file, int weight_type, int cache_type,
                         tl_transformer *model) {
    /* Engines and mixed precision run a model that was saved as float in 16 bits. */
    bool is_half = holds(shared_value(file, "dtype"), "float16") ||
                   holds(shared_value(file, "torch_dtype"), "float16");
    bool is_plain = weight_type >= FP32 && weight_type <= FP16;
    model->activations = formats[is_plain ? weight_type : is_half ? FP16 : BF16];
    tl_json scheme = file->quantisation;
    tl_number_format weights = weight_type        ? formats[weight_type]
                               : is_given(scheme) ? quantised_format(scheme)
                                                  : model->activations;
    tl_json algorithm = tl_json_member(scheme, "quant_algo");
    if (weights.width == 0)
        tl_fail(file->error, "%s: the quantisation %.*s is not known; give --weight-type",
                file->path,
                TL_BRIEF(tl_json_raw(
                    is_given(algorithm) ? algorithm : tl_json_member(scheme, "quant_method"))));
    if (!weights.spec)
        weights.spec = model->activations.spec;
    model->mlp_weights = weights;
    model->attention_weights = spares_attention(scheme) ? model->activations : weights;
    bool has_narrow_cache = is_given(tl_json_member(scheme, "kv_cache_scheme")) ||
                            is_given(tl_json_member(scheme, "kv_cache_quant_algo"));
    model->cache_width = cache_type         ? formats[cache_type].width
                         : has_narrow_cache ? 1
                                            : model->activations.width;
}

static const architecture *find_architecture(const config *file) {
    tl_json type = tl_json_member(file->text, "model_type");
    for (size_t i = 0; i < TL_COUNT_OF(architectures); i++)
        if (tl_text_is_any_case(tl_text_without(word_of(type), "_text"),
                                architectures[i].model_type))
            return &architectures[i];
    tl_buffer known = {0};
    for (size_t i = 0; i < TL_COUNT_OF(architectures); i++)
        tl_put_format(&known, "%s%s", i ? ", " : "", architectures[i].model_type);
    if (is_given(type))
        tl_fail(file->error,
                "%s: the architecture %.*s is not known; give --model-flops, or one of %s",
                file->path, TL_BRIEF(tl_json_raw(type)), tl_buffer_string(&known));
    else
        tl_fail(file->error,
                "%s: this is no Hugging Face config.json, which is a JSON object with a model_type",
                file->path);
    tl_buffer_free(&known);
    return NULL;
}

static void read_sizes(const config *file, unsigned traits, tl_transformer *model) {
    model->layer_count = (size_t)REQUIRED("num_hidden_layers", "n_layer");
    if (model->layer_count > TL_MOST_LAYERS) {
        tl_fail(file->error, "%s: more than %d layers", file->path, TL_MOST_LAYERS);
        return;
    }
    model->hidden = REQUIRED("hidden_size", "n_embd");
    model->vocabulary = REQUIRED("vocab_size");
    model->inner =
        SIZE_OR(traits & PLAIN_MLP ? 4 * model->hidden : NAN, "intermediate_size", "n_inner");
    model->mlp_matrices = traits & PLAIN_MLP ? 2 : 3;
    read_attention(file, traits, model);
    if (traits & EXPERTS)
        read_experts(file, model);
}

static tl_json language_model(tl_json top) {
    for (const char *const *key = TL_LIST("text_config", "llm_config", "language_config"); *key;
         key++)
        if (is_given(tl_json_member(top, *key)))
            return tl_json_member(top, *key);
    return top;
}

/* NVIDIA's checkpoints may state it only in a file beside config.json. */
static tl_json find_quantisation(const config *file, tl_buffer *content,
                                 tl_json_document *document) {
    tl_json scheme = shared_value(file, "quantization_config");
    tl_text path = tl_text_of(file->path);
    if (is_given(scheme) || !tl_text_is(tl_base_name(path), "config.json"))
        return scheme;
    tl_buffer name = {0};
    tl_put_format(&name, "%.*shf_quant_config.json",
                  TL_SPELL(tl_text_without(path, "config.json")));
    const char *beside = tl_buffer_string(&name);
    if (tl_is_file(beside) && tl_read_file(beside, LARGEST_CONFIG, content, file->error)) {
        scheme = tl_json_member(tl_json_parse(document, tl_buffer_text(content)), "quantization");
        if (!is_given(scheme))
            tl_fail(file->error, "%s: the key quantization is missing", beside);
    }
    tl_buffer_free(&name);
    return scheme;
}

static void read_config(config file, int weight_type, int cache_type, tl_transformer *model) {
    const architecture *kind = find_architecture(&file);
    if (!kind)
        return;
    tl_buffer content = {0};
    tl_json_document documents[3] = {0};
    file.defaults = tl_json_parse(&documents[0], tl_text_of(kind->defaults));
    if (tl_text_starts(word_of(tl_json_member(file.top, "model_type")), "llava") &&
        tl_fits_any(tl_text_of(kind->model_type), TL_LIST("llama", "mistral"), tl_text_is))
        file.nested_defaults = tl_json_parse(&documents[1], tl_text_of(llava_defaults));
    file.quantisation = find_quantisation(&file, &content, &documents[2]);
    read_sizes(&file, kind->traits, model);
    read_formats(&file, weight_type, cache_type, model);
    for (size_t i = 0; i < TL_COUNT_OF(documents); i++)
        tl_json_free(&documents[i]);
    tl_buffer_free(&content);
}

bool tl_read_transformer(const char *path, int weight_type, int cache_type, tl_transformer *model,
                         tl_error *error) {
    tl_buffer name = {0};
    tl_buffer content = {0};
    tl_json_document document = {0};
    tl_put_format(&name, "%s%s", path, tl_is_folder(path) ? "/config.json" : "");
    config file = {tl_buffer_string(&name), .error = error};
    *model = (tl_transformer){0};
    if (tl_read_file(file.path, LARGEST_CONFIG, &content, error)) {
        file.top = tl_json_parse(&document, tl_buffer_text(&content));
        file.text = language_model(file.top);
        read_config(file, weight_type, cache_type, model);
    }
    tl_json_free(&document);
    tl_buffer_free(&content);
    tl_buffer_free(&name);
    return !error->failed;
}
