#include "formats/rocprof_json/tables.h"

#include "json/quote.h"

enum { GPU_AGENT = 2 };

/* By operation, for a file that lacks the table of names. */
static const char *const copy_names[] = {
    "MEMORY_COPY",
    "MEMORY_COPY_HOST_TO_HOST",
    "MEMORY_COPY_HOST_TO_DEVICE",
    "MEMORY_COPY_DEVICE_TO_HOST",
    "MEMORY_COPY_DEVICE_TO_DEVICE",
};

void tl_rocprof_tables_free(tl_rocprof_tables *tables) {
    tl_map_free(&tables->agent_of_handle);
    tl_map_free(&tables->marker_of_id);
    tl_symbols_free(&tables->symbols);
    TL_RELEASE(tables->domains);
    TL_RELEASE(tables->operations);
    TL_RELEASE(tables->markers);
    tl_arena_free(&tables->arena);
    tl_buffer_free(&tables->scratch);
    *tables = (tl_rocprof_tables){0};
}

/* Finds several members in one pass. `found` starts as absent texts. */
static inline void pick(const tl_json_pairs *pairs, const tl_text *keys, size_t count,
                        tl_text *found) {
    TL_EACH(pair, *pairs) {
        for (size_t i = 0; i < count; i++) {
            if (pair->key.size == keys[i].size && pair->key.data[0] == keys[i].data[0] &&
                tl_text_equal(pair->key, keys[i])) {
                found[i] = pair->value;
                break;
            }
        }
    }
}

static int64_t number(tl_text value) {
    return tl_value_integer(value, TL_MISSING);
}

static int64_t number_in(tl_json object, const char *key) {
    return tl_json_integer(tl_json_member(object, key), TL_MISSING);
}

/* A member of a compact object that holds only numbers; `label` has its quotes and colon. An id
 * may also be the bare number. */
static inline __attribute__((always_inline)) int64_t part_of(tl_text object, const char *label) {
    if (!tl_text_starts(object, "{"))
        return number(object);
    do {
        tl_text member = tl_text_after(object, 1);
        const char *end = memchr(member.data, ',', member.size);
        object = tl_text_between(end ? end : tl_text_end(member) - 1, tl_text_end(member));
        if (tl_text_starts(tl_text_between(member.data, object.data), label))
            return number(tl_text_between(member.data + strlen(label), object.data));
    } while (object.size > 1);
    return TL_MISSING;
}

static int64_t handle_of(tl_text id) {
    return part_of(id, "\"handle\":");
}

static tl_text keep_text(tl_rocprof_tables *tables, tl_text value) {
    tl_text text = tl_text_is(value, "null") ? TL_ABSENT : tl_json_unquote(value, &tables->scratch);
    return tl_arena_copy(&tables->arena, text);
}

static tl_text text_in(tl_rocprof_tables *tables, tl_json object, const char *key) {
    return keep_text(tables, tl_json_raw(tl_json_member(object, key)));
}

bool tl_rocprof_add_agent(tl_rocprof_tables *tables, tl_json agent, tl_device *device) {
    int64_t handle = handle_of(tl_json_raw(tl_json_member(agent, "id")));
    int64_t place = (int64_t)tables->agent_of_handle.count;
    int64_t node = tl_json_integer(tl_json_member(agent, "node_id"), place);
    int64_t id = tl_json_integer(tl_json_member(agent, "logical_node_id"), node);
    id = id >= 0 && id < TL_NONE ? id : place;
    tl_map_set(&tables->agent_of_handle, (uint64_t)handle, (uint32_t)id);
    *device = (tl_device){.id = id,
                          .compute_units = number_in(agent, "cu_count"),
                          .memory_bytes = TL_MISSING,
                          .handle = handle,
                          .name = text_in(tables, agent, "product_name"),
                          .architecture = text_in(tables, agent, "name")};
    return number_in(agent, "type") == GPU_AGENT;
}

void tl_rocprof_add_symbol(tl_rocprof_tables *tables, const tl_json_object *symbol) {
    enum { ID, RAW, FORMATTED, TRUNCATED, VECTOR, ACCUMULATION, SCALAR, COUNT };
    static const tl_text keys[COUNT] = {
        TL_STATIC_TEXT("kernel_id"),
        TL_STATIC_TEXT("kernel_name"),
        TL_STATIC_TEXT("formatted_kernel_name"),
        TL_STATIC_TEXT("truncated_kernel_name"),
        TL_STATIC_TEXT("arch_vgpr_count"),
        TL_STATIC_TEXT("accum_vgpr_count"),
        TL_STATIC_TEXT("sgpr_count"),
    };
    tl_text found[COUNT] = {0};
    pick(&symbol->members, keys, COUNT, found);
    tl_symbol entry = {
        keep_text(tables, found[FORMATTED]),
        keep_text(tables, found[TRUNCATED]),
        number(found[VECTOR]),
        number(found[ACCUMULATION]),
        number(found[SCALAR]),
    };
    if (!entry.name.size)
        entry.name = keep_text(tables, found[RAW]);
    if (!entry.name.size)
        entry.name = entry.short_name;
    tl_symbols_add(&tables->symbols, (uint64_t)number(found[ID]), entry);
}

void tl_rocprof_add_domain(tl_rocprof_tables *tables, tl_json domain) {
    size_t first = tables->operations.count;
    TL_JSON_EACH(name, tl_json_member(domain, "operations"))
        TL_PUSH(tables->operations, tl_json_text(name, &tables->arena));
    TL_PUSH(tables->domains, (tl_rocprof_domain){first, tables->operations.count - first});
}

void tl_rocprof_add_marker(tl_rocprof_tables *tables, tl_json marker) {
    tl_map_set(&tables->marker_of_id, (uint64_t)number_in(marker, "key"),
               (uint32_t)tables->markers.count);
    TL_PUSH(tables->markers, text_in(tables, marker, "value"));
}

/* An agent that the file does not list keeps its handle. */
static int64_t agent_number(const tl_rocprof_tables *tables, tl_text id) {
    int64_t handle = handle_of(id);
    uint32_t agent = tl_map_get(&tables->agent_of_handle, (uint64_t)handle);
    return agent == TL_NONE ? handle : agent;
}

static tl_text invent_name(tl_rocprof_tables *tables, const char *stem, int64_t id) {
    tables->scratch.size = 0;
    tl_put_string(&tables->scratch, stem);
    tl_put_integer(&tables->scratch, id == TL_MISSING ? 0 : id);
    return tl_buffer_text(&tables->scratch);
}

/* Absent if the table of names lacks it. */
static tl_text operation_name(const tl_rocprof_tables *tables, int64_t kind, int64_t operation) {
    if ((uint64_t)kind >= tables->domains.count)
        return TL_ABSENT;
    const tl_rocprof_domain *domain = &tables->domains.items[kind];
    return (uint64_t)operation < domain->operation_count
               ? tables->operations.items[domain->first_operation + (size_t)operation]
               : TL_ABSENT;
}

static void read_axes(tl_text size, int64_t *axes) {
    if (!tl_text_starts(size, "{"))
        return;
    axes[0] = part_of(size, "\"x\":");
    axes[1] = part_of(size, "\"y\":");
    axes[2] = part_of(size, "\"z\":");
}

static void read_dispatch(tl_rocprof_tables *tables, const tl_json_pairs *info, tl_record *record) {
    enum { AGENT, QUEUE, KERNEL, DISPATCH, SCRATCH, SHARED, BLOCK, WORK, COUNT };
    static const tl_text keys[COUNT] = {
        TL_STATIC_TEXT("agent_id"),
        TL_STATIC_TEXT("queue_id"),
        TL_STATIC_TEXT("kernel_id"),
        TL_STATIC_TEXT("dispatch_id"),
        TL_STATIC_TEXT("private_segment_size"),
        TL_STATIC_TEXT("group_segment_size"),
        TL_STATIC_TEXT("workgroup_size"),
        TL_STATIC_TEXT("grid_size"),
    };
    tl_text found[COUNT] = {0};
    pick(info, keys, COUNT, found);
    int64_t *values = record->values;
    values[TL_RECORD_AGENT] = agent_number(tables, found[AGENT]);
    values[TL_RECORD_QUEUE] = handle_of(found[QUEUE]);
    values[TL_RECORD_DISPATCH] = number(found[DISPATCH]);
    values[TL_RECORD_SCRATCH_BYTES] = number(found[SCRATCH]);
    values[TL_RECORD_SHARED_BYTES] = number(found[SHARED]);
    read_axes(found[BLOCK], values + TL_RECORD_BLOCK_X);
    read_axes(found[WORK], values + TL_RECORD_WORK_X);

    int64_t id = number(found[KERNEL]);
    tl_record_set_symbol(record, &tables->symbols, (uint64_t)id);
    if (!record->name.size)
        record->name = invent_name(tables, "unknown_kernel_", id);
}

static void read_copy(const tl_rocprof_tables *tables, const tl_json_object *item,
                      int64_t operation, tl_record *record) {
    enum { SOURCE, TARGET, BYTES, COUNT };
    static const tl_text keys[COUNT] = {TL_STATIC_TEXT("src_agent_id"),
                                        TL_STATIC_TEXT("dst_agent_id"), TL_STATIC_TEXT("bytes")};
    tl_text found[COUNT] = {0};
    pick(&item->members, keys, COUNT, found);
    record->values[TL_RECORD_SOURCE_AGENT] = agent_number(tables, found[SOURCE]);
    record->values[TL_RECORD_TARGET_AGENT] = agent_number(tables, found[TARGET]);
    record->values[TL_RECORD_BYTES] = number(found[BYTES]);
    if (!record->name.size)
        record->name =
            tl_text_of(copy_names[(uint64_t)operation < TL_COUNT_OF(copy_names) ? operation : 0]);
}

static void read_call(tl_rocprof_tables *tables, const char *array, int64_t operation,
                      tl_record *record) {
    tl_record_set_domain(record, tl_text_of(array));
    record->values[TL_RECORD_OPERATION] = operation;
    if (record->kind == TL_KIND_RANGE) {
        uint64_t id = (uint64_t)record->values[TL_RECORD_CORRELATION];
        uint32_t place = tl_map_get(&tables->marker_of_id, id);
        if (place != TL_NONE)
            record->name = tables->markers.items[place];
    }
    if (!record->name.data)
        record->name = invent_name(tables, "unknown_call_", operation);
}

void tl_rocprof_read_record(tl_rocprof_tables *tables, const char *array, tl_kind kind,
                            const tl_json_object *item, tl_record *record) {
    enum { KIND, OPERATION, THREAD, CORRELATION, START, END, STREAM, COUNT };
    static const tl_text keys[COUNT] = {
        TL_STATIC_TEXT("kind"),
        TL_STATIC_TEXT("operation"),
        TL_STATIC_TEXT("thread_id"),
        TL_STATIC_TEXT("correlation_id"),
        TL_STATIC_TEXT("start_timestamp"),
        TL_STATIC_TEXT("end_timestamp"),
        TL_STATIC_TEXT("stream_id"),
    };
    tl_text found[COUNT] = {0};
    pick(&item->members, keys, COUNT, found);
    tl_record_clear(record, kind);
    int64_t *values = record->values;
    values[TL_RECORD_PROCESS] = tables->process;
    values[TL_RECORD_THREAD] = number(found[THREAD]);
    values[TL_RECORD_CORRELATION] = part_of(found[CORRELATION], "\"internal\":");
    values[TL_RECORD_START_NS] = number(found[START]);
    values[TL_RECORD_END_NS] = number(found[END]);
    values[TL_RECORD_STREAM] = handle_of(found[STREAM]);
    if (kind == TL_KIND_KERNEL) {
        read_dispatch(tables, &item->inner, record);
        return;
    }
    int64_t operation = number(found[OPERATION]);
    record->name = operation_name(tables, number(found[KIND]), operation);
    if (kind == TL_KIND_MEMCPY)
        read_copy(tables, item, operation, record);
    else
        read_call(tables, array, operation, record);
}
