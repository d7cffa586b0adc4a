/* The sheets that tl-html draws its flame graph and its timeline from. */
#include "report/layout.h"

#include "path/activity.h"
#include "select/stacks.h"

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    if (tl_report_wants(report, "flame"))
        tl_report_add(report, tl_flame_sheet(report->trace, tl_report_timeline_events(report)));
    if (tl_report_wants(report, "activity"))
        tl_report_add(report, tl_activity_sheet(report->trace));
}

const tl_layout tl_layout_pictures = {"pictures", .write = write_sheets};
