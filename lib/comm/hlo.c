#include "comm/hlo.h"

#include "base/sort.h"
#include "comm/fields.h"
#include "table/literal.h"
#include "json/quote.h"
#include "json/value.h"

/* The tags that tell one instruction from another, in every host's profile. */
enum { NAME, MODULE, TYPE, DATA_BYTES, INPUT_BYTES, REPLICA_STRING, GROUPS, CALL_TAG_COUNT };

static const char *const call_tags[CALL_TAG_COUNT] = {
    "hlo_op",      "hlo_module",     "collective",     "data_bytes",
    "input_bytes", "replica_string", "replica_groups",
};

void tl_hlo_collectives_free(tl_hlo_collectives *table) {
    TL_EACH(call, table->calls) {
        TL_RELEASE(call->members);
        TL_RELEASE(call->group_ends);
    }
    TL_RELEASE(table->calls);
    TL_RELEASE(table->kernels);
    TL_RELEASE(table->measurements);
    tl_strings_free(&table->call_keys);
    tl_strings_free(&table->texts);
    tl_buffer_free(&table->scratch);
    tl_arena_free(&table->arena);
    tl_groups_free(&table->slices);
}

static tl_id intern_value(tl_hlo_collectives *table, tl_text value) {
    return value.data ? tl_intern(&table->texts, tl_json_unquote(value, &table->scratch)) : TL_NONE;
}

static tl_text keep_value(tl_hlo_collectives *table, tl_text value) {
    return tl_string(&table->texts, intern_value(table, value));
}

static void read_groups(tl_hlo_collectives *table, tl_hlo_call *call, tl_text json) {
    tl_json_document document = {0};
    TL_JSON_EACH(group, tl_json_parse(&document, json)) {
        TL_JSON_EACH(member, group)
            TL_PUSH(call->members, (uint32_t)tl_json_integer(member, -1));
        TL_PUSH(call->group_ends, (uint32_t)call->members.count);
    }
    tl_json_free(&document);
    table->scratch.size = 0;
    tl_put_python_json(&table->scratch, json, TL_AS_LISTS);
    call->replica_groups = tl_arena_copy(&table->arena, tl_buffer_text(&table->scratch));
}

static void add_call(tl_hlo_collectives *table, const tl_text *values) {
    tl_hlo_call call = {
        .name = values[NAME].data ? keep_value(table, values[NAME]) : TL_TEXT("unknown"),
        .module = keep_value(table, values[MODULE]),
        .replica_string = keep_value(table, values[REPLICA_STRING]),
    };
    tl_text type = keep_value(table, values[TYPE]);
    for (tl_collective_kind kind = 0; kind < TL_COLLECTIVE_KINDS; kind++)
        if (tl_collective_kinds[kind].opcode && tl_text_is(type, tl_collective_kinds[kind].opcode))
            call.kind = kind;
    if (!tl_parse_double(values[values[DATA_BYTES].data ? DATA_BYTES : INPUT_BYTES],
                         &call.data_bytes))
        call.data_bytes = NAN;
    if (values[GROUPS].data)
        read_groups(table, &call, values[GROUPS]);
    TL_PUSH(table->calls, call);
}

static uint32_t call_of(tl_hlo_collectives *table, tl_text tags) {
    tl_text values[CALL_TAG_COUNT] = {0};
    for (tl_tag tag; tl_tags_next(&tags, &tag);)
        for (size_t i = 0; i < CALL_TAG_COUNT; i++)
            if (tl_text_is(tag.key, call_tags[i]))
                values[i] = tag.value;
    table->scratch.size = 0;
    for (size_t i = 0; i < CALL_TAG_COUNT; i++) {
        tl_put(&table->scratch, values[i]);
        tl_put_char(&table->scratch, '\t');
    }
    tl_id call = tl_intern(&table->call_keys, tl_buffer_text(&table->scratch));
    if (call == table->calls.count)
        add_call(table, values);
    return call;
}

void tl_hlo_add_kernel(tl_hlo_collectives *table, uint32_t node, const tl_trace *trace,
                       uint32_t kernel) {
    const tl_node *event = tl_node_at(trace, kernel);
    const tl_thread *thread = tl_node_thread(trace, kernel);
    tl_text tags = tl_node_tags(trace, kernel);
    TL_PUSH(table->kernels,
            (tl_hlo_kernel){
                .start_ns = event->start_ns,
                .dur_ns = event->dur_ns,
                .correlation = event->link,
                .call = call_of(table, tags),
                .node = node,
                .gpu_rank = (uint32_t)(tl_tag_integer(tags, "gpu_rank", 0) % TL_ROOT),
                .pid = tl_intern(&table->texts, thread->pid),
                .process_name = thread->process_name.data
                                    ? tl_intern(&table->texts, thread->process_name)
                                    : TL_NONE,
            });
}

static int by_rank_and_start(const void *context, uint32_t a, uint32_t b) {
    const tl_hlo_kernel *kernels = context;
    int order = TL_COMPARE(kernels[a].gpu_rank, kernels[b].gpu_rank);
    return order ? order : TL_COMPARE(kernels[a].start_ns, kernels[b].start_ns);
}

static void sort_kernels(tl_hlo_collectives *table) {
    size_t count = table->kernels.count;
    uint32_t *order = tl_identity(count);
    tl_sort(order, count, by_rank_and_start, table->kernels.items);
    tl_hlo_kernel *sorted = TL_NEW(tl_hlo_kernel, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = table->kernels.items[order[i]];
    tl_free(table->kernels.items);
    table->kernels.items = sorted;
    table->kernels.capacity = count;
    tl_free(order);
}

static void cut_slices(tl_hlo_collectives *table) {
    tl_map last_index = {0};
    tl_map slice_numbers = {0};
    uint32_t *numbers = TL_NEW(uint32_t, table->kernels.count);
    for (size_t i = 0; i < table->kernels.count; i++) {
        tl_hlo_kernel *kernel = &table->kernels.items[i];
        uint64_t series = tl_pair(kernel->call, kernel->gpu_rank);
        uint32_t last = tl_map_get(&last_index, series);
        kernel->index = last == TL_NONE ? 0 : last + 1;
        tl_map_set(&last_index, series, kernel->index);
        uint64_t slice = tl_pair(kernel->call, kernel->index);
        if (tl_map_get(&slice_numbers, slice) == TL_NONE)
            tl_map_set(&slice_numbers, slice, (uint32_t)slice_numbers.count);
        numbers[i] = tl_map_get(&slice_numbers, slice);
    }
    table->slices = tl_group_by_number(numbers, slice_numbers.count, NULL, table->kernels.count);
    tl_free(numbers);
    tl_map_free(&last_index);
    tl_map_free(&slice_numbers);
}

tl_span tl_hlo_group_ranks(const tl_hlo_call *call, uint32_t group) {
    uint32_t start = group ? call->group_ends.items[group - 1] : 0;
    size_t count = call->group_ends.items[group] - start;
    return (tl_span){count ? call->members.items + start : NULL, count};
}

uint32_t tl_hlo_slice_kernel(const tl_hlo_collectives *table, uint32_t slice, uint32_t gpu_rank) {
    uint32_t low = table->slices.starts[slice];
    for (uint32_t high = table->slices.starts[slice + 1]; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        uint32_t kernel = table->slices.items[middle];
        if (table->kernels.items[kernel].gpu_rank == gpu_rank)
            return kernel;
        if (table->kernels.items[kernel].gpu_rank < gpu_rank)
            low = middle + 1;
        else
            high = middle;
    }
    return TL_NONE;
}

/* The last member to arrive waits for nobody, so the shortest kernel is the transfer alone. */
static void measure_group(tl_hlo_collectives *table, const tl_hlo_call *call, uint32_t slice,
                          uint32_t group) {
    const tl_hlo_kernel *kernels = table->kernels.items;
    tl_span ranks = tl_hlo_group_ranks(call, group);
    tl_hlo_measurement found = {slice, group, .members = (uint32_t)ranks.count};
    TL_EACH(rank, ranks) {
        uint32_t kernel = tl_hlo_slice_kernel(table, slice, *rank);
        if (kernel != TL_NONE &&
            (!found.present++ || kernels[kernel].dur_ns < kernels[found.fastest].dur_ns))
            found.fastest = kernel;
    }
    if (!found.present || !kernels[found.fastest].dur_ns)
        return;
    double members = found.members;
    found.bytes = call->data_bytes * (call->kind == TL_COLLECTIVE_ALL_GATHER ? members : 1);
    found.bandwidth = tl_gibibytes_per_second(found.bytes, kernels[found.fastest].dur_ns);
    int passes = tl_collective_kinds[call->kind].passes;
    found.bus_factor = passes ? passes * (members - 1) / members : 1;
    TL_PUSH(table->measurements, found);
}

void tl_hlo_measure(tl_hlo_collectives *table) {
    if (table->slices.items)
        return;
    sort_kernels(table);
    cut_slices(table);
    for (uint32_t slice = 0; slice < table->slices.count; slice++) {
        tl_span kernels = tl_group_span(&table->slices, slice);
        tl_hlo_call *call = &table->calls.items[table->kernels.items[kernels.items[0]].call];
        if (isnan(call->data_bytes))
            continue;
        /* What is no collective instruction has one group: the GPUs that its first slice shows. */
        if (!call->replica_groups.data && !call->group_ends.count) {
            TL_EACH(kernel, kernels)
                TL_PUSH(call->members, table->kernels.items[*kernel].gpu_rank);
            TL_PUSH(call->group_ends, (uint32_t)call->members.count);
        }
        for (uint32_t group = 0; group < call->group_ends.count; group++)
            measure_group(table, call, slice, group);
    }
}
