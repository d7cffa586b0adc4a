#include "tracelens/events.h"

#include "base/statistics.h"

static const char *const tag_keys[] = {
    [TL_TAG_STREAM] = "stream",
    [TL_TAG_DISPATCH] = "dispatch",
    [TL_TAG_THREAD] = "thread",
    [TL_TAG_OPERATION] = "operation",
    [TL_TAG_VGPRS] = "registers per thread",
    [TL_TAG_AGPRS] = "agprs",
    [TL_TAG_SGPRS] = "sgprs",
    [TL_TAG_LDS] = "shared memory",
    [TL_TAG_SCRATCH] = "scratch",
};

tl_event_table tl_event_table_new(tl_report *report, tl_classifier classifier) {
    return (tl_event_table){report, report->trace, classifier,
                            .rows = TL_NEW(struct tl_event_row, report->trace->nodes.count)};
}

void tl_event_table_free(tl_event_table *table) {
    tl_classifier_free(&table->classifier);
    TL_RELEASE(table->kernels);
    tl_free(table->rows);
    tl_buffer_free(&table->text);
}

void tl_add_kernel(tl_event_table *table, uint32_t node, tl_id name) {
    table->rows[node] =
        (struct tl_event_row){name, tl_classify(&table->classifier, table->report, node, name)};
    TL_PUSH(table->kernels, node);
}

void tl_write_event_sheets(tl_event_table *table, const tl_sheet_def *const *defs,
                           unsigned features) {
    table->report->writer.features = features;
    tl_writer_run(&table->report->writer, defs, table);
}

tl_sheet *tl_group_events(const tl_sheet_def *def, tl_event_table *table, tl_indices *nodes,
                          unsigned features) {
    tl_items items = tl_event_items(table, nodes);
    items.features = features;
    tl_sheet *sheet = tl_group_sheet(def, &items);
    TL_RELEASE(*nodes);
    return sheet;
}

tl_cell tl_get_event_name(const tl_at *at) {
    const tl_event_table *table = at->context;
    return tl_text_cell(tl_report_label(table->report, table->rows[at->index].name));
}

tl_cell tl_get_event_category(const tl_at *at) {
    const tl_event_table *table = at->context;
    return tl_string_cell(table->classifier.categories[table->rows[at->index].category].name);
}

tl_cell tl_get_event_time(const tl_at *at) {
    return tl_time_cell(tl_node_at(tl_trace_at(at), at->index)->dur_ns);
}

tl_cell tl_get_event_tag(const tl_at *at) {
    tl_text tags = tl_node_tags(tl_trace_at(at), at->index);
    return tl_integer_cell(tl_tag_integer(tags, tag_keys[at->argument], 0));
}

tl_cell tl_get_one(const tl_at *at) {
    (void)at;
    return tl_integer_cell(1);
}

tl_cell tl_get_event_share(const tl_at *at) {
    double time_ns = (double)tl_summed_ns(tl_trace_at(at), at->group);
    return tl_number_cell(at->argument *
                          tl_ratio_or_zero(time_ns, (double)tl_table_at(at)->whole_ns));
}

/* clang-format off */
const tl_field tl_event_share_fields[] = {
    {TL_SHARE_COLUMN,         TL_SUM,   TL_GET(tl_get_event_time), TL_IS_SHARE,         TL_PERCENT, "of all kernel time"},
    {TL_RUNNING_SHARE_COLUMN, TL_VALUE, {0},                       TL_IS_RUNNING_SHARE, TL_PERCENT, "the same with the rows above"},
    {0},
};

const tl_field tl_note_fields[] = {{"text", TL_VALUE, {0}, TL_IS_PROSE, 0, "a sentence"}, {0}};
/* clang-format on */

void tl_add_note(tl_sheet *notes, tl_buffer *line) {
    tl_sheet_add_row(notes);
    tl_sheet_put(notes, tl_note_fields->title, tl_text_cell(tl_buffer_text(line)));
    line->size = 0;
}

double tl_row_statistic(const tl_at *at, tl_getter *get, tl_aggregate how) {
    size_t count = at->group.count;
    double *values = TL_NEW(double, count);
    tl_at each = *at;
    for (size_t i = 0; i < count; i++) {
        each.index = at->group.items[i];
        values[i] = (double)get(&each).integer;
    }
    tl_statistics all = tl_describe(values, count);
    const double results[] = {
        [TL_SUM] = all.sum,
        [TL_MEAN] = all.mean,
        [TL_MEDIAN] = how == TL_MEDIAN ? tl_median(values, count) : NAN,
        [TL_STD] = all.population_deviation,
        [TL_LEAST] = all.min,
        [TL_GREATEST] = all.max,
    };
    tl_free(values);
    return results[how];
}

int64_t tl_summed_ns(const tl_trace *trace, tl_span nodes) {
    int64_t sum_ns = 0;
    TL_EACH(node, nodes)
        sum_ns = tl_add(sum_ns, tl_node_at(trace, *node)->dur_ns);
    return sum_ns;
}
