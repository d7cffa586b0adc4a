#include "tree/heading.h"

/* The faults that show again in what tl-tree writes. Lines may have been cut since an earlier
 * tl-tree found one, so its warning is not believed. The others were mended, and so stand. */
static const tl_fault lasting_faults[] = {TL_FAULT_NO_GPU,    TL_FAULT_UNLINKED,  TL_FAULT_CROSSING,
                                          TL_FAULT_NO_SHAPES, TL_FAULT_LOST_WORK, TL_FAULT_CAPTURE,
                                          TL_FAULT_GRAPHS};

/* The fault of a warning that this run of tl-tree judges afresh; else TL_FAULT_COUNT. */
static tl_fault superseded(const tl_fact *fact, const tl_forest *forest) {
    tl_fault what = 0;
    while (what < TL_FAULT_COUNT && !tl_fact_is_fault(fact, what))
        what++;
    bool is_judged = what < TL_FAULT_COUNT && forest->faults.warnings[what].type;
    for (size_t i = 0; i < TL_COUNT_OF(lasting_faults); i++)
        is_judged |= what == lasting_faults[i];
    return is_judged ? what : TL_FAULT_COUNT;
}

/* Of the process that has most. */
static int64_t count_steps(const tl_forest *forest) {
    int64_t most = 0;
    int64_t count = 0;
    TL_EACH(step, forest->steps) {
        count = step > forest->steps.items && step[-1].process == step->process ? count + 1 : 1;
        most = TL_MAX(most, count);
    }
    return most;
}

/* When the source starts, and its steps; but nothing that its facts say already. */
static void put_outline(tl_buffer *buffer, const tl_linker *linker, const tl_forest *forest) {
    const tl_facts *facts = &linker->facts;
    int64_t start_ns = tl_forest_start_ns(forest);
    int64_t steps = count_steps(forest);
    const char *source = tl_step_source_name(forest->step_source);
    size_t start = buffer->size;
    tl_put_fact(buffer, TL_FACT_META, forest->rank);
    size_t bare = buffer->size;
    if (start_ns != TL_MISSING && !tl_facts_meta(facts, "start").data)
        tl_put_tag_time(buffer, "start", start_ns);
    if (steps && steps != tl_value_integer(tl_facts_meta(facts, "steps"), 0))
        tl_put_tag_integer(buffer, "steps", steps);
    if (!tl_text_is(tl_facts_meta(facts, "steps_from"), source))
        tl_put_tag(buffer, "steps_from", tl_text_of(source));
    if (linker->step_marker)
        tl_put_tag_text(buffer, "step_marker", tl_text_of(linker->step_marker));
    if (buffer->size == bare)
        buffer->size = start;
    else
        tl_put_char(buffer, '\n');
    TL_EACH(step, forest->steps)
        tl_put_step(buffer, forest->rank, &step->step);
}

void tl_put_heading(tl_buffer *buffer, const tl_linker *linker, const tl_forest *forest) {
    bool printed[TL_FAULT_COUNT + 1] = {0};
    bool has_devices = false;
    TL_EACH(fact, linker->facts)
        has_devices |= fact->kind == TL_FACT_DEVICE && fact->rank == forest->rank;
    tl_put_begin(buffer, forest->rank);
    TL_EACH(fact, linker->facts) {
        bool concerns =
            fact->kind == TL_FACT_OTHER || fact->rank == forest->rank ||
            (fact->rank == linker->rank && !(has_devices && fact->kind == TL_FACT_DEVICE));
        if (!concerns || fact->kind == TL_FACT_STEP)
            continue;
        tl_fault earlier = superseded(fact, forest);
        printed[earlier] = true;
        if (earlier == TL_FAULT_COUNT) {
            tl_put(buffer, fact->line);
            tl_put_char(buffer, '\n');
        }
    }
    put_outline(buffer, linker, forest);
    tl_arena arena = {0};
    for (tl_fault what = 0; what < TL_FAULT_COUNT; what++) {
        const tl_warning *warning = &forest->faults.warnings[what];
        if (warning->type && printed[what])
            tl_put_warning(buffer, forest->rank, warning);
        else if (warning->type)
            tl_warn(buffer, forest->rank, tl_facts_file(&linker->facts, &arena), warning);
    }
    tl_arena_free(&arena);
}
