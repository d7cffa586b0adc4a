/* Models: rows of data over one function per family, and what such a function reports.
 * Parameters appear in the order in which they are noted. Their texts are copied. */
#ifndef TL_MODEL_MODEL_H
#define TL_MODEL_MODEL_H

#include "model/call.h"

typedef struct {
    const char *name;
    const char *category;
    const char *family; /* NULL for no sheet of its own */
    void (*evaluate)(tl_call *call, const void *recipe);
    const void *recipe; /* what the function needs to know of this model, such as positions */
} tl_model;

/* Each table ends with a row of zeros, and so does the list of them. */
extern const tl_model tl_gemm_models[], tl_grouped_gemm_models[], tl_convolution_models[],
    tl_attention_models[], tl_elementwise_models[], tl_pointwise_models[], tl_reduce_models[],
    tl_norm_models[], tl_softmax_models[], tl_pool_models[], tl_index_models[],
    tl_tensor_list_models[], tl_layer_models[], tl_triton_models[], tl_paged_attention_models[],
    tl_expert_models[], tl_linear_models[], tl_rms_norm_models[], tl_activation_models[],
    tl_routing_models[], tl_hyper_connection_models[];
extern const tl_model *const tl_model_tables[];

/* NULL if there is none. */
const tl_model *tl_model_named(tl_text name);

/* The model that a user means by the name of a model, an op or a family; or NULL. */
const tl_model *tl_model_for(tl_text name);

/* The work of a call, and the units that do it: those for the precision of `type`. */
void tl_matrix_work(tl_call *call, tl_text type, double flops, double bytes);
void tl_vector_work(tl_call *call, tl_text type, double flops, double bytes);

/* The work of the autograd node of a forward op. `category` may be NULL. */
void tl_backward_work(tl_call *call, const char *category, tl_work work);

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

/* For any other literal: spell it in `call->literal`, then note it. */
void tl_spell_shape(tl_call *call, tl_shape shape);
void tl_note_literal(tl_call *call, const char *name);

/* The parameters that several families share. An argument may be TL_NO_ARGUMENT. */
void tl_note_unary(tl_call *call, int input, tl_text output_type, int output);
/* Of two inputs and an output: their types, and the positions of their strides or NULL. */
void tl_note_binary(tl_call *call, const tl_text types[3], const int *strided);
void tl_note_norm(tl_call *call, int input, tl_cell channels, bool bias, bool affine,
                  bool training);
void tl_note_transpose(tl_call *call);

/* Whether a kernel's name shows that it multiplies floats as TF32. */
bool tl_kernel_uses_tf32(tl_text kernel);

#endif
