#include "model/model.h"

const tl_model *const tl_model_tables[] = {
    tl_gemm_models,
    tl_grouped_gemm_models,
    tl_convolution_models,
    tl_attention_models,
    tl_elementwise_models,
    tl_pointwise_models,
    tl_reduce_models,
    tl_norm_models,
    tl_softmax_models,
    tl_loss_models,
    tl_pool_models,
    tl_index_models,
    tl_tensor_list_models,
    tl_layer_models,
    tl_triton_models,
    tl_paged_attention_models,
    tl_expert_models,
    tl_linear_models,
    tl_rms_norm_models,
    tl_activation_models,
    tl_quantisation_models,
    tl_rotary_models,
    tl_routing_models,
    tl_collective_models,
    tl_hyper_connection_models,
    NULL,
};

const tl_model *tl_model_named(tl_text name) {
    for (const tl_model *const *table = tl_model_tables; *table; table++)
        for (const tl_model *model = *table; model->name; model++)
            if (tl_text_is(name, model->name))
                return model;
    return NULL;
}
