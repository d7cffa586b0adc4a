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

static const tl_json_dialect record_dialect = {"", "", NULL, ROOT_KEY, "start_timestamp"};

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
} json_reader;

static bool going(const json_reader *reader) {
    return reader->result == TL_JSON_READ && !reader->cursor.truncated && !reader->error->failed;
}

static bool next_member(json_reader *reader, tl_text *key) {
    if (!going(reader) || !tl_json_more(&reader->cursor))
        return false;
    reader->result = tl_json_read_key(&reader->cursor, key);
    return going(reader);
}

/* Passes over arrays an item at a time: those of counters and samples can be most of a file. */
static void skip(json_reader *reader) {
    size_t depth = 0;
    do {
        if (tl_json_enter(&reader->cursor, '{'))
            depth++;
        else if (tl_json_enter(&reader->cursor, '['))
            while (going(reader) && tl_json_more(&reader->cursor))
                reader->result = tl_json_skip(&reader->cursor);
        else
            reader->result = tl_json_skip(&reader->cursor);
        for (tl_text key; depth && !next_member(reader, &key);)
            depth--;
    } while (depth);
}

/* Steps into an object or array, or passes over a value of another type. */
static bool enter(json_reader *reader, char bracket) {
    if (tl_json_enter(&reader->cursor, bracket))
        return true;
    skip(reader);
    return false;
}

static void read_value(json_reader *reader, void (*take)(json_reader *)) {
    reader->result = tl_json_read_members(&reader->cursor, &reader->item);
    if (reader->result == TL_JSON_READ)
        take(reader);
}

static void read_items(json_reader *reader, void (*take)(json_reader *)) {
    if (enter(reader, '['))
        while (going(reader) && tl_json_more(&reader->cursor))
            read_value(reader, take);
}

/* For the tables that are too small to need more speed than jsmn has. */
static tl_json tokens_of_item(json_reader *reader) {
    return tl_json_parse(&reader->document, reader->item.text);
}

static void take_metadata(json_reader *reader) {
    tl_json metadata = tokens_of_item(reader);
    reader->tables.process = tl_json_integer(tl_json_member(metadata, "pid"), TL_MISSING);
    if (reader->process_place)
        return;
    static const char *const keys[] = {"pid", "init_time", "fini_time"};
    for (size_t i = 0; i < TL_COUNT_OF(keys); i++)
        tl_recorder_put_meta(&reader->recorder, keys[i],
                             tl_json_integer(tl_json_member(metadata, keys[i]), TL_MISSING));
    tl_json program = tl_json_first(tl_json_member(metadata, "command"));
    tl_recorder_put_name(&reader->recorder, reader->tables.process, TL_MISSING,
                         tl_json_text(program, &reader->tables.arena));
}

static void take_agent(json_reader *reader) {
    tl_device device;
    if (tl_rocprof_add_agent(&reader->tables, tokens_of_item(reader), &device))
        tl_recorder_put_device(&reader->recorder, &device);
}

static void take_symbol(json_reader *reader) {
    tl_rocprof_add_symbol(&reader->tables, &reader->item);
}

static void take_domain(json_reader *reader) {
    tl_rocprof_add_domain(&reader->tables, tokens_of_item(reader));
}

static void take_marker(json_reader *reader) {
    tl_rocprof_add_marker(&reader->tables, tokens_of_item(reader));
}

static void put_record(json_reader *reader, const record_array *array) {
    tl_record record;
    tl_rocprof_read_record(&reader->tables, array->name, array->kind, &reader->item, &record);
    record.values[TL_RECORD_ORIGIN] = reader->process_place;
    tl_recorder_put(&reader->recorder, &record, reader->error);
}

static void take_record(json_reader *reader) {
    if (reader->seen == SEEN_ALL)
        put_record(reader, reader->array);
    else
        TL_PUSH(reader->waiting,
                (waiting_record){reader->array,
                                 tl_arena_copy(&reader->tables.arena, reader->item.text)});
}

static void read_metadata(json_reader *reader) {
    read_value(reader, take_metadata);
}

static void read_agents(json_reader *reader) {
    read_items(reader, take_agent);
}

static void read_symbols(json_reader *reader) {
    read_items(reader, take_symbol);
}

static void read_strings(json_reader *reader) {
    if (!enter(reader, '{'))
        return;
    for (tl_text key; next_member(reader, &key);) {
        if (tl_text_is(key, "buffer_records"))
            read_items(reader, take_domain);
        else if (tl_text_is(key, "marker_api"))
            read_items(reader, take_marker);
        else
            skip(reader);
    }
}

static void note_garbled(json_reader *reader) {
    tl_note_fault(&reader->recorder.source->faults, TL_FAULT_GARBLED, 1, 0,
                  "first: a record at byte %llu",
                  (unsigned long long)tl_input_offset(reader->cursor.input));
}

/* Goes on after a damaged record, unless the next one begins another array, of unknown kind. */
static void recover(json_reader *reader) {
    tl_json_cursor *cursor = &reader->cursor;
    note_garbled(reader);
    cursor->input->at++;
    if (tl_json_recover_at_item(cursor, TL_LIST(NULL)) && cursor->before_item != '[')
        reader->result = TL_JSON_READ;
}

static void read_record_array(json_reader *reader) {
    tl_json_cursor *cursor = &reader->cursor;
    if (!enter(reader, '['))
        return;
    cursor->dialect = &record_dialect;
    while (going(reader)) {
        if (!tl_json_more(cursor)) {
            if (cursor->truncated || !tl_json_pass_stray_brackets(cursor))
                break;
            note_garbled(reader);
        }
        if (*cursor->input->at == '{')
            read_value(reader, take_record);
        else
            reader->result = TL_JSON_GARBLED;
        if (reader->result == TL_JSON_GARBLED)
            recover(reader);
    }
    cursor->dialect = NULL;
}

static void read_records(json_reader *reader) {
    if (!enter(reader, '{'))
        return;
    for (tl_text key; next_member(reader, &key);) {
        reader->array = NULL;
        for (size_t i = 0; i < TL_COUNT_OF(record_arrays); i++)
            if (tl_text_is(key, record_arrays[i].name))
                reader->array = &record_arrays[i];
        if (reader->array)
            read_record_array(reader);
        else
            skip(reader);
    }
}

static const struct {
    const char *key;
    void (*read)(json_reader *reader);
    unsigned seen;
} process_members[] = {
    {"metadata", read_metadata, SEEN_METADATA}, {"agents", read_agents, SEEN_AGENTS},
    {"strings", read_strings, SEEN_STRINGS},    {"kernel_symbols", read_symbols, SEEN_SYMBOLS},
    {"buffer_records", read_records, 0},
};

static void read_process_member(json_reader *reader, tl_text key) {
    for (size_t i = 0; i < TL_COUNT_OF(process_members); i++) {
        if (tl_text_is(key, process_members[i].key)) {
            process_members[i].read(reader);
            reader->seen |= process_members[i].seen;
            return;
        }
    }
    skip(reader);
}

static void read_process(json_reader *reader) {
    if (!enter(reader, '{'))
        return;
    reader->tables.process = TL_MISSING;
    reader->seen = 0;
    for (tl_text key; next_member(reader, &key);)
        read_process_member(reader, key);
    for (size_t i = 0; i < reader->waiting.count && !reader->error->failed; i++) {
        tl_json_split(&reader->item, reader->waiting.items[i].text, &reader->document);
        put_record(reader, reader->waiting.items[i].array);
    }
    TL_RELEASE(reader->waiting);
    tl_rocprof_tables_free(&reader->tables);
    reader->process_place++;
}

static void read_document(json_reader *reader) {
    if (!enter(reader, '{'))
        return;
    for (tl_text key; next_member(reader, &key);) {
        if (!tl_text_is(key, ROOT_KEY))
            skip(reader);
        else if (enter(reader, '['))
            while (going(reader) && tl_json_more(&reader->cursor))
                read_process(reader);
    }
}

static bool read_source(tl_source *source, tl_error *error) {
    json_reader reader = {.cursor = {.input = source->input},
                          .item.inner_key = TL_TEXT("dispatch_info"),
                          .error = error};
    tl_recorder_open(&reader.recorder, source);
    read_document(&reader);
    if (going(&reader) && tl_json_peek(&reader.cursor) >= 0)
        reader.result = TL_JSON_GARBLED;
    if (!error->failed)
        tl_recorder_end_json(&reader.recorder, &reader.cursor, reader.result, error);
    tl_json_object_free(&reader.item);
    tl_json_free(&reader.document);
    tl_json_cursor_free(&reader.cursor);
    tl_recorder_close(&reader.recorder);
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
