/* The sheet of TraceLens's report on the copies of a Perfetto trace. */
#include "report/layout.h"

#include "tracelens/rocprof/records.h"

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

static void put_agent(const tl_at *at, const char *before, const char *key) {
    tl_text agent = tl_tag_find(tl_node_tags(tl_trace_at(at), at->index), key);
    tl_put_string(&tl_table_at(at)->text, before);
    tl_put(&tl_table_at(at)->text, agent.data ? agent : TL_TEXT("?"));
}

static tl_cell direction(const tl_at *at) {
    tl_buffer *text = &tl_table_at(at)->text;
    for (size_t i = 0; i < TL_COUNT_OF(directions); i++) {
        if (!tl_text_has(tl_node_name(tl_trace_at(at), at->index), directions[i].word))
            continue;
        text->size = 0;
        tl_put_string(text, directions[i].label);
        put_agent(at, " (GPU ", directions[i].agents[0]);
        if (directions[i].agents[1])
            put_agent(at, " -> GPU ", directions[i].agents[1]);
        tl_put_char(text, ')');
        return tl_text_cell(tl_buffer_text(text));
    }
    return tl_string_cell("other");
}

/* clang-format off */
TL_GETTER(bytes, tl_integer_cell(tl_node_integer(tl_trace_at(at), at->index, "bytes", TL_MISSING)))

static const tl_field fields[] = {
    {"copy_bytes", TL_KEY,   TL_GET(bytes),     TL_IS_BYTES, TL_BYTES, "the size of one copy"},
    {"direction",  TL_KEY,   TL_GET(direction), 0,           0,        "h2d, d2h or d2d, with the GPUs"},
    {"count",      TL_COUNT, {0},               TL_IS_COUNT, 0,        "copies"},
    {0},
};
/* clang-format on */

static tl_sheet *make_copies(const tl_sheet_def *def, void *context) {
    tl_event_table *table = context;
    tl_indices copies = {0};
    tl_warning left_out = {&unsized};
    TL_EACH(node, table->trace->gpu) {
        if (tl_node_at(table->trace, *node)->kind != TL_KIND_MEMCPY)
            continue;
        if (tl_omits_as_tracelens(table->report->settings) &&
            tl_node_integer(table->trace, *node, "bytes", TL_MISSING) == TL_MISSING)
            tl_count_left_out(&left_out, table->trace, *node);
        else
            TL_PUSH(copies, *node);
    }
    tl_warn_left_out(table->report, &left_out);
    tl_sheet *sheet = tl_group_events(def, table, &copies, 0);
    tl_sheet_sort(sheet, (tl_sort_key[]){{"copy_bytes"}, {"direction"}, {0}});
    return sheet;
}

static const tl_sheet_def *const sheets[] = {
    &(const tl_sheet_def){"memory_copy_by_copy_bytes", "Copies by size and direction.", fields,
                          make_copies, .even_if_empty = true},
    NULL,
};

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    tl_event_table table = tl_event_table_new(report, (tl_classifier){0});
    tl_write_event_sheets(&table, sheets, 0);
    tl_event_table_free(&table);
}

const tl_layout tl_layout_memory_copy = {"memory-copy", .sheets = sheets, .write = write_sheets};
