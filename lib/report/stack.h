/* Call stacks as the sheets show them. */
#ifndef TL_REPORT_STACK_H
#define TL_REPORT_STACK_H

#include "report/report.h"
#include "report/slots.h"

/* The chain of frames and ops down to each slot's kernel, whose slots number the instances of
 * `list`: what all chains share, then a nested list for each distinct remainder. */
void tl_put_call_stack(tl_buffer *buffer, const tl_instances *list, tl_row_slots slots);

/* The frame of user code that such a stack shows for the op of this name; or "Not found". */
void tl_put_entry_point(tl_buffer *buffer, const tl_instances *list, tl_row_slots slots,
                        tl_text op_name);

/* A list of a node's name and the nn.Module frames above it, innermost first. */
void tl_put_module_stack(tl_buffer *buffer, tl_report *report, uint32_t node);

#endif
