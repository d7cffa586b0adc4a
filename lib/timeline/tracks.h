/* What a timeline shows of one source besides its events: the critical path, the idle time with its
 * cause, and where findings lie. The page and tl-fuse both draw these. */
#ifndef TL_TIMELINE_TRACKS_H
#define TL_TIMELINE_TRACKS_H

#include "account/idle.h"
#include "path/critical.h"
#include "path/sites.h"

/* An event that a finding is about, or a part of a gap as tl_each_idle() gives it. */
typedef struct {
    tl_interval time;
    uint32_t node; /* TL_NONE for idle time */
} tl_spot;

typedef TL_VECTOR(tl_spot) tl_spots;

/* The critical path of a step, or for NULL of the whole trace. The caller releases it. */
tl_path_legs tl_path_of_step(const tl_walker *walker, const tl_step *step);

/* Appends the name of a leg: its event's, and what the path waits for if it is not in that. */
void tl_put_leg_name(tl_buffer *buffer, const tl_trace *trace, const tl_path_leg *leg);

/* Appends the cause of idle time, with where the host is in the middle of it. */
void tl_put_idle_name(tl_buffer *buffer, tl_account *account, tl_sites *sites,
                      const tl_idle_time *idle);

#endif
