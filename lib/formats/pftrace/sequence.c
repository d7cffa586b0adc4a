#include "formats/pftrace/sequence.h"

#include "formats/wire.h"

enum { UNIX_CLOCK = 1, BOOT_CLOCK = 6, FIRST_OWN_CLOCK = 64, LAST_OWN_CLOCK = 127 };

typedef Tl__Pftrace__ClockSnapshot__Clock reading;

void tl_clocks_free(tl_clocks *clocks) {
    tl_map_free(&clocks->place_of_id);
    TL_RELEASE(clocks->clocks);
}

void tl_sequence_clear(tl_sequence *sequence) {
    for (size_t table = 0; table < TL_INTERNED_TABLE_COUNT; table++)
        tl_map_free(&sequence->places[table]);
    TL_RELEASE(sequence->strings);
    tl_buffer_free(&sequence->text);
    tl_clocks_free(&sequence->clocks);
    *sequence = (tl_sequence){0};
}

static void intern(tl_sequence *sequence, tl_interned_table table,
                   Tl__Pftrace__InternedData__Entry *const *entries, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tl_text text = tl_wire_text(entries[i]->name);
        tl_map_set(&sequence->places[table], entries[i]->iid, (uint32_t)sequence->strings.count);
        TL_PUSH(sequence->strings,
                (tl_interned){sequence->text.size, text.size, tl_argument_named(text)});
        tl_put(&sequence->text, text);
        if (table == TL_INTERNED_ARGUMENT_NAME && entries[i]->iid < TL_SMALL_IDS)
            sequence->argument_of_id[entries[i]->iid] = TL_LAST(sequence->strings).argument;
    }
}

void tl_sequence_intern(tl_sequence *sequence, const Tl__Pftrace__InternedData *data) {
    intern(sequence, TL_INTERNED_CATEGORY, data->event_categories, data->n_event_categories);
    intern(sequence, TL_INTERNED_EVENT_NAME, data->event_names, data->n_event_names);
    intern(sequence, TL_INTERNED_ARGUMENT_NAME, data->debug_annotation_names,
           data->n_debug_annotation_names);
    intern(sequence, TL_INTERNED_VALUE, data->debug_annotation_string_values,
           data->n_debug_annotation_string_values);
}

static bool is_own_clock(uint32_t id) {
    return id >= FIRST_OWN_CLOCK && id <= LAST_OWN_CLOCK;
}

static tl_packet_clock *find_clock(const tl_clocks *clocks, uint32_t id) {
    uint32_t place = tl_map_get(&clocks->place_of_id, id);
    return place == TL_NONE ? NULL : &clocks->clocks.items[place];
}

static tl_packet_clock *clock_for(tl_clocks *clocks, uint32_t id) {
    if (!find_clock(clocks, id)) {
        tl_map_set(&clocks->place_of_id, id, (uint32_t)clocks->clocks.count);
        TL_PUSH(clocks->clocks, (tl_packet_clock){.unit_ns = 1});
    }
    return find_clock(clocks, id);
}

static uint64_t unit_of(const reading *clock) {
    return clock->unit_multiplier_ns ? clock->unit_multiplier_ns : 1;
}

/* The moment of a snapshot, by boot time if it has that, and else by another shared clock. */
static uint64_t moment_of(tl_clocks *shared, const Tl__Pftrace__ClockSnapshot *snapshot) {
    const reading *best = NULL;
    for (size_t i = 0; i < snapshot->n_clocks; i++) {
        const reading *clock = snapshot->clocks[i];
        if (clock->clock_id == BOOT_CLOCK || !best || is_own_clock(best->clock_id))
            best = clock;
    }
    if (!best)
        return 0;
    bool direct = best->clock_id == BOOT_CLOCK || is_own_clock(best->clock_id);
    return best->timestamp * unit_of(best) +
           (direct ? 0 : clock_for(shared, best->clock_id)->offset_ns);
}

/* A shared clock keeps the offset that it first had, so that no slice has its two ends shifted
 * differently. */
int64_t tl_sequence_set_clocks(tl_sequence *sequence, tl_clocks *shared,
                               const Tl__Pftrace__ClockSnapshot *snapshot) {
    uint64_t moment_ns = moment_of(shared, snapshot);
    int64_t base_ns = TL_MISSING;
    for (size_t i = 0; i < snapshot->n_clocks; i++) {
        const reading *clock = snapshot->clocks[i];
        bool own = is_own_clock(clock->clock_id);
        if (!own && find_clock(shared, clock->clock_id))
            continue;
        uint64_t offset_ns = moment_ns - clock->timestamp * unit_of(clock);
        *clock_for(own ? &sequence->clocks : shared, clock->clock_id) = (tl_packet_clock){
            unit_of(clock), offset_ns, clock->timestamp, own && clock->is_incremental};
        if (clock->clock_id == UNIX_CLOCK)
            base_ns = (int64_t)(0 - offset_ns);
    }
    return base_ns;
}

int64_t tl_sequence_time(tl_sequence *sequence, tl_clocks *shared, uint32_t id,
                         uint64_t timestamp) {
    if (!id)
        id = sequence->default_clock;
    if (!id || id == BOOT_CLOCK)
        return (int64_t)timestamp;
    tl_packet_clock *clock =
        is_own_clock(id) ? find_clock(&sequence->clocks, id) : clock_for(shared, id);
    if (!clock)
        return TL_MISSING;
    if (clock->incremental)
        timestamp = clock->reading += timestamp;
    return (int64_t)(timestamp * clock->unit_ns + clock->offset_ns);
}
