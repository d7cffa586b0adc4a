#include "formats/xplane/prototype.h"

#include "formats/xplane/translate.h"

enum { PS_PER_NS = 1000 };

void tl_prototypes_free(tl_prototypes *prototypes) {
    tl_strings_free(&prototypes->keys);
    tl_strings_free(&prototypes->names);
    TL_RELEASE(prototypes->prototypes);
    tl_arena_free(&prototypes->arena);
    tl_unpacker_free(&prototypes->unpacker);
    tl_buffer_free(&prototypes->key);
    tl_buffer_free(&prototypes->text);
}

typedef struct {
    int64_t offset_ps, dur_ps;
    int64_t device_offset_ps, device_dur_ps; /* by a TPU's own clock; or TL_MISSING */
    bool is_total; /* it counts occurrences, and has no place on the timeline */
} timing;

/* Reads a stat that varies from event to event. False for one that is part of the prototype. */
static bool take_varying_stat(const tl_prototypes *prototypes, tl_text stat, timing *times,
                              tl_xevent *event, tl_buffer *numbers) {
    /* Most stats are text, which the byte after a short id shows at once. */
    if (stat.size > 2 && (unsigned char)stat.data[1] < 0x80 && stat.data[2] == TL_XSTAT_REF << 3)
        return false;
    tl_wire_field id;
    tl_wire_field value;
    if (tl_wire_next(&stat, &id) != TL_WIRE_TAKEN || id.number != TL_XSTAT_METADATA ||
        tl_wire_next(&stat, &value) != TL_WIRE_TAKEN || value.type != TL_WIRE_VARINT || stat.size ||
        (value.number != TL_XSTAT_UINT64 && value.number != TL_XSTAT_INT64))
        return false;
    const tl_stat_name *name = tl_xplane_stat_name(prototypes->plane, id.value);
    if (!name || name->role == TL_STAT_HIDDEN)
        return true;
    if (name->role == TL_STAT_CORRELATION) {
        event->correlation = (int64_t)value.value;
        return true;
    }
    if (name->role == TL_STAT_DEVICE_OFFSET || name->role == TL_STAT_DEVICE_DURATION) {
        *(name->role == TL_STAT_DEVICE_OFFSET ? &times->device_offset_ps : &times->device_dur_ps) =
            (int64_t)value.value;
        return true;
    }
    /* A TPU's other integers, such as its FLOPs, describe the instruction. */
    if (name->role != TL_STAT_PLAIN || prototypes->plane->role == TL_PLANE_TPU)
        return false;
    tl_put(numbers, name->key);
    tl_put_xstat_integer(numbers, value.value, value.number == TL_XSTAT_INT64);
    return true;
}

/* The key is a byte that says what the line holds, and then an Event message. */
static const tl_prototype *find_prototype(tl_prototypes *prototypes, const tl_xline *line) {
    tl_text key = tl_buffer_text(&prototypes->key);
    tl_id id = tl_intern(&prototypes->keys, key);
    if (id == prototypes->prototypes.count)
        TL_PUSH(prototypes->prototypes,
                tl_xevent_translate(prototypes, line, tl_text_after(key, 1)));
    return prototypes->prototypes.items[id];
}

/* Keys hold no varying stat, so if the rest of an event completes a known key, it has none. */
static const tl_prototype *guess_prototype(tl_prototypes *prototypes, tl_text rest) {
    size_t size = prototypes->key.size;
    tl_put(&prototypes->key, rest);
    tl_id id = tl_strings_find(&prototypes->keys, tl_buffer_text(&prototypes->key));
    prototypes->key.size = size;
    return id == TL_NONE ? NULL : prototypes->prototypes.items[id];
}

static int64_t nearest_ns(int64_t time_ps) {
    int64_t rest = time_ps % PS_PER_NS;
    return time_ps / PS_PER_NS + (rest >= PS_PER_NS / 2) - (rest < -PS_PER_NS / 2);
}

/* Both ends are rounded, not the length, so that events that nest still do. */
static bool set_times(tl_faults *faults, const tl_xline *line, int64_t offset_ps, int64_t dur_ps,
                      tl_xevent *event) {
    int64_t end_ps;
    if (dur_ps < 0 || __builtin_add_overflow(offset_ps, dur_ps, &end_ps)) {
        tl_note_fault(faults, TL_FAULT_BAD_DURATION, 1, 0, "first on line %.*s",
                      TL_BRIEF(line->name));
        return false;
    }
    event->start_ns = tl_add(line->timestamp_ns, nearest_ns(offset_ps));
    event->dur_ns = nearest_ns(end_ps) - nearest_ns(offset_ps);
    if (event->start_ns > -TL_TIME_LIMIT_NS && event->start_ns < TL_TIME_LIMIT_NS - event->dur_ns)
        return true;
    tl_note_fault(faults, TL_FAULT_NO_TIMESTAMP, 1, 0, "first on line %.*s", TL_BRIEF(line->name));
    return false;
}

/* Gives the event's prototype, or NULL if it is unsound. */
static const tl_prototype *walk(tl_prototypes *prototypes, const tl_xline *line, tl_text rest,
                                timing *times, tl_xevent *event, tl_buffer *numbers) {
    prototypes->key.size = 0;
    tl_put_char(&prototypes->key, (char)(line->is_stream | line->has_steps << 1));
    bool guessed = false;
    tl_wire_field field;
    for (tl_text from = rest; tl_wire_next(&rest, &field) == TL_WIRE_TAKEN; from = rest) {
        bool is_kept = field.number == TL_XEVENT_METADATA;
        if (field.number == TL_XEVENT_OFFSET) {
            times->offset_ps = (int64_t)field.value;
        } else if (field.number == TL_XEVENT_DURATION) {
            times->dur_ps = (int64_t)field.value;
        } else if (field.number == TL_XEVENT_OCCURRENCES) {
            times->is_total = true;
        } else if (field.number == TL_XEVENT_STAT &&
                   !take_varying_stat(prototypes, field.bytes, times, event, numbers)) {
            const tl_prototype *prototype = guessed ? NULL : guess_prototype(prototypes, from);
            if (prototype)
                return prototype;
            guessed = is_kept = true;
        }
        if (is_kept)
            tl_put(&prototypes->key, tl_text_between(from.data, rest.data));
    }
    return rest.size ? NULL : find_prototype(prototypes, line);
}

bool tl_xevent_read(tl_prototypes *prototypes, const tl_xline *line, tl_text encoded,
                    tl_xevent *event, tl_buffer *numbers) {
    tl_hlo_programs *programs = prototypes->programs;
    timing times = {.device_offset_ps = TL_MISSING, .device_dur_ps = TL_MISSING};
    tl_xspace_pass(programs->space, encoded.size);
    event->correlation = TL_MISSING;
    event->prototype = walk(prototypes, line, encoded, &times, event, numbers);
    /* Damage to the plane takes the names of its events, and has been counted. */
    if (!event->prototype && !prototypes->plane->damaged)
        tl_xspace_garbled(programs->space, programs->faults, encoded.data);
    if (!event->prototype || times.is_total)
        return false;
    if (event->correlation == TL_MISSING)
        event->correlation = event->prototype->correlation;
    if (times.device_offset_ps != TL_MISSING && times.device_dur_ps != TL_MISSING)
        return set_times(programs->faults, line, times.device_offset_ps, times.device_dur_ps,
                         event);
    return set_times(programs->faults, line, times.offset_ps, times.dur_ps, event);
}

/* A thread's events have the pattern of its first; those with other integer stats have none. */
uint32_t tl_xevent_pattern(tl_prototypes *prototypes, const tl_xline *line, const tl_xevent *event,
                           tl_text numbers) {
    tl_xpattern *latest = &event->prototype->patterns[0];
    bool has_correlation = event->correlation != TL_MISSING;
    if (!latest->number || latest->tid != line->tid)
        *latest = (tl_xpattern){2 * ++prototypes->pattern_count, line->tid, has_correlation,
                                tl_arena_copy(&prototypes->arena, numbers)};
    return latest->has_correlation == has_correlation && tl_text_equal(latest->numbers, numbers)
               ? latest->number
               : 0;
}
