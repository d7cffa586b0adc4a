/* The gaps between GPU events, their causes, and the code that the host was in meanwhile. */
#include "path/waits.h"

static const struct {
    const char *time, *count;
} class_titles[TL_WAIT_CLASSES] = {
    {"host_wait_us", "host_wait_gaps"},
    {"kernel_wait_us", "kernel_wait_gaps"},
    {"other_us", "other_gaps"},
};

/* The time that one device waited for the host at one site. */
typedef struct {
    uint32_t device, example;
    int64_t time_ns, gaps;
    int64_t last_gap_ns;
} site_total;

typedef struct {
    tl_map place_of_site;
    TL_VECTOR(site_total) totals;
} site_totals;

static void charge_sites(tl_waits *waits, site_totals *sites, uint32_t event, tl_interval gap) {
    const tl_trace *trace = waits->trace;
    uint32_t device = tl_device_of(&waits->schedule, event);
    uint32_t thread = tl_node_at(trace, tl_call_of(&waits->schedule, event))->thread;
    for (int64_t now_ns = gap.start_ns; now_ns < gap.end_ns;) {
        tl_site site = tl_site_at(&waits->sites, TL_SITE_FRAME, thread, now_ns);
        uint64_t key =
            tl_pair(device, site.node == TL_NONE ? TL_NONE : tl_node_at(trace, site.node)->name);
        uint32_t place = tl_map_get(&sites->place_of_site, key);
        if (place == TL_NONE) {
            tl_map_set(&sites->place_of_site, key, place = (uint32_t)sites->totals.count);
            TL_PUSH(sites->totals, (site_total){device, site.node, .last_gap_ns = TL_MISSING});
        }
        site_total *total = &sites->totals.items[place];
        int64_t until_ns = TL_MIN(site.until_ns, gap.end_ns);
        total->time_ns += until_ns - now_ns;
        total->gaps += total->last_gap_ns != gap.start_ns;
        total->last_gap_ns = gap.start_ns;
        now_ns = until_ns;
    }
}

static tl_wait_class class_of(const tl_waits *waits, uint32_t event, tl_interval gap) {
    uint32_t call = tl_call_of(&waits->schedule, event);
    if (call != TL_NONE && tl_node_at(waits->trace, call)->start_ns > gap.start_ns)
        return TL_HOST_WAIT;
    return gap.end_ns - gap.start_ns < TL_START_COST_NS ? TL_KERNEL_WAIT : TL_OTHER_WAIT;
}

/* `sites` may be NULL. */
static tl_idle measure(tl_waits *waits, tl_partition partition, uint32_t number,
                       site_totals *sites) {
    tl_span events = tl_schedule_list(&waits->schedule, partition, number, TL_AT_START);
    tl_idle idle = {0};
    int64_t first_ns = tl_node_at(waits->trace, events.items[0])->start_ns;
    int64_t busy_until_ns = first_ns;
    TL_EACH(event, events) {
        tl_interval run = tl_node_interval(waits->trace, *event);
        tl_interval gap = {busy_until_ns, run.start_ns};
        busy_until_ns = TL_MAX(busy_until_ns, run.end_ns);
        if (gap.end_ns <= gap.start_ns)
            continue;
        tl_wait_class class = class_of(waits, *event, gap);
        idle.time_ns[class] += gap.end_ns - gap.start_ns;
        idle.gaps[class]++;
        if (sites && class == TL_HOST_WAIT)
            charge_sites(waits, sites, *event, gap);
    }
    idle.span_ns = busy_until_ns - first_ns;
    for (tl_wait_class each = 0; each < TL_WAIT_CLASSES; each++) {
        idle.idle_ns += idle.time_ns[each];
        idle.largest = idle.time_ns[each] > idle.time_ns[idle.largest] ? each : idle.largest;
    }
    return idle;
}

tl_idle tl_idlest_device(tl_waits *waits) {
    tl_idle idlest = {0};
    for (uint32_t device = 0; device < tl_strings_count(&waits->schedule.devices); device++) {
        tl_idle idle = measure(waits, TL_PER_DEVICE, device, NULL);
        if (!device || idle.idle_ns > idlest.idle_ns)
            idlest = idle;
    }
    return idlest;
}

static void add_row(tl_sheet *sheet, tl_waits *waits, uint32_t device, uint32_t stream) {
    tl_partition partition = stream == TL_NONE ? TL_PER_DEVICE : TL_PER_STREAM;
    uint32_t number = stream == TL_NONE ? device : stream;
    tl_idle idle = measure(waits, partition, number, NULL);
    size_t count = tl_schedule_list(&waits->schedule, partition, number, TL_AT_START).count;
    tl_add_stream_row(sheet, &waits->schedule, device, stream);
    tl_sheet_put(sheet, "idle (%)", tl_percent_cell(idle.idle_ns, idle.span_ns));
    for (int i = 0; i < TL_WAIT_CLASSES; i++)
        tl_sheet_put(sheet, class_titles[i].time, tl_time_cell(idle.time_ns[i]));
    for (int i = 0; i < TL_WAIT_CLASSES; i++)
        tl_sheet_put(sheet, class_titles[i].count, tl_integer_cell(idle.gaps[i]));
    tl_sheet_put(sheet, "idle_us", tl_time_cell(idle.idle_ns));
    tl_sheet_put(sheet, "span_us", tl_time_cell(idle.span_ns));
    tl_sheet_put(sheet, "events", tl_integer_cell((int64_t)count));
}

tl_sheet *tl_idle_sheet(tl_waits *waits) {
    const tl_stream *streams = waits->schedule.streams.items;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("idle"));
    uint32_t *order = tl_streams_in_order(&waits->schedule);
    for (size_t i = 0; i < waits->schedule.streams.count; i++) {
        uint32_t device = streams[order[i]].device;
        if (!i || streams[order[i - 1]].device != device)
            add_row(sheet, waits, device, TL_NONE);
        add_row(sheet, waits, device, order[i]);
    }
    free(order);
    return sheet;
}

tl_sheet *tl_idle_sites_sheet(tl_waits *waits) {
    static const tl_sort_key by_time[] = {{"time_us", true}, {0}};
    const tl_trace *trace = waits->trace;
    const tl_strings *devices = &waits->schedule.devices;
    site_totals sites = {0};
    int64_t *waited_ns = TL_NEW(int64_t, tl_strings_count(devices));
    for (uint32_t device = 0; device < tl_strings_count(devices); device++)
        waited_ns[device] = measure(waits, TL_PER_DEVICE, device, &sites).time_ns[TL_HOST_WAIT];
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("idle_sites"));
    TL_EACH(total, sites.totals) {
        const tl_node *site = total->example == TL_NONE ? NULL : tl_node_at(trace, total->example);
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "site", tl_text_cell(tl_site_name(trace, total->example)));
        tl_sheet_put(sheet, "time_us", tl_time_cell(total->time_ns));
        tl_sheet_put(sheet, "host_wait (%)",
                     tl_percent_cell(total->time_ns, waited_ns[total->device]));
        tl_sheet_put(sheet, "gaps", tl_integer_cell(total->gaps));
        tl_sheet_put(sheet, "device", tl_device_cell(&waits->schedule, total->device));
        tl_sheet_put(sheet, "kind", tl_string_cell(site ? tl_kind_name(site->kind) : NULL));
        tl_sheet_put(sheet, "ex_UID", site ? tl_integer_cell(site->uid) : TL_EMPTY);
    }
    tl_sheet_sort(sheet, by_time);
    free(waited_ns);
    TL_RELEASE(sites.totals);
    tl_map_free(&sites.place_of_site);
    return sheet;
}
