/* The cell that summarises the kernels of a group of instances. The k-th event of a given name in
 * each instance falls in one slot, and the cell lists the slots by rising total time. */
#ifndef TL_REPORT_SLOTS_H
#define TL_REPORT_SLOTS_H

#include "base/map.h"
#include "base/statistics.h"
#include "table/cell.h"
#include "table/groups.h"
#include "tree/trace.h"

/* Past this many slots, the smallest are listed as one. */
enum { TL_MOST_SLOTS = 20000 };

typedef struct {
    uint32_t row;
    uint32_t event;    /* the first that fell in it */
    uint32_t instance; /* the caller's number for that event's instance */
    double overlap;    /* of that event; NaN for none */
    int64_t total_ns;
    tl_statistics statistics; /* in nanoseconds */
    double median_ns;
    /* Private. */
    uint32_t next_of_name;
    size_t next_value;
} tl_slot;

/* The slots of all the rows of a sheet. All zeros but for the trace; the holder frees it. */
typedef struct {
    const tl_trace *trace;
    /* Private. */
    TL_VECTOR(tl_slot) slots;
    tl_groups by_row; /* once finished */
    tl_map cursor_of_name;
    TL_VECTOR(struct tl_slot_cursor) cursors;
    tl_indices slot_of_value;
    tl_doubles values;
} tl_slots;

/* The events of one instance must be added together, in order. */
void tl_slots_add(tl_slots *slots, uint32_t row, uint32_t instance, uint32_t event, int64_t dur_ns,
                  double overlap);

void tl_slots_finish(tl_slots *slots, size_t row_count);

/* Those of one row, in the order of its cell. */
typedef struct {
    const tl_trace *trace;
    const tl_slot *all;
    tl_span order;
} tl_row_slots;

static inline tl_row_slots tl_slots_of_row(const tl_slots *slots, uint32_t row) {
    return (tl_row_slots){slots->trace, slots->slots.items, tl_group_span(&slots->by_row, row)};
}

/* Appends the cell; or its short form, with cut names and only the mean. */
void tl_put_slots(tl_buffer *buffer, tl_row_slots slots, bool brief);

/* Members of the dictionary that describes a kernel: any one, and those about its durations. */
void tl_put_detail(tl_buffer *buffer, const char *key, tl_cell value);
void tl_put_duration_details(tl_buffer *buffer, const tl_statistics *durations_ns, tl_cell total_us,
                             double median_ns);

void tl_slots_free(tl_slots *slots);

#endif
