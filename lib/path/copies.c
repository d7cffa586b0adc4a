/* Copies by name, which tells pinned memory from pageable. */
#include "path/waits.h"

enum { OF_NAME, OF_DIRECTION, OF_BYTES, OF_TIME, OF_RATE };

static const struct {
    const char *direction, *words[3];
} directions[] = {
    {"D2H", {"dtoh", "device -> host", "devicetohost"}},
    {"H2D", {"htod", "host -> device", "hosttodevice"}},
    {"D2D", {"dtod", "device -> device", "devicetodevice"}},
    {"other"},
};

enum { OTHER_DIRECTION = TL_COUNT_OF(directions) - 1 };

typedef struct {
    const tl_trace *trace;
    tl_map direction_of_name;
    tl_buffer text;
} copy_reader;

static uint32_t direction_in(copy_reader *reader, tl_text text) {
    reader->text.size = 0;
    for (tl_text part; tl_text_split(&text, '_', &part);)
        tl_put(&reader->text, part);
    for (uint32_t i = 0; i < OTHER_DIRECTION; i++)
        for (size_t word = 0; word < TL_COUNT_OF(directions[i].words); word++)
            if (tl_text_has_any_case(tl_buffer_text(&reader->text), directions[i].words[word]))
                return i;
    return OTHER_DIRECTION;
}

/* MTIA gives all copies one name, and has the args `direction` and `size`. */
static const char *direction_of(copy_reader *reader, uint32_t event) {
    tl_id name = tl_node_at(reader->trace, event)->name;
    uint32_t found = tl_map_get(&reader->direction_of_name, name);
    if (found == TL_NONE) {
        found = direction_in(reader, tl_node_name(reader->trace, event));
        tl_map_set(&reader->direction_of_name, name, found);
    }
    if (found == OTHER_DIRECTION)
        found = direction_in(reader, tl_tag_find(tl_node_tags(reader->trace, event), "direction"));
    return directions[found].direction;
}

static int64_t bytes_of(const tl_trace *trace, uint32_t event) {
    int64_t bytes = tl_tag_integer(tl_node_tags(trace, event), "bytes", TL_MISSING);
    return bytes != TL_MISSING ? bytes
                               : tl_tag_integer(tl_node_tags(trace, event), "size", TL_MISSING);
}

static tl_cell field_of(void *context, uint32_t event, int field) {
    copy_reader *reader = context;
    switch (field) {
    case OF_NAME: return tl_text_cell(tl_node_name(reader->trace, event));
    case OF_DIRECTION: return tl_string_cell(direction_of(reader, event));
    case OF_TIME: return tl_time_cell(tl_node_at(reader->trace, event)->dur_ns);
    default: return tl_integer_cell(bytes_of(reader->trace, event));
    }
}

/* Copies of unknown size count towards neither. */
static tl_cell field_of_group(void *context, const uint32_t *events, size_t count, int field) {
    const tl_trace *trace = ((const copy_reader *)context)->trace;
    int64_t bytes = 0;
    int64_t time_ns = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t size = bytes_of(trace, events[i]);
        if (size > 0) {
            bytes = tl_add(bytes, size);
            time_ns = tl_add(time_ns, tl_node_at(trace, events[i])->dur_ns);
        }
    }
    return field == OF_BYTES ? tl_integer_cell(bytes ? bytes : TL_MISSING)
                             : tl_number_cell(tl_ratio((double)bytes, (double)time_ns));
}

tl_sheet *tl_copies_sheet(tl_waits *waits) {
    static const tl_column columns[] = {
        {"name", TL_KEY, OF_NAME},
        {"direction", TL_KEY, OF_DIRECTION},
        {"count", TL_COUNT},
        {"bytes", TL_CUSTOM, OF_BYTES},
        {"time_us", TL_SUM, OF_TIME},
        {"GB/s", TL_CUSTOM, OF_RATE},
        {0},
    };
    static const tl_sort_key by_time[] = {{"time_us", true}, {0}};
    copy_reader reader = {waits->trace};
    tl_indices copies = {0};
    TL_EACH(event, waits->trace->gpu)
        if (tl_node_at(waits->trace, *event)->gpu_class == TL_CLASS_MEMCPY)
            TL_PUSH(copies, *event);
    tl_sheet *sheet =
        tl_summarize("copies", columns, &(tl_fields){&reader, field_of, field_of_group},
                     copies.items, copies.count);
    tl_sheet_sort(sheet, by_time);
    TL_RELEASE(copies);
    tl_map_free(&reader.direction_of_name);
    tl_buffer_free(&reader.text);
    return sheet;
}
