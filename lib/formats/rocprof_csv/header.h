/* The header line of a CSV file of rocprofv3: which kind of file it is, and where its columns are.
 */
#ifndef TL_FORMATS_ROCPROF_CSV_HEADER_H
#define TL_FORMATS_ROCPROF_CSV_HEADER_H

#include "formats/record.h"
#include "formats/rocprof_csv/row.h"

/* In the order that the files of a folder are read. */
typedef enum {
    TL_CSV_AGENTS,
    TL_CSV_CALLS,
    TL_CSV_KERNELS,
    TL_CSV_COPIES,
    TL_CSV_OTHER
} tl_csv_kind;

/* The columns that are not fields of a record are numbered after those. */
enum {
    TL_CSV_KERNEL_NAME = TL_RECORD_FIELD_COUNT,
    TL_CSV_FUNCTION,
    TL_CSV_DIRECTION,
    TL_CSV_DOMAIN,
    TL_CSV_GUID,
    TL_CSV_COUNTER_NAME,
    TL_CSV_AGENT_TYPE,
    TL_CSV_NODE,
    TL_CSV_LOGICAL_NODE,
    TL_CSV_COMPUTE_UNITS,
    TL_CSV_ARCHITECTURE,
    TL_CSV_PRODUCT,
    TL_CSV_COLUMN_COUNT
};

typedef struct {
    tl_csv_kind kind;
    uint32_t places[TL_CSV_COLUMN_COUNT]; /* TL_NONE for a column that the file lacks */
    char line_end;
    size_t cell_count;
    uint32_t name_place;     /* of the one cell that is free text */
    size_t size, line_count; /* of the text up to the first row */
} tl_csv_header;

/* Finds the header among the first lines of a file, and leaves its separator in `row`. */
tl_csv_header tl_csv_find_header(tl_text head, tl_csv_row *row);

/* The title of a column that a header of a known kind needs and lacks; or NULL. */
const char *tl_csv_missing_column(const tl_csv_header *header);

#endif
