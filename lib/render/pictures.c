/* The sheets that tl-html draws its flame graph and its timeline from. */
#include "report/layout.h"

#include "path/activity.h"
#include "select/stacks.h"

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    tl_writer *writer = &report->writer;
    if (tl_writer_offer(writer, &tl_flame_def))
        tl_writer_add(writer, &tl_flame_def,
                      tl_flame_sheet(report->trace, tl_report_timeline_events(report)));
    if (tl_writer_offer(writer, &tl_activity_def))
        tl_writer_add(writer, &tl_activity_def, tl_activity_sheet(report->account));
}

static const tl_sheet_def *const sheets[] = {&tl_flame_def, &tl_activity_def, NULL};

const tl_layout tl_layout_pictures = {"pictures", .write = write_sheets, .sheets = sheets};
