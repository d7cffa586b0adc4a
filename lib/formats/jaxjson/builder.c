#include "formats/jaxjson/builder.h"

#include "formats/xplane/space.h"
#include "table/cell.h"

void tl_xspace_builder_free(tl_xspace_builder *builder) {
    TL_EACH(plane, builder->planes) {
        TL_EACH(line, plane->lines)
            tl_buffer_free(&line->fields);
        TL_RELEASE(plane->lines);
        tl_map_free(&plane->line_by_tid);
        tl_strings_free(&plane->event_names);
        tl_strings_free(&plane->stat_names);
        tl_buffer_free(&plane->name);
    }
    TL_RELEASE(builder->planes);
    tl_map_free(&builder->plane_by_pid);
    tl_buffer_free(&builder->event);
    tl_buffer_free(&builder->stats);
    tl_buffer_free(&builder->stat);
}

tl_plane_draft *tl_xspace_builder_plane(tl_xspace_builder *builder, uint32_t pid) {
    if (tl_map_get(&builder->plane_by_pid, pid) == TL_NONE) {
        tl_map_set(&builder->plane_by_pid, pid, (uint32_t)builder->planes.count);
        TL_PUSH(builder->planes, (tl_plane_draft){.pid = pid});
    }
    return &builder->planes.items[tl_map_get(&builder->plane_by_pid, pid)];
}

static tl_line_draft *line_of(tl_plane_draft *plane, uint32_t tid) {
    if (tl_map_get(&plane->line_by_tid, tid) == TL_NONE) {
        tl_map_set(&plane->line_by_tid, tid, (uint32_t)plane->lines.count);
        TL_PUSH(plane->lines, (tl_line_draft){.tid = tid, .timestamp_ns = TL_MISSING});
    }
    return &plane->lines.items[tl_map_get(&plane->line_by_tid, tid)];
}

void tl_plane_draft_name_line(tl_plane_draft *plane, uint32_t tid, tl_text name) {
    tl_put_wire_bytes(&line_of(plane, tid)->fields, TL_XLINE_NAME, name);
}

/* Appends what `message` holds as a field, and empties it. */
static void nest(tl_buffer *outer, uint32_t number, tl_buffer *message) {
    tl_put_wire_bytes(outer, number, tl_buffer_text(message));
    message->size = 0;
}

void tl_xspace_builder_add_stat(tl_xspace_builder *builder, tl_plane_draft *plane, tl_text name,
                                tl_text value) {
    tl_put_wire_number(&builder->stat, TL_XSTAT_METADATA, tl_intern(&plane->stat_names, name));
    tl_cell cell = tl_cell_parse(value);
    if (cell.kind == TL_CELL_INTEGER)
        tl_put_wire_number(&builder->stat, TL_XSTAT_INT64, (uint64_t)cell.integer);
    else
        tl_put_wire_number(&builder->stat, TL_XSTAT_REF, tl_intern(&plane->stat_names, value));
    nest(&builder->stats, TL_XEVENT_STAT, &builder->stat);
}

bool tl_xspace_builder_add_event(tl_xspace_builder *builder, tl_plane_draft *plane, uint32_t tid,
                                 tl_text name, int64_t start_ns, int64_t dur_ns) {
    tl_line_draft *line = line_of(plane, tid);
    if (line->timestamp_ns == TL_MISSING) {
        line->timestamp_ns = start_ns;
        tl_put_wire_number(&line->fields, TL_XLINE_TIMESTAMP, (uint64_t)start_ns);
    }
    int64_t offset_ps;
    int64_t dur_ps;
    bool fits = !__builtin_mul_overflow(start_ns - line->timestamp_ns, 1000, &offset_ps) &&
                !__builtin_mul_overflow(dur_ns, 1000, &dur_ps);
    if (fits) {
        tl_buffer *event = &builder->event;
        tl_put_wire_number(event, TL_XEVENT_METADATA, tl_intern(&plane->event_names, name));
        tl_put_wire_number(event, TL_XEVENT_OFFSET, (uint64_t)offset_ps);
        tl_put_wire_number(event, TL_XEVENT_DURATION, (uint64_t)dur_ps);
        tl_put(event, tl_buffer_text(&builder->stats));
        nest(&line->fields, TL_XLINE_EVENT, event);
    }
    builder->stats.size = 0;
    return fits;
}

static void put_table(tl_buffer *plane, uint32_t number, const tl_strings *names) {
    tl_buffer metadata = {0};
    tl_buffer entry = {0};
    for (tl_id id = 0; id < tl_strings_count(names); id++) {
        tl_put_wire_bytes(&metadata, TL_XMETADATA_NAME, tl_string(names, id));
        tl_put_wire_number(&entry, TL_XENTRY_KEY, id);
        nest(&entry, TL_XENTRY_VALUE, &metadata);
        nest(plane, number, &entry);
    }
    tl_buffer_free(&metadata);
    tl_buffer_free(&entry);
}

void tl_xspace_builder_finish(tl_xspace_builder *builder, tl_buffer *space) {
    tl_buffer fields = {0};
    TL_EACH(plane, builder->planes) {
        tl_put_wire_number(&fields, TL_XPLANE_ID, plane->pid - 1);
        tl_put_wire_bytes(&fields, TL_XPLANE_NAME,
                          plane->name.size ? tl_buffer_text(&plane->name) : TL_TEXT("/host:CPU"));
        TL_EACH(line, plane->lines) {
            tl_put_wire_number(&line->fields, TL_XLINE_ID, line->tid);
            nest(&fields, TL_XPLANE_LINE, &line->fields);
            tl_buffer_free(&line->fields);
        }
        put_table(&fields, TL_XPLANE_EVENT_METADATA, &plane->event_names);
        put_table(&fields, TL_XPLANE_STAT_METADATA, &plane->stat_names);
        nest(space, TL_XSPACE_PLANE, &fields);
    }
    tl_buffer_free(&fields);
}
