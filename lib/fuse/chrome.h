/* Writes the JSON trace format of Chrome, Perfetto and Kineto from the lines of a stream.
 *
 *     tl_chrome_writer writer = {.output = &output};
 *     tl_chrome_begin(&writer, &facts);
 *     tl_chrome_add(&writer, tl_chrome_element(&writer, &event), error);   for each event
 *     tl_chrome_end(&writer);
 *     tl_chrome_free(&writer);
 *
 * A line that has the tag `raw` (tl-parse --raw) gives back its element unchanged, and the trace's
 * flows and metadata then come as lines too. Any other line is rebuilt from its fields and tags,
 * and its flows and names must be asked for. An element lasts until the writer makes the next. */
#ifndef TL_FUSE_CHROME_H
#define TL_FUSE_CHROME_H

#include "base/output.h"
#include "stream/event.h"
#include "stream/fact.h"

typedef struct {
    tl_output *output;
    uint64_t element_count; /* added since tl_chrome_begin() */
    tl_buffer element, scratch;
    tl_buffer warnings, metas, devices; /* saved, until tl_chrome_end() */
} tl_chrome_writer;

void tl_chrome_free(tl_chrome_writer *writer);

/* Writes the top-level keys that #meta and #device facts hold, if `facts` is not NULL, and opens
 * the array of events. */
void tl_chrome_begin(tl_chrome_writer *writer, const tl_facts *facts);

/* Does nothing with an absent element. */
bool tl_chrome_add(tl_chrome_writer *writer, tl_text element, tl_error *error);

/* For a caller that appends the element itself, and then drains the output. */
tl_buffer *tl_chrome_begin_element(tl_chrome_writer *writer);

/* Whether a fact is a warning that reading the events again would not give. */
bool tl_is_lasting_warning(const tl_fact *fact);

/* Saves what a fact says that the events cannot: such a warning, that unlinked GPU events count,
 * and the number of steps. tl-parse gives it back. `rank` is TL_NONE in a piece, which has no rank
 * of its own and fewer steps. */
void tl_chrome_save_fact(tl_chrome_writer *writer, const tl_fact *fact, uint32_t rank);

void tl_chrome_end(tl_chrome_writer *writer);

/* Absent for a line without times, and for the end of a begin-end pair: the line of its beginning
 * becomes one complete element. */
tl_text tl_chrome_element(tl_chrome_writer *writer, const tl_event *event);

/* Whether the line has its original element. */
bool tl_chrome_is_raw(const tl_event *event);

/* 'M' for metadata, 's' or 'f' for a flow, and so on; 'X' for any line that is an event of tl's. */
char tl_chrome_phase(const tl_event *event);

/* The category as Kineto spells it; it lies in the event's tags or is static. */
tl_text tl_chrome_category(const tl_event *event);

/* The start of the arrow from a launch, or its end at a GPU event. Absent for other kinds and for
 * lines without `corr`. Ask for it where a line is not raw and the other end is written too. */
tl_text tl_chrome_flow(tl_chrome_writer *writer, const tl_event *event);

typedef enum {
    TL_NAMING_PROCESS,
    TL_NAMING_PROCESS_LABEL,
    TL_NAMING_THREAD,
    TL_NAMING_COUNT
} tl_chrome_naming;

/* The metadata element for what a #process or #thread fact says; absent if it does not say that. */
tl_text tl_chrome_metadata(tl_chrome_writer *writer, const tl_fact *fact, tl_chrome_naming naming);

/* Adds all of those, for a source whose lines are not raw. */
bool tl_chrome_add_names(tl_chrome_writer *writer, const tl_facts *facts, tl_error *error);

#endif
