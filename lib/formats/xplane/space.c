#include "formats/xplane/space.h"

#include "base/sort.h"

#define TPU_PREFIX "/device:TPU:"

static const struct {
    const char *prefix;
    tl_plane_role role;
} plane_roles[] = {
    {"/device:GPU:", TL_PLANE_GPU},        {TPU_PREFIX, TL_PLANE_TPU},
    {"/host:metadata", TL_PLANE_PROGRAMS}, {"/host:", TL_PLANE_HOST},
    {"Task Environment", TL_PLANE_TASK},
};

static const char *const stat_role_names[TL_STAT_ROLE_COUNT] = {
    [TL_STAT_CORRELATION] = "correlation_id",
    [TL_STAT_PROGRAM] = "program_id",
    [TL_STAT_MODULE] = "hlo_module",
    [TL_STAT_INSTRUCTION] = "hlo_op",
    [TL_STAT_KERNEL_DETAILS] = "kernel_details",
    [TL_STAT_COPY_DETAILS] = "memcpy_details",
    [TL_STAT_STEP] = "step_num",
    [TL_STAT_ALLOCATOR] = "allocator_name",
    [TL_STAT_ALLOCATION] = "allocation_bytes",
    [TL_STAT_DEVICE_OFFSET] = "device_offset_ps",
    [TL_STAT_DEVICE_DURATION] = "device_duration_ps",
};

/* These take the names that PyTorch has for them. */
static const struct {
    const char *stat, *key;
} renamed_stats[] = {{"addr", "Addr"}, {"bytes_allocated", "Total Allocated"}};

static bool is_plane_name(tl_text name) {
    for (size_t i = 0; i < name.size; i++)
        if (name.data[i] < ' ' || name.data[i] > '~')
            return false;
    return name.size > 2;
}

/* A Perfetto trace also starts with a field 1 of bytes, but what is in it has no such name. */
bool tl_xspace_begins(tl_text head) {
    tl_wire_field field;
    do
        tl_wire_next(&head, &field);
    while (field.number == TL_XSPACE_PLANE && field.bytes.data && !field.value);
    if (field.number != TL_XSPACE_PLANE)
        return false;
    tl_text plane = field.bytes;
    tl_wire_status status = tl_wire_next(&plane, &field);
    if (status == TL_WIRE_TAKEN && field.number == TL_XPLANE_ID && field.type == TL_WIRE_VARINT)
        status = tl_wire_next(&plane, &field);
    return status == TL_WIRE_TAKEN && field.number == TL_XPLANE_NAME && is_plane_name(field.bytes);
}

static size_t note_damage(tl_xspace *space, const char *place) {
    size_t offset = (size_t)(place - space->file.data);
    space->damage_offset = space->damaged ? TL_MIN(space->damage_offset, offset) : offset;
    space->damaged = true;
    return offset;
}

void tl_xspace_garbled(tl_xspace *space, tl_faults *faults, const char *place) {
    tl_note_fault(faults, TL_FAULT_GARBLED, 1, 0, "first at byte %zu", note_damage(space, place));
}

typedef struct {
    tl_xspace *space;
    tl_faults *faults;
    tl_buffer key;
} outliner;

int64_t tl_xevent_offset_ps(tl_text event) {
    for (tl_wire_field field; tl_wire_next(&event, &field) == TL_WIRE_TAKEN;)
        if (field.number >= TL_XEVENT_OFFSET)
            return field.number == TL_XEVENT_OFFSET ? (int64_t)field.value : 0;
    return 0;
}

static void count_event(tl_xline *line, tl_text event, int64_t *last_ps) {
    line->event_count += event.data != NULL;
    if (!line->in_order)
        return;
    int64_t offset_ps = tl_xevent_offset_ps(event);
    line->in_order = offset_ps >= *last_ps;
    *last_ps = offset_ps;
}

static tl_xline read_line(outliner *reader, const tl_xplane *plane, tl_text fields) {
    tl_xline line = {.name = TL_TEXT(""), .in_order = plane->role == TL_PLANE_GPU};
    int64_t last_ps = INT64_MIN;
    tl_text rest = fields;
    tl_text display_name = TL_ABSENT;
    uint64_t id = 0;
    uint64_t display_id = 0;
    for (tl_wire_field field; tl_wire_next(&rest, &field) == TL_WIRE_TAKEN;) {
        tl_xspace_pass(reader->space, field.bytes.size);
        switch (field.number) {
        case TL_XLINE_ID: id = field.value; break;
        case TL_XLINE_NAME: line.name = field.bytes; break;
        case TL_XLINE_TIMESTAMP: line.timestamp_ns = (int64_t)field.value; break;
        case TL_XLINE_EVENT: count_event(&line, field.bytes, &last_ps); break;
        case TL_XLINE_DISPLAY_ID: display_id = field.value; break;
        case TL_XLINE_DISPLAY_NAME: display_name = field.bytes; break;
        default: break;
        }
    }
    if (rest.size)
        tl_xspace_garbled(reader->space, reader->faults, rest.data);
    line.fields = tl_text_between(fields.data, rest.data);
    line.tid = (uint32_t)(display_id ? display_id : id);
    line.is_stream = plane->role == TL_PLANE_GPU && tl_text_starts(line.name, "Stream #");
    if (plane->role == TL_PLANE_TPU) {
        line.is_stream = tl_text_is(line.name, "XLA Ops");
        /* The cores of a host take each step together, so the first one's stand for all. */
        line.has_steps =
            tl_text_is(line.name, "Steps") && line.event_count && !reader->space->has_device_steps;
        reader->space->has_device_steps |= line.has_steps;
    }
    if (display_name.size)
        line.name = display_name;
    return line;
}

/* An entry of a map from an id to a message. */
static tl_text read_entry(outliner *reader, tl_text entry, uint64_t *id) {
    tl_text value = TL_TEXT("");
    *id = 0;
    for (tl_wire_field field; tl_wire_next(&entry, &field) == TL_WIRE_TAKEN;) {
        if (field.number == TL_XENTRY_KEY)
            *id = field.value;
        else if (field.number == TL_XENTRY_VALUE && field.bytes.data)
            value = field.bytes;
    }
    if (entry.size)
        tl_xspace_garbled(reader->space, reader->faults, entry.data);
    return value;
}

static void add_event_metadata(outliner *reader, tl_xplane *plane, tl_text entry) {
    uint64_t id;
    tl_text metadata = read_entry(reader, entry, &id);
    tl_map_set(&plane->event_metadata_by_id, id, (uint32_t)plane->event_metadata.count);
    TL_PUSH(plane->event_metadata, metadata);
}

/* The profiler's own bookkeeping starts with an underscore. */
static tl_stat_role role_of_stat(tl_text name) {
    for (tl_stat_role role = 0; role < TL_STAT_ROLE_COUNT; role++)
        if (stat_role_names[role] && tl_text_is(name, stat_role_names[role]))
            return role;
    return !name.size || name.data[0] == '_' ? TL_STAT_HIDDEN : TL_STAT_PLAIN;
}

static tl_text key_of_stat(tl_text name) {
    for (size_t i = 0; i < TL_COUNT_OF(renamed_stats); i++)
        if (tl_text_is(name, renamed_stats[i].stat))
            return tl_text_of(renamed_stats[i].key);
    return name;
}

static void add_stat_name(outliner *reader, tl_xplane *plane, tl_text entry) {
    uint64_t id;
    tl_text metadata = read_entry(reader, entry, &id);
    tl_stat_name stat = {.name = TL_TEXT("")};
    tl_wire_next_bytes(&metadata, TL_XMETADATA_NAME, &stat.name);
    stat.role = role_of_stat(stat.name);
    reader->key.size = 0;
    tl_put_foreign_key(&reader->key, key_of_stat(stat.name));
    stat.key = tl_arena_copy(&reader->space->arena, tl_buffer_text(&reader->key));
    tl_map_set(&plane->stat_name_by_id, id, (uint32_t)plane->stat_names.count);
    TL_PUSH(plane->stat_names, stat);
}

static int by_tid(const void *context, uint32_t a, uint32_t b) {
    const tl_xline *lines = context;
    return TL_COMPARE(lines[a].tid, lines[b].tid);
}

static int by_pid(const void *context, uint32_t a, uint32_t b) {
    const tl_xplane *planes = context;
    return TL_COMPARE(planes[a].pid, planes[b].pid);
}

static void sort_items(void *items, size_t count, size_t size, tl_order order) {
    if (count < 2)
        return;
    uint32_t *places = tl_identity(count);
    char *copy = memcpy(tl_allocate(count, size), items, count * size);
    tl_sort(places, count, order, copy);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * size, copy + places[i] * size, size);
    tl_free(copy);
    tl_free(places);
}

/* Returns what follows the sound fields. */
static tl_text identify_plane(tl_xplane *plane, tl_text fields) {
    tl_text rest = fields;
    for (tl_wire_field field; tl_wire_next(&rest, &field) == TL_WIRE_TAKEN;) {
        if (field.number == TL_XPLANE_ID)
            plane->id = (int64_t)field.value;
        else if (field.number == TL_XPLANE_NAME)
            plane->name = field.bytes;
    }
    plane->fields = tl_text_between(fields.data, rest.data);
    for (size_t i = 0; i < TL_COUNT_OF(plane_roles) && !plane->role; i++)
        if (tl_text_starts(plane->name, plane_roles[i].prefix))
            plane->role = plane_roles[i].role;
    plane->pid = plane->role == TL_PLANE_HOST ? TL_XPLANE_HOST_PID : (uint32_t)plane->id + 1;
    /* A SparseCore's plane has more words in its name, and only ranges are made of it. */
    if (plane->role == TL_PLANE_TPU &&
        !tl_parse_integer(tl_text_after(plane->name, strlen(TPU_PREFIX)), &plane->id))
        plane->role = TL_PLANE_COPROCESSOR;
    return rest;
}

static void read_plane(outliner *reader, tl_text fields, bool cut) {
    tl_xplane plane = {0};
    tl_text unsound = identify_plane(&plane, fields);
    plane.damaged = cut || unsound.size;
    if (unsound.size && !cut)
        tl_xspace_garbled(reader->space, reader->faults, unsound.data);
    if (plane.role == TL_PLANE_UNUSED)
        return;
    bool has_timeline = plane.role <= TL_PLANE_HOST;
    tl_text rest = plane.fields;
    for (tl_wire_field field; tl_wire_next(&rest, &field) == TL_WIRE_TAKEN;) {
        if (field.type != TL_WIRE_BYTES)
            continue;
        if (field.number == TL_XPLANE_LINE && has_timeline)
            TL_PUSH(plane.lines, read_line(reader, &plane, field.bytes));
        else if (field.number == TL_XPLANE_EVENT_METADATA)
            add_event_metadata(reader, &plane, field.bytes);
        else if (field.number == TL_XPLANE_STAT_METADATA)
            add_stat_name(reader, &plane, field.bytes);
    }
    for (size_t id = 0; id < TL_COUNT_OF(plane.first_stat_names); id++) {
        uint32_t index = tl_map_get(&plane.stat_name_by_id, id);
        plane.first_stat_names[id] = index == TL_NONE ? NULL : &plane.stat_names.items[index];
    }
    sort_items(plane.lines.items, plane.lines.count, sizeof(tl_xline), by_tid);
    reader->space->gpu_count += plane.role == TL_PLANE_GPU;
    TL_PUSH(reader->space->planes, plane);
}

void tl_xspace_read(tl_xspace *space, tl_text file, const tl_input *input, tl_faults *faults) {
    *space = (tl_xspace){file, input};
    outliner reader = {space, faults, {0}};
    tl_text rest = file;
    tl_wire_field field;
    tl_wire_status status;
    do {
        status = tl_wire_next(&rest, &field);
        if (field.number == TL_XSPACE_PLANE && field.bytes.data)
            read_plane(&reader, field.bytes, status == TL_WIRE_CUT);
    } while (status == TL_WIRE_TAKEN);
    if (status == TL_WIRE_CUT)
        tl_note_fault(faults, TL_FAULT_TRUNCATED, 1, 0, "inside the plane at byte %zu",
                      note_damage(space, rest.data));
    else if (status == TL_WIRE_CORRUPT)
        tl_xspace_garbled(space, faults, rest.data);
    sort_items(space->planes.items, space->planes.count, sizeof(tl_xplane), by_pid);
    tl_buffer_free(&reader.key);
}

void tl_xspace_free(tl_xspace *space) {
    TL_EACH(plane, space->planes) {
        TL_RELEASE(plane->lines);
        TL_RELEASE(plane->event_metadata);
        TL_RELEASE(plane->stat_names);
        tl_map_free(&plane->event_metadata_by_id);
        tl_map_free(&plane->stat_name_by_id);
    }
    TL_RELEASE(space->planes);
    tl_arena_free(&space->arena);
}

const Xplane__Stat *tl_xplane_stat(const tl_xplane *plane, const char *name,
                                   tl_unpacker *unpacker) {
    tl_text rest = plane->fields;
    for (tl_text bytes; tl_wire_next_bytes(&rest, TL_XPLANE_STAT, &bytes);) {
        const Xplane__Stat *stat = tl_unpack(unpacker, &xplane__stat__descriptor, bytes);
        const tl_stat_name *known =
            stat ? tl_xplane_stat_name(plane, (uint64_t)stat->metadata_id) : NULL;
        if (known && tl_text_is(known->name, name))
            return stat;
    }
    return NULL;
}

tl_text tl_xstat_text(const tl_xplane *plane, const Xplane__Stat *stat) {
    if (!stat)
        return TL_ABSENT;
    if (stat->has_text_value)
        return tl_wire_text(stat->text_value);
    const tl_stat_name *referred =
        stat->has_ref_value ? tl_xplane_stat_name(plane, stat->ref_value) : NULL;
    return referred ? referred->name : TL_ABSENT;
}

int64_t tl_xstat_integer(const Xplane__Stat *stat) {
    if (stat && stat->has_uint64_value)
        return (int64_t)stat->uint64_value;
    return stat && stat->has_int64_value ? stat->int64_value : TL_MISSING;
}
