#include "path/schedule.h"

#include "base/sort.h"

typedef struct {
    const tl_schedule *schedule;
    tl_moment moment;
} ordering;

static bool is_call(const tl_trace *trace, uint32_t node) {
    return node != TL_NONE && tl_node_at(trace, node)->kind == TL_KIND_API &&
           !(tl_node_at(trace, node)->flags & TL_NODE_UNTIMED);
}

static uint32_t call_with(tl_schedule *schedule, int64_t correlation) {
    const tl_trace *trace = schedule->trace;
    for (uint32_t node = 0; !schedule->has_correlations && node < trace->nodes.count; node++)
        if (is_call(trace, node) && tl_node_at(trace, node)->link != TL_MISSING)
            tl_map_set(&schedule->call_of_correlation, (uint64_t)tl_node_at(trace, node)->link,
                       node);
    schedule->has_correlations = true;
    return tl_map_get(&schedule->call_of_correlation, (uint64_t)correlation);
}

/* A pseudo op or a grafted capture may stand between an event and its call. */
static uint32_t find_call(tl_schedule *schedule, const tl_node *event) {
    const tl_trace *trace = schedule->trace;
    if (event->parent == TL_NONE)
        return TL_NONE;
    bool is_child = is_call(trace, event->parent);
    if (is_child && tl_node_at(trace, event->parent)->link == event->link)
        return event->parent;
    uint32_t call = call_with(schedule, event->link);
    return call == TL_NONE && is_child ? event->parent : call;
}

void tl_schedule_open(tl_schedule *schedule, const tl_account *account) {
    const tl_trace *trace = account->trace;
    *schedule = (tl_schedule){trace, account, .call_of = TL_NEW(uint32_t, trace->gpu.count)};
    for (size_t place = 0; place < trace->gpu.count; place++)
        schedule->call_of[place] = find_call(schedule, tl_node_at(trace, trace->gpu.items[place]));
}

void tl_schedule_close(tl_schedule *schedule) {
    tl_free(schedule->call_of);
    tl_map_free(&schedule->call_of_correlation);
    for (int partition = 0; partition < TL_PARTITION_COUNT; partition++)
        for (int moment = 0; moment < TL_MOMENT_COUNT; moment++)
            tl_groups_free(&schedule->lists[partition][moment]);
}

static int64_t time_of(const tl_schedule *schedule, uint32_t event, tl_moment moment) {
    uint32_t node = moment == TL_AT_CALL ? tl_call_of(schedule, event) : event;
    return node == TL_NONE ? TL_MISSING : tl_node_at(schedule->trace, node)->start_ns;
}

static int by_moment(const void *context, uint32_t a, uint32_t b) {
    const ordering *order = context;
    int64_t left_ns = time_of(order->schedule, a, order->moment);
    int64_t right_ns = time_of(order->schedule, b, order->moment);
    return left_ns != right_ns ? TL_COMPARE(left_ns, right_ns)
                               : tl_by_uid(order->schedule->trace, a, b);
}

static tl_groups make_lists(const tl_schedule *schedule, tl_partition partition, tl_moment moment) {
    const tl_indices *events = &schedule->trace->gpu;
    uint32_t *numbers = TL_NEW(uint32_t, events->count);
    for (size_t place = 0; place < events->count; place++)
        numbers[place] = (partition == TL_PER_STREAM ? tl_stream_of : tl_device_of)(
            schedule, events->items[place]);
    size_t counts[TL_PARTITION_COUNT] = {schedule->account->streams.count,
                                         schedule->account->gpus.count};
    tl_groups lists = tl_group_by_number(numbers, counts[partition], events->items, events->count);
    for (size_t i = 0; i < lists.count; i++)
        tl_sort(lists.items + lists.starts[i], lists.starts[i + 1] - lists.starts[i], by_moment,
                &(ordering){schedule, moment});
    tl_free(numbers);
    return lists;
}

tl_span tl_schedule_list(tl_schedule *schedule, tl_partition partition, uint32_t number,
                         tl_moment moment) {
    tl_groups *lists = &schedule->lists[partition][moment];
    if (!lists->starts)
        *lists = make_lists(schedule, partition, moment);
    return (tl_span){lists->items + lists->starts[number],
                     lists->starts[number + 1] - lists->starts[number]};
}

size_t tl_count_until(const tl_schedule *schedule, tl_span list, tl_moment moment,
                      int64_t time_ns) {
    size_t count = 0;
    for (size_t high = list.count; count < high;) {
        size_t middle = count + (high - count) / 2;
        if (time_of(schedule, list.items[middle], moment) <= time_ns)
            count = middle + 1;
        else
            high = middle;
    }
    return count;
}

tl_cell tl_device_cell(const tl_schedule *schedule, uint32_t device) {
    return tl_cell_parse(schedule->account->gpus.items[device].id);
}

/* clang-format off */
const tl_field tl_stream_fields[] = {
    {"device", TL_VALUE, TL_MEMBER(tl_stream_label, device), TL_IS_DEVICE, TL_NO_UNIT, "the GPU"},
    {"stream", TL_VALUE, TL_MEMBER(tl_stream_label, stream), TL_IS_STREAM, TL_NO_UNIT, "the stream, or all for the GPU as a whole"},
    {0},
};
/* clang-format on */

tl_stream_label tl_label_stream(const tl_schedule *schedule, uint32_t device, uint32_t stream) {
    return (tl_stream_label){tl_device_cell(schedule, device),
                             stream == TL_NONE
                                 ? tl_string_cell("all")
                                 : tl_cell_parse(schedule->account->streams.items[stream].name)};
}

static int by_name(const void *context, uint32_t a, uint32_t b) {
    const tl_schedule *schedule = context;
    const tl_stream *left = &schedule->account->streams.items[a];
    const tl_stream *right = &schedule->account->streams.items[b];
    int order = TL_COMPARE(left->gpu, right->gpu);
    return order ? order : tl_cell_compare(tl_cell_parse(left->name), tl_cell_parse(right->name));
}

uint32_t *tl_streams_in_order(const tl_schedule *schedule) {
    uint32_t *order = tl_identity(schedule->account->streams.count);
    tl_sort(order, schedule->account->streams.count, by_name, schedule);
    return order;
}
