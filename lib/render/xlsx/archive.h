/* The zip archive that libxlsxwriter packs a workbook into.  */
#ifndef TL_RENDER_XLSX_ARCHIVE_H
#define TL_RENDER_XLSX_ARCHIVE_H

#include <stdbool.h>

/* libxlsxwriter writes each part to a temporary file and does not notice when that fails. On a
 * full disk it packs what is there, and reports success. This checks that every part is complete.
 */
bool tl_archive_is_whole(const char *path);

#endif
