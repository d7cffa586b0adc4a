/* The lookup tables of one process in rocprofv3's JSON, and the records that refer to them.
 * The tables own copies of their text. All zeros is an empty set of them. */
#ifndef TL_FORMATS_ROCPROF_JSON_TABLES_H
#define TL_FORMATS_ROCPROF_JSON_TABLES_H

#include "formats/record.h"
#include "json/members.h"

typedef struct {
    size_t first_operation, operation_count;
} tl_rocprof_domain;

typedef struct {
    int64_t process;
    tl_map agent_of_handle, marker_of_id;
    tl_symbols symbols;
    TL_VECTOR(tl_rocprof_domain) domains;
    TL_VECTOR(tl_text) operations, markers;
    tl_arena arena;
    tl_buffer scratch;
} tl_rocprof_tables;

void tl_rocprof_tables_free(tl_rocprof_tables *tables);

/* Each adds one item of a table. An agent is true if it is a GPU, and then fills `device`. */
bool tl_rocprof_add_agent(tl_rocprof_tables *tables, tl_json agent, tl_device *device);
void tl_rocprof_add_symbol(tl_rocprof_tables *tables, const tl_json_object *symbol);
void tl_rocprof_add_domain(tl_rocprof_tables *tables, tl_json domain);
void tl_rocprof_add_marker(tl_rocprof_tables *tables, tl_json marker);

/* Reads an item of the array of buffer_records with this name, which holds records of this kind.
 * Its inner member is dispatch_info. The record's texts last until the next is read. */
void tl_rocprof_read_record(tl_rocprof_tables *tables, const char *array, tl_kind kind,
                            const tl_json_object *item, tl_record *record);

#endif
