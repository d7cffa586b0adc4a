#include "formats/kineto_pftrace/elements.h"

#include "formats/kineto_pftrace/stage.pb-c.h"
#include "formats/pftrace/annotation.h"
#include "json/quote.h"

enum { PACKET_INTERNED_DATA = 12, PACKET_RENDER_STAGE = 53 };
enum { SLICE_BEGIN = 1, SLICE_END = 2 };

/* The exporter makes an id of -1, that of no stream, fit a positive int32. */
enum { NO_STREAM = INT32_MAX };

/* The exporter writes the begin marks of a kind of slice, and then their end marks in the same
 * order. So a track's slices wait in a queue, as an element that lacks only its duration. */
typedef struct {
    int64_t start_ns;
    size_t text_end;
} open_slice;

typedef struct tl_open_slices {
    int64_t process, thread;
    TL_VECTOR(open_slice) slices;
    size_t next;
    tl_buffer text;
} track;

/* By the exporter's id of each kind of render stage. */
static const struct {
    const char *category, *name;
} stages[] = {
    {"", ""},
    {"kernel", "Kernel"},
    {"gpu_memcpy", "Memcpy"},
    {"gpu_memset", "Memset"},
    {"gpu_user_annotation", "Annotation"},
    {"graph_event_node", "EventRecord"},
    {"graph_host_node", "HostNode"},
};

/* An arg of NULL is one that the JSON export lacks. */
static const struct {
    const char *extra, *arg;
} renamed[] = {{"device id", "device"}, {"stream id", "stream"}, {"context id", "context"},
               {"arch", NULL},          {"process_id", NULL},    {"process_name", NULL}};

static const void *unpack(tl_torch_elements *self, const ProtobufCMessageDescriptor *type,
                          tl_text bytes) {
    tl_unpacker_reset(&self->unpacker);
    return tl_unpack(&self->unpacker, type, bytes);
}

static track *track_for(tl_torch_elements *self, uint64_t uuid) {
    if (tl_map_get(&self->place_of_track, uuid) == TL_NONE) {
        tl_map_set(&self->place_of_track, uuid, (uint32_t)self->tracks.count);
        TL_PUSH(self->tracks, (track){0});
    }
    return &self->tracks.items[tl_map_get(&self->place_of_track, uuid)];
}

static tl_text interned(const tl_torch_elements *self, tl_interned_table table, uint64_t id) {
    return tl_sequence_text(&self->names, tl_sequence_find(&self->names, table, id));
}

static void open_element(tl_buffer *json, char phase, tl_text category, tl_text name,
                         int64_t process, int64_t thread) {
    tl_put_format(json, "{\"ph\":\"%c\",\"cat\":", phase);
    tl_put_json_string(json, category);
    tl_put_string(json, ",\"name\":");
    tl_put_json_string(json, name);
    tl_put_format(json, ",\"pid\":%lld,\"tid\":%lld,\"args\":{", (long long)process,
                  (long long)thread);
}

static void close_args(tl_buffer *json) {
    json->size -= json->data[json->size - 1] == ',';
    tl_put_char(json, '}');
}

static void close_span(tl_torch_elements *self, uint64_t start_ns, uint64_t dur_ns) {
    tl_put_string(&self->json, ",\"ts\":");
    tl_put_time(&self->json, (int64_t)(start_ns - (uint64_t)self->base_ns));
    tl_put_string(&self->json, ",\"dur\":");
    tl_put_time(&self->json, (int64_t)dur_ns);
    tl_put_string(&self->json, "},\n");
}

static void put_naming(tl_buffer *json, const char *event, const track *named,
                       ProtobufCBinaryData name) {
    open_element(json, 'M', TL_TEXT(""), tl_text_of(event), named->process, named->thread);
    tl_put_string(json, "\"name\":");
    tl_put_json_string(json, tl_wire_text(name));
    tl_put_string(json, "}},\n");
}

static bool add_track(tl_torch_elements *self, tl_text bytes) {
    const Tl__Pftrace__TrackDescriptor *descriptor =
        unpack(self, &tl__pftrace__track_descriptor__descriptor, bytes);
    if (!descriptor)
        return false;
    track *its = track_for(self, descriptor->uuid);
    if (descriptor->thread) {
        its->process = descriptor->thread->pid;
        its->thread = descriptor->thread->tid == NO_STREAM ? -1 : descriptor->thread->tid;
        put_naming(&self->json, "thread_name", its, descriptor->thread->thread_name);
    } else if (descriptor->process) {
        its->process = descriptor->process->pid;
        put_naming(&self->json, "process_name", its, descriptor->process->process_name);
    }
    return true;
}

/* Only sync records and the profiler's own overhead have no category. */
static tl_text category_of(const tl_torch_elements *self, const Tl__Kineto__TrackEvent *event) {
    if (event->n_category_iids)
        return interned(self, TL_INTERNED_CATEGORY, event->category_iids[0]);
    return event->n_debug_annotations ? TL_TEXT("cuda_sync") : TL_TEXT("overhead");
}

static bool begin_slice(tl_torch_elements *self, const Tl__Kineto__TrackEvent *event,
                        int64_t start_ns) {
    track *its = track_for(self, event->track_uuid);
    bool sound = true;
    open_element(&its->text, 'X', category_of(self, event),
                 interned(self, TL_INTERNED_EVENT_NAME, event->name_iid), its->process,
                 its->thread);
    for (size_t i = 0; i < event->n_debug_annotations; i++) {
        size_t before = its->text.size;
        if (tl_put_annotation_member(&self->names, tl_wire_text(event->debug_annotations[i]), "[]",
                                     &its->text)) {
            tl_put_char(&its->text, ',');
        } else {
            its->text.size = before;
            sound = false;
        }
    }
    close_args(&its->text);
    TL_PUSH(its->slices, (open_slice){start_ns, its->text.size});
    return sound;
}

static bool end_slice(tl_torch_elements *self, track *its, uint64_t end_ns) {
    if (its->next == its->slices.count)
        return false;
    const open_slice *slice = &its->slices.items[its->next];
    size_t start = its->next++ ? slice[-1].text_end : 0;
    tl_put(&self->json, (tl_text){its->text.data + start, slice->text_end - start});
    close_span(self, (uint64_t)slice->start_ns, end_ns - (uint64_t)slice->start_ns);
    if (its->next == its->slices.count)
        its->next = its->slices.count = its->text.size = 0;
    return true;
}

static bool add_mark(tl_torch_elements *self, const tl_packet *packet) {
    const Tl__Kineto__TrackEvent *event =
        unpack(self, &tl__kineto__track_event__descriptor, packet->event);
    if (event && event->type == SLICE_BEGIN)
        return begin_slice(self, event, (int64_t)packet->timestamp);
    return event && (event->type != SLICE_END ||
                     end_slice(self, track_for(self, event->track_uuid), packet->timestamp));
}

/* Every value comes as a string. */
static void put_extra(tl_buffer *json, tl_text key, tl_text value) {
    for (size_t i = 0; i < TL_COUNT_OF(renamed); i++)
        if (tl_text_is(key, renamed[i].extra))
            key = tl_text_of(renamed[i].arg);
    if (!key.size)
        return;
    tl_put_json_string(json, key);
    tl_put_char(json, ':');
    int64_t number;
    if (tl_parse_integer(value, &number) && !tl_text_ends(key, "Name"))
        tl_put_integer(json, number);
    else
        tl_put_json_string(json, value);
    tl_put_char(json, ',');
}

static void put_extent(tl_buffer *json, const char *key,
                       const Tl__Kineto__GpuRenderStageEvent__Dim3 *size) {
    if (size)
        tl_put_format(json, "\"%s\":[%u,%u,%u],", key, size->x, size->y, size->z);
}

static bool add_stage(tl_torch_elements *self, tl_text bytes, uint64_t start_ns) {
    const Tl__Kineto__GpuRenderStageEvent *event =
        unpack(self, &tl__kineto__gpu_render_stage_event__descriptor, bytes);
    if (!event)
        return false;
    size_t stage = event->stage_iid < TL_COUNT_OF(stages) ? event->stage_iid : 0;
    tl_text name = interned(self, TL_INTERNED_EVENT_NAME, event->name_iid);
    int64_t stream = 0;
    for (size_t i = 0; i < event->n_extra_data; i++)
        if (tl_text_is(tl_wire_text(event->extra_data[i]->name), "stream id"))
            stream = tl_value_integer(tl_wire_text(event->extra_data[i]->value), 0);
    open_element(&self->json, 'X', tl_text_of(stages[stage].category),
                 name.data ? name : tl_text_of(stages[stage].name), event->gpu_id, stream);
    for (size_t i = 0; i < event->n_extra_data; i++)
        put_extra(&self->json, tl_wire_text(event->extra_data[i]->name),
                  tl_wire_text(event->extra_data[i]->value));
    if (event->launch) {
        put_extent(&self->json, "grid", event->launch->grid_size);
        put_extent(&self->json, "block", event->launch->workgroup_size);
    }
    close_args(&self->json);
    close_span(self, start_ns, event->duration);
    return true;
}

bool tl_torch_elements_add(tl_torch_elements *elements, const tl_packet *packet) {
    if (tl_packet_has(packet, TL_PACKET_SNAPSHOT) && !elements->tracks.count)
        elements->base_ns = (int64_t)packet->timestamp;
    if (tl_packet_has(packet, TL_PACKET_TRACK))
        return add_track(elements, tl_packet_get(packet, TL_PACKET_TRACK));
    if (packet->event.data)
        return add_mark(elements, packet);
    tl_text rest = packet->whole;
    tl_text bytes;
    if (packet->interns && tl_wire_next_bytes(&rest, PACKET_INTERNED_DATA, &bytes)) {
        const Tl__Pftrace__InternedData *data =
            unpack(elements, &tl__pftrace__interned_data__descriptor, bytes);
        if (data)
            tl_sequence_intern(&elements->names, data);
        return data;
    }
    return !tl_wire_next_bytes(&rest, PACKET_RENDER_STAGE, &bytes) ||
           add_stage(elements, bytes, packet->timestamp);
}

size_t tl_torch_elements_free(tl_torch_elements *elements) {
    size_t open = 0;
    TL_EACH(its, elements->tracks) {
        open += its->slices.count - its->next;
        TL_RELEASE(its->slices);
        tl_buffer_free(&its->text);
    }
    TL_RELEASE(elements->tracks);
    tl_map_free(&elements->place_of_track);
    tl_sequence_clear(&elements->names);
    tl_unpacker_free(&elements->unpacker);
    tl_buffer_free(&elements->json);
    return open;
}
