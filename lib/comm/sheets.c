#include "comm/sheets.h"

void tl_flush_job_warnings(tl_comm_report *report) {
    tl_put(&report->writer.output->buffer, tl_buffer_text(&report->job.warnings));
    report->job.warnings.size = 0;
}

static void write_rows(tl_comm_report *report, const tl_sheet_def *def, tl_items items,
                       const tl_groups *rows) {
    items.features |= tl_job_features(&report->job);
    items.statistics = report->metrics.items;
    tl_writer_stream(&report->writer, def, &items, rows);
    tl_flush_job_warnings(report);
}

tl_sheet *tl_write_items(tl_comm_report *report, const tl_sheet_def *def, tl_items items) {
    write_rows(report, def, items, NULL);
    return NULL;
}

tl_sheet *tl_write_groups(tl_comm_report *report, const tl_sheet_def *def, tl_items items,
                          tl_groups rows) {
    write_rows(report, def, items, &rows);
    tl_groups_free(&rows);
    return NULL;
}

tl_sheet *tl_write_summary(tl_comm_report *report, const tl_sheet_def *def, tl_items items,
                           tl_getter *weight) {
    tl_groups rows = tl_group_items(def->fields, &items);
    tl_groups_sort_by_sum(&rows, items.context, weight);
    return tl_write_groups(report, def, items, rows);
}
