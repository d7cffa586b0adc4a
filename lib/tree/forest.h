/* The events of one rank while tl-tree links them: a small record each, with the tags in a store.
 *
 * Add the events; settle uids and given parents; nest and link the rest; then order and write.
 * A pass that changes the tree adds records and sets `parent`, and orders again. */
#ifndef TL_TREE_FOREST_H
#define TL_TREE_FOREST_H

#include "base/interval.h"
#include "base/map.h"
#include "base/sort.h"
#include "stream/fault.h"
#include "stream/sink.h"
#include "tree/packed.h"
#include "tree/step.h"
#include "tree/store.h"
#include "tree/threads.h"

enum {
    TL_RECORD_RECOMPUTE = 1 << 0,
    TL_RECORD_BLEEDS = 1 << 1,
    /* What the line says already, so that it is not said twice. */
    TL_RECORD_SAYS_RECOMPUTE = 1 << 2,
    TL_RECORD_SAYS_BLEEDS = 1 << 3,
    TL_RECORD_SAYS_FORWARD = 1 << 4,
    TL_RECORD_SAYS_STEP = 1 << 5,
    TL_RECORD_SAYS_PARENT = 1 << 6,
    TL_RECORD_HAS_SHAPES = 1 << 7,
    TL_RECORD_HAS_TAGS = 1 << 8,
    TL_RECORD_TRIMMED = 1 << 9, /* not to be written */
    TL_RECORD_PACKED = 1 << 10, /* see `tags` */
    TL_RECORD_FLAGS = (1 << 12) - 1,
};

typedef struct {
    int64_t start_ns, dur_ns; /* TL_MISSING for a line without times */
    int64_t link;             /* the seq of an op, the corr of anything else; or TL_MISSING */
    uint32_t uid;
    uint32_t parent; /* a record, TL_ROOT, or TL_NONE if not yet known. Until settled, a uid */
    tl_id name;
    uint32_t thread;
    /* `tags` is their offset in the store, or the `rest` of tl_packed_tags. */
    __extension__ uint64_t tags : TL_PACKED_BITS, kind : 4, flags : 12;
} tl_tree_record;

/* The place that a line had in an earlier tree order, and that of its last descendant. */
typedef struct {
    uint32_t record;
    int64_t place, last;
} tl_old_span;

typedef struct {
    tl_host_step step;
    tl_id process;   /* TL_NONE if it is a step of all */
    uint32_t record; /* the range or op that it was found by, or TL_NONE */
} tl_forest_step;

/* All zeros but for the store, which it borrows, the rank and `drops_step_tags`. */
typedef struct {
    tl_store *store;
    uint32_t rank;
    bool drops_step_tags;
    uint32_t next_uid;
    TL_VECTOR(tl_tree_record) records;
    tl_strings names;
    tl_threads threads;
    uint64_t kind_counts[TL_KIND_COUNT];
    /* What the records have had, so that a search for something rare can be left out. */
    TL_VECTOR(uint16_t) kinds_of_name; /* a bit for each */
    unsigned seen_flags;
    TL_VECTOR(tl_old_span) old_spans;
    TL_VECTOR(tl_forest_step) steps; /* by process and start, once found */
    tl_step_source step_source;
    bool has_no_launch;        /* so a GPU event lies in the step in which it starts */
    tl_map forward;            /* from the record of a wrapper to the uid of its forward op */
    bool links_by_external_id; /* which then is the `link` of calls and GPU events */
    tl_faults faults;
    /* After tl_forest_order(): the records depth first, and for each place the place of the last
     * descendant. Marks come first and unlinked GPU events last. */
    uint32_t *order, *last;
    size_t ordered_count;
    /* As of the last ordering, the GPU events and all the other records: by start, then longer
     * first, then uid; those without times last. */
    tl_indices gpu_by_time, by_time;
    tl_indices marks; /* those of `by_time` that are no host records */
    /* Private. */
    bool is_unsettled;    /* uids do not rise, or some event names its parent */
    tl_map unknown_kinds; /* from a record to the word of its kind, in `names` */
} tl_forest;

void tl_forest_free(tl_forest *forest);

static inline tl_tree_record *tl_record_at(const tl_forest *forest, uint32_t record) {
    return &forest->records.items[record];
}

static inline tl_text tl_record_name(const tl_forest *forest, uint32_t record) {
    return tl_string(&forest->names, tl_record_at(forest, record)->name);
}

static inline void tl_fetch_record(const tl_forest *forest, uint32_t record) {
    TL_FETCH(tl_record_at(forest, record));
}

/* The record at a place of a list. Lists mix threads whose records lie far apart, and are mostly
 * read from start to end, so this also fetches a later one. */
static inline tl_tree_record *tl_record_among(const tl_forest *forest, tl_span list, size_t place) {
    if (place + TL_FETCH_AHEAD < list.count)
        tl_fetch_record(forest, list.items[place + TL_FETCH_AHEAD]);
    return tl_record_at(forest, list.items[place]);
}

/* The record at a place of tree order. */
static inline tl_tree_record *tl_record_in_order(const tl_forest *forest, uint32_t place) {
    return tl_record_among(forest, (tl_span){forest->order, forest->ordered_count}, place);
}

static inline bool tl_name_has_kind(const tl_forest *forest, tl_id name, tl_kind kind) {
    return forest->kinds_of_name.items[name] >> kind & 1;
}

/* Of a GPU event, this numbers its GPU. */
static inline tl_id tl_record_process(const tl_forest *forest, const tl_tree_record *record) {
    return forest->threads.process_of.items[record->thread];
}

/* TL_ROOT for a root. Parents must be settled. */
static inline uint32_t tl_parent_uid(const tl_forest *forest, const tl_tree_record *record) {
    return record->parent < TL_ROOT ? tl_record_at(forest, record->parent)->uid : TL_ROOT;
}

/* The record must have times. */
static inline tl_interval tl_record_interval(const tl_tree_record *record) {
    return (tl_interval){record->start_ns, record->start_ns + record->dur_ns};
}

/* forest.c. Appends a record for an event. The record's parent is the event's, so once parents are
 * settled it is a record. */
bool tl_forest_add(tl_forest *forest, const tl_event *event, tl_error *error);

/* The same, but quicker for an event whose `pattern` (see tl_line) has come before. */
bool tl_forest_add_like(tl_forest *forest, const tl_event *event, uint32_t pattern,
                        tl_error *error);

/* Gives a record another event, keeping its uid and parent. */
bool tl_forest_replace(tl_forest *forest, uint32_t record, const tl_event *event, tl_error *error);

/* A record's event as it came: without the tags of tree order, and with a parent only if it had
 * one. Its tags lie in the store, and last until that is next read. */
bool tl_forest_event(tl_forest *forest, uint32_t record, tl_event *event, tl_error *error);

/* A record's tag `ext`; or TL_MISSING. */
int64_t tl_forest_external_id(tl_forest *forest, uint32_t record, tl_error *error);

/* Gives a record another `link`, and keeps its tags. */
bool tl_forest_set_link(tl_forest *forest, uint32_t record, int64_t link, tl_error *error);

/* The id in the store of the tags that a record shares with its likes; or TL_NONE. */
static inline tl_id tl_record_common(tl_forest *forest, const tl_tree_record *record,
                                     tl_error *error) {
    return record->flags & TL_RECORD_PACKED ? tl_packed_common(record->tags)
                                            : tl_store_common(forest->store, record->tags, error);
}

/* Whether some record of this kind has a name that passes. */
bool tl_forest_has(const tl_forest *forest, tl_kind kind, bool (*passes)(tl_text name));

/* by_time.c. The first fills `by_time` and `gpu_by_time`, and the second sorts one of them. */
void tl_forest_list_records(tl_forest *forest);
void tl_forest_sort_by_time(const tl_forest *forest, tl_indices records);

/* The earliest start; or TL_MISSING. */
int64_t tl_forest_start_ns(const tl_forest *forest);

/* The first place in `by_time` whose record starts at this time or later, or has no times. */
size_t tl_forest_first_from(const tl_forest *forest, int64_t start_ns);

/* tl_order functions whose context is the forest. Ties of start go by uid. The last orders places
 * of tree order, by the start of their records. */
tl_keys tl_record_uid_keys(const void *forest, uint32_t record);
int tl_records_by_uid(const void *forest, uint32_t a, uint32_t b);
int tl_records_by_start(const void *forest, uint32_t a, uint32_t b);
int tl_places_by_start(const void *forest, uint32_t a, uint32_t b);

/* settle.c. Numbers the records that have no uid, and turns given parents into records. Returns
 * TL_NONE, or the first record that repeats a uid. */
uint32_t tl_forest_settle(tl_forest *forest);

/* nest.c. Gives each record of `by_time` that has no parent the one that its times call for, and
 * changes nothing else. Returns those that cross another's end; the caller releases them. */
tl_indices tl_forest_nest(tl_forest *forest);

/* link.c. Nests, and gives each GPU event with no parent its launch and each backward op its
 * forward op. `beside` allows a second thread. */
bool tl_forest_link(tl_forest *forest, bool beside, tl_error *error);

/* link.c. The last of those alone. */
void tl_forest_link_backward(tl_forest *forest);

/* shared_ids.c. Links the GPU events that are left: those whose id is a key of `shared`. */
void tl_forest_link_shared_ids(tl_forest *forest, const tl_map *shared, tl_error *error);

/* order.c. Also marks what lies below a recompute frame. False if parents form a loop. */
bool tl_forest_order(tl_forest *forest);

/* The same if the lists by time are up to date. */
bool tl_forest_order_sorted(tl_forest *forest);

/* steps.c. The place in `steps` of the one that holds an instant of a process; or TL_NONE. */
uint32_t tl_forest_step_at(const tl_forest *forest, tl_id process, int64_t time_ns);

/* The number of the step in which a record, or its launch, starts; or TL_MISSING. `root` is the top
 * of its tree. */
int64_t tl_forest_step_number(const tl_forest *forest, uint32_t record, uint32_t root);

/* faults.c and lost.c. Count what is suspect about an ordered forest, and mark the steps that lost
 * work. */
void tl_forest_find_faults(tl_forest *forest, bool unlinked_is_normal);
void tl_forest_find_lost_work(tl_forest *forest);

/* lean.c. Marks the views, allocations and queries that launch nothing and that no report reads. */
void tl_forest_trim(tl_forest *forest);

/* What the tree says of a record and its own tags do not. */
typedef struct {
    uint32_t forward_uid; /* TL_NONE for none */
    bool recompute, bleeds;
} tl_findings;

static inline tl_findings tl_forest_findings(const tl_forest *forest, uint32_t record) {
    unsigned flags = tl_record_at(forest, record)->flags;
    bool may_be_wrapper = tl_record_at(forest, record)->kind == TL_KIND_OP &&
                          tl_record_at(forest, record)->link != TL_MISSING &&
                          !(flags & TL_RECORD_SAYS_FORWARD);
    return (tl_findings){may_be_wrapper ? tl_map_get(&forest->forward, record) : TL_NONE,
                         flags & TL_RECORD_RECOMPUTE && !(flags & TL_RECORD_SAYS_RECOMPUTE),
                         flags & TL_RECORD_BLEEDS && !(flags & TL_RECORD_SAYS_BLEEDS)};
}

/* write.c. Feeds on the events of an ordered forest, with the tags of tree order. */
bool tl_forest_write(tl_forest *forest, tl_feed *feed, tl_error *error);

#endif
