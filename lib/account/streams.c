#include "account/parts.h"
#include "base/map.h"
#include "base/sort.h"
#include "table/cell.h"

typedef struct {
    tl_account *account;
    tl_strings gpu_ids, stream_keys;
    tl_buffer key;
} numbering;

static tl_text tag_or(tl_account *account, const tl_node *event, const char *key,
                      tl_text fallback) {
    tl_text value =
        tl_tag_text(tl_string(&account->trace->strings, event->tags), key, &account->arena);
    return value.data ? value : fallback;
}

/* Each process numbers its streams by itself. */
static uint32_t number_stream(numbering *numbers, const tl_node *event) {
    tl_account *account = numbers->account;
    const tl_thread *thread = &account->trace->threads.items[event->thread];
    tl_text id = tag_or(account, event, "device", thread->pid);
    tl_stream stream = {tag_or(account, event, "stream", thread->tid),
                        tl_intern(&numbers->gpu_ids, id)};
    if (stream.gpu == account->gpus.count)
        TL_PUSH(account->gpus, (tl_gpu_account){id});
    numbers->key.size = 0;
    tl_put(&numbers->key, TL_BYTES_OF(stream.gpu));
    tl_put(&numbers->key, stream.name);
    tl_put_char(&numbers->key, '\t');
    tl_put(&numbers->key, tag_or(account, event, "process", TL_ABSENT));
    tl_id number = tl_intern(&numbers->stream_keys, tl_buffer_text(&numbers->key));
    if (number == account->streams.count)
        TL_PUSH(account->streams, stream);
    return number;
}

static uint32_t launch_of(const tl_trace *trace, const tl_node *event) {
    uint32_t above = event->parent;
    while (above != TL_NONE && tl_node_at(trace, above)->flags & TL_NODE_UNTIMED)
        above = tl_node_at(trace, above)->parent;
    return above;
}

static int by_id(const void *gpus, uint32_t a, uint32_t b) {
    return tl_cell_compare(tl_cell_parse(((const tl_gpu_account *)gpus)[a].id),
                           tl_cell_parse(((const tl_gpu_account *)gpus)[b].id));
}

static void order_gpus(tl_account *account) {
    size_t count = account->gpus.count;
    uint32_t *order = tl_identity(count);
    uint32_t *place_of = TL_NEW(uint32_t, count);
    tl_gpu_account *sorted = TL_NEW(tl_gpu_account, count);
    tl_sort(order, count, by_id, account->gpus.items);
    for (uint32_t place = 0; place < count; place++) {
        sorted[place] = account->gpus.items[order[place]];
        place_of[order[place]] = place;
    }
    memcpy(account->gpus.items, sorted, count * sizeof *sorted);
    TL_EACH(stream, account->streams)
        stream->gpu = place_of[stream->gpu];
    tl_free(order);
    tl_free(place_of);
    tl_free(sorted);
}

static void name_gpus(numbering *numbers) {
    tl_account *account = numbers->account;
    TL_EACH(fact, account->trace->facts) {
        tl_text id = fact->kind == TL_FACT_DEVICE ? tl_tag_text(fact->tags, "id", &account->arena)
                                                  : TL_ABSENT;
        uint32_t gpu = id.data ? tl_strings_find(&numbers->gpu_ids, id) : TL_NONE;
        if (gpu != TL_NONE)
            account->gpus.items[gpu].name = tl_tag_text(fact->tags, "name", &account->arena);
    }
}

static tl_keys by_own_time(const void *account, uint32_t event) {
    tl_interval time = tl_own_time(account, event);
    return (tl_keys){time.start_ns, time.end_ns};
}

/* With programmatic dependent launch, a kernel starts early and only waits. */
void tl_account_find_own_times(tl_account *account) {
    for (uint32_t event = 0; event < account->trace->gpu.count; event++)
        TL_PUSH(account->gpus.items[tl_event_gpu(account, event)].events, event);
    int64_t *reached_ns = TL_NEW(int64_t, account->streams.count);
    for (size_t stream = 0; stream < account->streams.count; stream++)
        reached_ns[stream] = INT64_MIN;
    TL_EACH(gpu, account->gpus) {
        bool moved = false;
        tl_sort_by_keys(gpu->events.items, gpu->events.count, by_own_time, account);
        TL_EACH(event, gpu->events) {
            tl_interval time = tl_own_time(account, *event);
            int64_t *reached = &reached_ns[account->events[*event].stream];
            moved |= account->events[*event].starts_early = *reached > time.start_ns;
            account->events[*event].own_start_ns =
                TL_MIN(TL_MAX(time.start_ns, *reached), time.end_ns);
            *reached = TL_MAX(*reached, time.end_ns);
        }
        if (moved)
            tl_sort_by_keys(gpu->events.items, gpu->events.count, by_own_time, account);
    }
    tl_free(reached_ns);
}

void tl_account_find_streams(tl_account *account) {
    const tl_trace *trace = account->trace;
    numbering numbers = {account};
    tl_map known = {0};
    for (uint32_t event = 0; event < trace->gpu.count; event++) {
        const tl_node *node = tl_event_node(account, event);
        uint32_t stream = tl_map_get(&known, tl_pair(node->thread, node->tags));
        if (stream == TL_NONE)
            tl_map_set(&known, tl_pair(node->thread, node->tags),
                       stream = number_stream(&numbers, node));
        uint32_t launch = launch_of(trace, node);
        account->events[event] =
            (tl_account_event){node->start_ns,
                               node->start_ns + node->dur_ns,
                               launch == TL_NONE ? INT64_MIN : tl_node_end_ns(trace, launch),
                               stream,
                               launch,
                               TL_NONE};
    }
    name_gpus(&numbers);
    if (!account->gpus.count)
        TL_PUSH(account->gpus, (tl_gpu_account){0});
    order_gpus(account);
    tl_map_free(&known);
    tl_strings_free(&numbers.gpu_ids);
    tl_strings_free(&numbers.stream_keys);
    tl_buffer_free(&numbers.key);
}
