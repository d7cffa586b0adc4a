/* Models: static rows of data over one function per family, and the work that it reports. */
#ifndef TL_MODEL_MODEL_H
#define TL_MODEL_MODEL_H

#include "model/parameters.h"

typedef struct {
    const char *name;
    const char *category;
    const char *family; /* NULL for no sheet of its own */
    void (*evaluate)(tl_call *call, const void *recipe);
    const void *recipe; /* what the function needs to know of this model, such as positions */
} tl_model;

/* A row whose recipe is a `type` with these members. */
/* clang-format off */
#define TL_MODEL(name, category, family, evaluate, type, ...) \
    {name, category, family, evaluate, &(const type){__VA_ARGS__}}
/* clang-format on */

/* Each table ends with a row of zeros, and so does the list of them. */
extern const tl_model tl_gemm_models[], tl_grouped_gemm_models[], tl_convolution_models[],
    tl_attention_models[], tl_elementwise_models[], tl_pointwise_models[], tl_reduce_models[],
    tl_norm_models[], tl_softmax_models[], tl_loss_models[], tl_pool_models[], tl_index_models[],
    tl_tensor_list_models[], tl_layer_models[], tl_triton_models[], tl_paged_attention_models[],
    tl_expert_models[], tl_linear_models[], tl_rms_norm_models[], tl_activation_models[],
    tl_quantisation_models[], tl_rotary_models[], tl_routing_models[], tl_collective_models[],
    tl_hyper_connection_models[];
extern const tl_model *const tl_model_tables[];

/* NULL if there is none. */
const tl_model *tl_model_named(tl_text name);

/* The model that a user means by the name of a model, an op or a family; or NULL. */
const tl_model *tl_model_for(tl_text name);

/* The work of a call, and the units that do it: those for the precision of `type`. */
void tl_matrix_work(tl_call *call, tl_text type, double flops, double bytes);
void tl_vector_work(tl_call *call, tl_text type, double flops, double bytes);

/* The work of the autograd node of a forward op. `category` may be NULL. */
void tl_backward_work(tl_call *call, const char *category, tl_flops_bytes work);

#endif
