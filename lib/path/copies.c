/* Copies by name, which tells pinned memory from pageable. */
#include "path/waits.h"

static const char *const direction_names[TL_DIRECTION_OTHER + 1] = {"H2D", "D2H", "D2D", "other"};

typedef struct {
    tl_text name;
    const char *direction;
    int64_t bytes, time_ns;
} copy;

/* The row's bytes or, with an argument, their rate. Copies of unknown size count for neither. */
static tl_cell volume_of(const tl_at *at) {
    const copy *copies = at->context;
    int64_t bytes = 0;
    int64_t time_ns = 0;
    TL_EACH(index, at->group) {
        if (copies[*index].bytes > 0) {
            bytes = tl_add(bytes, copies[*index].bytes);
            time_ns = tl_add(time_ns, copies[*index].time_ns);
        }
    }
    return at->argument ? tl_number_cell(tl_ratio((double)bytes, (double)time_ns))
                        : tl_integer_cell(bytes ? bytes : TL_MISSING);
}

/* clang-format off */
static const tl_field fields[] = {
    {"name", TL_KEY, TL_MEMBER(copy, name), TL_IS_NAME, TL_NO_UNIT, "the copy's name"},
    {"direction", TL_KEY, TL_MEMBER(copy, direction), TL_IS_CATEGORY, TL_NO_UNIT, "H2D, D2H, D2D or other"},
    {"count", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "copies"},
    {"bytes", TL_SUM, TL_GET_ROW(volume_of), TL_IS_BYTES, TL_BYTES, "of the copies whose size is known"},
    {"time_us", TL_SUM, TL_MEMBER(copy, time_ns), TL_IS_TIME, TL_US, "their durations"},
    {"GB/s", TL_VALUE, TL_GET_ROW(volume_of, true), TL_IS_BYTE_RATE, TL_GB_PER_S, "of the copies whose size is known"},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *waits) {
    const tl_trace *trace = ((const tl_waits *)waits)->trace;
    TL_VECTOR(copy) copies = {0};
    TL_EACH(event, trace->gpu) {
        if (tl_node_at(trace, *event)->gpu_class != TL_CLASS_COPY)
            continue;
        tl_text name = tl_node_name(trace, *event);
        tl_text tags = tl_node_tags(trace, *event);
        TL_PUSH(copies, (copy){name, direction_names[tl_copy_direction(name, tags)],
                               tl_copy_bytes(tags), tl_node_at(trace, *event)->dur_ns});
    }
    tl_sheet *sheet = tl_group_sheet(def, &(tl_items){TL_ITEMS(copies.items, copies)});
    TL_RELEASE(copies);
    return sheet;
}

const tl_sheet_def tl_copies_def = {
    "copies", "Copies by name and direction.", fields, make, "time_us", .ranked = true};
