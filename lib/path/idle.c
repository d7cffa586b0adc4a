/* The gaps between GPU events, their causes, and the code that the host was in meanwhile. */
#include "account/idle.h"
#include "path/waits.h"

/* The time that one device waited for the host at one site. */
typedef struct {
    tl_text name;
    tl_cell device, share;
    const char *kind;
    int64_t uid, time_ns, gaps;
    uint64_t last_gap;
} site_total;

typedef struct {
    tl_map place_of_site;
    TL_VECTOR(site_total) totals;
} site_totals;

struct tl_gaps {
    tl_idle *of_gpus, *of_streams; /* the second may be NULL */
    site_totals sites;
};

/* A gap is known by the events around it. */
static uint64_t gap_of(const tl_idle_time *part) {
    return tl_pair(part->before, part->after);
}

static void charge_sites(tl_waits *waits, site_totals *sites, const tl_idle_time *part) {
    const tl_trace *trace = waits->trace;
    uint32_t device = part->gpu;
    uint32_t thread = tl_launching_thread(tl_host_of(waits->account), part->after);
    tl_interval gap = part->time;
    for (int64_t now_ns = gap.start_ns; now_ns < gap.end_ns;) {
        tl_site site = tl_site_at(&waits->sites, TL_SITE_FRAME, thread, now_ns);
        const tl_node *node = site.node == TL_NONE ? NULL : tl_node_at(trace, site.node);
        uint64_t key = tl_pair(device, node ? node->name : TL_NONE);
        uint32_t place = tl_map_get(&sites->place_of_site, key);
        if (place == TL_NONE) {
            tl_map_set(&sites->place_of_site, key, place = (uint32_t)sites->totals.count);
            TL_PUSH(sites->totals, (site_total){tl_site_name(trace, site.node),
                                                tl_device_cell(&waits->schedule, device),
                                                .kind = node ? tl_kind_name(node->kind) : NULL,
                                                .uid = node ? node->uid : TL_MISSING});
        }
        site_total *total = &sites->totals.items[place];
        int64_t until_ns = TL_MIN(site.until_ns, gap.end_ns);
        total->time_ns += until_ns - now_ns;
        total->gaps += !total->gaps || total->last_gap != gap_of(part);
        total->last_gap = gap_of(part);
        now_ns = until_ns;
    }
}

typedef struct {
    tl_waits *waits;
    site_totals *sites; /* may be NULL */
    tl_idle idle;
    uint64_t last_gap[TL_WAIT_CLASSES];
} meter;

static tl_wait_class class_of(const tl_account *account, const tl_idle_time *part) {
    if (part->cause == TL_IDLE_HOST)
        return TL_HOST_WAIT;
    if (part->cause == TL_IDLE_BLOCKED)
        return TL_OTHER_WAIT;
    const tl_account_event *next = &account->events[part->after];
    int64_t ready_ns = tl_own_time(account, part->before).end_ns;
    if (next->launch != TL_NONE)
        ready_ns = TL_MAX(ready_ns, tl_node_end_ns(account->trace, next->launch));
    return next->own_start_ns - ready_ns < TL_START_COST_NS ? TL_KERNEL_WAIT : TL_OTHER_WAIT;
}

static void take_part(void *context, const tl_idle_time *part) {
    meter *sums = context;
    tl_wait_class class = class_of(sums->waits->account, part);
    sums->idle.time_ns[class] += part->time.end_ns - part->time.start_ns;
    sums->idle.gaps[class] += !sums->idle.gaps[class] || sums->last_gap[class] != gap_of(part);
    sums->last_gap[class] = gap_of(part);
    if (sums->sites && class == TL_HOST_WAIT)
        charge_sites(sums->waits, sums->sites, part);
}

static bool has_gaps(const tl_waits *waits) {
    return waits->account->has_idle && waits->trace->gpu.count;
}

/* From the first event of a stream or GPU to its last. `sites` may be NULL. */
static tl_idle measure(tl_waits *waits, tl_partition partition, uint32_t number,
                       site_totals *sites) {
    if (!has_gaps(waits))
        return (tl_idle){0};
    const tl_trace *trace = waits->trace;
    meter sums = {waits, sites};
    tl_span nodes = tl_schedule_list(&waits->schedule, partition, number, TL_AT_START);
    uint32_t before = tl_node_at(trace, nodes.items[0])->first_gpu;
    tl_interval span = tl_node_interval(trace, nodes.items[0]);
    TL_EACH(node, nodes) {
        uint32_t event = tl_node_at(trace, *node)->first_gpu;
        tl_interval run = tl_node_interval(trace, *node);
        if (run.start_ns > span.end_ns)
            tl_split_gap(waits->account, tl_event_gpu(waits->account, event),
                         (tl_interval){span.end_ns, run.start_ns}, before, event, take_part, &sums);
        before = run.end_ns >= span.end_ns ? event : before;
        span.end_ns = TL_MAX(span.end_ns, run.end_ns);
    }
    tl_idle idle = sums.idle;
    idle.span_ns = span.end_ns - span.start_ns;
    for (tl_wait_class each = 0; each < TL_WAIT_CLASSES; each++) {
        idle.idle_ns += idle.time_ns[each];
        idle.largest = idle.time_ns[each] > idle.time_ns[idle.largest] ? each : idle.largest;
    }
    return idle;
}

static struct tl_gaps *measure_gpus(tl_waits *waits) {
    struct tl_gaps *gaps = TL_NEW(struct tl_gaps, 1);
    site_totals *sites = &gaps->sites;
    gaps->of_gpus = TL_NEW(tl_idle, waits->account->gpus.count);
    for (uint32_t device = 0; device < waits->account->gpus.count; device++) {
        size_t first = sites->totals.count;
        tl_idle idle = gaps->of_gpus[device] = measure(waits, TL_PER_DEVICE, device, sites);
        for (size_t i = first; i < sites->totals.count; i++)
            sites->totals.items[i].share =
                tl_percent_cell(sites->totals.items[i].time_ns, idle.time_ns[TL_HOST_WAIT]);
    }
    return gaps;
}

void tl_measure_gaps(tl_waits *waits, bool of_streams) {
    waits->gaps = waits->gaps ? waits->gaps : measure_gpus(waits);
    if (!of_streams || waits->gaps->of_streams)
        return;
    waits->gaps->of_streams = TL_NEW(tl_idle, waits->account->streams.count);
    for (uint32_t stream = 0; stream < waits->account->streams.count; stream++)
        waits->gaps->of_streams[stream] = measure(waits, TL_PER_STREAM, stream, NULL);
}

void tl_gaps_free(struct tl_gaps *gaps) {
    if (!gaps)
        return;
    tl_free(gaps->of_gpus);
    tl_free(gaps->of_streams);
    TL_RELEASE(gaps->sites.totals);
    tl_map_free(&gaps->sites.place_of_site);
    tl_free(gaps);
}

tl_idle tl_idlest_device(tl_waits *waits) {
    tl_measure_gaps(waits, false);
    const tl_idle *idles = waits->gaps->of_gpus;
    size_t idlest = 0;
    for (size_t device = 1; device < waits->account->gpus.count; device++)
        idlest = idles[device].idle_ns > idles[idlest].idle_ns ? device : idlest;
    return idles[idlest];
}

typedef struct {
    tl_stream_label label;
    tl_idle idle;
    tl_cell share;
    size_t events;
} idle_row;

/* clang-format off */
static const tl_field idle_fields[] = {
    {TL_INCLUDE(tl_stream_fields)},
    {"idle (%)", TL_VALUE, TL_MEMBER(idle_row, share), TL_IS_SHARE, TL_PERCENT, "idle time over the span"},
    {"host_wait_us", TL_VALUE, TL_MEMBER(idle_row, idle.time_ns[TL_HOST_WAIT]), TL_IS_HOST_WAIT, TL_US, "idle time before the next event's launch has returned"},
    {"kernel_wait_us", TL_VALUE, TL_MEMBER(idle_row, idle.time_ns[TL_KERNEL_WAIT]), TL_NO_ROLE, TL_US, "waits of under 30 us with work queued"},
    {"other_us", TL_VALUE, TL_MEMBER(idle_row, idle.time_ns[TL_OTHER_WAIT]), TL_NO_ROLE, TL_US, "longer waits with work queued, and idle time while the host waits for the GPU"},
    {"host_wait_gaps", TL_VALUE, TL_MEMBER(idle_row, idle.gaps[TL_HOST_WAIT]), TL_NO_ROLE, TL_NO_UNIT, "the number of gaps in host_wait_us"},
    {"kernel_wait_gaps", TL_VALUE, TL_MEMBER(idle_row, idle.gaps[TL_KERNEL_WAIT]), TL_NO_ROLE, TL_NO_UNIT, "the number in kernel_wait_us"},
    {"other_gaps", TL_VALUE, TL_MEMBER(idle_row, idle.gaps[TL_OTHER_WAIT]), TL_NO_ROLE, TL_NO_UNIT, "the number in other_us"},
    {"idle_us", TL_VALUE, TL_MEMBER(idle_row, idle.idle_ns), TL_IS_IDLE, TL_US, "all gaps"},
    {"span_us", TL_VALUE, TL_MEMBER(idle_row, idle.span_ns), TL_IS_TIME, TL_US, "from the first start to the last end"},
    {"events", TL_VALUE, TL_MEMBER(idle_row, events), TL_IS_COUNT, TL_NO_UNIT, "GPU events"},
    {0},
};
/* clang-format on */

static void add_row(tl_sheet *sheet, tl_waits *waits, uint32_t device, uint32_t stream) {
    tl_partition partition = stream == TL_NONE ? TL_PER_DEVICE : TL_PER_STREAM;
    uint32_t number = stream == TL_NONE ? device : stream;
    tl_idle idle = (stream == TL_NONE ? waits->gaps->of_gpus : waits->gaps->of_streams)[number];
    idle_row row = {tl_label_stream(&waits->schedule, device, stream), idle,
                    tl_percent_cell(idle.idle_ns, idle.span_ns),
                    tl_schedule_list(&waits->schedule, partition, number, TL_AT_START).count};
    tl_add_row(sheet, idle_fields, &row);
}

static tl_sheet *make_idle(const tl_sheet_def *def, void *context) {
    tl_waits *waits = context;
    const tl_stream *streams = waits->account->streams.items;
    tl_sheet *sheet = tl_empty_sheet(def);
    tl_measure_gaps(waits, true);
    uint32_t *order = tl_streams_in_order(&waits->schedule);
    for (size_t i = 0; has_gaps(waits) && i < waits->account->streams.count; i++) {
        uint32_t device = streams[order[i]].gpu;
        if (!i || streams[order[i - 1]].gpu != device)
            add_row(sheet, waits, device, TL_NONE);
        add_row(sheet, waits, device, order[i]);
    }
    tl_free(order);
    return sheet;
}

const tl_sheet_def tl_idle_def = {"idle", "The gaps of each GPU and stream, by cause.", idle_fields,
                                  make_idle};

/* clang-format off */
static const tl_field site_fields[] = {
    {"site", TL_VALUE, TL_MEMBER(site_total, name), TL_IS_NAME, TL_NO_UNIT, "the innermost frame of the user's, else the annotation, else the op"},
    {"time_us", TL_VALUE, TL_MEMBER(site_total, time_ns), TL_IS_TIME, TL_US, "how long the GPU waited while the host was there"},
    {"host_wait (%)", TL_VALUE, TL_MEMBER(site_total, share), TL_IS_SHARE, TL_PERCENT, "of that GPU's wait for the host"},
    {"gaps", TL_COUNT, TL_MEMBER(site_total, gaps), TL_IS_COUNT, TL_NO_UNIT, "gaps in which the host was there"},
    {"device", TL_VALUE, TL_MEMBER(site_total, device), TL_IS_DEVICE, TL_NO_UNIT, "the GPU"},
    {"kind", TL_VALUE, TL_MEMBER(site_total, kind), TL_NO_ROLE, TL_NO_UNIT, "the kind of event that the site is"},
    {"ex_UID", TL_VALUE, TL_MEMBER(site_total, uid), TL_IS_UID, TL_NO_UNIT, "one such event"},
    {0},
};
/* clang-format on */

static tl_sheet *make_sites(const tl_sheet_def *def, void *context) {
    tl_waits *waits = context;
    tl_measure_gaps(waits, false);
    return tl_list_sheet(def, &(tl_items){TL_ITEMS(NULL, waits->gaps->sites.totals)});
}

const tl_sheet_def tl_idle_sites_def = {
    "idle_sites", "Where the host is while the GPU waits for it.",
    site_fields,  make_sites,
    "time_us",    .ranked = true};
