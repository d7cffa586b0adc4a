/* What a user says of the job, where its trace has no shapes to say it. */
#ifndef TL_MODEL_WORKLOAD_H
#define TL_MODEL_WORKLOAD_H

#include "base/options.h"
#include "model/transformer.h"

/* What is not given is 0. */
typedef struct {
    const char *config;
    const char *tokens; /* a text, since the layout jax-stages reads a range from it */
    int64_t length, tensor_parallel, expert_parallel;
    int weight_type, cache_type;
    double flops;
} tl_workload_settings;

/* Rows for a table of options whose settings hold these at `offset`. */
/* clang-format off */
#define TL_WORKLOAD_AT(offset, member) ((offset) + offsetof(tl_workload_settings, member))
#define TL_WORKLOAD_OPTIONS(offset)                                                                \
    {"model-config", 0, TL_OPTION_STRING, TL_WORKLOAD_AT(offset, config), "FILE",                  \
     "take FLOPs and bytes from this Hugging Face config.json"},                                   \
    {"tokens", 0, TL_OPTION_STRING, TL_WORKLOAD_AT(offset, tokens), "N",                           \
     "with that, for training: the tokens that pass through a GPU in a step"},                     \
    {"length", 0, TL_OPTION_COUNT, TL_WORKLOAD_AT(offset, length), "N",                            \
     "the tokens of a sequence, where no step label gives them"},                                  \
    {"tp", 0, TL_OPTION_COUNT, TL_WORKLOAD_AT(offset, tensor_parallel), "N",                       \
     "the GPUs that share each matrix"},                                                           \
    {"ep", 0, TL_OPTION_COUNT, TL_WORKLOAD_AT(offset, expert_parallel), "N",                       \
     "the GPUs that the experts are dealt out to"},                                                \
    {"weight-type", 0, TL_OPTION_CHOICE, TL_WORKLOAD_AT(offset, weight_type), TL_FORMAT_CHOICES,   \
     "the type of the weights"},                                                                   \
    {"kv-type", 0, TL_OPTION_CHOICE, TL_WORKLOAD_AT(offset, cache_type), TL_FORMAT_CHOICES,        \
     "the type of the KV cache"}
/* clang-format on */

extern const tl_option tl_workload_options[];

typedef struct {
    bool has_model;
    tl_transformer model;
    double tensor_parallel, expert_parallel; /* at least 1 */
    bool states_parallelism;
    double tokens, length, flops; /* 0 if not given */
} tl_stated_workload;

bool tl_workload_read(tl_stated_workload *workload, const tl_workload_settings *settings,
                      tl_error *error);

#endif
