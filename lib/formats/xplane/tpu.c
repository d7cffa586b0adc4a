#include "formats/xplane/tpu.h"

#include "base/sort.h"

typedef struct {
    tl_xevent event;
    uint32_t uid;
    int64_t reached_ns; /* its time before this is written, or is its children's */
    bool has_op, has_kernel;
} run;

typedef TL_VECTOR(run) run_list;

static int64_t end_of(const run *its) {
    return its->event.start_ns + its->event.dur_ns;
}

static int by_start_then_longer(const void *runs, uint32_t a, uint32_t b) {
    const tl_xevent *left = &((const run *)runs)[a].event;
    const tl_xevent *right = &((const run *)runs)[b].event;
    return left->start_ns != right->start_ns ? TL_COMPARE(left->start_ns, right->start_ns)
                                             : TL_COMPARE(right->dur_ns, left->dur_ns);
}

/* The work of a loop or a branch is that of the instructions within it, which state their own. */
static void put_op(tl_xwriter *writer, run *its, bool has_children, tl_error *error) {
    tl_source *source = writer->source;
    const tl_prototype *prototype = its->event.prototype;
    if (its->has_op || !tl_source_wants(source, TL_KIND_OP))
        return;
    its->has_op = true;
    tl_event op = {TL_KIND_OP,
                   source->rank,
                   its->uid + writer->op_uid_offset,
                   TL_ROOT,
                   .start_ns = TL_MISSING,
                   .dur_ns = TL_MISSING,
                   .name = prototype->op_title};
    tl_put_on_thread(&op, &writer->thread);
    tl_put(&source->tags, prototype->op_tags);
    if (!has_children)
        tl_put(&source->tags, prototype->hlo_tags);
    tl_source_put(source, &op, error);
}

static void put_self_time(tl_xwriter *writer, run *its, int64_t until_ns, tl_error *error) {
    tl_source *source = writer->source;
    bool is_all = until_ns - its->reached_ns == its->event.dur_ns;
    if ((until_ns <= its->reached_ns && !is_all) || !tl_source_wants(source, TL_KIND_KERNEL))
        return;
    tl_xevent part = its->event;
    part.start_ns = its->reached_ns;
    part.dur_ns = until_ns - its->reached_ns;
    tl_event kernel = tl_xwriter_begin_event(
        writer, &part, TL_KIND_KERNEL, its->has_kernel ? source->next_uid++ : its->uid,
        its->has_op ? its->uid + writer->op_uid_offset : TL_NONE);
    its->has_kernel = true;
    tl_source_put(source, &kernel, error);
}

static void close_run(tl_xwriter *writer, run_list *open, tl_error *error) {
    run *last = &open->items[--open->count];
    put_op(writer, last, false, error);
    put_self_time(writer, last, end_of(last), error);
}

/* An instruction of no length at the end of another follows it. */
static bool holds(const run *outer, const run *inner) {
    return end_of(inner) <= end_of(outer) && inner->event.start_ns < end_of(outer);
}

bool tl_xwriter_put_tpu_ops(tl_xwriter *writer, const tl_xline *line, tl_error *error) {
    run_list runs = {0};
    tl_text rest = line->fields;
    uint32_t uid = writer->uid;
    for (tl_text encoded; tl_wire_next_bytes(&rest, TL_XLINE_EVENT, &encoded);) {
        run next = {.uid = uid++};
        writer->numbers.size = 0;
        if (!tl_xevent_read(&writer->prototypes, line, encoded, &next.event, &writer->numbers))
            continue;
        next.reached_ns = next.event.start_ns;
        TL_PUSH(runs, next);
    }
    writer->sound_events += runs.count;
    uint32_t *order = tl_identity(runs.count);
    tl_sort(order, runs.count, by_start_then_longer, runs.items);
    run_list open = {0};
    for (size_t i = 0; i < runs.count && !error->failed; i++) {
        const run *next = &runs.items[order[i]];
        while (open.count && !holds(&TL_LAST(open), next))
            close_run(writer, &open, error);
        /* One of no length takes no time from the one around it, and makes no loop of it. */
        if (open.count && next->event.dur_ns) {
            run *outer = &TL_LAST(open);
            put_op(writer, outer, true, error);
            put_self_time(writer, outer, next->event.start_ns, error);
            outer->reached_ns = TL_MAX(outer->reached_ns, end_of(next));
        }
        TL_PUSH(open, *next);
    }
    while (open.count && !error->failed)
        close_run(writer, &open, error);
    TL_RELEASE(open);
    TL_RELEASE(runs);
    tl_free(order);
    return !error->failed;
}
