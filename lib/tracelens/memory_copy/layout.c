/* The sheet of TraceLens's report on the copies of a Perfetto trace. */
#include "report/layout.h"

#include "tracelens/rocprof/events.h"

#define SHEET "memory_copy_by_copy_bytes"

enum { BYTES, DIRECTION };

static const tl_column columns[] = {
    {"copy_bytes", TL_KEY, BYTES},
    {"direction", TL_KEY, DIRECTION},
    {"count", TL_COUNT},
    {0},
};

static const tl_warning_type unsized = {"unsized-copies", "copies of unknown size were left out",
                                        "event", "tl-perf --layout memory-copy counts them"};

static const struct {
    const char *word, *label;
    const char *agents[2]; /* the tags of the GPUs to name */
} directions[] = {
    {"HOST_TO_DEVICE", "h2d", {"dst_agent"}},
    {"DEVICE_TO_HOST", "d2h", {"src_agent"}},
    {"DEVICE_TO_DEVICE", "d2d", {"src_agent", "dst_agent"}},
};

typedef struct {
    const tl_trace *trace;
    tl_buffer text;
} copy_reader;

static void put_agent(copy_reader *reader, uint32_t node, const char *before, const char *key) {
    tl_text agent = tl_tag_find(tl_node_tags(reader->trace, node), key);
    tl_put_string(&reader->text, before);
    tl_put(&reader->text, agent.data ? agent : TL_TEXT("?"));
}

static tl_cell direction_of(copy_reader *reader, uint32_t node) {
    for (size_t i = 0; i < TL_COUNT_OF(directions); i++) {
        if (!tl_text_has(tl_node_name(reader->trace, node), directions[i].word))
            continue;
        reader->text.size = 0;
        tl_put_string(&reader->text, directions[i].label);
        put_agent(reader, node, " (GPU ", directions[i].agents[0]);
        if (directions[i].agents[1])
            put_agent(reader, node, " -> GPU ", directions[i].agents[1]);
        tl_put_char(&reader->text, ')');
        return tl_text_cell(tl_buffer_text(&reader->text));
    }
    return tl_string_cell("other");
}

static tl_cell of_copy(void *context, uint32_t node, int field) {
    copy_reader *reader = context;
    return field == BYTES
               ? tl_integer_cell(tl_node_integer(reader->trace, node, "bytes", TL_MISSING))
               : direction_of(reader, node);
}

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    if (!tl_report_wants(report, SHEET))
        return;
    copy_reader reader = {report->trace};
    tl_indices copies = {0};
    tl_warning left_out = {&unsized};
    TL_EACH(node, report->trace->gpu) {
        if (tl_node_at(report->trace, *node)->kind != TL_KIND_MEMCPY)
            continue;
        if (tl_omits_as_tracelens(report->settings) &&
            of_copy(&reader, *node, BYTES).kind == TL_CELL_EMPTY)
            tl_count_left_out(&left_out, report->trace, *node);
        else
            TL_PUSH(copies, *node);
    }
    tl_warn_left_out(report, &left_out);
    tl_sheet *sheet =
        tl_summarize(SHEET, columns, &(tl_fields){&reader, of_copy}, copies.items, copies.count);
    tl_sheet_sort(sheet, (tl_sort_key[]){{"copy_bytes"}, {"direction"}, {0}});
    tl_report_add_even_if_empty(report, sheet);
    TL_RELEASE(copies);
    tl_buffer_free(&reader.text);
}

const tl_layout tl_layout_memory_copy = {"memory-copy", .write = write_sheets};
