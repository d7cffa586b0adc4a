/* Any bytes as the CSV file of a report. */
#include "formats/report/csv.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_error error = {0};
    tl_sheet *sheet = tl_read_csv_sheet((tl_text){(const char *)data, size}, "fuzz", &error);
    if (error.failed != (sheet == NULL))
        abort();
    tl_sheet_free(sheet);
    return 0;
}
