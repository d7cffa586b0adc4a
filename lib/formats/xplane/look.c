#include "formats/xplane/look.h"

#include "formats/xplane/translate.h"

enum { LOOK_BUDGET_BYTES = 16 << 20, PS_PER_NS = 1000 };

void tl_looks_free(tl_looks *looks) {
    tl_strings_free(&looks->keys);
    tl_strings_free(&looks->names);
    TL_RELEASE(looks->looks);
    tl_arena_free(&looks->arena);
    tl_unpacker_free(&looks->unpacker);
    tl_buffer_free(&looks->key);
    tl_buffer_free(&looks->text);
}

bool tl_looks_are_full(const tl_looks *looks) {
    return looks->arena.total + looks->keys.arena.total > LOOK_BUDGET_BYTES;
}

/* Deals with a stat that does not belong in the look. False for any other. */
static bool take_varying_stat(const tl_looks *looks, tl_text stat, tl_xevent *event,
                              tl_buffer *numbers) {
    /* Most stats are text, which the byte after a short id shows at once. */
    if (stat.size > 2 && (unsigned char)stat.data[1] < 0x80 && stat.data[2] == TL_XSTAT_REF << 3)
        return false;
    tl_wire_field id;
    tl_wire_field value;
    if (tl_wire_next(&stat, &id) != TL_WIRE_TAKEN || id.number != TL_XSTAT_METADATA ||
        tl_wire_next(&stat, &value) != TL_WIRE_TAKEN || value.type != TL_WIRE_VARINT || stat.size ||
        (value.number != TL_XSTAT_UINT64 && value.number != TL_XSTAT_INT64))
        return false;
    const tl_stat_name *name = tl_xplane_stat_name(looks->plane, id.value);
    if (!name || name->role == TL_STAT_HIDDEN)
        return true;
    if (name->role == TL_STAT_CORRELATION) {
        event->correlation = (int64_t)value.value;
        return true;
    }
    if (name->role != TL_STAT_PLAIN)
        return false;
    tl_put(numbers, name->key);
    tl_put_xstat_integer(numbers, value.value, value.number == TL_XSTAT_INT64);
    return true;
}

/* The kind of an event depends on whether its line is a stream, so the key does too. */
static const tl_look *find_look(tl_looks *looks, const tl_xline *line) {
    tl_text message = tl_buffer_text(&looks->key);
    tl_put_char(&looks->key, (char)line->is_stream);
    tl_id id = tl_intern(&looks->keys, tl_buffer_text(&looks->key));
    if (id == looks->looks.count) {
        message.data = looks->key.data;
        TL_PUSH(looks->looks, tl_xevent_translate(looks, line, message));
    }
    return looks->looks.items[id];
}

static int64_t nearest_ns(int64_t time_ps) {
    int64_t rest = time_ps % PS_PER_NS;
    return time_ps / PS_PER_NS + (rest >= PS_PER_NS / 2) - (rest < -PS_PER_NS / 2);
}

/* Both ends are rounded, not the length, so that events that nest still do. */
static bool set_times(tl_doubts *doubts, const tl_xline *line, int64_t offset_ps, int64_t dur_ps,
                      tl_xevent *event) {
    int64_t end_ps;
    if (dur_ps < 0 || __builtin_add_overflow(offset_ps, dur_ps, &end_ps)) {
        tl_doubt(doubts, TL_TRUST_BAD_DURATION, 1, 0, "first on line %.*s", TL_BRIEF(line->name));
        return false;
    }
    event->start_ns = tl_add(line->timestamp_ns, nearest_ns(offset_ps));
    event->dur_ns = nearest_ns(end_ps) - nearest_ns(offset_ps);
    if (event->start_ns > -TL_TIME_LIMIT_NS && event->start_ns < TL_TIME_LIMIT_NS - event->dur_ns)
        return true;
    tl_doubt(doubts, TL_TRUST_NO_TIMESTAMP, 1, 0, "first on line %.*s", TL_BRIEF(line->name));
    return false;
}

bool tl_xevent_read(tl_looks *looks, const tl_xline *line, tl_text encoded, tl_xevent *event,
                    tl_buffer *numbers) {
    int64_t offset_ps = 0;
    int64_t dur_ps = 0;
    event->correlation = TL_MISSING;
    looks->key.size = 0;
    tl_text rest = encoded;
    const char *kept = rest.data; /* the fields from here on go into the key, in one copy */
    tl_wire_field field;
    for (const char *start = rest.data; tl_wire_next(&rest, &field) == TL_WIRE_TAKEN;
         start = rest.data) {
        if (field.number == TL_XEVENT_METADATA ||
            (field.number == TL_XEVENT_STAT &&
             !take_varying_stat(looks, field.bytes, event, numbers)))
            continue;
        if (field.number == TL_XEVENT_OFFSET)
            offset_ps = (int64_t)field.value;
        else if (field.number == TL_XEVENT_DURATION)
            dur_ps = (int64_t)field.value;
        else if (field.number == TL_XEVENT_OCCURRENCES)
            return false;
        tl_put(&looks->key, tl_text_between(kept, start));
        kept = rest.data;
    }
    tl_put(&looks->key, tl_text_between(kept, rest.data));
    tl_hlo_programs *programs = looks->programs;
    event->look = rest.size ? NULL : find_look(looks, line);
    if (!event->look) {
        /* Damage to the plane took the names of its events, and has been counted. */
        if (!looks->plane->damaged)
            tl_xspace_garbled(programs->space, programs->doubts, encoded.data);
        return false;
    }
    if (event->correlation == TL_MISSING)
        event->correlation = event->look->correlation;
    return set_times(programs->doubts, line, offset_ps, dur_ps, event);
}
