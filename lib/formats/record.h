/* A record of a GPU vendor's profiler, and the event line that it becomes.
 *
 * The readers of rocprofv3's formats and of Nsight Systems fill the same structure, so a kernel
 * has the same fields and tags whichever of them recorded it. docs/rocprof.md lists the tags. */
#ifndef TL_FORMATS_RECORD_H
#define TL_FORMATS_RECORD_H

#include "base/map.h"
#include "formats/source.h"
#include "formats/thread.h"
#include "json/cursor.h"

/* The integers of a record. They are an array so that a reader's columns can be a table. */
typedef enum {
    TL_RECORD_START_NS,
    TL_RECORD_END_NS,
    TL_RECORD_ORIGIN, /* tells processes apart where their ids do not */
    TL_RECORD_CORRELATION,
    TL_RECORD_DISPATCH,
    TL_RECORD_AGENT, /* the GPU, as rocprofv3 numbers it. From here on, like records agree */
    TL_RECORD_BLOCK_X,
    TL_RECORD_BLOCK_Y,
    TL_RECORD_BLOCK_Z,
    TL_RECORD_GRID_X, /* in blocks */
    TL_RECORD_GRID_Y,
    TL_RECORD_GRID_Z,
    TL_RECORD_WORK_X, /* the grid in work-items, for profilers that count those */
    TL_RECORD_WORK_Y,
    TL_RECORD_WORK_Z,
    TL_RECORD_PROCESS, /* for GPU work, the process and the thread that issued it */
    TL_RECORD_THREAD,
    TL_RECORD_DEVICE, /* the GPU, as the runtime numbers it */
    TL_RECORD_STREAM,
    TL_RECORD_QUEUE,
    TL_RECORD_OPERATION,
    TL_RECORD_GRAPH,
    TL_RECORD_BYTES,
    TL_RECORD_SOURCE_AGENT,
    TL_RECORD_TARGET_AGENT,
    TL_RECORD_SHARED_BYTES,
    TL_RECORD_SCRATCH_BYTES,
    TL_RECORD_REGISTERS,
    TL_RECORD_ACCUMULATION_REGISTERS,
    TL_RECORD_SCALAR_REGISTERS,
    TL_RECORD_FIELD_COUNT
} tl_record_field;

/* The texts are borrowed. */
typedef struct {
    tl_kind kind;
    int64_t values[TL_RECORD_FIELD_COUNT]; /* TL_MISSING where unknown */
    tl_text name;
    tl_text short_name; /* of a kernel: without its templates and arguments */
    const char *domain; /* of a call that is not the GPU runtime's: hsa, rccl...; or NULL */
    tl_text tags;       /* further tags, each after a tab */
} tl_record;

static inline int64_t tl_known_or(int64_t value, int64_t fallback) {
    return value == TL_MISSING ? fallback : value;
}

/* Makes every value unknown. */
void tl_record_clear(tl_record *record, tl_kind kind);

/* Sets the kind and domain of a host record from a name such as HIP_RUNTIME_API or hsa_api. */
void tl_record_set_domain(tl_record *record, tl_text domain);

/* What rocprofv3's table of symbols says of a kernel. The texts are borrowed. */
typedef struct {
    tl_text name, short_name;
    int64_t registers, accumulation_registers, scalar_registers;
} tl_symbol;

/* All zeros is an empty table; the holder frees it. */
typedef struct {
    tl_map place_of_id;
    TL_VECTOR(tl_symbol) symbols;
} tl_symbols;

void tl_symbols_add(tl_symbols *table, uint64_t id, tl_symbol symbol);
void tl_symbols_free(tl_symbols *table);

/* Sets the names and registers of a kernel, if the table has its symbol. */
void tl_record_set_symbol(tl_record *record, const tl_symbols *table, uint64_t id);

/* The number that ends "2", "Agent 2" or "Agent-2"; TL_MISSING if there is none. */
int64_t tl_agent_number(tl_text text);

/* A GPU. Absent texts and TL_MISSING numbers are left out of its fact. */
typedef struct {
    int64_t id, compute_units, memory_bytes, handle;
    tl_text name, architecture;
} tl_device;

/* Writes the records of one source. */
typedef struct {
    tl_source *source;
    tl_map origins; /* to their places, in order of first appearance */
    int64_t first_origin;
    tl_map described, devices, streams; /* those that have their facts */
    struct tl_spellings *spellings;
} tl_recorder;

/* Begins the source. */
void tl_recorder_open(tl_recorder *recorder, tl_source *source);
void tl_recorder_close(tl_recorder *recorder);

/* Writes the event, or counts a fault if its times are impossible. False if the output fails. */
bool tl_recorder_put(tl_recorder *recorder, const tl_record *record, tl_error *error);

/* The `corr` that the stream gives a call with this id, of the record's process. */
int64_t tl_recorder_correlation(tl_recorder *recorder, const tl_record *record, int64_t id);

/* The rest of the file is cut off or garbled. That is a fault if some events came before it, and
 * otherwise an error. */
bool tl_recorder_stop(tl_recorder *recorder, tl_fault why, uint64_t offset, tl_error *error);

/* Accounts for what a cursor mended, and for the result that it stopped with. */
bool tl_recorder_end_json(tl_recorder *recorder, const tl_json_cursor *cursor,
                          tl_json_result result, tl_error *error);

/* Each process of a run lists the GPUs again; the first description of each is kept. */
void tl_recorder_put_device(tl_recorder *recorder, const tl_device *device);

/* Names a thread, or with TL_MISSING for `thread` a process. An empty name writes nothing.
 * Profilers name a process by its command line, of which only the program is harmless. */
void tl_recorder_put_name(tl_recorder *recorder, int64_t process, int64_t thread, tl_text name);

/* Writes a #meta line, unless the value is TL_MISSING. */
void tl_recorder_put_meta(tl_recorder *recorder, const char *key, int64_t value);

#endif
