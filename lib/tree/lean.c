#include "formats/vendor.h"
#include "tree/forest.h"
#include "tree/names.h"

enum { UNJUDGED, MATTERS, IS_BOOKKEEPING };

/* The GPU may wait for anything that takes this long. */
enum { NOTABLE_NS = 100000 };

static bool is_query(tl_text call) {
    return !tl_is_ordering_call(call) && tl_memory_call_of(call) == TL_NO_MEMORY_CALL;
}

static bool is_bookkeeping(const tl_forest *forest, const tl_tree_record *record,
                           uint8_t *verdicts) {
    /* An outermost event says what the host did, and one with a number may be a forward op. */
    bool is_op = record->kind == TL_KIND_OP && record->link == TL_MISSING;
    if ((!is_op && record->kind != TL_KIND_API) || record->parent >= TL_ROOT ||
        record->dur_ns >= NOTABLE_NS || tl_record_at(forest, record->parent)->kind == TL_KIND_FRAME)
        return false;
    uint8_t *verdict = &verdicts[2 * (size_t)record->name + is_op];
    if (*verdict == UNJUDGED) {
        tl_text name = tl_string(&forest->names, record->name);
        *verdict = (is_op ? tl_is_bookkeeping_op(name) : is_query(name)) ? IS_BOOKKEEPING : MATTERS;
    }
    return *verdict == IS_BOOKKEEPING;
}

void tl_forest_trim(tl_forest *forest) {
    uint8_t *verdicts = TL_NEW(uint8_t, 2 * tl_strings_count(&forest->names));
    size_t next_kept = SIZE_MAX;
    /* One call always stays, since a trace with none counts its unlinked events. */
    bool has_call = false;
    for (uint32_t place = (uint32_t)forest->records.count; place-- > 0;) {
        tl_tree_record *record = tl_record_in_order(forest, place);
        bool is_call = record->kind == TL_KIND_API;
        if (next_kept > forest->last[place] && (has_call || !is_call) &&
            is_bookkeeping(forest, record, verdicts))
            record->flags |= TL_RECORD_TRIMMED;
        else
            next_kept = place;
        has_call |= is_call;
    }
    tl_free(verdicts);
}
