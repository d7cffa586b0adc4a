/* What the packets of one sequence share: interned strings, defaults and clocks. A sequence owns
 * copies of its strings. All zeros is a new one. */
#ifndef TL_FORMATS_PFTRACE_SEQUENCE_H
#define TL_FORMATS_PFTRACE_SEQUENCE_H

#include "formats/pftrace/trace.pb-c.h"
#include "formats/slice.h"

typedef enum {
    TL_INTERNED_CATEGORY,
    TL_INTERNED_EVENT_NAME,
    TL_INTERNED_ARGUMENT_NAME,
    TL_INTERNED_VALUE,
    TL_INTERNED_TABLE_COUNT
} tl_interned_table;

typedef struct {
    size_t start, size;   /* in the sequence's text */
    tl_argument argument; /* what the string means as the name of one */
} tl_interned;

/* A reading times `unit_ns`, plus `offset_ns`, is boot time. The arithmetic wraps. */
typedef struct {
    uint64_t unit_ns, offset_ns;
    uint64_t reading; /* the last, if the clock is incremental */
    bool incremental;
} tl_packet_clock;

typedef struct {
    tl_map place_of_id;
    TL_VECTOR(tl_packet_clock) clocks;
} tl_clocks;

/* The ids that take one byte. */
enum { TL_SMALL_IDS = 128 };

typedef struct {
    tl_argument argument_of_id[TL_SMALL_IDS]; /* a short cut to what `strings` says */
    tl_map places[TL_INTERNED_TABLE_COUNT];
    TL_VECTOR(tl_interned) strings;
    tl_buffer text;
    tl_clocks clocks; /* those numbered 64 to 127 */
    uint64_t default_track;
    uint32_t default_clock; /* 0 for boot time */
    bool lost;              /* packets were dropped since the state was last cleared */
} tl_sequence;

/* Also frees it. */
void tl_sequence_clear(tl_sequence *sequence);

void tl_sequence_intern(tl_sequence *sequence, const Tl__Pftrace__InternedData *data);

/* NULL if the sequence has no such string. */
static inline const tl_interned *tl_sequence_find(const tl_sequence *sequence,
                                                  tl_interned_table table, uint64_t id) {
    uint32_t place = tl_map_get(&sequence->places[table], id);
    return place == TL_NONE ? NULL : &sequence->strings.items[place];
}

static inline tl_text tl_sequence_text(const tl_sequence *sequence, const tl_interned *string) {
    return string ? (tl_text){tl_buffer_text(&sequence->text).data + string->start, string->size}
                  : TL_ABSENT;
}

void tl_clocks_free(tl_clocks *clocks);

/* `shared` holds the clocks of the whole file. Returns Unix time less boot time, or TL_MISSING. */
int64_t tl_sequence_set_clocks(tl_sequence *sequence, tl_clocks *shared,
                               const Tl__Pftrace__ClockSnapshot *snapshot);

/* A timestamp as boot time; TL_MISSING if the sequence lacks its clock. `id` is 0 for the
 * default. An incremental clock advances. */
int64_t tl_sequence_time(tl_sequence *sequence, tl_clocks *shared, uint32_t id, uint64_t timestamp);

#endif
