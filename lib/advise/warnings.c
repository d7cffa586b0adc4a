/* Reasons to doubt the findings. */
#include "advise/forms.h"
#include "advise/words.h"

/* Above this percent of its roofline, an op's model or the GPU's figures are wrong. */
enum { MOST_EFFICIENCY = 110 };

static const tl_warning_type above_peak = {
    "above-peak", "above peak: ops pass 110% of their roofline, so the model or the arch is wrong",
    "row", "check --gpu; data that stays in a cache can do this too"};

static const tl_warning_type inferred_waits = {
    "inferred-waits", "the waits between streams are inferred, so the gains are less sure", "wait",
    TL_RECORD_WAITS};

void tl_put_advice_warnings(tl_buffer *lines, tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    tl_warning above = {&above_peak};
    TL_EACH(row, seen->rows) {
        if (tl_row_efficiency(row) > MOST_EFFICIENCY) {
            above.detail = above.count++ ? above.detail : tl_text_of(tl_spell_row(advice, row));
            above.time_ns = tl_add(above.time_ns, row->time_ns);
        }
    }
    if (above.count)
        tl_put_warning(lines, seen->trace->rank, &above);
    if (advice->causes && advice->causes->inferred)
        tl_put_warning(lines, seen->trace->rank,
                       &(tl_warning){&inferred_waits, (int64_t)advice->causes->inferred});
}
