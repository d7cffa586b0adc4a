#include "path/memory.h"

#include "base/sort.h"

enum { TIMELINE_BINS = 500, HOST_DEVICE_TYPE = 0 };

enum { OF_DEVICE, OF_OP, OF_SITE, OF_BYTES, OF_UID };

/* An allocation or, with negative bytes, a release; and the allocator's totals after it. */
typedef struct {
    uint32_t node;
    int64_t bytes, address, allocated, reserved;
} change;

/* The changes of one device, in order of time. */
typedef struct {
    tl_waits *waits;
    tl_cell device;
    TL_VECTOR(change) changes;
    size_t peak;
} device_memory;

typedef TL_VECTOR(device_memory) device_list;

static int64_t time_of(const device_memory *memory, size_t place) {
    return tl_node_at(memory->waits->trace, memory->changes.items[place].node)->start_ns;
}

static void record(device_memory *memory, uint32_t node, tl_text tags) {
    change next = {node, tl_tag_integer(tags, "Bytes", 0),
                   tl_tag_integer(tags, "Addr", TL_MISSING)};
    next.bytes = TL_MAX(next.bytes, -INT64_MAX);
    int64_t before = memory->changes.count ? TL_LAST(memory->changes).allocated : 0;
    next.allocated = TL_MAX(tl_tag_integer(tags, "Total Allocated", tl_add(before, next.bytes)), 0);
    next.reserved = tl_tag_integer(tags, "Total Reserved", TL_MISSING);
    TL_PUSH(memory->changes, next);
    if (next.allocated > memory->changes.items[memory->peak].allocated)
        memory->peak = memory->changes.count - 1;
}

static device_list read_devices(tl_waits *waits) {
    const tl_trace *trace = waits->trace;
    tl_indices nodes = {0};
    TL_EACH_ROOT(root, trace)
        if (tl_node_at(trace, root)->kind == TL_KIND_MEMORY)
            TL_PUSH(nodes, root);
    tl_sort(nodes.items, nodes.count, tl_by_start, trace);
    device_list devices = {0};
    tl_map place_of_device = {0};
    TL_EACH(node, nodes) {
        tl_text tags = tl_node_tags(trace, *node);
        int64_t device = tl_tag_integer(tags, "Device Type", -1) == HOST_DEVICE_TYPE
                             ? -1
                             : tl_tag_integer(tags, "Device Id", 0);
        uint32_t place = tl_map_get(&place_of_device, (uint64_t)device);
        if (place == TL_NONE) {
            tl_map_set(&place_of_device, (uint64_t)device, place = (uint32_t)devices.count);
            TL_PUSH(devices, (device_memory){waits, device < 0 ? tl_string_cell("host")
                                                               : tl_integer_cell(device)});
        }
        record(&devices.items[place], *node, tags);
    }
    tl_map_free(&place_of_device);
    TL_RELEASE(nodes);
    return devices;
}

static tl_cell field_of(void *context, uint32_t place, int field) {
    device_memory *memory = context;
    const tl_trace *trace = memory->waits->trace;
    const change *made = &memory->changes.items[place];
    if (field == OF_DEVICE || field == OF_BYTES)
        return field == OF_DEVICE ? memory->device : tl_integer_cell(made->bytes);
    uint32_t site = tl_site_of(&memory->waits->sites,
                               field == OF_SITE ? TL_SITE_FRAME : TL_SITE_ROOT, made->node);
    if (field != OF_UID)
        return tl_text_cell(tl_site_name(trace, site));
    return site == TL_NONE ? TL_EMPTY : tl_integer_cell(tl_node_at(trace, site)->uid);
}

static void add_peak(tl_sheet *sheet, device_memory *memory) {
    const change *first = memory->changes.items;
    int64_t reserved = TL_MISSING;
    int64_t allocations = 0;
    TL_EACH(made, memory->changes) {
        reserved = TL_MAX(reserved, made->reserved);
        allocations += made->bytes > 0;
    }
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "device", memory->device);
    tl_sheet_put(sheet, "peak_bytes", tl_integer_cell(first[memory->peak].allocated));
    tl_sheet_put(sheet, "peak_op", field_of(memory, (uint32_t)memory->peak, OF_OP));
    tl_sheet_put(sheet, "start_bytes", tl_integer_cell(tl_add(first->allocated, -first->bytes)));
    tl_sheet_put(sheet, "end_bytes", tl_integer_cell(TL_LAST(memory->changes).allocated));
    tl_sheet_put(sheet, "peak_reserved_bytes", tl_integer_cell(reserved));
    tl_sheet_put(sheet, "allocations", tl_integer_cell(allocations));
    tl_sheet_put(sheet, "peak_site", field_of(memory, (uint32_t)memory->peak, OF_SITE));
    tl_sheet_put(sheet, "peak_at_us", tl_time_cell(time_of(memory, memory->peak)));
}

/* An allocation is alive at the peak if it is the last change to its address by then. */
static tl_indices alive_at_peak(const device_memory *memory) {
    tl_map seen = {0};
    tl_indices alive = {0};
    for (size_t place = memory->peak + 1; place-- > 0;) {
        const change *made = &memory->changes.items[place];
        if (made->address != TL_MISSING &&
            tl_map_set(&seen, (uint64_t)made->address, 0) == TL_NONE && made->bytes > 0)
            TL_PUSH(alive, (uint32_t)place);
    }
    tl_map_free(&seen);
    return alive;
}

static void add_holders(tl_sheet *sheet, device_memory *memory) {
    static const tl_column columns[] = {
        {"device", TL_KEY, OF_DEVICE},
        {"op", TL_KEY, OF_OP},
        {"site", TL_KEY, OF_SITE},
        {"bytes", TL_SUM, OF_BYTES},
        {"allocations", TL_COUNT},
        {"ex_UID", TL_FIRST, OF_UID},
        {0},
    };
    const tl_fields fields = {memory, field_of};
    tl_indices alive = alive_at_peak(memory);
    tl_groups groups = tl_group(columns, &fields, alive.items, alive.count);
    size_t row = sheet->row_count;
    tl_summarize_groups(sheet, columns, &fields, &groups);
    int64_t peak = memory->changes.items[memory->peak].allocated;
    int64_t rest = peak;
    TL_EACH(place, alive)
        rest = tl_add(rest, -memory->changes.items[*place].bytes);
    if (rest > 0) {
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "device", memory->device);
        tl_sheet_put(sheet, "op", tl_string_cell("(allocated before the trace)"));
        tl_sheet_put(sheet, "bytes", tl_integer_cell(rest));
    }
    for (; row < sheet->row_count; row++)
        tl_sheet_set(sheet, row, tl_sheet_column_for(sheet, TL_TEXT("peak (%)")),
                     tl_percent_cell(tl_cell_under(sheet, row, "bytes").integer, peak));
    tl_groups_free(&groups);
    TL_RELEASE(alive);
}

/* Every change if there are few; else the highest of each bin of time, and the last. */
static void add_timeline(tl_sheet *sheet, const device_memory *memory) {
    const change *changes = memory->changes.items;
    size_t count = memory->changes.count;
    int64_t width_ns = count > TIMELINE_BINS
                           ? (time_of(memory, count - 1) - time_of(memory, 0)) / TIMELINE_BINS + 1
                           : 0;
    for (size_t first = 0, end; first < count; first = end) {
        size_t highest = first;
        for (end = first + 1;
             end + 1 < count && time_of(memory, end) - time_of(memory, first) < width_ns; end++)
            highest = changes[end].allocated > changes[highest].allocated ? end : highest;
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "device", memory->device);
        tl_sheet_put(sheet, "at_us", tl_time_cell(time_of(memory, highest)));
        tl_sheet_put(sheet, "allocated_bytes", tl_integer_cell(changes[highest].allocated));
        tl_sheet_put(sheet, "reserved_bytes", tl_integer_cell(changes[highest].reserved));
    }
}

void tl_fill_memory_sheets(tl_waits *waits, tl_sheet *peaks, tl_sheet *holders,
                           tl_sheet *timeline) {
    static const tl_sort_key by_device[] = {{"device"}, {"bytes", true}, {0}};
    device_list devices = read_devices(waits);
    TL_EACH(memory, devices) {
        add_peak(peaks, memory);
        add_holders(holders, memory);
        add_timeline(timeline, memory);
        TL_RELEASE(memory->changes);
    }
    tl_sheet_sort(peaks, by_device);
    tl_sheet_sort(holders, by_device);
    tl_sheet_sort(timeline, by_device);
    TL_RELEASE(devices);
}
