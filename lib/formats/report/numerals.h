/* Turns the text of a CSV file into numbers and flags, as any spreadsheet or locale spells them.
 *
 * A column is converted only if all of it can be. Whether 1,234 has a decimal comma is settled by
 * the file's other numbers, then by its separator; failing both it is an error. */
#ifndef TL_FORMATS_REPORT_NUMERALS_H
#define TL_FORMATS_REPORT_NUMERALS_H

#include "formats/report/importer.h"

bool tl_convert_numerals(tl_importer *importer, char separator, const char *file, tl_error *error);

#endif
