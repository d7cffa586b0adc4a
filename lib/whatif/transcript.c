#include "whatif/transcript.h"

#include "base/map.h"
#include "json/quote.h"

enum { MOST_HELD_BYTES = 4 << 20 };

/* In the spool, this comes before each line. */
typedef struct {
    uint32_t size, kind;
} heading;

/* In the spool, this stands for the line of an event. */
typedef struct {
    int64_t start_ns, dur_ns;
    uint64_t tags;
    uint32_t kind, rank, uid, parent, thread;
    tl_id name, unknown_kind;
    uint32_t padding;
} held_event;

typedef struct {
    tl_points points; /* TL_NONE for a line without times */
    uint32_t first_event, event_count;
} event_place;

typedef struct {
    tl_step_points points;
    int64_t number;
    uint32_t first_begin, begin_count; /* in the transcript's `begins` */
} step_place;

void tl_transcript_free(tl_transcript *transcript) {
    tl_spool_free(&transcript->lines);
    tl_spool_free(&transcript->places);
    tl_store_free(&transcript->tags);
    tl_strings_free(&transcript->names);
    tl_threads_free(&transcript->threads);
    tl_buffer_free(&transcript->scratch);
    TL_RELEASE(transcript->loose);
    TL_RELEASE(transcript->begins);
    tl_strings_free(&transcript->pids);
}

static held_event hold(tl_transcript *transcript, const tl_event *event, tl_error *error) {
    tl_store *store = &transcript->tags;
    tl_tree_tags found;
    tl_tree_tags_pick(&store->picker, event->tags, TL_TAG_DIMS, &found);
    held_event held = {
        event->start_ns,
        event->dur_ns,
        tl_spool_size(&store->spool),
        event->kind,
        event->rank,
        event->uid,
        event->parent,
        tl_thread_number(&transcript->threads, tl_kind_is_gpu(event->kind), event->pid, event->tid),
        tl_intern(&transcript->names, event->name),
        event->unknown_kind.data ? tl_intern(&transcript->names, event->unknown_kind) : TL_NONE};
    tl_store_add(store, event->tags, &found, error);
    return held;
}

/* Its tags last until the next is recalled. */
static tl_event recall(tl_transcript *transcript, const held_event *held, tl_error *error) {
    tl_store_read(&transcript->tags, held->tags, error);
    return (tl_event){held->kind,
                      held->rank,
                      held->uid,
                      held->parent,
                      tl_thread_pid(&transcript->threads, held->thread),
                      tl_thread_tid(&transcript->threads, held->thread),
                      held->start_ns,
                      held->dur_ns,
                      tl_string(&transcript->names, held->name),
                      tl_buffer_text(&transcript->tags.tags),
                      tl_string(&transcript->names, held->unknown_kind)};
}

bool tl_transcript_add(tl_transcript *transcript, const tl_line *line, tl_error *error) {
    const tl_event *event = &line->event;
    if (line->kind == TL_LINE_EVENT && event->kind == TL_KIND_OTHER)
        TL_PUSH(transcript->loose,
                (tl_loose_line){transcript->node_count,
                                {event->start_ns, tl_add(event->start_ns, event->dur_ns)}});
    else
        transcript->node_count += line->kind == TL_LINE_EVENT;
    tl_buffer *text = &transcript->scratch;
    text->size = 0;
    if (line->kind == TL_LINE_EVENT) {
        held_event held = hold(transcript, event, error);
        tl_put(text, TL_BYTES_OF(held));
    } else {
        tl_put_line(text, line);
        text->size--;
    }
    heading head = {(uint32_t)text->size, line->kind};
    tl_put(tl_spool_end(&transcript->lines), TL_BYTES_OF(head));
    return !error->failed && tl_spool_append(&transcript->lines, tl_buffer_text(text), error);
}

/* All is read back once and in order, which from a file costs no more than new memory does. */
void tl_transcript_open(tl_transcript *transcript, int64_t memory_limit) {
    memory_limit = TL_MIN(memory_limit, MOST_HELD_BYTES);
    transcript->lines.memory_limit = transcript->places.memory_limit = memory_limit;
    tl_store_open(&transcript->tags, memory_limit);
}

static event_place place_of_node(tl_causes *causes, uint32_t node) {
    const tl_trace *trace = causes->account->trace;
    event_place place = {causes->points[node], tl_node_at(trace, node)->first_gpu,
                         (uint32_t)tl_node_gpu(trace, node).count};
    if (place.points.start == TL_NONE && !(tl_node_at(trace, node)->flags & TL_NODE_UNTIMED))
        place.points = tl_place(causes, node, tl_node_interval(trace, node));
    return place;
}

static int by_host_step(const void *a, const void *b) {
    const tl_gpu_begin *left = a;
    const tl_gpu_begin *right = b;
    return TL_COMPARE(tl_pair(left->host_step, left->gpu), tl_pair(right->host_step, right->gpu));
}

static void place_steps(tl_transcript *transcript, tl_causes *causes, tl_error *error) {
    const tl_account *account = causes->account;
    uint64_t step_count = account->host_steps.count;
    size_t begin_count = account->gpus.count > 1 ? causes->gpu_begins.count : 0;
    if (begin_count)
        qsort(causes->gpu_begins.items, begin_count, sizeof(tl_gpu_begin), by_host_step);
    tl_spool_append(&transcript->places, TL_BYTES_OF(step_count), error);
    for (size_t step = 0, next = 0; step < step_count && !error->failed; step++) {
        step_place place;
        memset(&place, 0, sizeof place);
        place.points = causes->step_points[step];
        place.number = account->host_steps.items[step].number;
        place.first_begin = (uint32_t)transcript->begins.count;
        for (; next < begin_count && causes->gpu_begins.items[next].host_step == step; next++) {
            tl_gpu_begin begin = causes->gpu_begins.items[next];
            uint32_t event = account->gpus.items[begin.gpu].events.items[0];
            tl_text pid = tl_node_thread(account->trace, account->trace->gpu.items[event])->pid;
            TL_PUSH(transcript->begins,
                    (tl_named_begin){tl_intern(&transcript->pids, pid), begin.point,
                                     tl_point_ns(causes->graph, begin.point)});
            place.begin_count++;
        }
        tl_spool_append(&transcript->places, TL_BYTES_OF(place), error);
    }
}

bool tl_transcript_place(tl_transcript *transcript, tl_causes *causes, tl_error *error) {
    const tl_account *account = causes->account;
    tl_spool *places = &transcript->places;
    place_steps(transcript, causes, error);
    size_t next = 0;
    uint32_t node = 0;
    while ((node < account->trace->nodes.count || next < transcript->loose.count) &&
           !error->failed) {
        event_place place = {{TL_NONE, TL_NONE}};
        if (next == transcript->loose.count || transcript->loose.items[next].nodes_before > node)
            place = place_of_node(causes, node++);
        else if (transcript->loose.items[next++].time.start_ns != TL_MISSING)
            place.points = tl_place(causes, TL_NONE, transcript->loose.items[next - 1].time);
        tl_spool_append(places, TL_BYTES_OF(place), error);
    }
    transcript->node_count = transcript->loose.count = 0;
    return !error->failed;
}

typedef struct {
    tl_transcript *transcript;
    const tl_retiming *retiming;
    tl_buffer *out;
    tl_error *error;
    uint64_t offset; /* in the places */
    const tl_paced_source *source;
    bool is_in_heading;
    TL_VECTOR(step_place) steps;
    size_t next_step;
    TL_VECTOR(int64_t) work_before_ns; /* by GPU event, the sum of the durations before it */
    tl_arena arena;
} writer;

static bool take(tl_spool *spool, uint64_t *offset, void *value, size_t size, tl_error *error) {
    tl_text bytes = tl_spool_read(spool, *offset, size, error);
    *offset += size;
    return bytes.data && memcpy(value, bytes.data, size);
}

static bool take_place(writer *self, void *place, size_t size) {
    return take(&self->transcript->places, &self->offset, place, size, self->error);
}

static int64_t time_of(const writer *self, uint32_t point) {
    return point == TL_NONE ? TL_MISSING : self->retiming->times_ns[point];
}

static int64_t duration_of(const writer *self, tl_points points) {
    return TL_MAX(0, time_of(self, points.end) - time_of(self, points.start));
}

static void begin_source(writer *self) {
    self->source = self->source ? self->source + 1 : self->retiming->sources;
    self->is_in_heading = true;
    self->steps.count = self->next_step = self->work_before_ns.count = 0;
    uint64_t count = 0;
    take_place(self, &count, sizeof count);
    for (step_place place; count-- && take_place(self, &place, sizeof place);)
        TL_PUSH(self->steps, place);
    int64_t sum_ns = 0;
    TL_PUSH(self->work_before_ns, 0);
    for (uint32_t event = 0; event < self->source->pace.event_count; event++) {
        sum_ns = tl_add(sum_ns, duration_of(self, tl_event_points(&self->source->pace, event)));
        TL_PUSH(self->work_before_ns, sum_ns);
    }
}

static void end_heading(writer *self) {
    if (self->retiming->meta.size) {
        tl_put_fact(self->out, TL_FACT_META, self->source->rank);
        tl_put(self->out, self->retiming->meta);
        tl_put_char(self->out, '\n');
    }
    if (self->source == self->retiming->sources)
        tl_put(self->out, self->retiming->warnings);
    self->is_in_heading = false;
}

/* The GPUs on which a step begins before `begin_ns`. Any of them may come to lead. */
static tl_text earlier_begins(writer *self, const step_place *place, const tl_host_step *step) {
    tl_buffer *json = &self->transcript->scratch;
    bool has_moved = false;
    json->size = 0;
    for (uint32_t i = 0; i < place->begin_count; i++) {
        const tl_named_begin *begin = &self->transcript->begins.items[place->first_begin + i];
        has_moved |= time_of(self, begin->point) != begin->recorded_ns;
        if (time_of(self, begin->point) >= step->begin_ns)
            continue;
        tl_put_char(json, json->size ? ',' : '{');
        tl_put_json_string(json, tl_string(&self->transcript->pids, begin->pid));
        tl_put_char(json, ':');
        tl_put_time(json, time_of(self, begin->point));
    }
    tl_put_char(json, '}');
    return !has_moved ? step->earlier_begins : json->size > 1 ? tl_buffer_text(json) : TL_ABSENT;
}

/* The account passes over a step that is stated again, and so does this. */
static void put_step(writer *self, const tl_fact *fact, tl_host_step step) {
    if (self->next_step == self->steps.count ||
        self->steps.items[self->next_step].number != step.number)
        return;
    const step_place *place = &self->steps.items[self->next_step++];
    tl_step_points points = place->points;
    step.host = (tl_interval){time_of(self, points.from), time_of(self, points.to)};
    step.begin_ns = time_of(self, points.begin);
    step.range_end_ns = time_of(self, points.range_end);
    step.backlog_end_ns = time_of(self, points.backlog_end);
    step.earlier_begins = earlier_begins(self, place, &step);
    tl_put_step(self->out, fact->rank, &step);
}

/* The tag `gpu` of a host line is the time of the GPU events below it. */
static void put_event(writer *self, tl_text line) {
    held_event held;
    memcpy(&held, line.data, sizeof held);
    tl_event event = recall(self->transcript, &held, self->error);
    event_place place;
    if (self->error->failed || !take_place(self, &place, sizeof place))
        return;
    if (place.points.start != TL_NONE) {
        event.start_ns = time_of(self, place.points.start);
        event.dur_ns = duration_of(self, place.points);
    }
    tl_text sum = tl_kind_is_host(event.kind) && place.event_count ? tl_tag_find(event.tags, "gpu")
                                                                   : TL_ABSENT;
    const char *end = tl_text_end(event.tags);
    if (sum.data)
        event.tags = tl_text_between(event.tags.data, sum.data);
    tl_put_event(self->out, &event);
    if (sum.data) {
        const int64_t *before_ns = self->work_before_ns.items + place.first_event;
        tl_put_time(self->out, before_ns[place.event_count] - before_ns[0]);
        tl_put(self->out, tl_text_between(tl_text_end(sum), end));
    }
    tl_put_char(self->out, '\n');
}

static void put_line(writer *self, tl_line_kind kind, tl_text line) {
    if (kind == TL_LINE_BEGIN)
        begin_source(self);
    else if (kind != TL_LINE_FACT && self->is_in_heading)
        end_heading(self);
    tl_fact fact = kind == TL_LINE_FACT ? tl_fact_parse(line) : (tl_fact){TL_FACT_OTHER};
    tl_host_step step;
    if (kind == TL_LINE_EVENT) {
        put_event(self, line);
    } else if (tl_step_parse(&fact, &step, &self->arena)) {
        put_step(self, &fact, step);
    } else {
        tl_put(self->out, line);
        tl_put_char(self->out, '\n');
    }
}

bool tl_transcript_write(tl_transcript *transcript, const tl_retiming *retiming, tl_output *output,
                         tl_error *error) {
    writer self = {transcript, retiming, &output->buffer, error};
    heading head;
    for (uint64_t offset = 0; offset < tl_spool_size(&transcript->lines) && !error->failed &&
                              take(&transcript->lines, &offset, &head, sizeof head, error);
         offset += head.size) {
        tl_text line = tl_spool_read(&transcript->lines, offset, head.size, error);
        if (line.data)
            put_line(&self, head.kind, line);
        tl_output_drain(output, error);
    }
    TL_RELEASE(self.steps);
    TL_RELEASE(self.work_before_ns);
    tl_arena_free(&self.arena);
    return !error->failed;
}
