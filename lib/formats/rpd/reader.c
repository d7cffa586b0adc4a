/* The .rpd database of rocmProfileData. Its calls are "api" rows and its GPU events "op" rows; a
 * third table says which call launched which. Texts are keys into tables of strings. */
#include "formats/emitted.h"
#include "formats/rows.h"

enum { AXES = 3 };

typedef struct {
    tl_map place_of_id;
    TL_VECTOR(tl_text) texts;
} string_table;

/* What a call knows of the events that it launches. */
typedef struct {
    int64_t id, process, thread, bytes;
    int64_t grid[AXES], block[AXES];
    bool counts_work_items;
} launch;

typedef struct {
    tl_database database;
    tl_recorder recorder;
    string_table strings, arguments;
    TL_VECTOR(launch) launches;
    tl_map launch_of_call, launch_of_event;
    tl_map detail_of_call;
    TL_VECTOR(tl_emitted_range) details;
    tl_buffer tags;
    tl_arena arena;
} rpd_reader;

/* The tracer records its own work among the calls. */
static const char *const own_calls[] = {"Table::writeRows", "hcc_activity_callback", "rpdflush",
                                        NULL};
static const char *const runtimes[] = {"hip", "cu", "__hip", "hsa_", NULL};

/* By how the type of an event begins. Any other is a kernel: those of a graph have the type Task.
 */
static const struct {
    const char *type;
    tl_kind kind;
} event_types[] = {
    {"Copy", TL_KIND_MEMCPY},   {"Memcpy", TL_KIND_MEMCPY}, {"Fill", TL_KIND_MEMSET},
    {"Memset", TL_KIND_MEMSET}, {"Barrier", TL_KIND_SYNC},  {"Marker", TL_KIND_SYNC},
};

static void read_strings(rpd_reader *reader, const char *name, string_table *table) {
    static const tl_database_column columns[] = {
        {"id", TL_UNMAPPED, true}, {"string", TL_UNMAPPED, true}, {0}};
    TL_EACH_ROW(rows, &reader->database, name, columns) {
        tl_map_set(&table->place_of_id, (uint64_t)tl_row_integer(&rows, 0),
                   (uint32_t)table->texts.count);
        TL_PUSH(table->texts, tl_arena_copy(&reader->arena, tl_row_text(&rows, 1)));
    }
}

static tl_text string_in(const string_table *table, const tl_rows *rows, int column) {
    uint32_t place = tl_map_get(&table->place_of_id, (uint64_t)tl_row_integer(rows, column));
    return place == TL_NONE ? TL_ABSENT : table->texts.items[place];
}

/* By the id in the row's first column; NULL if that is of no launch. */
static launch *launch_in(const rpd_reader *reader, const tl_map *places, const tl_rows *rows) {
    uint32_t place = tl_map_get(places, (uint64_t)tl_row_integer(rows, 0));
    return place == TL_NONE ? NULL : &reader->launches.items[place];
}

static void read_launches(rpd_reader *reader) {
    static const tl_database_column links[] = {
        {"api_id", TL_UNMAPPED, true}, {"op_id", TL_UNMAPPED, true}, {0}};
    static const tl_database_column copies[] = {{"api_ptr_id"}, {"size"}, {0}};
    static const tl_database_column kernels[] = {
        {"api_ptr_id"}, {"gridX"},      {"gridY"},      {"gridZ"},
        {"workgroupX"}, {"workgroupY"}, {"workgroupZ"}, {0}};
    TL_EACH_ROW(rows, &reader->database, "rocpd_api_ops", links) {
        int64_t call = tl_row_integer(&rows, 0);
        if (!launch_in(reader, &reader->launch_of_call, &rows)) {
            tl_map_set(&reader->launch_of_call, (uint64_t)call, (uint32_t)reader->launches.count);
            TL_PUSH(reader->launches, (launch){call,
                                               TL_MISSING,
                                               TL_MISSING,
                                               TL_MISSING,
                                               {TL_MISSING, TL_MISSING, TL_MISSING},
                                               {TL_MISSING, TL_MISSING, TL_MISSING}});
        }
        tl_map_set(&reader->launch_of_event, (uint64_t)tl_row_integer(&rows, 1),
                   tl_map_get(&reader->launch_of_call, (uint64_t)call));
    }
    TL_EACH_ROW(rows, &reader->database, "rocpd_copyapi", copies) {
        launch *call = launch_in(reader, &reader->launch_of_call, &rows);
        if (call)
            call->bytes = tl_row_integer(&rows, 1);
    }
    TL_EACH_ROW(rows, &reader->database, "rocpd_kernelapi", kernels) {
        launch *call = launch_in(reader, &reader->launch_of_call, &rows);
        for (int axis = 0; call && axis < AXES; axis++) {
            call->grid[axis] = tl_row_integer(&rows, 1 + axis);
            call->block[axis] = tl_row_integer(&rows, 1 + AXES + axis);
        }
    }
}

/* rocmProfileData's tools move the fields of emit_nvtx ranges to a table of their own. */
static void read_details(rpd_reader *reader) {
    static const tl_database_column columns[] = {{"api_ptr_id"}, {"seq"}, {"sizes"}, {0}};
    TL_EACH_ROW(rows, &reader->database, "ext_autogradapi", columns) {
        tl_map_set(&reader->detail_of_call, (uint64_t)tl_row_integer(&rows, 0),
                   (uint32_t)reader->details.count);
        TL_PUSH(reader->details,
                (tl_emitted_range){.sequence = tl_arena_copy(&reader->arena, tl_row_text(&rows, 1)),
                                   .sizes = tl_arena_copy(&reader->arena, tl_row_text(&rows, 2))});
    }
}

static void complete_range(rpd_reader *reader, int64_t id, tl_record *record) {
    uint32_t place = tl_map_get(&reader->detail_of_call, (uint64_t)id);
    tl_emitted_range detail =
        place == TL_NONE ? (tl_emitted_range){0} : reader->details.items[place];
    bool has_fields = tl_read_emitted_range(record->name).name.size < record->name.size;
    bool is_op = !has_fields && (detail.sequence.size || tl_is_op_name(record->name));
    record->kind = is_op ? TL_KIND_OP : TL_KIND_RANGE;
    reader->tags.size = 0;
    if (is_op) {
        tl_put_emitted_sequence(&reader->tags, detail.sequence);
        tl_put_emitted_dims(&reader->tags, detail.sizes);
    }
    record->tags = tl_buffer_text(&reader->tags);
}

static void read_calls(rpd_reader *reader) {
    enum { ID, NAME, ARGUMENTS };
    static const tl_database_column columns[] = {
        {"id", TL_RECORD_CORRELATION, true},
        {"apiName_id", TL_UNMAPPED, true},
        {"args_id", TL_UNMAPPED},
        {"pid", TL_RECORD_PROCESS},
        {"tid", TL_RECORD_THREAD},
        {"start", TL_RECORD_START_NS, true},
        {"end", TL_RECORD_END_NS, true},
        {0},
    };
    /* From schema 3 on, arguments have a table of their own. */
    const string_table *arguments =
        reader->arguments.texts.count ? &reader->arguments : &reader->strings;
    TL_EACH_ROW(rows, &reader->database, "rocpd_api", columns) {
        tl_record record;
        tl_row_fill(&rows, TL_KIND_API, &record);
        record.values[TL_RECORD_ORIGIN] = 0; /* ids are unique in the whole file */
        record.name = string_in(&reader->strings, &rows, NAME);
        launch *call = launch_in(reader, &reader->launch_of_call, &rows);
        if (tl_fits_any(record.name, own_calls, tl_text_ends))
            continue;
        if (call) {
            call->process = record.values[TL_RECORD_PROCESS];
            call->thread = record.values[TL_RECORD_THREAD];
            call->counts_work_items = tl_text_has(record.name, "ExtModuleLaunch") ||
                                      tl_text_has(record.name, "HccModuleLaunch");
        } else if (!tl_fits_any(record.name, runtimes, tl_text_starts) ||
                   tl_is_op_name(record.name)) {
            if (tl_text_is(record.name, "UserMarker"))
                record.name = string_in(arguments, &rows, ARGUMENTS);
            complete_range(reader, tl_row_integer(&rows, ID), &record);
        }
        tl_recorder_put(&reader->recorder, &record, reader->database.error);
    }
}

static tl_kind kind_of_type(tl_text type) {
    for (size_t i = 0; i < TL_COUNT_OF(event_types); i++)
        if (tl_text_starts(type, event_types[i].type))
            return event_types[i].kind;
    return TL_KIND_KERNEL;
}

static void take_from_launch(tl_record *record, const launch *call) {
    int64_t *values = record->values;
    values[TL_RECORD_CORRELATION] = call->id;
    values[TL_RECORD_PROCESS] = call->process;
    values[TL_RECORD_THREAD] = call->thread;
    values[TL_RECORD_BYTES] = call->bytes;
    memcpy(values + (call->counts_work_items ? TL_RECORD_WORK_X : TL_RECORD_GRID_X), call->grid,
           sizeof call->grid);
    memcpy(values + TL_RECORD_BLOCK_X, call->block, sizeof call->block);
}

static void read_gpu_events(rpd_reader *reader) {
    enum { ID, DESCRIPTION, TYPE };
    static const tl_database_column columns[] = {
        {"id", TL_UNMAPPED, true},       {"description_id", TL_UNMAPPED},
        {"opType_id", TL_UNMAPPED},      {"gpuId", TL_RECORD_DEVICE},
        {"queueId", TL_RECORD_QUEUE},    {"start", TL_RECORD_START_NS, true},
        {"end", TL_RECORD_END_NS, true}, {0},
    };
    TL_EACH_ROW(rows, &reader->database, "rocpd_op", columns) {
        tl_text type = string_in(&reader->strings, &rows, TYPE);
        tl_text description = string_in(&reader->strings, &rows, DESCRIPTION);
        tl_record record;
        tl_row_fill(&rows, kind_of_type(type), &record);
        record.values[TL_RECORD_ORIGIN] = 0;
        record.name = record.kind == TL_KIND_KERNEL && description.size ? description : type;
        const launch *call = launch_in(reader, &reader->launch_of_event, &rows);
        if (call)
            take_from_launch(&record, call);
        tl_recorder_put(&reader->recorder, &record, reader->database.error);
    }
}

static void free_strings(string_table *table) {
    tl_map_free(&table->place_of_id);
    TL_RELEASE(table->texts);
}

static bool read_source(tl_source *source, tl_error *error) {
    rpd_reader reader = {0};
    if (tl_database_open(&reader.database, source, error)) {
        tl_recorder_open(&reader.recorder, source);
        read_strings(&reader, "rocpd_string", &reader.strings);
        read_strings(&reader, "rocpd_ustring", &reader.arguments);
        read_launches(&reader);
        read_details(&reader);
        read_calls(&reader);
        read_gpu_events(&reader);
        tl_recorder_close(&reader.recorder);
    }
    tl_database_close(&reader.database);
    free_strings(&reader.strings);
    free_strings(&reader.arguments);
    TL_RELEASE(reader.launches);
    TL_RELEASE(reader.details);
    tl_map_free(&reader.launch_of_call);
    tl_map_free(&reader.launch_of_event);
    tl_map_free(&reader.detail_of_call);
    tl_buffer_free(&reader.tags);
    tl_arena_free(&reader.arena);
    return !error->failed;
}

static tl_claim claim(tl_source *source, tl_text head) {
    return tl_source_has_table(source, head, "rocpd_api_ops") ? TL_CLAIM_SURE : TL_CLAIM_NONE;
}

const tl_format tl_format_rpd = {"rpd", claim, read_source};
