#include "timeline/tracks.h"

tl_path_legs tl_path_of_step(const tl_walker *walker, const tl_step *step) {
    tl_path_legs legs = {0};
    tl_critical_path path =
        step ? tl_walk(walker, step->host->host, step->period.start_ns, &legs)
             : tl_walk(walker, (tl_interval){INT64_MIN, INT64_MAX}, TL_MISSING, &legs);
    TL_RELEASE(path.charges);
    return legs;
}

void tl_put_leg_name(tl_buffer *buffer, const tl_trace *trace, const tl_path_leg *leg) {
    static const char *const waits[TL_PATH_CLASSES] = {
        [TL_ON_KERNEL_GAP] = "gap before ",
        [TL_ON_STREAM_WAIT] = "another stream holds up ",
        [TL_ON_LAUNCH] = "launch of ",
    };
    tl_put_string(buffer, waits[leg->class] ? waits[leg->class] : "");
    tl_put(buffer, tl_site_name(trace, leg->node));
}

static uint32_t site_of(tl_account *account, tl_sites *sites, const tl_idle_time *idle) {
    if (idle->cause == TL_IDLE_QUEUED)
        return TL_NONE;
    tl_host *host = tl_host_of(account);
    uint32_t thread =
        tl_launching_thread(host, idle->after == TL_NONE ? idle->before : idle->after);
    int64_t middle_ns = idle->time.start_ns + (idle->time.end_ns - idle->time.start_ns) / 2;
    uint32_t site = tl_site_at(sites, TL_SITE_FRAME, thread, middle_ns).node;
    return site != TL_NONE
               ? site
               : tl_site_at(sites, TL_SITE_FRAME, tl_leading_thread(host, thread), middle_ns).node;
}

void tl_put_idle_name(tl_buffer *buffer, tl_account *account, tl_sites *sites,
                      const tl_idle_time *idle) {
    static const char *const causes[] = {
        [TL_IDLE_HOST] = "waits for the host",
        [TL_IDLE_BLOCKED] = "unexplained: the host waits too",
        [TL_IDLE_QUEUED] = "gap before queued work",
    };
    uint32_t site = site_of(account, sites, idle);
    tl_put_string(buffer, causes[idle->cause]);
    tl_put_string(buffer, site == TL_NONE ? "" : " in ");
    tl_put(buffer, site == TL_NONE ? TL_ABSENT : tl_node_name(account->trace, site));
}
