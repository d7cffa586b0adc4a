/* rocpd, the SQLite database that rocprofv3 writes from ROCm 7.0 on. Its ids are unique only
 * together with a guid, and what it calls stack_id is the correlation id of the other formats. */
#include "base/intern.h"
#include "formats/database.h"
#include "json/quote.h"
#include "json/value.h"

enum { KNOWN_SCHEMA = 3 };

typedef struct {
    tl_text short_name;
    int64_t registers, accumulation_registers, scalar_registers;
} symbol;

typedef struct {
    tl_database database;
    tl_recorder recorder;
    tl_error *error;
    tl_strings guids;
    tl_map symbol_of_id; /* by guid and id */
    TL_VECTOR(symbol) symbols;
    tl_json_document document;
    tl_buffer scratch;
    tl_arena arena;
} reader;

static tl_rows open_rows(reader *r, const char *table, const tl_database_column *columns) {
    return tl_rows_open(&r->database, table, columns, r->error);
}

static tl_id guid_in(reader *r, const tl_rows *rows, int column) {
    tl_text guid = tl_row_text(rows, column);
    return tl_intern(&r->guids, guid.data ? guid : TL_TEXT(""));
}

static tl_json json_in(reader *r, const tl_rows *rows, int column) {
    return tl_json_parse(&r->document, tl_row_text(rows, column));
}

static void check_version(reader *r) {
    tl_text version = tl_database_lookup(&r->database, "rocpd_metadata", "tag", "schema_version",
                                         &r->arena, r->error);
    tl_text rest = version;
    tl_text major = TL_ABSENT;
    tl_text_split(&rest, '.', &major);
    if (tl_value_integer(major, TL_MISSING) != KNOWN_SCHEMA)
        tl_error_set(
            r->error, TL_EXIT_FAILURE,
            "%s: rocpd schema version \"%.*s\" is unknown; tl reads version %d, so convert "
            "the file with `rocpd convert -f csv` or `-f pftrace`",
            r->database.source->name, TL_BRIEF(version), KNOWN_SCHEMA);
}

static void read_processes(reader *r) {
    enum { PID, INIT, FINI, COMMAND };
    static const tl_database_column columns[] = {{"pid"}, {"init"}, {"fini"}, {"command"}, {0}};
    int64_t init_ns = TL_MISSING;
    int64_t fini_ns = TL_MISSING;
    for (tl_rows rows = open_rows(r, "rocpd_info_process", columns);
         tl_rows_next(&rows, r->error);) {
        int64_t start_ns = tl_row_integer(&rows, INIT);
        if (start_ns != TL_MISSING && (init_ns == TL_MISSING || start_ns < init_ns))
            init_ns = start_ns;
        fini_ns = TL_MAX(fini_ns, tl_row_integer(&rows, FINI));
        tl_recorder_put_name(&r->recorder, tl_row_integer(&rows, PID), TL_MISSING,
                             tl_row_text(&rows, COMMAND));
    }
    tl_recorder_put_meta(&r->recorder, "init_time", init_ns);
    tl_recorder_put_meta(&r->recorder, "fini_time", fini_ns);
}

static void read_agents(reader *r) {
    enum { TYPE, NUMBER, NAME, PRODUCT, EXTRA };
    static const tl_database_column columns[] = {
        {"type"}, {"logical_index"}, {"name"}, {"product_name"}, {"extdata"}, {0},
    };
    for (tl_rows rows = open_rows(r, "rocpd_info_agent", columns); tl_rows_next(&rows, r->error);) {
        if (!tl_text_is(tl_row_text(&rows, TYPE), "GPU"))
            continue;
        tl_json units = tl_json_member(json_in(r, &rows, EXTRA), "cu_count");
        tl_recorder_put_device(&r->recorder,
                               &(tl_device){.id = tl_row_integer(&rows, NUMBER),
                                            .compute_units = tl_json_integer(units, TL_MISSING),
                                            .memory_bytes = TL_MISSING,
                                            .handle = TL_MISSING,
                                            .name = tl_row_text(&rows, PRODUCT),
                                            .architecture = tl_row_text(&rows, NAME)});
    }
}

static void read_symbols(reader *r) {
    enum { GUID, ID, VECTOR, ACCUMULATION, SCALAR, EXTRA };
    static const tl_database_column columns[] = {
        {"guid"},    {"id"}, {"arch_vgpr_count"}, {"accum_vgpr_count"}, {"sgpr_count"},
        {"extdata"}, {0},
    };
    for (tl_rows rows = open_rows(r, "rocpd_info_kernel_symbol", columns);
         tl_rows_next(&rows, r->error);) {
        tl_json name = tl_json_member(json_in(r, &rows, EXTRA), "truncated_kernel_name");
        uint64_t key = tl_pair(guid_in(r, &rows, GUID), (uint32_t)tl_row_integer(&rows, ID));
        tl_map_set(&r->symbol_of_id, key, (uint32_t)r->symbols.count);
        TL_PUSH(r->symbols,
                (symbol){tl_json_text(name, &r->arena), tl_row_integer(&rows, VECTOR),
                         tl_row_integer(&rows, ACCUMULATION), tl_row_integer(&rows, SCALAR)});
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

static void complete_kernel(reader *r, const tl_rows *rows, tl_id guid, tl_record *record) {
    uint64_t key = tl_pair(guid, (uint32_t)tl_row_integer(rows, KERNEL_ID));
    uint32_t place = tl_map_get(&r->symbol_of_id, key);
    if (place == TL_NONE)
        return;
    const symbol *known = &r->symbols.items[place];
    record->short_name = known->short_name;
    record->values[TL_RECORD_REGISTERS] = known->registers;
    record->values[TL_RECORD_ACCUMULATION_REGISTERS] = known->accumulation_registers;
    record->values[TL_RECORD_SCALAR_REGISTERS] = known->scalar_registers;
}

static void complete_call(reader *r, const tl_rows *rows, tl_record *record) {
    tl_record_set_domain(record, tl_row_text(rows, CALL_DOMAIN));
    if (record->kind != TL_KIND_RANGE)
        return;
    tl_json message = tl_json_member(json_in(r, rows, CALL_EXTRA), "message");
    if (message.document)
        record->name = tl_json_unquote(tl_json_raw(message), &r->scratch);
}

static void read_view(reader *r, size_t view) {
    tl_kind kind = views[view].kind;
    for (tl_rows rows = open_rows(r, views[view].name, views[view].columns);
         tl_rows_next(&rows, r->error);) {
        tl_record record;
        tl_row_fill(&rows, kind, &record);
        tl_id guid = guid_in(r, &rows, EVENT_GUID);
        record.values[TL_RECORD_ORIGIN] =
            (int64_t)tl_pair(guid, (uint32_t)record.values[TL_RECORD_PROCESS]);
        record.name = tl_row_text(&rows, EVENT_NAME);
        if (kind == TL_KIND_KERNEL)
            complete_kernel(r, &rows, guid, &record);
        else if (kind == TL_KIND_API)
            complete_call(r, &rows, &record);
        tl_recorder_put(&r->recorder, &record, r->error);
    }
}

static void read_database(reader *r) {
    check_version(r);
    if (!tl_database_has_table(&r->database, "kernels"))
        tl_error_set(r->error, TL_EXIT_FAILURE,
                     "%s: the rocpd database lacks its views; let the profiler finish writing",
                     r->database.source->name);
    if (r->error->failed)
        return;
    tl_recorder_open(&r->recorder, r->database.source);
    read_processes(r);
    read_agents(r);
    read_symbols(r);
    for (size_t view = 0; view < TL_COUNT_OF(views); view++)
        read_view(r, view);
    tl_recorder_close(&r->recorder);
}

static bool read_source(tl_source *source, tl_error *error) {
    reader r = {.error = error};
    if (tl_database_open(&r.database, source, error))
        read_database(&r);
    tl_database_close(&r.database);
    tl_strings_free(&r.guids);
    tl_map_free(&r.symbol_of_id);
    TL_RELEASE(r.symbols);
    tl_json_free(&r.document);
    tl_buffer_free(&r.scratch);
    tl_arena_free(&r.arena);
    return !error->failed;
}

static tl_claim claim(tl_source *source, tl_text head) {
    return tl_source_has_table(source, head, "rocpd_metadata") ? TL_CLAIM_SURE : TL_CLAIM_NONE;
}

const tl_format tl_format_rocpd = {"rocpd", claim, read_source};
