/* rocpd, the SQLite database that rocprofv3 writes from ROCm 7.0 on. Its ids are unique only
 * together with a guid, and what it calls stack_id is the correlation id of the other formats. */
#include "base/intern.h"
#include "formats/rows.h"
#include "json/quote.h"
#include "json/value.h"

enum { KNOWN_SCHEMA = 3 };

typedef struct {
    tl_database database;
    tl_recorder recorder;
    tl_strings guids;
    tl_symbols symbols; /* by guid and id */
    tl_json_document document;
    tl_buffer scratch;
    tl_arena arena;
} rocpd_reader;

static tl_id guid_in(rocpd_reader *reader, const tl_rows *rows, int column) {
    tl_text guid = tl_row_text(rows, column);
    return tl_intern(&reader->guids, guid.data ? guid : TL_TEXT(""));
}

static tl_json json_in(rocpd_reader *reader, const tl_rows *rows, int column) {
    return tl_json_parse(&reader->document, tl_row_text(rows, column));
}

static void check_version(rocpd_reader *reader) {
    tl_schema_version version = tl_database_version(&reader->database, "rocpd_metadata", "tag",
                                                    "schema_version", &reader->arena);
    if (version.major != KNOWN_SCHEMA)
        tl_fail(reader->database.error,
                "%s: rocpd schema version \"%.*s\" is unknown; tl reads version %d, so convert "
                "the file with `rocpd convert -f csv` or `-f pftrace`",
                reader->database.source->name, TL_BRIEF(version.text), KNOWN_SCHEMA);
}

static void read_processes(rocpd_reader *reader) {
    enum { PID, INIT, FINI, COMMAND };
    static const tl_database_column columns[] = {{"pid"}, {"init"}, {"fini"}, {"command"}, {0}};
    int64_t init_ns = TL_MISSING;
    int64_t fini_ns = TL_MISSING;
    TL_EACH_ROW(rows, &reader->database, "rocpd_info_process", columns) {
        int64_t start_ns = tl_row_integer(&rows, INIT);
        if (start_ns != TL_MISSING && (init_ns == TL_MISSING || start_ns < init_ns))
            init_ns = start_ns;
        fini_ns = TL_MAX(fini_ns, tl_row_integer(&rows, FINI));
        tl_recorder_put_name(&reader->recorder, tl_row_integer(&rows, PID), TL_MISSING,
                             tl_row_text(&rows, COMMAND));
    }
    tl_recorder_put_meta(&reader->recorder, "init_time", init_ns);
    tl_recorder_put_meta(&reader->recorder, "fini_time", fini_ns);
}

static void read_agents(rocpd_reader *reader) {
    enum { TYPE, NUMBER, NAME, PRODUCT, EXTRA };
    static const tl_database_column columns[] = {
        {"type"}, {"logical_index"}, {"name"}, {"product_name"}, {"extdata"}, {0},
    };
    TL_EACH_ROW(rows, &reader->database, "rocpd_info_agent", columns) {
        if (!tl_text_is(tl_row_text(&rows, TYPE), "GPU"))
            continue;
        tl_json units = tl_json_member(json_in(reader, &rows, EXTRA), "cu_count");
        tl_recorder_put_device(&reader->recorder,
                               &(tl_device){.id = tl_row_integer(&rows, NUMBER),
                                            .compute_units = tl_json_integer(units, TL_MISSING),
                                            .memory_bytes = TL_MISSING,
                                            .handle = TL_MISSING,
                                            .name = tl_row_text(&rows, PRODUCT),
                                            .architecture = tl_row_text(&rows, NAME)});
    }
}

static void read_symbols(rocpd_reader *reader) {
    enum { GUID, ID, VECTOR, ACCUMULATION, SCALAR, EXTRA };
    static const tl_database_column columns[] = {
        {"guid"},    {"id"}, {"arch_vgpr_count"}, {"accum_vgpr_count"}, {"sgpr_count"},
        {"extdata"}, {0},
    };
    TL_EACH_ROW(rows, &reader->database, "rocpd_info_kernel_symbol", columns) {
        tl_json name = tl_json_member(json_in(reader, &rows, EXTRA), "truncated_kernel_name");
        uint64_t key = tl_pair(guid_in(reader, &rows, GUID), (uint32_t)tl_row_integer(&rows, ID));
        tl_symbols_add(&reader->symbols, key,
                       (tl_symbol){TL_ABSENT, tl_json_text(name, &reader->arena),
                                   tl_row_integer(&rows, VECTOR),
                                   tl_row_integer(&rows, ACCUMULATION),
                                   tl_row_integer(&rows, SCALAR)});
    }
}

/* The places of the columns that fill no field: two in every view, then those of some. */
enum { EVENT_GUID, EVENT_NAME, KERNEL_ID, CALL_DOMAIN = KERNEL_ID, CALL_EXTRA };

static const tl_database_column kernel_columns[] = {
    {"guid", TL_UNMAPPED},
    {"name", TL_UNMAPPED, true},
    {"kernel_id", TL_UNMAPPED},
    {"pid", TL_RECORD_PROCESS},
    {"tid", TL_RECORD_THREAD},
    {"stack_id", TL_RECORD_CORRELATION},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS, true},
    {"agent_log_index", TL_RECORD_AGENT, true},
    {"dispatch_id", TL_RECORD_DISPATCH},
    {"stream_id", TL_RECORD_STREAM},
    {"queue_id", TL_RECORD_QUEUE},
    {"grid_x", TL_RECORD_WORK_X},
    {"grid_y", TL_RECORD_WORK_Y},
    {"grid_z", TL_RECORD_WORK_Z},
    {"workgroup_x", TL_RECORD_BLOCK_X},
    {"workgroup_y", TL_RECORD_BLOCK_Y},
    {"workgroup_z", TL_RECORD_BLOCK_Z},
    {"lds_size", TL_RECORD_SHARED_BYTES},
    {"scratch_size", TL_RECORD_SCRATCH_BYTES},
    {0},
};

static const tl_database_column copy_columns[] = {
    {"guid", TL_UNMAPPED},
    {"name", TL_UNMAPPED, true},
    {"pid", TL_RECORD_PROCESS},
    {"tid", TL_RECORD_THREAD},
    {"stack_id", TL_RECORD_CORRELATION},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS, true},
    {"size", TL_RECORD_BYTES},
    {"src_agent_log_index", TL_RECORD_SOURCE_AGENT},
    {"dst_agent_log_index", TL_RECORD_TARGET_AGENT},
    {"stream_id", TL_RECORD_STREAM},
    {0},
};

static const tl_database_column region_columns[] = {
    {"guid", TL_UNMAPPED},
    {"name", TL_UNMAPPED, true},
    {"category", TL_UNMAPPED, true},
    {"extdata", TL_UNMAPPED},
    {"pid", TL_RECORD_PROCESS},
    {"tid", TL_RECORD_THREAD},
    {"stack_id", TL_RECORD_CORRELATION},
    {"start", TL_RECORD_START_NS, true},
    {"end", TL_RECORD_END_NS, true},
    {0},
};

static const tl_database_column sample_columns[] = {
    {"guid", TL_UNMAPPED},
    {"name", TL_UNMAPPED},
    {"category", TL_UNMAPPED, true},
    {"extdata", TL_UNMAPPED},
    {"pid", TL_RECORD_PROCESS},
    {"tid", TL_RECORD_THREAD},
    {"stack_id", TL_RECORD_CORRELATION},
    {"timestamp", TL_RECORD_START_NS, true},
    {"timestamp", TL_RECORD_END_NS, true},
    {0},
};

static const struct {
    const char *name;
    tl_kind kind;
    const tl_database_column *columns;
} views[] = {
    {"kernels", TL_KIND_KERNEL, kernel_columns},
    {"memory_copies", TL_KIND_MEMCPY, copy_columns},
    {"regions", TL_KIND_API, region_columns},
    {"samples", TL_KIND_API, sample_columns},
};

static void complete_call(rocpd_reader *reader, const tl_rows *rows, tl_record *record) {
    tl_record_set_domain(record, tl_row_text(rows, CALL_DOMAIN));
    if (record->kind != TL_KIND_RANGE)
        return;
    tl_json message = tl_json_member(json_in(reader, rows, CALL_EXTRA), "message");
    if (message.document)
        record->name = tl_json_unquote(tl_json_raw(message), &reader->scratch);
}

static void read_view(rocpd_reader *reader, size_t view) {
    tl_kind kind = views[view].kind;
    if (!tl_kind_is_gpu(kind) && tl_source_skips_host(reader->database.source))
        return;
    TL_EACH_ROW(rows, &reader->database, views[view].name, views[view].columns) {
        tl_record record;
        tl_row_fill(&rows, kind, &record);
        tl_id guid = guid_in(reader, &rows, EVENT_GUID);
        record.values[TL_RECORD_ORIGIN] =
            (int64_t)tl_pair(guid, (uint32_t)record.values[TL_RECORD_PROCESS]);
        if (kind == TL_KIND_KERNEL)
            tl_record_set_symbol(&record, &reader->symbols,
                                 tl_pair(guid, (uint32_t)tl_row_integer(&rows, KERNEL_ID)));
        record.name = tl_row_text(&rows, EVENT_NAME);
        if (kind == TL_KIND_API)
            complete_call(reader, &rows, &record);
        tl_recorder_put(&reader->recorder, &record, reader->database.error);
    }
}

static void read_database(rocpd_reader *reader) {
    check_version(reader);
    if (!tl_database_has_table(&reader->database, "kernels"))
        tl_fail(reader->database.error,
                "%s: the rocpd database lacks its views; let the profiler finish writing",
                reader->database.source->name);
    if (reader->database.error->failed)
        return;
    tl_recorder_open(&reader->recorder, reader->database.source);
    read_processes(reader);
    read_agents(reader);
    read_symbols(reader);
    for (size_t view = 0; view < TL_COUNT_OF(views); view++)
        read_view(reader, view);
    tl_recorder_close(&reader->recorder);
}

static bool read_source(tl_source *source, tl_error *error) {
    rocpd_reader reader = {0};
    if (tl_database_open(&reader.database, source, error))
        read_database(&reader);
    tl_database_close(&reader.database);
    tl_strings_free(&reader.guids);
    tl_symbols_free(&reader.symbols);
    tl_json_free(&reader.document);
    tl_buffer_free(&reader.scratch);
    tl_arena_free(&reader.arena);
    return !error->failed;
}

static tl_claim claim(tl_source *source, tl_text head) {
    /* rocmProfileData's older schema has a table of that name too. */
    return tl_source_has_table(source, head, "rocpd_metadata") &&
                   !tl_source_has_table(source, head, "rocpd_api_ops")
               ? TL_CLAIM_SURE
               : TL_CLAIM_NONE;
}

const tl_format tl_format_rocpd = {"rocpd", claim, read_source};
