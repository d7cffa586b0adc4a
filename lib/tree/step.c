#include "tree/step.h"

#include "json/value.h"

static const char *const source_names[] = {
    [TL_STEPS_BY_MARKER] = "marker", [TL_STEPS_BY_PROFILER] = "profiler",
    [TL_STEPS_BY_ENGINE] = "engine", [TL_STEPS_BY_OPTIMIZER] = "optimizer",
    [TL_STEPS_BY_TAGS] = "tags",     [TL_STEPS_BY_LOOP] = "loop",
    [TL_NO_STEPS] = "none",
};

const char *tl_step_source_name(tl_step_source source) {
    return source_names[source];
}

tl_step_source tl_step_source_of(const tl_facts *facts) {
    tl_text name = tl_facts_meta(facts, "steps_from");
    tl_step_source source = 0;
    while (source < TL_NO_STEPS && !tl_text_is(name, source_names[source]))
        source++;
    return source;
}

int64_t tl_step_begin_on(const tl_host_step *step, tl_text gpu) {
    if (!step->earlier_begins.data)
        return step->begin_ns;
    tl_json_document document = {0};
    tl_buffer key = {0};
    tl_put(&key, gpu);
    tl_json stated =
        tl_json_member(tl_json_parse(&document, step->earlier_begins), tl_buffer_string(&key));
    int64_t begin_ns;
    if (!tl_parse_time(tl_json_raw(stated), &begin_ns))
        begin_ns = step->begin_ns;
    tl_buffer_free(&key);
    tl_json_free(&document);
    return begin_ns;
}

static void put_time(tl_buffer *buffer, const char *key, int64_t time_ns) {
    if (time_ns != TL_MISSING)
        tl_put_tag_time(buffer, key, time_ns);
}

void tl_put_step(tl_buffer *buffer, uint32_t rank, const tl_host_step *step) {
    tl_put_fact(buffer, TL_FACT_STEP, rank);
    tl_put_tag_integer(buffer, "number", step->number);
    if (step->pid.data)
        tl_put_tag_text(buffer, "pid", step->pid);
    put_time(buffer, "from", step->host.start_ns);
    put_time(buffer, "to", step->host.end_ns);
    put_time(buffer, "begin", step->begin_ns);
    put_time(buffer, "range_end", step->range_end_ns);
    put_time(buffer, "backlog_end", step->backlog_end_ns);
    if (step->earlier_begins.data)
        tl_put_tag(buffer, "earlier_begins", step->earlier_begins);
    if (step->phase != TL_PHASE_IDLE)
        tl_put_tag(buffer, "phase", tl_text_of(tl_phase_word(step->phase)));
    if (step->lost_work)
        tl_put_string(buffer, "\tlost_work=true");
    tl_put_char(buffer, '\n');
}

static int64_t time_of(tl_text tags, const char *key) {
    int64_t time_ns;
    return tl_parse_time(tl_tag_find(tags, key), &time_ns) ? time_ns : TL_MISSING;
}

bool tl_step_parse(const tl_fact *fact, tl_host_step *step, tl_arena *arena) {
    if (fact->kind != TL_FACT_STEP)
        return false;
    *step = (tl_host_step){
        .number = tl_tag_integer(fact->tags, "number", TL_MISSING),
        .pid = tl_tag_text(fact->tags, "pid", arena),
        .host = {time_of(fact->tags, "from"), time_of(fact->tags, "to")},
        .begin_ns = time_of(fact->tags, "begin"),
        .range_end_ns = time_of(fact->tags, "range_end"),
        .backlog_end_ns = time_of(fact->tags, "backlog_end"),
        .earlier_begins = tl_tag_find(fact->tags, "earlier_begins"),
        .lost_work = tl_text_is(tl_tag_find(fact->tags, "lost_work"), "true"),
    };
    tl_text phase = tl_tag_find(fact->tags, "phase");
    for (tl_step_phase known = 0; known < TL_PHASE_COUNT; known++)
        if (tl_text_is(phase, tl_phase_word(known)))
            step->phase = known;
    return step->number != TL_MISSING && step->host.start_ns != TL_MISSING &&
           step->host.end_ns != TL_MISSING;
}
