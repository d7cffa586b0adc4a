/* The reader of the JSON traces that PyTorch's profiler, Kineto, writes. Private to this folder. */
#ifndef TL_FORMATS_KINETO_H
#define TL_FORMATS_KINETO_H

#include "base/intern.h"
#include "formats/rank.h"
#include "formats/source.h"
#include "json/cursor.h"
#include "json/templates.h"

/* How an event of some category is read. */
typedef struct {
    tl_text name;
    tl_kind kind;
    bool named;       /* the kind does not settle the category, so lines carry it */
    bool bookkeeping; /* written only with --raw */
} tl_kineto_category;

/* How an arg is written. */
typedef struct {
    tl_text prefix; /* a tab, the tag's key and "="; absent for an arg that is left out */
    tl_id next;     /* the arg that followed it last time, which is the guess for this time */
    bool is_id;
} tl_kineto_arg;

/* An element of the event array, as far as its members say. */
typedef struct {
    tl_event event;
    char phase;
    tl_text category; /* as JSON; it lasts as long as the element */
    bool named;       /* its line carries the category */
    bool wanted;
    bool is_leftover; /* it is no event, but --raw gives it a line */
} tl_kineto_span;

/* The elements that have been met, and what they gave. */
typedef struct {
    tl_json_templates templates;
    TL_VECTOR(struct tl_kineto_repeat) known; /* by template */
    tl_arena arena;
    uint32_t pattern_count;
    int64_t debt;
} tl_kineto_repeats;

/* A B event that waits for its E. */
typedef struct {
    tl_event event;
    bool wanted;
    char *storage;  /* of its name and tags */
    uint32_t below; /* the one open before it on its thread, or the next free slot */
} tl_kineto_mark;

typedef struct {
    tl_source *source;
    tl_error *error; /* of the stage that takes its events */
    tl_json_cursor cursor;
    tl_json_object element;
    enum { TL_FUSED_UNKNOWN, TL_FUSED, TL_NOT_FUSED } fused;
    tl_merged_ranks merged;
    tl_kineto_repeats repeats;

    tl_strings arg_keys;
    TL_VECTOR(tl_kineto_arg) args; /* by the id of the key */
    tl_id first_arg[TL_KIND_COUNT];
    tl_indices arg_ids; /* of the current element's keys */

    tl_strings mark_threads;
    tl_indices top_mark; /* by the id of the thread */
    TL_VECTOR(tl_kineto_mark) marks;
    uint32_t free_mark;

    tl_event_scratch texts;
    tl_buffer scratch, tags;
    tl_buffer screened; /* the text of the current element, if it is metadata */
} tl_kineto;

/* categories.c. A category that is not known is of kind "other". `name` is the event's, if known.
 */
tl_kineto_category tl_kineto_category_of(tl_text category, tl_text name);

/* args.c. Appends the args of the current element as tags. */
void tl_kineto_put_args(tl_kineto *reader, tl_kind kind, tl_buffer *buffer);

/* args.c. Whether an arg is an id or a counter, and so differs among like events. */
bool tl_kineto_arg_counts(tl_text key);

/* repeats.c. Reads the next element by a template. False, with nothing consumed, if it cannot. */
bool tl_kineto_read_repeat(tl_kineto *reader);
void tl_kineto_repeats_free(tl_kineto_repeats *repeats);

/* events.c. Whether the first bytes of the next element show that nobody asked for it. */
bool tl_kineto_is_plainly_unwanted(const tl_kineto *reader);

/* events.c. Reads the current element, but writes nothing. False if it does more than give one
 * event or none, as marks and metadata do. */
bool tl_kineto_read_span(tl_kineto *reader, tl_kineto_span *span);
void tl_kineto_put_tags(tl_kineto *reader, const tl_kineto_span *span, tl_buffer *buffer);

/* events.c. Reads the next element of the event array, and writes its lines. */
tl_json_result tl_kineto_read_element(tl_kineto *reader);

/* marks.c. `tags` begins with a tab. Closing is false if no mark is open on the event's thread;
 * otherwise it writes the pair. Finishing counts those that stay open, and frees all. */
void tl_kineto_open_mark(tl_kineto *reader, const tl_event *event, tl_text tags, bool wanted);
bool tl_kineto_close_mark(tl_kineto *reader, const tl_event *end);
void tl_kineto_finish_marks(tl_kineto *reader);

/* times.c. The value of "ts" or "dur"; or TL_MISSING. */
int64_t tl_kineto_time(tl_kineto *reader, tl_text value);

/* times.c. What is wrong with the times of a span; TL_FAULT_COUNT for nothing. */
tl_fault tl_kineto_time_fault(const tl_event *event);

/* times.c. Whether the times of a span are usable; counts it as left out if not. */
bool tl_kineto_check_times(tl_kineto *reader, const tl_event *event);

/* facts.c. A top-level member other than the events, and a metadata event. */
void tl_kineto_put_member(tl_kineto *reader, tl_text key, tl_text value);
void tl_kineto_put_metadata(tl_kineto *reader, const tl_event *event);

/* facts.c. Reduces the current element, which is metadata, to its harmless part. False if it has
 * none. */
bool tl_kineto_screen_metadata(tl_kineto *reader);

/* The value of an arg of the current element; or absent. */
tl_text tl_kineto_arg_value(const tl_kineto *reader, const char *key);

#endif
