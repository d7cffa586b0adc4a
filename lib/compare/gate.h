/* The regression gate: rules such as GEMM=5%, each a limit on how much some time may grow. */
#ifndef TL_COMPARE_GATE_H
#define TL_COMPARE_GATE_H

#include "compare/figures.h"

/* Its texts lie in the words that it was parsed from. */
typedef struct {
    tl_text name, limit;
    double percent, time_ns; /* one of them is 0 */
} tl_gate_rule;

typedef TL_VECTOR(tl_gate_rule) tl_gate_rules;

/* The caller releases the rules either way. */
bool tl_gate_parse(tl_words words, tl_gate_rules *rules, tl_error *error);

/* Appends a line for each variant and rule, and counts those that are breached. `figures` has an
 * item for each report. A rule that names something which a report lacks is a failure. */
bool tl_gate_check(const tl_gate_rules *rules, const tl_saved_reports *reports,
                   const tl_report_figures *figures, tl_buffer *lines, size_t *breaches,
                   tl_error *error);

#endif
