/* A decoder-only transformer, as its Hugging Face config.json describes it. */
#ifndef TL_MODEL_TRANSFORMER_H
#define TL_MODEL_TRANSFORMER_H

#include <stddef.h>

#include "base/error.h"

enum { TL_MOST_LAYERS = 1024 };

/* How some tensors are stored, and how they are multiplied. */
typedef struct {
    double width; /* bytes per element, with its share of any scales */
    const char *spec;
} tl_number_format;

/* A size is 0 where the model has no such part. */
typedef struct {
    size_t layer_count;
    struct {
        bool slides, has_experts;
    } layers[TL_MOST_LAYERS];
    double hidden, vocabulary;
    double heads, key_heads, head_size, value_size, window;
    double query_rank, cache_rank, rotary_size; /* of latent attention */
    double inner, mlp_matrices;
    double experts, experts_per_token, expert_inner, shared_inner;
    bool gates_shared_experts;
    bool has_chunks; /* a window does not slide: a query sees the start of its own chunk */
    tl_number_format activations, attention_weights, mlp_weights;
    double cache_width;
} tl_transformer;

/* The words of --weight-type and --kv-type. The first leaves it to the config. */
#define TL_FORMAT_CHOICES "config|fp32|bf16|fp16|fp8|int8|int4|fp4"

/* `path` may be the folder of config.json. The types are places in TL_FORMAT_CHOICES. */
bool tl_read_transformer(const char *path, int weight_type, int cache_type, tl_transformer *model,
                         tl_error *error);

#endif
