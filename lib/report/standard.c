#include "report/layout.h"

#include "report/sheets.h"

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    tl_report_add_standard_sheets(report);
}

const tl_layout tl_layout_standard = {"standard", .write = write_sheets};
