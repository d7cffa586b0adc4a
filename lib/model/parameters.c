#include "model/parameters.h"

#include "table/literal.h"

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

void tl_spell_opening(tl_call *call, char bracket) {
    tl_put_python_comma(&call->literal);
    tl_put_char(&call->literal, bracket);
}

void tl_spell_item(tl_call *call, tl_cell item) {
    tl_put_python_comma(&call->literal);
    tl_put_python_cell(&call->literal, item);
}

void tl_spell_closing(tl_call *call, char bracket) {
    tl_put_char(&call->literal, bracket);
}

static void close_tuple(tl_call *call, size_t count) {
    tl_put_string(&call->literal, count == 1 ? ",)" : ")");
}

static void spell_sizes(tl_call *call, tl_shape shape) {
    for (int i = 0; i < shape.rank; i++)
        tl_spell_item(call, size_cell(shape.sizes[i]));
}

void tl_spell_shape(tl_call *call, tl_shape shape) {
    tl_spell_opening(call, '(');
    spell_sizes(call, shape);
    close_tuple(call, (size_t)shape.rank);
}

void tl_note_shape(tl_call *call, const char *name, tl_shape shape) {
    tl_spell_shape(call, shape);
    tl_note_literal(call, name);
}

void tl_note_list(tl_call *call, const char *name, tl_shape numbers) {
    tl_spell_opening(call, '[');
    spell_sizes(call, numbers);
    tl_spell_closing(call, ']');
    tl_note_literal(call, name);
}

void tl_note_flags(tl_call *call, const char *name, tl_shape flags) {
    tl_spell_opening(call, '[');
    for (int i = 0; i < flags.rank; i++)
        tl_spell_item(call, tl_flag_cell(flags.sizes[i] != 0));
    tl_spell_closing(call, ']');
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
    tl_spell_opening(call, '(');
    for (size_t i = 0; i < count; i++)
        tl_spell_item(call, tl_text_cell(texts[i]));
    close_tuple(call, count);
    tl_note_literal(call, name);
}

void tl_note_operand(tl_call *call, int argument) {
    tl_note_shape(call, "op_shape", tl_shape_of(call, argument));
    tl_note_text(call, "dtype", tl_type(call, argument));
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

void tl_note_transposition(tl_call *call) {
    if (tl_put_transposition(&call->literal, call->op->kernel))
        tl_note_literal(call, "transpose");
}
