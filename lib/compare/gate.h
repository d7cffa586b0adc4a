/* The regression gate: rules such as GEMM=5%, each a limit on how much some time may grow. It never
 * passes what it cannot judge. */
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

/* A failure if a report lacks some of its run's work, or the steps are not known. */
bool tl_check_comparable(const tl_saved_reports *reports, const tl_figures *figures,
                         tl_error *error);

/* All zeros is a pass. The holder frees the lines. */
typedef struct {
    tl_buffer lines; /* one for each variant and rule */
    size_t breaches;
    tl_error refusal; /* why it cannot judge; never together with a breach */
} tl_verdict;

tl_verdict tl_gate_check(const tl_gate_rules *rules, const tl_saved_reports *reports,
                         const tl_figures *figures);

#endif
