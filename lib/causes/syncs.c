/* Follows the runtime calls in order of time, as the driver saw them: what each stream had been
 * given, what each recorded event stands for, and so what each call or stream waits for. */
#include "base/sort.h"
#include "causes/parts.h"
#include "formats/vendor.h"

enum { FULL_QUEUE = 900, LONGEST_IDLE_SYNC_NS = 10000 };

static const tl_awaited nothing = {TL_NONE, TL_NONE};

typedef struct {
    tl_awaited launched;
    tl_awaited needed; /* on other streams, by its next event */
    uint32_t main;     /* the main chain of the process that last launched onto it */
    bool is_listed;    /* among the unsynchronised */
} stream_state;

typedef struct {
    uint32_t stream;   /* of its last launch, or TL_NONE */
    int64_t waited_ns; /* when it last made some stream wait, since that launch; or TL_MISSING */
} thread_state;

typedef struct {
    int64_t outstanding;
    uint32_t last_launch;
    tl_indices launches; /* the first event of each */
} gpu_state;

/* What the sync records say of a call. Each is TL_NONE if they do not. */
typedef struct {
    uint32_t stream;    /* that waits, or is waited for; or on which the call records an event */
    uint32_t recording; /* the statement of the call that recorded the event that it waits for */
    bool records, is_recorded;
    tl_awaited recorded;
} statement;

typedef struct {
    tl_queues *queues;
    tl_causes *causes;
    const tl_trace *trace;
    stream_state *streams;
    thread_state *threads;
    gpu_state *gpus;
    tl_indices unsynchronised; /* streams with work that no device sync has yet waited for */
    TL_VECTOR(statement) statements;
    tl_map statement_of_call;
    size_t launched_count, ended_count;
} driver;

static tl_awaited work_of(const driver *self, uint32_t event) {
    return event == TL_NONE ? nothing
                            : (tl_awaited){tl_event_points(&self->causes->pace, event).end, event};
}

static int64_t ended_ns(const driver *self, tl_awaited work) {
    return work.point == TL_NONE ? TL_MISSING : tl_point_ns(self->causes->graph, work.point);
}

static tl_awaited both(const driver *self, tl_awaited a, tl_awaited b) {
    uint32_t event = ended_ns(self, a) > ended_ns(self, b) ? a.event : b.event;
    return (tl_awaited){tl_add_junction(self->causes->graph, a.point, b.point), event};
}

static tl_awaited all_of_stream(const driver *self, uint32_t stream) {
    return stream == TL_NONE
               ? nothing
               : both(self, self->streams[stream].launched, self->streams[stream].needed);
}

/* What went on well past an instant was not waited for then. */
static tl_awaited if_ended(const driver *self, tl_awaited work, int64_t time_ns) {
    return ended_ns(self, work) <= time_ns + TL_SKEW_NS ? work : nothing;
}

static uint32_t statement_about(driver *self, uint32_t call) {
    uint32_t place = tl_map_get(&self->statement_of_call, call);
    if (place == TL_NONE) {
        tl_map_set(&self->statement_of_call, call, place = (uint32_t)self->statements.count);
        TL_PUSH(self->statements, (statement){TL_NONE, TL_NONE});
    }
    return place;
}

/* CUPTI says "none" with -1, signed or not. */
static uint32_t stream_named(driver *self, uint32_t record, const char *key) {
    tl_text name = tl_tag_text(tl_node_tags(self->trace, record), key, &self->causes->lanes->arena);
    int64_t number = tl_value_integer(name, -1);
    return number < 0 || number == UINT32_MAX ? TL_NONE
                                              : tl_stream_beside(self->causes, record, name);
}

static void read_record(driver *self, uint32_t record) {
    uint32_t call = tl_call_beside(self->causes, record, tl_node_at(self->trace, record)->link);
    if (call == TL_NONE)
        return;
    uint32_t place = statement_about(self, call);
    self->statements.items[place].stream = stream_named(self, record, "stream");
    uint32_t source = stream_named(self, record, TL_KEY_AWAITED_STREAM);
    uint32_t recording = tl_call_beside(self->causes, record, tl_awaited_call(self->trace, record));
    if (source == TL_NONE || recording == TL_NONE)
        return;
    recording = statement_about(self, recording);
    self->statements.items[recording] = (statement){source, TL_NONE, .records = true};
    self->statements.items[place].recording = recording;
}

static void take_launch(driver *self, uint32_t event) {
    tl_causes *causes = self->causes;
    uint32_t number = causes->account->events[event].stream;
    stream_state *stream = &self->streams[number];
    uint32_t start = tl_event_points(&causes->pace, event).start;
    tl_awaited needed = if_ended(self, stream->needed, tl_point_ns(causes->graph, start));
    if (needed.point != TL_NONE)
        tl_add_cause(causes->graph, start, needed.point, TL_CAUSE_STATED_WAIT,
                     self->queues->gap_ns);
    tl_awaited work = work_of(self, event);
    stream->launched = ended_ns(self, work) < ended_ns(self, stream->launched)
                           ? both(self, work, stream->launched)
                           : work;
    stream->needed = nothing;
    if (!stream->is_listed)
        TL_PUSH(self->unsynchronised, number);
    stream->is_listed = true;
    gpu_state *gpu = &self->gpus[tl_event_gpu(causes->account, event)];
    gpu->outstanding++;
    uint32_t launch = tl_host_launch(causes, event);
    if (launch == TL_NONE)
        return;
    if (!gpu->launches.count || gpu->last_launch != launch)
        TL_PUSH(gpu->launches, event);
    gpu->last_launch = launch;
    stream->main = causes->lanes->main_of_thread[tl_node_at(self->trace, launch)->thread];
    thread_state *thread = &self->threads[tl_node_at(self->trace, launch)->thread];
    if (thread->waited_ns != TL_MISSING)
        tl_infer_wait(self->queues, event, thread->waited_ns);
    *thread = (thread_state){number, TL_MISSING};
}

static void advance(driver *self, int64_t time_ns) {
    const tl_queues *queues = self->queues;
    size_t count = self->trace->gpu.count;
    while (self->launched_count < count &&
           queues->launched_ns[queues->by_launch[self->launched_count]] < time_ns)
        take_launch(self, queues->by_launch[self->launched_count++]);
    while (self->ended_count < count && queues->ends_ns[self->ended_count] <= time_ns)
        self->gpus[tl_event_gpu(self->causes->account, queues->by_end[self->ended_count++])]
            .outstanding--;
}

/* What the main chain has waited for once, it need not wait for again. */
static tl_awaited all_of_device(driver *self, uint32_t call) {
    const tl_lanes *lanes = self->causes->lanes;
    uint32_t thread = tl_node_at(self->trace, call)->thread;
    uint32_t main = lanes->main_of_thread[thread];
    tl_awaited all = nothing;
    size_t kept = 0;
    TL_EACH(number, self->unsynchronised) {
        stream_state *stream = &self->streams[*number];
        tl_awaited work = stream->main == main || stream->main == TL_NONE
                              ? if_ended(self, stream->launched, tl_node_end_ns(self->trace, call))
                              : nothing;
        all = both(self, all, work);
        stream->is_listed = work.point == TL_NONE || lanes->chain_of_thread[thread] != main;
        if (stream->is_listed)
            self->unsynchronised.items[kept++] = *number;
    }
    self->unsynchronised.count = kept;
    return all;
}

/* Adds the event that ended as a call returned, unless what the call is known to await did so. */
static tl_awaited with_likely(const driver *self, tl_awaited known, tl_interval call) {
    int64_t from_ns = TL_MAX(call.start_ns, call.end_ns - TL_SKEW_NS);
    if (ended_ns(self, known) >= call.end_ns - TL_SKEW_NS ||
        call.end_ns - call.start_ns <= LONGEST_IDLE_SYNC_NS)
        return known;
    uint32_t event =
        tl_last_to_end(self->queues, TL_NONE, (tl_interval){from_ns, call.end_ns}, call.end_ns);
    if (event == TL_NONE && from_ns > call.start_ns)
        event = tl_last_to_end(self->queues, TL_NONE,
                               (tl_interval){call.end_ns, call.end_ns + TL_SKEW_NS}, call.start_ns);
    return both(self, known, work_of(self, event));
}

/* A call that returns long before its copy ends has still waited for the copy's turn. */
static tl_awaited own_copy(const driver *self, uint32_t call) {
    uint32_t first = tl_node_at(self->trace, call)->first_gpu;
    uint32_t last = first + (uint32_t)tl_node_gpu(self->trace, call).count - 1;
    int64_t end_ns = tl_node_end_ns(self->trace, call);
    tl_awaited whole = if_ended(self, work_of(self, last), end_ns);
    tl_awaited turn = {tl_event_points(&self->causes->pace, first).start, first};
    return whole.point != TL_NONE ? whole : ended_ns(self, turn) <= end_ns ? turn : nothing;
}

static tl_awaited awaited_by(driver *self, uint32_t call, tl_wait_kind kind, uint32_t stream,
                             const statement *recording) {
    tl_interval time = tl_node_interval(self->trace, call);
    switch (kind) {
    case TL_WAIT_COPY: return own_copy(self, call);
    case TL_WAIT_FREE: return all_of_device(self, call);
    case TL_WAIT_DEVICE: return with_likely(self, all_of_device(self, call), time);
    case TL_WAIT_STREAM:
        if (stream == TL_NONE)
            stream = self->threads[tl_node_at(self->trace, call)->thread].stream;
        return with_likely(self, if_ended(self, all_of_stream(self, stream), time.end_ns), time);
    default:
        return recording ? if_ended(self, recording->recorded, time.end_ns)
                         : with_likely(self, nothing, time);
    }
}

static void check_queue(driver *self, tl_possible_wait *candidate, size_t limit) {
    tl_causes *causes = self->causes;
    const tl_node *node = tl_node_at(self->trace, candidate->call);
    tl_interval time = tl_node_interval(self->trace, candidate->call);
    bool launches = tl_node_gpu(self->trace, candidate->call).count;
    uint32_t stream = launches ? causes->account->events[node->first_gpu].stream
                               : self->threads[node->thread].stream;
    if (stream == TL_NONE)
        return;
    uint32_t number = causes->account->streams.items[stream].gpu;
    const gpu_state *gpu = &self->gpus[number];
    candidate->at_full_queue = gpu->outstanding >= FULL_QUEUE;
    if (candidate->at_full_queue) {
        uint32_t freed = tl_last_to_end(self->queues, number, time, time.start_ns);
        /* As for any wait, the clocks may put the event's end just after the return. */
        tl_interval after = {time.end_ns, time.end_ns + TL_MIN(TL_SKEW_NS, node->dur_ns / 10)};
        if (freed == TL_NONE)
            freed = tl_last_to_end(self->queues, number, after, time.start_ns);
        candidate->awaited = work_of(self, freed);
    }
    if (!launches || !limit || gpu->launches.count < limit)
        return;
    tl_awaited oldest = work_of(self, gpu->launches.items[gpu->launches.count - limit]);
    if (ended_ns(self, oldest) <= time.end_ns)
        tl_add_cause(causes->graph, causes->points[candidate->call].end, oldest.point,
                     TL_CAUSE_BLOCKING, 0);
}

static tl_possible_wait take_call(driver *self, uint32_t call) {
    const tl_node *node = tl_node_at(self->trace, call);
    const tl_call_name *name = tl_call_name_of(self->queues, call);
    uint32_t place = tl_map_get(&self->statement_of_call, call);
    statement unstated = {TL_NONE, TL_NONE};
    statement *stated = place == TL_NONE ? &unstated : &self->statements.items[place];
    const statement *recording =
        stated->recording != TL_NONE && self->statements.items[stated->recording].is_recorded
            ? &self->statements.items[stated->recording]
            : NULL;
    if (stated->records) {
        stated->recorded = all_of_stream(self, stated->stream);
        stated->is_recorded = true;
    } else if (name->makes_stream_wait) {
        if (recording && stated->stream != TL_NONE)
            self->streams[stated->stream].needed =
                both(self, self->streams[stated->stream].needed, recording->recorded);
        else
            self->threads[node->thread].waited_ns = node->start_ns;
    }
    tl_possible_wait candidate = {
        call, name->may_block ? tl_wait_kind_of(self->trace, call) : TL_WAIT_NONE, nothing};
    if (candidate.kind == TL_WAIT_NONE)
        check_queue(self, &candidate, name->queue_limit);
    else
        candidate.awaited = awaited_by(self, call, candidate.kind, stated->stream, recording);
    return candidate;
}

typedef struct {
    int64_t start_ns;
    uint32_t uid, node;
} call_key;

static tl_keys by_start(const void *keys, uint32_t place) {
    const call_key *key = (const call_key *)keys + place;
    return (tl_keys){key->start_ns, key->uid};
}

/* A driver's call inside the runtime's is the same call. */
static tl_indices list_calls(driver *self) {
    const tl_trace *trace = self->trace;
    tl_indices calls = {0};
    TL_VECTOR(call_key) keys = {0};
    for (uint32_t index = 0; index < trace->nodes.count; index++) {
        const tl_node *node = tl_node_at(trace, index);
        if (node->kind == TL_KIND_SYNC)
            read_record(self, index);
        if (node->kind != TL_KIND_API || node->flags & TL_NODE_UNTIMED)
            continue;
        TL_PUSH(calls, (uint32_t)keys.count);
        TL_PUSH(keys, (call_key){node->start_ns, node->uid, index});
        index = node->end - 1;
    }
    tl_sort_by_keys(calls.items, calls.count, by_start, keys.items);
    TL_EACH(call, calls)
        *call = keys.items[*call].node;
    TL_RELEASE(keys);
    return calls;
}

tl_followed_calls tl_follow_calls(tl_queues *queues) {
    const tl_account *account = queues->causes->account;
    const tl_trace *trace = account->trace;
    driver self = {queues, queues->causes, trace,
                   .threads = TL_NEW(thread_state, trace->threads.count),
                   .gpus = TL_NEW(gpu_state, account->gpus.count)};
    tl_followed_calls calls = {list_calls(&self)};
    size_t stream_count =
        TL_MAX(account->streams.count, tl_strings_count(&self.causes->lanes->stream_keys));
    self.streams = TL_NEW(stream_state, stream_count);
    for (size_t stream = 0; stream < stream_count; stream++)
        self.streams[stream] = (stream_state){nothing, nothing, TL_NONE};
    for (size_t thread = 0; thread < trace->threads.count; thread++)
        self.threads[thread] = (thread_state){TL_NONE, TL_MISSING};
    TL_EACH(call, calls.all) {
        if (call + TL_FETCH_AHEAD < calls.all.items + calls.all.count)
            tl_fetch_subtree(trace, call[TL_FETCH_AHEAD]);
        advance(&self, tl_node_at(trace, *call)->start_ns);
        tl_possible_wait candidate = take_call(&self, *call);
        if (candidate.kind != TL_WAIT_NONE || candidate.at_full_queue)
            TL_PUSH(calls.may_wait, candidate);
    }
    advance(&self, INT64_MAX);
    for (size_t gpu = 0; gpu < account->gpus.count; gpu++)
        TL_RELEASE(self.gpus[gpu].launches);
    TL_RELEASE(self.unsynchronised);
    TL_RELEASE(self.statements);
    tl_map_free(&self.statement_of_call);
    tl_free(self.streams);
    tl_free(self.threads);
    tl_free(self.gpus);
    return calls;
}
