/* The layer of the model that each GPU event belongs to: from the modules, else from the kernels
 * that repeat within a step. */
#ifndef TL_ACCOUNT_LAYERS_H
#define TL_ACCOUNT_LAYERS_H

#include "account/account.h"

/* By event: 0, 1, ... or TL_NONE. The caller frees the array. */
uint32_t *tl_layers_of(tl_account *account);

#endif
