/* The SQLite export of Nsight Systems. Any table may be absent, and most texts are keys into the
 * table StringIds. */
#include "formats/nsight/syncs.h"

enum { NEWEST_SCHEMA = 3, ID_BITS = 24, ID_MASK = (1 << ID_BITS) - 1 };
/* A call with a backtrace has a second, slightly longer row, of a class of its own. */
enum { DRIVER_CLASS = 1, BACKTRACE_CLASS = 67 };
enum { NVTX_MARK = 34, NVTX_PUSH_POP = 59, NVTX_START_END = 60 };

/* CUPTI's numbers, spelled as PyTorch's profiler spells them. */
static const char *const copy_kinds[] = {
    "Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD",
    "DtoA",    "DtoD", "HtoH", "PtoP", "HtoD", "DtoH", "DtoD",
};
static const char *const memory_kinds[] = {
    "Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static",
};

static const tl_warning_type newer_schema = {"schema",
                                             "the export's schema is newer than any that tl knows",
                                             NULL, "compare the totals with those of `nsys stats`"};

typedef struct {
    tl_database database;
    tl_recorder recorder;
    tl_map string_of_id;
    TL_VECTOR(tl_text) strings;
    tl_map processes, threads; /* those that have events */
    tl_map physical_gpus;      /* by a process and its own number for the GPU */
    int64_t latest_ns;
    tl_recorded_events recorded;
    tl_buffer name;
    tl_arena arena;
} nsight_reader;

static void read_strings(nsight_reader *reader) {
    static const tl_database_column columns[] = {
        {"id", TL_UNMAPPED, true}, {"value", TL_UNMAPPED, true}, {0}};
    TL_EACH_ROW(rows, &reader->database, "StringIds", columns) {
        tl_map_set(&reader->string_of_id, (uint64_t)tl_row_integer(&rows, 0),
                   (uint32_t)reader->strings.count);
        TL_PUSH(reader->strings, tl_arena_copy(&reader->arena, tl_row_text(&rows, 1)));
    }
}

/* Absent if the column is NULL or its key is unknown. */
static tl_text string_in(const nsight_reader *reader, const tl_rows *rows, int column) {
    uint32_t place = tl_map_get(&reader->string_of_id, (uint64_t)tl_row_integer(rows, column));
    return place == TL_NONE ? TL_ABSENT : reader->strings.items[place];
}

static int64_t process_of(int64_t global_id) {
    return global_id == TL_MISSING ? TL_MISSING
                                   : (int64_t)((uint64_t)global_id >> ID_BITS & ID_MASK);
}

static int64_t thread_of(int64_t global_id) {
    return global_id == TL_MISSING ? TL_MISSING : global_id & ID_MASK;
}

static const char *word_in(const tl_rows *rows, int column, const char *const *words,
                           size_t count) {
    uint64_t place = (uint64_t)tl_row_integer(rows, column);
    return place < count ? words[place] : "Unknown";
}

static tl_text spell(nsight_reader *reader, const char *const *parts) {
    reader->name.size = 0;
    for (; *parts; parts++)
        tl_put_string(&reader->name, *parts);
    return tl_buffer_text(&reader->name);
}

/* In each table of events, the first column is the global id. Those that fill no field follow. */
enum { GLOBAL_ID };

static const tl_database_column kernel_columns[] = {
    {"globalPid", TL_UNMAPPED},
    {"demangledName", TL_UNMAPPED},
    {"shortName", TL_UNMAPPED},
    {"staticSharedMemory", TL_UNMAPPED},
    {"dynamicSharedMemory", TL_UNMAPPED},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS, true},
    {"deviceId", TL_RECORD_DEVICE},
    {"streamId", TL_RECORD_STREAM},
    {"correlationId", TL_RECORD_CORRELATION},
    {"gridX", TL_RECORD_GRID_X},
    {"gridY", TL_RECORD_GRID_Y},
    {"gridZ", TL_RECORD_GRID_Z},
    {"blockX", TL_RECORD_BLOCK_X},
    {"blockY", TL_RECORD_BLOCK_Y},
    {"blockZ", TL_RECORD_BLOCK_Z},
    {"registersPerThread", TL_RECORD_REGISTERS},
    {"graphId", TL_RECORD_GRAPH},
    {0},
};

/* The same without the details, which take half the time. A column that has no name is NULL. */
static const tl_database_column kernel_time_columns[] = {
    {"globalPid", TL_UNMAPPED},
    {"demangledName", TL_UNMAPPED},
    {"shortName", TL_UNMAPPED},
    {"", TL_UNMAPPED},
    {"", TL_UNMAPPED},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS, true},
    {"deviceId", TL_RECORD_DEVICE},
    {"streamId", TL_RECORD_STREAM},
    {0},
};

static bool complete_kernel(nsight_reader *reader, const tl_rows *rows, tl_record *record) {
    enum { NAME = 1, SHORT_NAME, STATIC_BYTES, DYNAMIC_BYTES };
    record->name = string_in(reader, rows, NAME);
    record->short_name = string_in(reader, rows, SHORT_NAME);
    if (!record->name.size)
        record->name = record->short_name.size ? record->short_name : TL_TEXT("unknown_kernel");
    int64_t static_bytes = tl_row_integer(rows, STATIC_BYTES);
    int64_t dynamic_bytes = tl_row_integer(rows, DYNAMIC_BYTES);
    if (static_bytes != TL_MISSING && dynamic_bytes != TL_MISSING)
        record->values[TL_RECORD_SHARED_BYTES] = tl_add(static_bytes, dynamic_bytes);
    return true;
}

static const tl_database_column copy_columns[] = {
    {"globalPid", TL_UNMAPPED},
    {"copyKind", TL_UNMAPPED},
    {"srcKind", TL_UNMAPPED},
    {"dstKind", TL_UNMAPPED},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS, true},
    {"deviceId", TL_RECORD_DEVICE},
    {"streamId", TL_RECORD_STREAM},
    {"correlationId", TL_RECORD_CORRELATION},
    {"bytes", TL_RECORD_BYTES},
    {0},
};

static bool complete_copy(nsight_reader *reader, const tl_rows *rows, tl_record *record) {
    enum { KIND = 1, SOURCE, TARGET };
    const char *kind = word_in(rows, KIND, copy_kinds, TL_COUNT_OF(copy_kinds));
    const char *source = word_in(rows, SOURCE, memory_kinds, TL_COUNT_OF(memory_kinds));
    const char *target = word_in(rows, TARGET, memory_kinds, TL_COUNT_OF(memory_kinds));
    record->name =
        spell(reader, (const char *[]){"Memcpy ", kind, " (", source, " -> ", target, ")", NULL});
    return true;
}

/* Of memsets, and of graphs that were traced as a whole. */
static const tl_database_column span_columns[] = {
    {"globalPid", TL_UNMAPPED},
    {"memKind", TL_UNMAPPED},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS, true},
    {"deviceId", TL_RECORD_DEVICE},
    {"streamId", TL_RECORD_STREAM},
    {"correlationId", TL_RECORD_CORRELATION},
    {"bytes", TL_RECORD_BYTES},
    {"graphId", TL_RECORD_GRAPH},
    {0},
};

static bool complete_memset(nsight_reader *reader, const tl_rows *rows, tl_record *record) {
    enum { KIND = 1 };
    const char *kind = word_in(rows, KIND, memory_kinds, TL_COUNT_OF(memory_kinds));
    record->name = spell(reader, (const char *[]){"Memset (", kind, ")", NULL});
    return true;
}

/* The kernels of such a graph are not listed, so its span stands for them. */
static bool complete_graph(nsight_reader *reader, const tl_rows *rows, tl_record *record) {
    (void)rows;
    spell(reader, (const char *[]){"CUDA graph ", NULL});
    tl_put_integer(&reader->name, TL_MAX(record->values[TL_RECORD_GRAPH], 0));
    record->name = tl_buffer_text(&reader->name);
    return true;
}

static const tl_database_column call_columns[] = {
    {"globalTid", TL_UNMAPPED},
    {"nameId", TL_UNMAPPED},
    {"eventClass", TL_UNMAPPED},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS, true},
    {"correlationId", TL_RECORD_CORRELATION},
    {0},
};

/* cudaLaunchKernel_v7000 is cudaLaunchKernel. */
static tl_text without_version(tl_text name) {
    size_t size = name.size;
    while (size && tl_is_digit(name.data[size - 1]))
        size--;
    bool versioned = size < name.size && tl_text_ends(tl_text_first(name, size), "_v");
    return versioned ? tl_text_first(name, size - strlen("_v")) : name;
}

static bool complete_call(nsight_reader *reader, const tl_rows *rows, tl_record *record) {
    enum { NAME = 1, CLASS };
    record->name = without_version(string_in(reader, rows, NAME));
    if (tl_row_integer(rows, CLASS) == DRIVER_CLASS)
        record->tags = TL_TEXT("\tcat=cuda_driver");
    return tl_row_integer(rows, CLASS) != BACKTRACE_CLASS;
}

static const tl_database_column range_columns[] = {
    {"globalTid", TL_UNMAPPED},
    {"eventType", TL_UNMAPPED, true},
    {"text", TL_UNMAPPED},
    {"textId", TL_UNMAPPED},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS},
    {0},
};

/* A range that was still open when recording stopped lasts until the last call or GPU event. */
static bool complete_range(nsight_reader *reader, const tl_rows *rows, tl_record *record) {
    enum { TYPE = 1, TEXT, TEXT_ID };
    int64_t type = tl_row_integer(rows, TYPE);
    int64_t *values = record->values;
    record->name = tl_row_text(rows, TEXT);
    if (!record->name.data)
        record->name = string_in(reader, rows, TEXT_ID);
    if (type == NVTX_MARK)
        values[TL_RECORD_END_NS] = values[TL_RECORD_START_NS];
    else if (values[TL_RECORD_END_NS] == TL_MISSING)
        values[TL_RECORD_END_NS] = TL_MAX(values[TL_RECORD_START_NS], reader->latest_ns);
    return type == NVTX_MARK || type == NVTX_PUSH_POP || type == NVTX_START_END;
}

static const tl_database_column sync_columns[] = {
    {"globalPid", TL_UNMAPPED},
    {"eventId", TL_UNMAPPED},
    {"eventSyncId", TL_UNMAPPED},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS, true},
    {"deviceId", TL_RECORD_DEVICE},
    {"streamId", TL_RECORD_STREAM},
    {"correlationId", TL_RECORD_CORRELATION},
    {0},
};

static bool complete_sync(nsight_reader *reader, const tl_rows *rows, tl_record *record) {
    enum { EVENT = 1, USE };
    tl_event_use awaited = {tl_row_integer(rows, GLOBAL_ID), tl_row_integer(rows, EVENT),
                            tl_row_integer(rows, USE), record->values[TL_RECORD_CORRELATION]};
    tl_describe_sync(record, awaited, &reader->recorded, &reader->recorder, &reader->name);
    return true;
}

typedef struct {
    const char *name;
    tl_kind kind;
    const tl_database_column *columns;
    bool (*complete)(nsight_reader *reader, const tl_rows *rows,
                     tl_record *record); /* false: no event */
} event_table;

static const event_table event_tables[] = {
    {"CUPTI_ACTIVITY_KIND_RUNTIME", TL_KIND_API, call_columns, complete_call},
    {"CUPTI_ACTIVITY_KIND_KERNEL", TL_KIND_KERNEL, kernel_columns, complete_kernel},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", TL_KIND_KERNEL, span_columns, complete_graph},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", TL_KIND_MEMCPY, copy_columns, complete_copy},
    {"CUPTI_ACTIVITY_KIND_MEMSET", TL_KIND_MEMSET, span_columns, complete_memset},
    {"NVTX_EVENTS", TL_KIND_RANGE, range_columns, complete_range},
    {"CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", TL_KIND_SYNC, sync_columns, complete_sync},
};

static uint64_t gpu_key(int64_t process, int64_t local_id) {
    return tl_pair((uint32_t)process, (uint32_t)local_id);
}

/* Each process numbers the GPUs that CUDA_VISIBLE_DEVICES leaves it from 0. */
static void read_physical_gpus(nsight_reader *reader) {
    enum { GPU, LOCAL_ID, PROCESS };
    static const tl_database_column columns[] = {{"gpuId"}, {"cudaId"}, {"pid"}, {0}};
    TL_EACH_ROW(rows, &reader->database, "TARGET_INFO_CUDA_DEVICE", columns) {
        int64_t gpu = tl_row_integer(&rows, GPU);
        if (gpu >= 0 && gpu < TL_NONE)
            tl_map_set(&reader->physical_gpus,
                       gpu_key(tl_row_integer(&rows, PROCESS), tl_row_integer(&rows, LOCAL_ID)),
                       (uint32_t)gpu);
    }
}

static void note_thread(nsight_reader *reader, int64_t global_id) {
    if (tl_map_get(&reader->threads, (uint64_t)global_id) != TL_NONE)
        return;
    tl_map_set(&reader->threads, (uint64_t)global_id, 0);
    tl_map_set(&reader->processes, (uint64_t)process_of(global_id), 0);
}

static void read_events(nsight_reader *reader, const event_table *table) {
    bool is_brief =
        table->columns == kernel_columns && tl_source_skips_host(reader->database.source);
    TL_EACH_ROW(rows, &reader->database, table->name,
                is_brief ? kernel_time_columns : table->columns) {
        tl_record record;
        tl_row_fill(&rows, table->kind, &record);
        int64_t global_id = tl_row_integer(&rows, GLOBAL_ID);
        record.values[TL_RECORD_PROCESS] = process_of(global_id);
        if (!table->complete(reader, &rows, &record))
            continue;
        int64_t *device = &record.values[TL_RECORD_DEVICE];
        if (tl_kind_is_gpu(table->kind) || table->kind == TL_KIND_SYNC) {
            uint32_t gpu =
                tl_map_get(&reader->physical_gpus, gpu_key(process_of(global_id), *device));
            *device = gpu == TL_NONE ? *device : gpu;
        } else {
            record.values[TL_RECORD_THREAD] = thread_of(global_id);
            note_thread(reader, global_id);
        }
        if (table->kind != TL_KIND_RANGE)
            reader->latest_ns = TL_MAX(reader->latest_ns, record.values[TL_RECORD_END_NS]);
        tl_recorder_put(&reader->recorder, &record, reader->database.error);
    }
}

/* The tables list every process and thread of the machine. */
static void read_names(nsight_reader *reader) {
    static const tl_database_column process_columns[] = {{"globalPid"}, {"name"}, {0}};
    static const tl_database_column thread_columns[] = {{"globalTid"}, {"nameId"}, {0}};
    TL_EACH_ROW(rows, &reader->database, "PROCESSES", process_columns) {
        int64_t process = process_of(tl_row_integer(&rows, GLOBAL_ID));
        if (tl_map_get(&reader->processes, (uint64_t)process) != TL_NONE)
            tl_recorder_put_name(&reader->recorder, process, TL_MISSING, tl_row_text(&rows, 1));
    }
    TL_EACH_ROW(rows, &reader->database, "ThreadNames", thread_columns) {
        int64_t id = tl_row_integer(&rows, GLOBAL_ID);
        if (id != TL_MISSING && tl_map_get(&reader->threads, (uint64_t)id) != TL_NONE)
            tl_recorder_put_name(&reader->recorder, process_of(id), thread_of(id),
                                 string_in(reader, &rows, 1));
    }
}

static void read_devices(nsight_reader *reader) {
    enum { ID, NAME, UNITS, MEMORY, CHIP };
    static const tl_database_column columns[] = {{"id"},          {"name"},     {"smCount"},
                                                 {"totalMemory"}, {"chipName"}, {0}};
    TL_EACH_ROW(rows, &reader->database, "TARGET_INFO_GPU", columns)
        tl_recorder_put_device(&reader->recorder,
                               &(tl_device){.id = tl_row_integer(&rows, ID),
                                            .compute_units = tl_row_integer(&rows, UNITS),
                                            .memory_bytes = tl_row_integer(&rows, MEMORY),
                                            .handle = TL_MISSING,
                                            .name = tl_row_text(&rows, NAME),
                                            .architecture = tl_row_text(&rows, CHIP)});
}

static void read_session(nsight_reader *reader) {
    static const tl_database_column columns[] = {{"utcEpochNs"}, {0}};
    TL_EACH_ROW(rows, &reader->database, "TARGET_INFO_SESSION_START_TIME", columns)
        tl_recorder_put_meta(&reader->recorder, "base_time", tl_row_integer(&rows, 0));
}

/* Columns are found by name, so a newer schema is worth trying. */
static void check_version(nsight_reader *reader) {
    tl_schema_version version = tl_database_version(&reader->database, "META_DATA_EXPORT", "name",
                                                    "EXPORT_SCHEMA_VERSION", &reader->arena);
    if (version.text.data && (version.major == TL_MISSING || version.major > NEWEST_SCHEMA)) {
        tl_text detail = tl_arena_format(&reader->arena, "version %.*s", TL_BRIEF(version.text));
        tl_source_warn(reader->database.source, &(tl_warning){&newer_schema, .detail = detail});
    }
}

static void read_database(nsight_reader *reader) {
    if (!tl_database_has_table(&reader->database, "StringIds")) {
        if (tl_database_has_table(&reader->database, "CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL"))
            tl_fail(reader->database.error,
                    "%s: this is a profile of nvprof, which tl does not read; record with Nsight "
                    "Systems",
                    reader->database.source->name);
        else
            tl_fail(reader->database.error,
                    "%s: this SQLite database is not a trace; tl reads rocprofv3's rocpd files, "
                    "rocmProfileData's .rpd files and the output of `nsys export --type sqlite`",
                    reader->database.source->name);
        return;
    }
    tl_recorder_open(&reader->recorder, reader->database.source);
    check_version(reader);
    read_session(reader);
    read_devices(reader);
    read_physical_gpus(reader);
    read_strings(reader);
    bool skips_host = tl_source_skips_host(reader->database.source);
    if (!skips_host)
        reader->recorded = tl_read_recorded_events(&reader->database);
    for (size_t i = 0; i < TL_COUNT_OF(event_tables); i++)
        if (!skips_host || tl_kind_is_gpu(event_tables[i].kind))
            read_events(reader, &event_tables[i]);
    read_names(reader);
    tl_recorder_close(&reader->recorder);
}

static bool read_source(tl_source *source, tl_error *error) {
    nsight_reader reader = {.latest_ns = TL_MISSING};
    if (tl_database_open(&reader.database, source, error))
        read_database(&reader);
    tl_database_close(&reader.database);
    tl_map_free(&reader.string_of_id);
    TL_RELEASE(reader.strings);
    TL_RELEASE(reader.recorded);
    tl_map_free(&reader.processes);
    tl_map_free(&reader.threads);
    tl_map_free(&reader.physical_gpus);
    tl_buffer_free(&reader.name);
    tl_arena_free(&reader.arena);
    return !error->failed;
}

/* Any other database is claimed too, to say what is wrong with it. */
static tl_claim claim(tl_source *source, tl_text head) {
    if (tl_source_has_table(source, head, "StringIds"))
        return TL_CLAIM_SURE;
    return tl_source_is_database(source, head) ? TL_CLAIM_LAST_RESORT : TL_CLAIM_NONE;
}

const tl_format tl_format_nsight = {"nsight", claim, read_source};
