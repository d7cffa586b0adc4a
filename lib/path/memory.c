/* Memory over time, from the allocator's events. */
#include "base/sort.h"
#include "path/sheets.h"

enum { TIMELINE_BINS = 500 };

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

static void record(device_memory *memory, uint32_t node, tl_allocation stated) {
    change next = {node, stated.bytes, stated.address, .reserved = stated.reserved};
    int64_t before = memory->changes.count ? TL_LAST(memory->changes).allocated : 0;
    next.allocated =
        TL_MAX(stated.allocated == TL_MISSING ? tl_add(before, next.bytes) : stated.allocated, 0);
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
        tl_allocation stated = tl_allocation_of(tl_node_tags(trace, *node));
        int64_t device = stated.device;
        uint32_t place = tl_map_get(&place_of_device, (uint64_t)device);
        if (place == TL_NONE) {
            tl_map_set(&place_of_device, (uint64_t)device, place = (uint32_t)devices.count);
            TL_PUSH(devices, (device_memory){waits, device < 0 ? tl_string_cell("host")
                                                               : tl_integer_cell(device)});
        }
        record(&devices.items[place], *node, stated);
    }
    tl_map_free(&place_of_device);
    TL_RELEASE(nodes);
    return devices;
}

static void add_peak(tl_path_source *source, const device_memory *memory) {
    const change *first = memory->changes.items;
    const change *peak = &first[memory->peak];
    tl_sites *sites = &source->waits.sites;
    tl_memory_peak row = {
        {memory->device, time_of(memory, memory->peak), peak->allocated, TL_MISSING},
        tl_site_name(sites->trace, tl_site_of(sites, TL_SITE_ROOT, peak->node)),
        tl_site_name(sites->trace, tl_site_of(sites, TL_SITE_FRAME, peak->node)),
        tl_add(first->allocated, -first->bytes),
        TL_LAST(memory->changes).allocated};
    TL_EACH(made, memory->changes) {
        row.level.reserved = TL_MAX(row.level.reserved, made->reserved);
        row.allocations += made->bytes > 0;
    }
    TL_PUSH(source->peaks, row);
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

/* Without addresses, a release is taken to free the latest live allocation of its size. */
static void add_alive_by_size(const device_memory *memory, tl_indices *alive) {
    tl_map releases = {0};
    for (size_t place = memory->peak + 1; place-- > 0;) {
        const change *made = &memory->changes.items[place];
        if (made->address != TL_MISSING || !made->bytes)
            continue;
        uint64_t size = (uint64_t)(made->bytes < 0 ? -made->bytes : made->bytes);
        uint32_t waiting = tl_map_get(&releases, size);
        waiting = waiting == TL_NONE ? 0 : waiting;
        if (made->bytes > 0 && !waiting)
            TL_PUSH(*alive, (uint32_t)place);
        else
            tl_map_set(&releases, size, made->bytes < 0 ? waiting + 1 : waiting - 1);
    }
    tl_map_free(&releases);
}

static uint32_t name_id(const tl_trace *trace, uint32_t node) {
    return node == TL_NONE ? TL_NONE : tl_node_at(trace, node)->name;
}

static void add_holders(tl_path_source *source, const device_memory *memory) {
    const tl_trace *trace = source->waits.trace;
    int64_t peak = memory->changes.items[memory->peak].allocated;
    int64_t rest = peak;
    tl_indices alive = alive_at_peak(memory);
    add_alive_by_size(memory, &alive);
    tl_map place_of_holder = {0};
    TL_EACH(each, alive) {
        const change *made = &memory->changes.items[*each];
        uint32_t op = tl_site_of(&source->waits.sites, TL_SITE_ROOT, made->node);
        uint32_t site = tl_site_of(&source->waits.sites, TL_SITE_FRAME, made->node);
        uint64_t key = tl_pair(name_id(trace, op), name_id(trace, site));
        uint32_t place = tl_map_get(&place_of_holder, key);
        if (place == TL_NONE) {
            tl_map_set(&place_of_holder, key, place = (uint32_t)source->holders.count);
            TL_PUSH(
                source->holders,
                (tl_memory_holder){memory->device, .op = tl_site_name(trace, op),
                                   .site = tl_site_name(trace, site),
                                   .uid = op == TL_NONE ? TL_MISSING : tl_node_at(trace, op)->uid});
        }
        tl_memory_holder *holder = &source->holders.items[place];
        holder->bytes = tl_add(holder->bytes, made->bytes);
        holder->allocations++;
        holder->share = tl_percent_cell(holder->bytes, peak);
        rest = tl_add(rest, -made->bytes);
    }
    if (rest > 0)
        TL_PUSH(source->holders, (tl_memory_holder){memory->device, tl_percent_cell(rest, peak),
                                                    TL_TEXT("(allocated before the trace)"),
                                                    TL_ABSENT, rest, TL_MISSING, TL_MISSING});
    tl_map_free(&place_of_holder);
    TL_RELEASE(alive);
}

/* Every change if there are few; else the highest of each bin of time, and the last. */
static void add_timeline(tl_path_source *source, const device_memory *memory) {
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
        TL_PUSH(source->levels,
                (tl_memory_level){memory->device, time_of(memory, highest),
                                  changes[highest].allocated, changes[highest].reserved});
    }
}

static int by_device(const void *a, const void *b) {
    return tl_cell_compare(((const device_memory *)a)->device, ((const device_memory *)b)->device);
}

void tl_measure_memory(tl_path_source *source) {
    device_list devices = read_devices(&source->waits);
    if (devices.count)
        qsort(devices.items, devices.count, sizeof *devices.items, by_device);
    TL_EACH(memory, devices) {
        add_peak(source, memory);
        add_holders(source, memory);
        add_timeline(source, memory);
        TL_RELEASE(memory->changes);
    }
    TL_RELEASE(devices);
}

void tl_put_memory_peak(tl_buffer *text, const tl_path_source *source) {
    const tl_memory_peak *highest = NULL;
    TL_EACH(peak, source->peaks)
        if (!tl_cell_is_text(peak->level.device) &&
            (!highest || peak->level.allocated > highest->level.allocated))
            highest = peak;
    if (highest)
        tl_put_format(text, "Allocated memory peaks at %.1f MB, in %.*s.",
                      (double)highest->level.allocated / 1e6, TL_SPELL(highest->op));
    else if (source->peaks.count)
        tl_put_string(text, "The trace records the host's allocations only, not the GPU's.");
}

/* clang-format off */
static const tl_field peak_fields[] = {
    {"device", TL_VALUE, TL_MEMBER(tl_memory_peak, level.device), TL_IS_DEVICE, TL_NO_UNIT, "the GPU, or host"},
    {"peak_bytes", TL_VALUE, TL_MEMBER(tl_memory_peak, level.allocated), TL_IS_BYTES, TL_BYTES, "the most that was allocated"},
    {"peak_op", TL_VALUE, TL_MEMBER(tl_memory_peak, op), TL_IS_PARENT, TL_NO_UNIT, "the op that reached the peak"},
    {"start_bytes", TL_VALUE, TL_MEMBER(tl_memory_peak, start_bytes), TL_NO_ROLE, TL_BYTES, "allocated when the trace starts"},
    {"end_bytes", TL_VALUE, TL_MEMBER(tl_memory_peak, end_bytes), TL_NO_ROLE, TL_BYTES, "allocated when it ends"},
    {"peak_reserved_bytes", TL_VALUE, TL_MEMBER(tl_memory_peak, level.reserved), TL_NO_ROLE, TL_BYTES, "the most that the allocator reserved"},
    {"allocations", TL_VALUE, TL_MEMBER(tl_memory_peak, allocations), TL_IS_COUNT, TL_NO_UNIT, "allocations in the trace"},
    {"peak_site", TL_VALUE, TL_MEMBER(tl_memory_peak, site), TL_IS_NAME, TL_NO_UNIT, "where the host was at the peak"},
    {"peak_at_us", TL_VALUE, TL_MEMBER(tl_memory_peak, level.at_ns), TL_IS_ID, TL_US, "when the peak was"},
    {0},
};

static const tl_field holder_fields[] = {
    {"device", TL_VALUE, TL_MEMBER(tl_memory_holder, device), TL_IS_DEVICE, TL_NO_UNIT, "the GPU, or host"},
    {"op", TL_VALUE, TL_MEMBER(tl_memory_holder, op), TL_IS_PARENT, TL_NO_UNIT, "the outermost op that allocated"},
    {"site", TL_VALUE, TL_MEMBER(tl_memory_holder, site), TL_IS_NAME, TL_NO_UNIT, "where the host was"},
    {"bytes", TL_VALUE, TL_MEMBER(tl_memory_holder, bytes), TL_IS_BYTES, TL_BYTES, "still allocated at the peak"},
    {"allocations", TL_VALUE, TL_MEMBER(tl_memory_holder, allocations), TL_IS_COUNT, TL_NO_UNIT, "allocations alive at the peak"},
    {"ex_UID", TL_VALUE, TL_MEMBER(tl_memory_holder, uid), TL_IS_UID, TL_NO_UNIT, "one such op"},
    {"peak (%)", TL_VALUE, TL_MEMBER(tl_memory_holder, share), TL_IS_SHARE, TL_PERCENT, "of the peak"},
    {0},
};

static const tl_field level_fields[] = {
    {"device", TL_VALUE, TL_MEMBER(tl_memory_level, device), TL_IS_DEVICE, TL_NO_UNIT, "the GPU, or host"},
    {"at_us", TL_VALUE, TL_MEMBER(tl_memory_level, at_ns), TL_IS_ID, TL_US, "the time of an allocation or a release"},
    {"allocated_bytes", TL_VALUE, TL_MEMBER(tl_memory_level, allocated), TL_IS_BYTES, TL_BYTES, "allocated after it"},
    {"reserved_bytes", TL_VALUE, TL_MEMBER(tl_memory_level, reserved), TL_NO_ROLE, TL_BYTES, "reserved after it"},
    {0},
};
/* clang-format on */

static tl_sheet *make_peaks(const tl_sheet_def *def, void *source) {
    return tl_list_sheet(def, &(tl_items){TL_ITEMS(NULL, ((tl_path_source *)source)->peaks)});
}

static tl_sheet *make_holders(const tl_sheet_def *def, void *source) {
    tl_sheet *sheet =
        tl_list_sheet(def, &(tl_items){TL_ITEMS(NULL, ((tl_path_source *)source)->holders)});
    tl_sheet_sort(sheet, (const tl_sort_key[]){{"device"}, {"bytes", true}, {0}});
    return sheet;
}

static tl_sheet *make_levels(const tl_sheet_def *def, void *source) {
    return tl_list_sheet(def, &(tl_items){TL_ITEMS(NULL, ((tl_path_source *)source)->levels)});
}

static const char hint[] = "record it with profile_memory=True";

const tl_sheet_def tl_memory_def = {"memory", "The peak of allocated memory on each device.",
                                    peak_fields, make_peaks, .hint = hint};
const tl_sheet_def tl_memory_holders_def = {
    "memory_holders", "The ops whose allocations are alive at the peak.",
    holder_fields,    make_holders,
    .ranked = true,   .hint = hint};
const tl_sheet_def tl_memory_timeline_def = {"memory_timeline",
                                             "Allocated memory over time, in about 500 points.",
                                             level_fields, make_levels, .hint = hint};
