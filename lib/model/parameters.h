/* The parameters that a model notes of a call, which become the columns of its sheet in the order
 * in which they are noted. Their texts are copied into the cost's arena. */
#ifndef TL_MODEL_PARAMETERS_H
#define TL_MODEL_PARAMETERS_H

#include "model/call.h"

/* NaN and absent texts give None. */
void tl_note(tl_call *call, const char *name, tl_cell value);
void tl_note_size(tl_call *call, const char *name, double size);
void tl_note_flag(tl_call *call, const char *name, bool flag);
void tl_note_text(tl_call *call, const char *name, tl_text text);
void tl_note_shape(tl_call *call, const char *name, tl_shape shape);
void tl_note_list(tl_call *call, const char *name, tl_shape numbers);
void tl_note_flags(tl_call *call, const char *name, tl_shape flags);
void tl_note_strides(tl_call *call, const char *name, int argument);
void tl_note_texts(tl_call *call, const char *name, const tl_text *texts, size_t count);
#define TL_NOTE_TYPES(call, name, ...)                                                             \
    tl_note_texts(call, name, (tl_text[]){__VA_ARGS__},                                            \
                  sizeof((tl_text[]){__VA_ARGS__}) / sizeof(tl_text))

/* For any other literal: spell its brackets and items in order, then note it. */
void tl_spell_opening(tl_call *call, char bracket);
void tl_spell_item(tl_call *call, tl_cell item);
void tl_spell_shape(tl_call *call, tl_shape shape);
void tl_spell_closing(tl_call *call, char bracket);
void tl_note_literal(tl_call *call, const char *name);

/* The parameters that several families share. An argument may be TL_NO_ARGUMENT. */
void tl_note_operand(tl_call *call, int argument); /* its shape and its type */
void tl_note_unary(tl_call *call, int input, tl_text output_type, int output);
/* Of two inputs and an output: their types, and the positions of their strides or NULL. */
void tl_note_binary(tl_call *call, const tl_text types[3], const int *strided);
void tl_note_norm(tl_call *call, int input, tl_cell channels, bool bias, bool affine,
                  bool training);
void tl_note_transposition(tl_call *call); /* if its kernel's name tells it */

#endif
