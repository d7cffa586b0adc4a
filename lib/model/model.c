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

static void set_work(tl_call *call, const char *units, const char *precision, tl_flops_bytes work) {
    call->cost.work = work;
    if (precision)
        call->cost.spec = tl_arena_format(call->arena, "%s_%s", units, precision);
}

void tl_matrix_work(tl_call *call, tl_text type, double flops, double bytes) {
    bool tf32 = call->set == TL_OPS_ALL && tl_text_is(type, "float") &&
                tl_kernel_uses_tf32(call->op->kernel);
    set_work(call, "matrix", tf32 ? "tf32" : tl_type_precision(type),
             (tl_flops_bytes){flops, bytes});
}

/* Only the matrix units have a rate for integers. */
void tl_vector_work(tl_call *call, tl_text type, double flops, double bytes) {
    const char *precision = tl_type_precision(type);
    bool integer = precision && strcmp(precision, "int8") == 0;
    set_work(call, "vector", integer ? NULL : precision, (tl_flops_bytes){flops, bytes});
}

void tl_backward_work(tl_call *call, const char *category, tl_flops_bytes work) {
    call->cost.has_backward = true;
    call->cost.backward = work;
    call->cost.backward_category = tl_text_of(category);
}
