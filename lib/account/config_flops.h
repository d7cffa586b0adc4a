/* The FLOPs and bytes of GPU events, from the model of --model-config. */
#ifndef TL_ACCOUNT_CONFIG_FLOPS_H
#define TL_ACCOUNT_CONFIG_FLOPS_H

#include "account/flops.h"

/* Replaces the figures of the GEMM, attention and MoE events of each step that has a pass. Those of
 * one kind share its work in proportion to their time: layer by layer, if the trace shows the
 * model's layers. */
void tl_apply_config(tl_account *account, tl_costs *costs, tl_event_cost *by_event);

#endif
