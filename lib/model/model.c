#include "model/model.h"

#include "stream/literal.h"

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
    tl_routing_models,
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

static void set_work(tl_call *call, const char *units, const char *precision, tl_work work) {
    call->cost.work = work;
    if (precision)
        call->cost.spec = tl_arena_format(call->arena, "%s_%s", units, precision);
}

void tl_matrix_work(tl_call *call, tl_text type, double flops, double bytes) {
    bool tf32 = call->set == TL_OPS_ALL && tl_text_is(type, "float") &&
                tl_kernel_uses_tf32(call->op->kernel);
    set_work(call, "matrix", tf32 ? "tf32" : tl_type_precision(type), (tl_work){flops, bytes});
}

/* Only the matrix units have a rate for integers. */
void tl_vector_work(tl_call *call, tl_text type, double flops, double bytes) {
    const char *precision = tl_type_precision(type);
    bool integer = precision && strcmp(precision, "int8") == 0;
    set_work(call, "vector", integer ? NULL : precision, (tl_work){flops, bytes});
}

void tl_backward_work(tl_call *call, const char *category, tl_work work) {
    call->cost.has_backward = true;
    call->cost.backward = work;
    call->cost.backward_category = tl_text_of(category);
}

void tl_note(tl_call *call, const char *name, tl_cell value) {
    if (tl_cell_is_text(value))
        value.data = tl_arena_copy(call->arena, tl_cell_text(value)).data;
    TL_PUSH(call->parameters, (tl_parameter){tl_text_of(name), value});
}

static tl_cell size_cell(double size) {
    bool whole = fabs(size) < 0x1p63 && size == floor(size);
    return whole ? tl_integer_cell((int64_t)size) : tl_number_cell(size);
}

void tl_note_size(tl_call *call, const char *name, double size) {
    tl_note(call, name, size_cell(size));
}

void tl_note_flag(tl_call *call, const char *name, bool flag) {
    tl_note(call, name, tl_flag_cell(flag));
}

void tl_note_text(tl_call *call, const char *name, tl_text text) {
    tl_note(call, name, tl_text_cell(text));
}

void tl_note_literal(tl_call *call, const char *name) {
    tl_note(call, name, tl_literal_cell(tl_buffer_text(&call->literal)));
    call->literal.size = 0;
}

static void spell_item(tl_call *call, tl_cell item) {
    tl_put_python_comma(&call->literal);
    tl_put_python_cell(&call->literal, item);
}

static void spell_sizes(tl_call *call, tl_shape shape, char opening, const char *closing) {
    tl_put_python_comma(&call->literal);
    tl_put_char(&call->literal, opening);
    for (int i = 0; i < shape.rank; i++)
        spell_item(call, size_cell(shape.sizes[i]));
    tl_put_string(&call->literal, closing);
}

void tl_spell_shape(tl_call *call, tl_shape shape) {
    spell_sizes(call, shape, '(', shape.rank == 1 ? ",)" : ")");
}

void tl_note_shape(tl_call *call, const char *name, tl_shape shape) {
    tl_spell_shape(call, shape);
    tl_note_literal(call, name);
}

void tl_note_list(tl_call *call, const char *name, tl_shape numbers) {
    spell_sizes(call, numbers, '[', "]");
    tl_note_literal(call, name);
}

void tl_note_flags(tl_call *call, const char *name, tl_shape flags) {
    tl_put_char(&call->literal, '[');
    for (int i = 0; i < flags.rank; i++)
        spell_item(call, tl_flag_cell(flags.sizes[i] != 0));
    tl_put_char(&call->literal, ']');
    tl_note_literal(call, name);
}

void tl_note_strides(tl_call *call, const char *name, int argument) {
    tl_text strides = tl_strides(call, argument);
    if (!tl_text_starts(strides, "[")) {
        tl_note(call, name, TL_EMPTY);
        return;
    }
    tl_put_python_json(&call->literal, strides, TL_AS_TUPLES);
    tl_note_literal(call, name);
}

void tl_note_texts(tl_call *call, const char *name, const tl_text *texts, size_t count) {
    tl_put_char(&call->literal, '(');
    for (size_t i = 0; i < count; i++)
        spell_item(call, tl_text_cell(texts[i]));
    tl_put_string(&call->literal, count == 1 ? ",)" : ")");
    tl_note_literal(call, name);
}

void tl_note_unary(tl_call *call, int input, tl_text output_type, int output) {
    tl_note_shape(call, "op_shape", tl_shape_of(call, input));
    TL_NOTE_TYPES(call, "dtype_in_out", tl_type(call, input), output_type);
    tl_note_strides(call, "stride_input", input);
    tl_note_strides(call, "stride_output", output);
}

void tl_note_binary(tl_call *call, const tl_text types[3], const int *strided) {
    static const char *const names[] = {"stride_input1", "stride_input2", "stride_output"};
    tl_note_texts(call, "dtype_in1_in2_out", types, TL_COUNT_OF(names));
    for (size_t i = 0; i < TL_COUNT_OF(names); i++)
        tl_note_strides(call, names[i], strided ? strided[i] : TL_NO_ARGUMENT);
}

void tl_note_norm(tl_call *call, int input, tl_cell channels, bool bias, bool affine,
                  bool training) {
    tl_note_unary(call, input, TL_ABSENT, TL_NO_ARGUMENT);
    tl_note(call, "num_channels", channels);
    tl_note_flag(call, "has_bias", bias);
    tl_note_flag(call, "is_affine", affine);
    tl_note_flag(call, "is_training", training);
}
