#include "formats/metadata.h"

#include "json/quote.h"
#include "json/value.h"

/* Members that hold a string or a number, or else an object with `members` of its own. An array of
 * either passes where one would. A table of these ends with a row of zeros. */
typedef struct schema {
    const char *const *keys;
    const struct schema *members;
    bool may_be_command;
} schema;

static const schema device[] = {
    {TL_LIST("id", "name", "vendor", "architecture", "handle", "totalGlobalMem", "computeMajor",
             "computeMinor", "numSms", "warpSize", "maxThreadsPerBlock",
             "maxThreadsPerMultiprocessor", "regsPerBlock", "regsPerMultiprocessor",
             "sharedMemPerBlock", "sharedMemPerBlockOptin", "sharedMemPerMultiprocessor",
             "maxSharedMemoryPerMultiProcessor", "maxGridHeight", "maxGridWidth",
             "runtimeMajorVersion", "runtimeMinorVersion", "clock_khz", "memory_bytes_per_second")},
    {0},
};

static const schema process_group[] = {
    {TL_LIST("pg_name", "pg_desc", "pg_id", "uid", "backend_id", "backend_config", "pg_size",
             "ranks")},
    {0},
};

static const schema distributed[] = {
    {TL_LIST("backend", "rank", "world_size", "pg_count", "nccl_version")},
    {TL_LIST("pg_config"), process_group},
    {0},
};

static const schema top_level[] = {
    {TL_LIST("schemaVersion", "displayTimeUnit", "baseTimeNanoseconds", "trace_id", "record_shapes",
             "profile_memory", "with_stack", "with_flops", "with_modules", "cupti_version",
             "cuda_runtime_version", "cuda_driver_version", "roctracer_version",
             "hip_runtime_version", "hip_driver_version")},
    /* tl writes these when it turns another profiler's trace into JSON. */
    {TL_LIST("count_unlinked", "pid", "init_time", "fini_time", "jax_version", "jaxlib_version")},
    {TL_LIST("deviceProperties"), device},
    {TL_LIST("distributedInfo"), distributed},
    {0},
};

static const char *const event_names[] = {"process_name", "process_labels",    "process_sort_index",
                                          "thread_name",  "thread_sort_index", NULL};

static const schema event_args[] = {
    {TL_LIST("name", "labels"), .may_be_command = true},
    {TL_LIST("sort_index", "rank")},
    {0},
};

static const schema event[] = {
    {TL_LIST("ph", "cat", "name", "pid", "tid", "ts")},
    {TL_LIST("args"), event_args},
    {0},
};

tl_text tl_program_name(tl_text command) {
    tl_text program = tl_text_trim(command);
    size_t size = 0;
    while (size < program.size && program.data[size] && !tl_is_blank(program.data[size]))
        size++;
    return tl_base_name(tl_text_first(program, size));
}

static const schema *find_row(const schema *rows, tl_text key) {
    while (rows->keys && !tl_fits_any(key, rows->keys, tl_text_is))
        rows++;
    return rows->keys ? rows : NULL;
}

static bool fits(const schema *row, tl_json value) {
    tl_json_type type = tl_json_type_of(value);
    return row->members ? type == TL_JSON_OBJECT : type != TL_JSON_MISSING && type < TL_JSON_ARRAY;
}

static void put_comma(tl_buffer *json, size_t *count) {
    if ((*count)++)
        tl_put_char(json, ',');
}

/* A process may be named after its command line. "RANK 0 - GPU" and "/device:GPU:0" are not command
 * lines. */
static bool is_command(tl_text name) {
    for (size_t i = 0; i + 2 < name.size; i++)
        if (name.data[i] == ' ' && name.data[i + 1] == '-' && name.data[i + 2] != ' ')
            return true;
    return tl_text_matches(name, "* *=*") || tl_text_has(name, ".py ") ||
           (tl_text_starts(name, "/") && !tl_text_has(name, ":"));
}

static void put_scalar(tl_buffer *json, const schema *row, tl_json value) {
    tl_buffer scratch = {0};
    tl_text text = tl_json_unquote(tl_json_raw(value), &scratch);
    if (row->may_be_command && is_command(text))
        tl_put_json_string(json, tl_program_name(text));
    else
        tl_put(json, tl_json_raw(value));
    tl_buffer_free(&scratch);
}

static void put_value(tl_buffer *json, const schema *row, tl_json value);

/* The tables bound the depth of this recursion, not the input. */
// NOLINTNEXTLINE(misc-no-recursion)
static void put_object(tl_buffer *json, const schema *rows, tl_json object) {
    size_t count = 0;
    tl_put_char(json, '{');
    TL_JSON_EACH(member, object) {
        const schema *row = find_row(rows, tl_json_key(member));
        if (!row || !(fits(row, member) || tl_json_type_of(member) == TL_JSON_ARRAY))
            continue;
        put_comma(json, &count);
        tl_put_format(json, "\"%.*s\":", TL_SPELL(tl_json_key(member)));
        put_value(json, row, member);
    }
    tl_put_char(json, '}');
}

// NOLINTNEXTLINE(misc-no-recursion)
static void put_value(tl_buffer *json, const schema *row, tl_json value) {
    if (tl_json_type_of(value) == TL_JSON_ARRAY) {
        size_t count = 0;
        tl_put_char(json, '[');
        TL_JSON_EACH(item, value) {
            if (fits(row, item)) {
                put_comma(json, &count);
                put_value(json, row, item);
            }
        }
        tl_put_char(json, ']');
    } else if (row->members) {
        put_object(json, row->members, value);
    } else {
        put_scalar(json, row, value);
    }
}

bool tl_put_harmless_member(tl_buffer *json, tl_text key, tl_text value) {
    const schema *row = find_row(top_level, key);
    if (!row)
        return false;
    tl_json_document document = {0};
    tl_json root = tl_json_parse(&document, value);
    bool passes = fits(row, root) || (row->members && tl_json_type_of(root) == TL_JSON_ARRAY);
    if (passes)
        put_value(json, row, root);
    tl_json_free(&document);
    return passes;
}

bool tl_put_harmless_event(tl_buffer *json, tl_text element) {
    tl_json_document document = {0};
    tl_buffer scratch = {0};
    tl_json root = tl_json_parse(&document, element);
    tl_text name = tl_json_unquote(tl_json_raw(tl_json_member(root, "name")), &scratch);
    bool known = tl_fits_any(name, event_names, tl_text_is);
    if (known)
        put_object(json, event, root);
    tl_buffer_free(&scratch);
    tl_json_free(&document);
    return known;
}
