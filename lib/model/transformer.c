#include "model/transformer.h"

#include <math.h>
#include <sys/stat.h>

#include "base/input.h"
#include "json/value.h"

enum { LARGEST_CONFIG = 1 << 22, LARGEST_SIZE = 1 << 26 };

enum {
    PLAIN_MLP = 1 << 0,   /* two matrices, with no gate */
    WINDOW = 1 << 1,      /* it heeds sliding_window */
    LATE_WINDOW = 1 << 2, /* only from layer max_window_layers on */
    EXPERTS = 1 << 3,
    LATENT = 1 << 4,
};

typedef struct {
    const char *model_type;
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
    {"cohere2",     WINDOW,               "{\"sliding_window\": 4096, \"sliding_window_pattern\": 4}"},
    {"deepseek_v2", EXPERTS | LATENT,     MLA},
    {"deepseek_v3", EXPERTS | LATENT,     MLA},
    {"gemma",       0,                    "{\"head_dim\": 256}"},
    {"gemma2",      WINDOW,               ALTERNATING ", \"sliding_window\": 4096, \"head_dim\": 256}"},
    {"gemma3_text", WINDOW,               "{\"sliding_window\": 4096, \"sliding_window_pattern\": 6, \"head_dim\": 256, \"vocab_size\": 262208, \"num_attention_heads\": 8, \"num_key_value_heads\": 4}"},
    {"glm4_moe",    EXPERTS},
    {"gpt2",        PLAIN_MLP},
    {"gpt_neox",    PLAIN_MLP},
    {"gpt_oss",     EXPERTS | WINDOW,     ALTERNATING ", \"sliding_window\": 128, \"head_dim\": 64}"},
    {"granite"},
    {"kimi_k2",     EXPERTS | LATENT,     MLA},
    {"llama"},
    {"mistral",     WINDOW,               "{\"sliding_window\": 4096, \"num_key_value_heads\": 8}"},
    {"mixtral",     EXPERTS | WINDOW,     "{\"num_key_value_heads\": 8}"},
    {"olmo2"},
    {"olmoe",       EXPERTS},
    {"phi3",        WINDOW},
    {"qwen2",       WINDOW | LATE_WINDOW, NO_WINDOW "}"},
    {"qwen2_moe",   EXPERTS | WINDOW,     NO_WINDOW ", \"sliding_window_pattern\": 2}"},
    {"qwen3",       WINDOW | LATE_WINDOW, NO_WINDOW ", \"head_dim\": 128}"},
    {"qwen3_moe",   EXPERTS | WINDOW,     NO_WINDOW "}"},
    {"smollm3",     WINDOW,               NO_WINDOW "}"},
    {"starcoder2",  PLAIN_MLP | WINDOW},
};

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
    tl_json top, text, defaults; /* the second is the language model's part of the first */
    tl_error *error;
} config;

static bool is_given(tl_json value) {
    return tl_json_type_of(value) > TL_JSON_NULL;
}

static bool holds(tl_json value, const char *word) {
    tl_text raw = tl_json_raw(value);
    if (tl_json_type_of(value) == TL_JSON_STRING && tl_text_starts(raw, "\""))
        raw = (tl_text){raw.data + 1, raw.size - 2};
    return tl_text_is_any_case(raw, word);
}

/* A null in the file overrides a default. */
static tl_json value_of(const config *file, const char *key) {
    tl_json value = tl_json_member(file->text, key);
    return value.document ? value : tl_json_member(file->defaults, key);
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
    size_t period = (size_t)SIZE_OR(0, "sliding_window_pattern", "_sliding_window_pattern");
    size_t first = traits & LATE_WINDOW ? (size_t)SIZE_OR(0, "max_window_layers") : 0;
    tl_json type = tl_json_first(value_of(file, "layer_types"));
    for (size_t i = 0; i < model->layer_count; i++, type = tl_json_next(type)) {
        bool slides = type.document ? holds(type, "sliding_attention")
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
    model->shared_inner = SIZE_OR(0, "shared_expert_intermediate_size");
    model->gates_shared_experts = model->shared_inner > 0;
    model->shared_inner += model->expert_inner * SIZE_OR(0, "n_shared_experts");
    size_t first = (size_t)SIZE_OR(0, "first_k_dense_replace");
    size_t period = (size_t)SIZE_OR(1, "decoder_sparse_step");
    for (size_t i = first; i < model->layer_count; i++)
        model->layers[i].has_experts = (i + 1) % period == 0;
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
    tl_json scheme = shared_value(file, "quantization_config");
    tl_number_format weights = weight_type        ? formats[weight_type]
                               : is_given(scheme) ? quantised_format(scheme)
                                                  : model->activations;
    if (weights.width == 0)
        tl_fail(file->error, "%s: the quantisation %.*s is not known; give --weight-type",
                file->path, TL_BRIEF(tl_json_raw(tl_json_member(scheme, "quant_method"))));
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
        if (holds(type, architectures[i].model_type))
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

bool tl_read_transformer(const char *path, int weight_type, int cache_type, tl_transformer *model,
                         tl_error *error) {
    tl_buffer name = {0};
    tl_buffer content = {0};
    tl_json_document document = {0};
    tl_json_document defaults = {0};
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    tl_put_format(&name, "%s%s", path, is_folder ? "/config.json" : "");
    config file = {tl_buffer_string(&name), .error = error};
    *model = (tl_transformer){0};
    if (tl_read_file(file.path, LARGEST_CONFIG, &content, error)) {
        file.top = tl_json_parse(&document, tl_buffer_text(&content));
        tl_json inner = tl_json_member(file.top, "text_config");
        file.text = is_given(inner) ? inner : file.top;
        const architecture *kind = find_architecture(&file);
        if (kind) {
            file.defaults = tl_json_parse(&defaults, tl_text_of(kind->defaults));
            read_sizes(&file, kind->traits, model);
            read_formats(&file, weight_type, cache_type, model);
        }
    }
    tl_json_free(&defaults);
    tl_json_free(&document);
    tl_buffer_free(&content);
    tl_buffer_free(&name);
    return !error->failed;
}
