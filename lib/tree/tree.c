#include "tree/tree.h"

#include "tree/linker.h"
#include "tree/names.h"
#include "tree/serving/graft.h"
#include "tree/serving/pseudo.h"

struct tl_tree_stage {
    const tl_tree_settings *settings;
    tl_sink next;
    tl_builder *builder;
    tl_captures captures;
    tl_linker linker;
};

static bool has_engine_ops(const tl_forest *forest) {
    TL_EACH(name, forest->names.texts)
        if (tl_is_engine_op(*name))
            return true;
    return false;
}

/* Each pass sees what those before it added. */
static bool enrich(tl_forest *forest, tl_facts *facts, const tl_tree_settings *settings,
                   tl_captures *captures, tl_error *error) {
    tl_engine_steps steps = tl_engine_steps_of(forest);
    if (settings->capture && !settings->only_link)
        tl_forest_graft(forest, &steps, captures, facts, error);
    bool is_serving = settings->serving && (steps.count || has_engine_ops(forest));
    if (!error->failed && !settings->only_link && (settings->pseudo_ops || is_serving))
        tl_forest_add_pseudo_ops(forest, error);
    if (!error->failed)
        tl_forest_label_steps(forest, &steps, error);
    if (!error->failed && settings->lean)
        tl_forest_trim(forest);
    TL_RELEASE(steps);
    return !error->failed;
}

/* The row of the table for a warning that an earlier tl-tree gave; else TL_FAULT_COUNT. */
static tl_fault earlier_fault(const tl_fact *fact) {
    tl_text code = fact->kind == TL_FACT_WARNING ? tl_tag_find(fact->tags, "code") : TL_ABSENT;
    for (tl_fault what = TL_FAULT_NO_GPU; what <= TL_FAULT_GRAPHS && code.data; what++)
        if (what != TL_FAULT_SHARED_CORRELATION && tl_text_is(code, tl_fault_warnings[what].code))
            return what;
    return TL_FAULT_COUNT;
}

/* When the source starts, and how many of its steps launch GPU work. */
static void put_outline(tl_buffer *buffer, const tl_forest *forest, const tl_facts *facts) {
    int64_t start_ns = forest->by_time.count
                           ? tl_record_at(forest, forest->by_time.items[0])->start_ns
                           : TL_MISSING;
    int64_t steps = 0;
    TL_EACH(step, forest->steps)
        steps += step->launches;
    bool new_start = start_ns != TL_MISSING && !tl_facts_meta(facts, "start").data;
    bool new_steps = steps && steps != tl_value_integer(tl_facts_meta(facts, "steps"), 0);
    if (!new_start && !new_steps)
        return;
    tl_put_fact(buffer, TL_FACT_META, forest->rank);
    if (new_start)
        tl_put_tag_time(buffer, "start", start_ns);
    if (new_steps)
        tl_put_tag_integer(buffer, "steps", steps);
    tl_put_char(buffer, '\n');
}

/* The facts and the warnings that concern a forest. */
static void put_heading(tl_buffer *buffer, const tl_linker *linker, tl_forest *forest) {
    bool printed[TL_FAULT_COUNT + 1] = {0};
    tl_put_begin(buffer, forest->rank);
    TL_EACH(fact, linker->facts) {
        if (fact->kind != TL_FACT_OTHER && fact->rank != forest->rank && fact->rank != linker->rank)
            continue;
        /* Lines may have been cut since, so such a fault is found afresh, but not printed again. */
        tl_fault earlier = earlier_fault(fact);
        printed[earlier] = true;
        if (earlier == TL_FAULT_COUNT) {
            tl_put(buffer, fact->line);
            tl_put_char(buffer, '\n');
        }
    }
    tl_forest_find_faults(forest, tl_facts_count_unlinked(&linker->facts));
    put_outline(buffer, forest, &linker->facts);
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

/* Each forest becomes a source of its own. It is freed before its end, at which the next stage does
 * its work. */
static bool pass_on(void *context, tl_linker *linker, tl_error *error) {
    tl_tree_stage *stage = context;
    tl_feed feed;
    tl_feed_open(&feed, stage->next, linker->file);
    TL_EACH(forest, linker->forests) {
        if (!enrich(forest, &linker->facts, stage->settings, &stage->captures, error))
            break;
        put_heading(&feed.text.buffer, linker, forest);
        if (!tl_output_flush(&feed.text, error) ||
            !(stage->builder ? tl_builder_add_forest(stage->builder, forest, error)
                             : tl_forest_write(forest, &feed, error)))
            break;
        tl_forest_free(forest);
        tl_put_end(&feed.text.buffer);
    }
    tl_linker_free(linker);
    return tl_feed_close(&feed, error);
}

tl_tree_stage *tl_tree_open(const tl_tree_settings *settings, tl_sink next, tl_builder *builder,
                            tl_error *error) {
    tl_tree_stage *stage = TL_NEW(tl_tree_stage, 1);
    *stage = (tl_tree_stage){settings,
                             next,
                             builder,
                             {settings->memory_limit},
                             {settings->memory_limit, pass_on, stage}};
    if (!settings->capture || tl_captures_open(&stage->captures, settings->capture, error))
        return stage;
    tl_tree_close(stage);
    return NULL;
}

tl_sink tl_tree_sink(tl_tree_stage *stage) {
    return tl_linker_sink(&stage->linker);
}

void tl_tree_close(tl_tree_stage *stage) {
    if (!stage)
        return;
    tl_linker_free(&stage->linker);
    tl_captures_free(&stage->captures);
    free(stage);
}
