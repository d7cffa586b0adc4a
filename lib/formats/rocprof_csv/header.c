#include "formats/rocprof_csv/header.h"

#include "table/titles.h"

/* A title or blank lines may come first. */
enum { MOST_LINES_TO_HEADER = 8 };

static const struct {
    const char *title;
    int column;
} titles[] = {
    {"Start_Timestamp", TL_RECORD_START_NS},
    {"End_Timestamp", TL_RECORD_END_NS},
    {"Correlation_Id", TL_RECORD_CORRELATION},
    {"Process_Id", TL_RECORD_PROCESS},
    {"Thread_Id", TL_RECORD_THREAD},
    {"Agent_Id", TL_RECORD_AGENT},
    {"Queue_Id", TL_RECORD_QUEUE},
    {"Stream_Id", TL_RECORD_STREAM},
    {"Dispatch_Id", TL_RECORD_DISPATCH},
    {"Workgroup_Size_X", TL_RECORD_BLOCK_X},
    {"Workgroup_Size_Y", TL_RECORD_BLOCK_Y},
    {"Workgroup_Size_Z", TL_RECORD_BLOCK_Z},
    {"Grid_Size_X", TL_RECORD_WORK_X},
    {"Grid_Size_Y", TL_RECORD_WORK_Y},
    {"Grid_Size_Z", TL_RECORD_WORK_Z},
    {"Group_Segment_Size", TL_RECORD_SHARED_BYTES},
    {"LDS_Block_Size", TL_RECORD_SHARED_BYTES},
    {"Private_Segment_Size", TL_RECORD_SCRATCH_BYTES},
    {"Scratch_Size", TL_RECORD_SCRATCH_BYTES},
    {"VGPR_Count", TL_RECORD_REGISTERS},
    {"Accum_VGPR_Count", TL_RECORD_ACCUMULATION_REGISTERS},
    {"SGPR_Count", TL_RECORD_SCALAR_REGISTERS},
    {"Source_Agent_Id", TL_RECORD_SOURCE_AGENT},
    {"Destination_Agent_Id", TL_RECORD_TARGET_AGENT},
    {"Kernel_Name", TL_CSV_KERNEL_NAME},
    {"Function", TL_CSV_FUNCTION},
    {"Direction", TL_CSV_DIRECTION},
    {"Domain", TL_CSV_DOMAIN},
    {"Guid", TL_CSV_GUID},
    {"Counter_Name", TL_CSV_COUNTER_NAME},
    {"Agent_Type", TL_CSV_AGENT_TYPE},
    {"Node_Id", TL_CSV_NODE},
    {"Logical_Node_Id", TL_CSV_LOGICAL_NODE},
    {"Cu_Count", TL_CSV_COMPUTE_UNITS},
    {"Name", TL_CSV_ARCHITECTURE},
    {"Product_Name", TL_CSV_PRODUCT},
};

/* The columns that a kind of file needs. It is known by the first, which has the names, and by
 * either of the others. */
static const int marks[TL_CSV_OTHER][3] = {
    [TL_CSV_AGENTS] = {TL_CSV_PRODUCT, TL_CSV_AGENT_TYPE, TL_CSV_NODE},
    [TL_CSV_CALLS] = {TL_CSV_FUNCTION, TL_RECORD_START_NS, TL_RECORD_END_NS},
    [TL_CSV_KERNELS] = {TL_CSV_KERNEL_NAME, TL_RECORD_START_NS, TL_RECORD_END_NS},
    [TL_CSV_COPIES] = {TL_CSV_DIRECTION, TL_RECORD_START_NS, TL_RECORD_END_NS},
};

static void place_columns(tl_csv_header *header, const tl_csv_row *row) {
    for (size_t column = 0; column < TL_CSV_COLUMN_COUNT; column++)
        header->places[column] = TL_NONE;
    header->cell_count = row->cells.count;
    for (uint32_t place = 0; place < row->cells.count; place++)
        for (size_t i = 0; i < TL_COUNT_OF(titles); i++)
            if (tl_is_title(tl_text_trim(row->cells.items[place].text), titles[i].title))
                header->places[titles[i].column] = place;
}

static tl_csv_kind kind_of(const uint32_t *places) {
    /* A file of counters lists each kernel once for each counter. */
    if (places[TL_CSV_COUNTER_NAME] != TL_NONE)
        return TL_CSV_OTHER;
    tl_csv_kind kind = 0;
    while (kind < TL_CSV_OTHER &&
           (places[marks[kind][0]] == TL_NONE ||
            (places[marks[kind][1]] == TL_NONE && places[marks[kind][2]] == TL_NONE)))
        kind++;
    return kind;
}

/* Excel for the Mac ends lines with a bare return. */
static char line_end_of(tl_text head) {
    tl_text line = TL_ABSENT;
    tl_text_split(&head, '\n', &line);
    return tl_text_has(tl_text_trim(line), "\r") || !head.data ? '\r' : '\n';
}

tl_csv_header tl_csv_find_header(tl_text head, tl_csv_row *row) {
    tl_csv_header header = {.kind = TL_CSV_OTHER, .line_end = line_end_of(head)};
    tl_text rest = head;
    for (tl_text line; header.kind == TL_CSV_OTHER && header.line_count < MOST_LINES_TO_HEADER &&
                       tl_text_split(&rest, header.line_end, &line);) {
        header.line_count++;
        if (!tl_csv_split_header(row, tl_csv_without_return(line)))
            continue;
        place_columns(&header, row);
        header.kind = kind_of(header.places);
    }
    header.size = head.size - rest.size;
    if (header.kind != TL_CSV_OTHER)
        header.name_place = header.places[marks[header.kind][0]];
    return header;
}

const char *tl_csv_missing_column(const tl_csv_header *header) {
    for (size_t i = 0; i < TL_COUNT_OF(titles); i++)
        for (size_t mark = 0; mark < TL_COUNT_OF(marks[0]); mark++)
            if (titles[i].column == marks[header->kind][mark] &&
                header->places[titles[i].column] == TL_NONE)
                return titles[i].title;
    return NULL;
}
