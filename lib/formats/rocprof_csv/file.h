/* The rows of one CSV file of rocprofv3, as events. */
#ifndef TL_FORMATS_ROCPROF_CSV_FILE_H
#define TL_FORMATS_ROCPROF_CSV_FILE_H

#include "base/intern.h"
#include "base/interval.h"
#include "formats/rocprof_csv/header.h"

typedef struct {
    int64_t id; /* only the files of calls give it */
    /* Of all its events, its HIP calls and its GPU work. Each ends before it starts if empty. */
    tl_interval span, calls, work;
} tl_csv_process;

/* What the files of one run share. All but the recorder start as zeros. */
typedef struct {
    tl_recorder recorder;
    tl_strings origins;                  /* the prefixes of the files, or their guids */
    TL_VECTOR(tl_csv_process) processes; /* by origin */
    TL_VECTOR(int64_t) gpus, cpus; /* the agents' numbers, for cells that count them by type */
} tl_csv_run;

void tl_csv_run_close(tl_csv_run *run);

/* The kind of file that these are the first bytes of. */
tl_csv_kind tl_csv_kind_of(tl_text head);

/* Files with one `prefix` are of one process. */
bool tl_csv_read_file(tl_csv_run *run, tl_input *input, tl_text prefix, tl_error *error);

#endif
