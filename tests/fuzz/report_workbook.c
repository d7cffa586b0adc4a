/* Any bytes as a workbook. A fuzzer cannot keep a zip archive's checksums right, so the bytes are
 * also packed as the shared strings and the worksheet of a sound one. */
#include <minizip/zip.h>

#include "base/input.h"
#include "formats/report/workbook.h"
#include "fuzz.h"

static void read_workbook(tl_text bytes) {
    tl_error error = {0};
    tl_book book = {0};
    tl_read_workbook(bytes, "fuzz", &book, &error);
    tl_book_free(&book);
}

static void add_part(zipFile archive, const char *name, tl_text content) {
    zipOpenNewFileInZip(archive, name, NULL, NULL, 0, NULL, 0, NULL, 0, 0);
    zipWriteInFileInZip(archive, content.data, (unsigned)content.size);
    zipCloseFileInZip(archive);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_text bytes = {(const char *)data, size};
    read_workbook(bytes);
    memory_file file = open_memory_file(TL_ABSENT);
    zipFile archive = zipOpen(file.path, APPEND_STATUS_CREATE);
    add_part(archive, "xl/_rels/workbook.xml.rels",
             TL_TEXT("<r><Relationship Id='a' Type='/worksheet' Target='sheet'/>"
                     "<Relationship Id='b' Type='/sharedStrings' Target='strings'/></r>"));
    add_part(archive, "xl/workbook.xml", TL_TEXT("<sheet name='GEMM' id='a'/>"));
    add_part(archive, "xl/strings", bytes);
    add_part(archive, "xl/sheet", bytes);
    zipClose(archive, NULL);
    tl_buffer packed = {0};
    tl_error error = {0};
    if (!tl_read_file(file.path, SIZE_MAX, &packed, &error))
        abort();
    read_workbook(tl_buffer_text(&packed));
    tl_buffer_free(&packed);
    close(file.descriptor);
    return 0;
}
