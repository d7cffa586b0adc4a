/* Why the GPU waits: the analyses of one trace, and what they share. The trace must have been read
 * with its marks, and with `waits` or `idle`. The `make` of each sheet takes a tl_waits. */
#ifndef TL_PATH_WAITS_H
#define TL_PATH_WAITS_H

#include "account/timeline.h"
#include "causes/causes.h"
#include "formats/vendor.h"
#include "path/schedule.h"
#include "path/sites.h"
#include "table/lookup.h"

typedef struct {
    const tl_trace *trace;
    tl_account *account;
    tl_schedule schedule;
    tl_sites sites;
    tl_causes *causes;    /* the holder sets them, and closing frees them */
    struct tl_gaps *gaps; /* private: what has been measured of the idle time */
} tl_waits;

void tl_waits_open(tl_waits *waits, tl_account *account);
void tl_waits_close(tl_waits *waits);

/* The caller frees the sheet. */
static inline tl_sheet *tl_waits_sheet(tl_waits *waits, const tl_sheet_def *def) {
    return def->make(def, waits);
}

static inline tl_cell tl_cell_with_role(const tl_sheet *sheet, size_t row, tl_role role) {
    return tl_sheet_get(sheet, row, TL_COLUMN(sheet, role, TL_STATS));
}

static inline tl_cell tl_percent_cell(int64_t part, int64_t whole) {
    return tl_number_cell(100 * tl_ratio((double)part, (double)whole));
}

/* idle.c */
typedef enum { TL_HOST_WAIT, TL_KERNEL_WAIT, TL_OTHER_WAIT, TL_WAIT_CLASSES } tl_wait_class;

typedef struct {
    int64_t time_ns[TL_WAIT_CLASSES], gaps[TL_WAIT_CLASSES];
    int64_t idle_ns, span_ns;
    tl_wait_class largest;
} tl_idle;

/* Measures now what the sheets would when they are made. It needs no causes. */
void tl_measure_gaps(tl_waits *waits, bool of_streams);
void tl_gaps_free(struct tl_gaps *gaps);

/* The gaps of the device that idles longest. */
tl_idle tl_idlest_device(tl_waits *waits);
extern const tl_sheet_def tl_idle_def, tl_idle_sites_def;

/* launches.c */
extern const tl_sheet_def tl_launches_def;

/* syncs.c */
extern const tl_sheet_def tl_syncs_def;

/* copies.c */
extern const tl_sheet_def tl_copies_def;

/* steps.c */
typedef enum { TL_IN_COMPUTE, TL_IN_COMM, TL_IN_MEMCPY, TL_IN_IDLE, TL_STEP_PARTS } tl_step_part;

extern const char *const tl_step_part_names[TL_STEP_PARTS];

/* With fewer steps, none is slow. */
enum { TL_FEWEST_COMPARED_STEPS = 3 };

/* A step of one GPU, beside the others of that GPU and phase. */
typedef struct {
    const tl_step *step;
    tl_cell device;
    int64_t host_ns, blocked_ns;
    int64_t median_ns;
    bool has_idle;
    bool slow;
    /* Of a slow step: its time over the median, and the part furthest over its own. */
    int64_t excess_ns, part_excess_ns;
    tl_step_part part;
} tl_compared_step;

/* By GPU and number. The holder releases it. */
typedef TL_VECTOR(tl_compared_step) tl_steps;

tl_steps tl_steps_of(const tl_causes *causes);

/* The caller frees it. */
tl_sheet *tl_steps_sheet(const tl_causes *causes);

/* The slow step with the greatest excess; or NULL. */
const tl_compared_step *tl_slowest_step(const tl_steps *steps);

extern const tl_sheet_def tl_steps_def;

#endif
