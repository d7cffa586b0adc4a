/* How a model reports the work of a call. */
#include "model/model.h"

static void set_work(tl_call *call, const char *units, const char *precision, tl_flops_bytes work) {
    call->cost.work = work;
    if (precision)
        call->cost.spec = tl_arena_format(call->arena, "%s_%s", units, precision);
}

void tl_matrix_work(tl_call *call, tl_text type, double flops, double bytes) {
    bool is_float = call->set == TL_OPS_ALL && tl_text_is(type, "float");
    bool tf32 = is_float && tl_kernel_uses_tf32(call->op->kernel);
    /* Where the kernel does not say, only the higher rate is a roof. */
    if (is_float && !tf32 && tl_kernel_may_use_tf32(call->op->first_kernel))
        tf32 = call->cost.inferred = true;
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
