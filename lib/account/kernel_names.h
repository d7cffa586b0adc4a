/* What a kernel's name says of its work. */
#ifndef TL_ACCOUNT_KERNEL_NAMES_H
#define TL_ACCOUNT_KERNEL_NAMES_H

#include "account/words.h"
#include "account/work.h"

/* The table, ready for lookups. The holder frees it. */
typedef struct {
    tl_matcher matcher;
} tl_kernel_names;

typedef struct {
    tl_work work;
    const char *rule; /* the pattern that matched; NULL, with TL_WORK_OTHER, if none did */
} tl_kernel_work;

tl_kernel_names tl_kernel_names_new(void);
void tl_kernel_names_free(tl_kernel_names *names);

tl_kernel_work tl_work_of_kernel(const tl_kernel_names *names, tl_text name);

/* Of a kernel that communicates: whether it is NCCL's, RCCL's or vLLM's first custom one. */
bool tl_is_of_collective_library(tl_text name);

/* What a name shows of how a kernel does its work. */
typedef enum {
    TL_PLAIN_FP32_KERNEL, /* multiplies matrices in full fp32 */
    TL_LAYOUT_KERNEL,     /* only changes a tensor's layout */
    TL_SOFTMAX_KERNEL,
    TL_FUSED_OPTIMIZER_KERNEL,
    TL_GENERATED_KERNEL, /* a compiler has fused it */
    TL_EAGER_KERNEL,     /* one of PyTorch's own, which its compiler would fuse */
    TL_WHOLE_GRAPH,      /* one span for all the kernels of a graph */
} tl_kernel_trait;

bool tl_kernel_is(tl_text name, tl_kernel_trait trait);

/* For programs that see events one by one, with no tree above them. It remembers each name. All
 * zeros is a new one; the holder frees it. */
typedef struct {
    tl_kernel_names table;
    tl_strings names;
    TL_VECTOR(uint8_t) works;
} tl_known_kernels;

tl_work tl_known_work(tl_known_kernels *known, tl_text name);
void tl_known_kernels_free(tl_known_kernels *known);

#endif
