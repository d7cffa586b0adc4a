/* The sheets that only tl-path writes. The `make` of each takes a tl_path_source. */
#ifndef TL_PATH_SHEETS_H
#define TL_PATH_SHEETS_H

#include "path/waits.h"

/* The time on one window's critical path of a class, or of a class and a name. */
typedef struct {
    tl_text window, name;
    const char *class;
    int64_t time_ns, window_ns;
    int64_t window_uid; /* TL_MISSING if it has no range */
    tl_cell share;
    bool inferred;
} tl_critical_row;

typedef TL_VECTOR(tl_critical_row) tl_critical_rows;

/* The allocations that one op and site hold at a device's peak. */
typedef struct {
    tl_cell device, share;
    tl_text op, site;
    int64_t bytes, allocations, uid;
} tl_memory_holder;

typedef struct {
    tl_cell device;
    int64_t at_ns, allocated, reserved;
} tl_memory_level;

typedef struct {
    tl_memory_level level; /* `reserved` is the most at any time */
    tl_text op, site;
    int64_t start_bytes, end_bytes, allocations;
} tl_memory_peak;

/* The holder releases the lists. */
typedef struct {
    tl_waits waits; /* first, so that the sheets of path/waits.h take a source too */
    tl_steps steps;
    tl_critical_rows critical_classes, critical_events; /* by window, the longest first */
    TL_VECTOR(tl_memory_peak) peaks;                    /* these three by device */
    TL_VECTOR(tl_memory_holder) holders;
    TL_VECTOR(tl_memory_level) levels;
} tl_path_source;

/* What the host does in this time has a critical path: a step, a range, or the whole trace. The
 * path of a step or range begins no earlier than where that of the one before it ends. */
typedef struct {
    tl_text name;
    tl_interval host;
    int64_t uid;              /* of its range, or TL_MISSING */
    const tl_host_step *step; /* or NULL */
    bool is_next;             /* a range that fits the same pattern as the window before */
} tl_window;

typedef TL_VECTOR(tl_window) tl_windows;

/* critical_sheets.c. `top` limits each window's events, unless it is negative. */
bool tl_find_critical_paths(tl_path_source *source, const tl_windows *windows, int64_t top,
                            tl_error *error);
extern const tl_sheet_def tl_critical_path_def, tl_critical_events_def;

/* memory.c. The trace must have been read with `memory`. */
void tl_measure_memory(tl_path_source *source);
/* Appends a sentence on the fullest GPU, if the trace has memory events. */
void tl_put_memory_peak(tl_buffer *text, const tl_path_source *source);
extern const tl_sheet_def tl_memory_def, tl_memory_holders_def, tl_memory_timeline_def;

/* answer.c */
extern const tl_sheet_def tl_path_answer_def;

#endif
