/* The JSON that rocprofv3 writes: {"rocprofiler-sdk-tool": [PROCESS...]}. Each item of an array
 * is read on its own, so memory holds the lookup tables and nothing else. */
#include "formats/rocprof_json/tables.h"
#include "json/cursor.h"

#define ROOT_KEY "rocprofiler-sdk-tool"

typedef struct {
    const char *name;
    tl_kind kind;
} record_array;

static const record_array record_arrays[] = {
    {"kernel_dispatch", TL_KIND_KERNEL},
    {"memory_copy", TL_KIND_MEMCPY},
    {"hip_api", TL_KIND_API},
    {"hsa_api", TL_KIND_API},
    {"rccl_api", TL_KIND_API},
    {"rocdecode_api", TL_KIND_API},
    {"rocjpeg_api", TL_KIND_API},
    {"marker_api", TL_KIND_RANGE},
};

typedef struct {
    const record_array *array;
    tl_text text;
} waiting_record;

enum { SEEN_METADATA = 1, SEEN_AGENTS = 2, SEEN_STRINGS = 4, SEEN_SYMBOLS = 8, SEEN_ALL = 15 };

typedef struct {
    tl_recorder recorder;
    tl_json_cursor cursor;
    tl_json_object item; /* the value that was read last */
    tl_json_document document;
    tl_json_result result; /* of the last use of the cursor */
    tl_error *error;

    int64_t process_place;
    tl_rocprof_tables tables;
    unsigned seen;
    const record_array *array;
    /* rocprofv3 writes the tables first. Records wait here if another tool has sorted the keys. */
    TL_VECTOR(waiting_record) waiting;
} reader;

static bool going(const reader *r) {
    return r->result == TL_JSON_READ && !r->cursor.truncated && !r->error->failed;
}

static bool next_member(reader *r, tl_text *key) {
    if (!going(r) || !tl_json_more(&r->cursor))
        return false;
    r->result = tl_json_read_key(&r->cursor, key);
    return going(r);
}

/* Passes over arrays an item at a time: those of counters and samples can be most of a file. */
static void skip(reader *r) {
    size_t depth = 0;
    do {
        if (tl_json_enter(&r->cursor, '{'))
            depth++;
        else if (tl_json_enter(&r->cursor, '['))
            while (going(r) && tl_json_more(&r->cursor))
                r->result = tl_json_skip(&r->cursor);
        else
            r->result = tl_json_skip(&r->cursor);
        for (tl_text key; depth && !next_member(r, &key);)
            depth--;
    } while (depth);
}

/* Steps into an object or array, or passes over a value of another type. */
static bool enter(reader *r, char bracket) {
    if (tl_json_enter(&r->cursor, bracket))
        return true;
    skip(r);
    return false;
}

static void read_value(reader *r, void (*take)(reader *)) {
    r->result = tl_json_read_members(&r->cursor, &r->item);
    if (r->result == TL_JSON_READ)
        take(r);
}

static void read_items(reader *r, void (*take)(reader *)) {
    if (enter(r, '['))
        while (going(r) && tl_json_more(&r->cursor))
            read_value(r, take);
}

/* For the tables that are too small to need more speed than jsmn has. */
static tl_json tokens_of_item(reader *r) {
    return tl_json_parse(&r->document, r->item.text);
}

static void take_metadata(reader *r) {
    tl_json metadata = tokens_of_item(r);
    r->tables.process = tl_json_integer(tl_json_member(metadata, "pid"), TL_MISSING);
    if (r->process_place)
        return;
    static const char *const keys[] = {"pid", "init_time", "fini_time"};
    for (size_t i = 0; i < TL_COUNT_OF(keys); i++)
        tl_recorder_put_meta(&r->recorder, keys[i],
                             tl_json_integer(tl_json_member(metadata, keys[i]), TL_MISSING));
    tl_json program = tl_json_first(tl_json_member(metadata, "command"));
    tl_recorder_put_name(&r->recorder, r->tables.process, TL_MISSING,
                         tl_json_text(program, &r->tables.arena));
}

static void take_agent(reader *r) {
    tl_device device;
    if (tl_rocprof_add_agent(&r->tables, tokens_of_item(r), &device))
        tl_recorder_put_device(&r->recorder, &device);
}

static void take_symbol(reader *r) {
    tl_rocprof_add_symbol(&r->tables, &r->item);
}

static void take_domain(reader *r) {
    tl_rocprof_add_domain(&r->tables, tokens_of_item(r));
}

static void take_marker(reader *r) {
    tl_rocprof_add_marker(&r->tables, tokens_of_item(r));
}

static void put_record(reader *r, const record_array *array) {
    tl_record record;
    tl_rocprof_read_record(&r->tables, array->name, array->kind, &r->item, &record);
    record.values[TL_RECORD_ORIGIN] = r->process_place;
    tl_recorder_put(&r->recorder, &record, r->error);
}

static void take_record(reader *r) {
    if (r->seen == SEEN_ALL)
        put_record(r, r->array);
    else
        TL_PUSH(r->waiting,
                (waiting_record){r->array, tl_arena_copy(&r->tables.arena, r->item.text)});
}

static void read_metadata(reader *r) {
    read_value(r, take_metadata);
}

static void read_agents(reader *r) {
    read_items(r, take_agent);
}

static void read_symbols(reader *r) {
    read_items(r, take_symbol);
}

static void read_strings(reader *r) {
    if (!enter(r, '{'))
        return;
    for (tl_text key; next_member(r, &key);) {
        if (tl_text_is(key, "buffer_records"))
            read_items(r, take_domain);
        else if (tl_text_is(key, "marker_api"))
            read_items(r, take_marker);
        else
            skip(r);
    }
}

static void read_records(reader *r) {
    if (!enter(r, '{'))
        return;
    for (tl_text key; next_member(r, &key);) {
        r->array = NULL;
        for (size_t i = 0; i < TL_COUNT_OF(record_arrays); i++)
            if (tl_text_is(key, record_arrays[i].name))
                r->array = &record_arrays[i];
        if (r->array)
            read_items(r, take_record);
        else
            skip(r);
    }
}

static const struct {
    const char *key;
    void (*read)(reader *r);
    unsigned seen;
} process_members[] = {
    {"metadata", read_metadata, SEEN_METADATA}, {"agents", read_agents, SEEN_AGENTS},
    {"strings", read_strings, SEEN_STRINGS},    {"kernel_symbols", read_symbols, SEEN_SYMBOLS},
    {"buffer_records", read_records, 0},
};

static void read_process_member(reader *r, tl_text key) {
    for (size_t i = 0; i < TL_COUNT_OF(process_members); i++) {
        if (tl_text_is(key, process_members[i].key)) {
            process_members[i].read(r);
            r->seen |= process_members[i].seen;
            return;
        }
    }
    skip(r);
}

static void read_process(reader *r) {
    if (!enter(r, '{'))
        return;
    r->tables.process = TL_MISSING;
    r->seen = 0;
    for (tl_text key; next_member(r, &key);)
        read_process_member(r, key);
    for (size_t i = 0; i < r->waiting.count && !r->error->failed; i++) {
        tl_json_split(&r->item, r->waiting.items[i].text, &r->document);
        put_record(r, r->waiting.items[i].array);
    }
    TL_RELEASE(r->waiting);
    tl_rocprof_tables_free(&r->tables);
    r->process_place++;
}

static void read_document(reader *r) {
    if (!enter(r, '{'))
        return;
    for (tl_text key; next_member(r, &key);) {
        if (!tl_text_is(key, ROOT_KEY))
            skip(r);
        else if (enter(r, '['))
            while (going(r) && tl_json_more(&r->cursor))
                read_process(r);
    }
}

static bool read_source(tl_source *source, tl_error *error) {
    reader r = {.cursor = {.input = source->input},
                .item.inner_key = TL_TEXT("dispatch_info"),
                .error = error};
    tl_recorder_open(&r.recorder, source);
    read_document(&r);
    if (!error->failed)
        tl_recorder_end_json(&r.recorder, &r.cursor, r.result, error);
    tl_json_object_free(&r.item);
    tl_json_free(&r.document);
    tl_json_cursor_free(&r.cursor);
    tl_recorder_close(&r.recorder);
    return !error->failed;
}

static tl_claim claim(tl_source *source, tl_text head) {
    (void)source;
    head = tl_text_trim(head);
    bool ours = tl_text_starts(head, "{") &&
                tl_text_starts(tl_text_trim(tl_text_after(head, 1)), "\"" ROOT_KEY "\"");
    return ours ? TL_CLAIM_SURE : TL_CLAIM_NONE;
}

const tl_format tl_format_rocprof_json = {"rocprof-json", claim, read_source};
