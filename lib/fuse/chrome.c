#include "fuse/chrome.h"

#include "base/guard.h"
#include "formats/kineto/saved.h"
#include "formats/vendor.h"
#include "stream/escape.h"
#include "table/cell.h"
#include "json/quote.h"
#include "json/repair.h"

static const char *const categories[TL_KIND_COUNT] = {
    [TL_KIND_OP] = "cpu_op",
    [TL_KIND_FRAME] = "python_function",
    [TL_KIND_API] = "cuda_runtime",
    [TL_KIND_KERNEL] = "kernel",
    [TL_KIND_MEMCPY] = "gpu_memcpy",
    [TL_KIND_MEMSET] = "gpu_memset",
    [TL_KIND_RANGE] = "user_annotation",
    [TL_KIND_GPU_RANGE] = "gpu_user_annotation",
    [TL_KIND_SYNC] = "cuda_sync",
    [TL_KIND_MEMORY] = "cpu_instant_event",
    [TL_KIND_OTHER] = "",
};

/* The key in JSON of a tag that has a name of tl's own; NULL leaves the tag out. A table of these
 * ends with a row of zeros. */
typedef struct {
    const char *tag, *key;
} renaming;

static const renaming arg_keys[] = {
    {"corr", "correlation"},
    {"ext", "External id"},
    {"seq", "Sequence number"},
    {"dims", "Input Dims"},
    {"types", "Input type"},
    {"strides", "Input Strides"},
    {"values", "Concrete Inputs"},
    {"cat"},
    {"ph"},
    {"raw"},
    {"place"},
    {"last"},
    {"fwd"},
    {"step"},
    {"op"},
    {"gpu"},
    {"recompute"},
    {"bleeds"},
    {0},
};

static const renaming top_level_keys[] = {
    {"base_time", "baseTimeNanoseconds"},
    {"file"},
    {"format"},
    {"left_out"},
    {"next_uid"},
    {"world_size"},
    {"stated_rank"},
    {"host_id"},
    {"steps"},
    {"count_unlinked"},
    {"writtenBy"},
    {"traceEvents"},
    {0},
};

static const renaming no_renamings[] = {{0}};

static const struct {
    tl_fact_kind kind;
    const char *tag, *name, *arg;
} namings[TL_NAMING_COUNT] = {
    [TL_NAMING_PROCESS] = {TL_FACT_PROCESS, "name", "process_name", "name"},
    [TL_NAMING_PROCESS_LABEL] = {TL_FACT_PROCESS, "label", "process_labels", "labels"},
    [TL_NAMING_THREAD] = {TL_FACT_THREAD, "name", "thread_name", "name"},
};

void tl_chrome_free(tl_chrome_writer *writer) {
    tl_buffer_free(&writer->element);
    tl_buffer_free(&writer->scratch);
    tl_buffer_free(&writer->warnings);
    tl_buffer_free(&writer->metas);
    tl_buffer_free(&writer->devices);
}

static bool is_integer(tl_text text) {
    return tl_cell_parse(text).kind == TL_CELL_INTEGER;
}

/* Users write tags too, so what is not sound JSON becomes a string. */
static void put_tag_value(tl_chrome_writer *writer, tl_buffer *json, tl_text value) {
    tl_repair repair = {value, .is_all = true};
    if (is_integer(value))
        tl_put(json, value);
    else if (value.size && tl_json_repair(&repair, &writer->scratch) == TL_JSON_READ &&
             repair.size == value.size && !repair.repaired)
        tl_put(json, tl_buffer_text(&writer->scratch));
    else
        tl_put_json_string(json, value);
}

static void put_comma(tl_buffer *json) {
    if (!strchr("{[", json->data[json->size - 1]))
        tl_put_char(json, ',');
}

/* Appends tags as members of an object that is open. */
static void put_members(tl_chrome_writer *writer, tl_buffer *json, tl_text tags,
                        const renaming *renamings) {
    for (tl_tag tag; tl_tags_next(&tags, &tag);) {
        const renaming *row = renamings;
        while (row->tag && !tl_text_is(tag.key, row->tag))
            row++;
        if (row->tag && !row->key)
            continue;
        tl_text key = row->tag ? tl_text_of(row->key) : tl_unescape(tag.key, &writer->scratch);
        put_comma(json);
        tl_put_json_string(json,
                           tl_text_after(key, tl_text_starts(key, "arg.") ? strlen("arg.") : 0));
        tl_put_char(json, ':');
        put_tag_value(writer, json, tag.value);
    }
}

static void put_top_level(tl_chrome_writer *writer, tl_buffer *json, const tl_facts *facts) {
    TL_EACH(fact, *facts)
        if (fact->kind == TL_FACT_META)
            put_members(writer, json, fact->tags, top_level_keys);
    size_t device_count = 0;
    TL_EACH(fact, *facts) {
        if (fact->kind != TL_FACT_DEVICE)
            continue;
        put_comma(json);
        tl_put_string(json, device_count++ ? "{" : "\"deviceProperties\":[{");
        put_members(writer, json, fact->tags, no_renamings);
        tl_put_char(json, '}');
    }
    if (device_count)
        tl_put_char(json, ']');
}

void tl_chrome_begin(tl_chrome_writer *writer, const tl_facts *facts) {
    tl_buffer *json = &writer->output->buffer;
    writer->element_count = 0;
    tl_put_string(json, TL_OWN_TRACE_START);
    if (facts)
        put_top_level(writer, json, facts);
    put_comma(json);
    tl_put_string(json, "\"traceEvents\":[");
}

tl_buffer *tl_chrome_begin_element(tl_chrome_writer *writer) {
    tl_buffer *json = &writer->output->buffer;
    if (writer->element_count++)
        tl_put_char(json, ',');
    tl_put_char(json, '\n');
    return json;
}

bool tl_chrome_add(tl_chrome_writer *writer, tl_text element, tl_error *error) {
    if (!element.data)
        return true;
    tl_put(tl_chrome_begin_element(writer), element);
    return tl_output_drain(writer->output, error);
}

bool tl_is_lasting_warning(const tl_fact *fact) {
    if (fact->kind != TL_FACT_WARNING)
        return false;
    for (tl_fault what = TL_FAULT_NO_GPU; what <= TL_FAULT_GRAPHS; what++)
        if (tl_text_is(tl_tag_find(fact->tags, "code"), tl_fault_warnings[what].code))
            return false;
    return true;
}

static void save_tags(tl_chrome_writer *writer, tl_buffer *list, uint32_t rank, tl_text tags) {
    tl_put_string(list, list->size ? ",{" : "{");
    if (rank != TL_NONE)
        tl_put_format(list, "\"rank\":%u", rank);
    put_members(writer, list, tags, no_renamings);
    tl_put_char(list, '}');
}

void tl_chrome_save_fact(tl_chrome_writer *writer, const tl_fact *fact, uint32_t rank) {
    if (tl_is_lasting_warning(fact))
        save_tags(writer, &writer->warnings, rank, fact->tags);
    if (fact->kind == TL_FACT_DEVICE && rank != TL_NONE)
        save_tags(writer, &writer->devices, rank, fact->tags);
    tl_text rest = fact->kind == TL_FACT_META ? fact->tags : TL_ABSENT;
    for (tl_tag tag; tl_tags_next(&rest, &tag);)
        if (tl_text_is(tag.key, "count_unlinked") ||
            (rank != TL_NONE && tl_fits_any(tag.key, TL_SAVED_NUMBERS, tl_text_is)))
            save_tags(writer, &writer->metas, rank, tl_tag_field(tag));
}

static void put_saved(tl_buffer *json, const char *key, tl_buffer *list) {
    if (list->size)
        tl_put_format(json, ",\n\"%s\":[%s]", key, tl_buffer_string(list));
    list->size = 0;
}

void tl_chrome_end(tl_chrome_writer *writer) {
    tl_buffer *json = &writer->output->buffer;
    tl_put_string(json, "\n]");
    put_saved(json, TL_SAVED_DEVICES, &writer->devices);
    put_saved(json, TL_SAVED_META, &writer->metas);
    put_saved(json, TL_SAVED_WARNINGS, &writer->warnings);
    tl_put_string(json, "}\n");
}

static tl_text without_quotes(tl_text value) {
    return value.size >= 2 && value.data[0] == '"' ? (tl_text){value.data + 1, value.size - 2}
                                                   : value;
}

/* tl-parse writes it last, so the other tags need not be looked through. */
static tl_text raw_of(const tl_event *event) {
    const char *tab = event->tags.size ? memrchr(event->tags.data, '\t', event->tags.size) : NULL;
    tl_text last = tab ? tl_text_between(tab + 1, tl_text_end(event->tags)) : event->tags;
    tl_text raw = tl_text_starts(last, "raw=") ? tl_text_after(last, strlen("raw="))
                                               : tl_tag_find(event->tags, "raw");
    return tl_text_starts(raw, "{") && tl_text_ends(raw, "}") ? raw : TL_ABSENT;
}

bool tl_chrome_is_raw(const tl_event *event) {
    return raw_of(event).data != NULL;
}

char tl_chrome_phase(const tl_event *event) {
    tl_text phase =
        event->kind == TL_KIND_OTHER ? without_quotes(tl_tag_find(event->tags, "ph")) : TL_ABSENT;
    return (char)(phase.size == 1 ? phase.data[0] : 'X');
}

tl_text tl_chrome_category(const tl_event *event) {
    tl_text category = without_quotes(tl_tag_find(event->tags, "cat"));
    return category.data ? category : tl_text_of(categories[event->kind]);
}

static void put_id(tl_buffer *json, const char *key, tl_text id) {
    tl_put_string(json, key);
    if (is_integer(id))
        tl_put(json, id);
    else
        tl_put_json_string(json, id);
}

static void put_place(tl_buffer *json, const tl_event *event) {
    put_id(json, ",\"pid\":", event->pid);
    put_id(json, ",\"tid\":", event->tid);
    tl_put_string(json, ",\"ts\":");
    tl_put_time(json, event->start_ns);
}

static tl_buffer *begin_element(tl_chrome_writer *writer, const char *opening) {
    writer->element.size = 0;
    tl_put_string(&writer->element, opening);
    return &writer->element;
}

static tl_text rebuild(tl_chrome_writer *writer, const tl_event *event) {
    bool is_instant = event->kind == TL_KIND_MEMORY;
    tl_buffer *json = begin_element(writer, is_instant ? "{\"ph\":\"i\",\"s\":\"t\",\"cat\":"
                                                       : "{\"ph\":\"X\",\"cat\":");
    /* Other formats have categories of their own, which a Kineto reader would not know. */
    tl_text category = tl_chrome_category(event);
    bool keeps = event->kind == TL_KIND_OTHER || tl_is_driver_category(category);
    tl_put_json_string(json, keeps ? category : tl_text_of(categories[event->kind]));
    tl_put_string(json, ",\"name\":");
    tl_put_json_string(json, event->name);
    put_place(json, event);
    if (!is_instant) {
        tl_put_string(json, ",\"dur\":");
        tl_put_time(json, event->dur_ns);
    }
    tl_put_string(json, ",\"args\":{");
    put_members(writer, json, event->tags, arg_keys);
    tl_put_string(json, "}}");
    return tl_buffer_text(json);
}

/* The phase nearly always comes first, which spares a search of the whole element. */
static bool is_beginning(tl_text raw) {
    return !tl_text_starts(raw, "{\"ph\":\"X\"") && tl_text_has(raw, "\"ph\":\"B\"");
}

tl_text tl_chrome_element(tl_chrome_writer *writer, const tl_event *event) {
    char phase = tl_chrome_phase(event);
    tl_text raw = raw_of(event);
    if (phase == 'E')
        return TL_ABSENT;
    if (raw.data && !(phase == 'X' && is_beginning(raw)))
        return raw;
    return event->start_ns == TL_MISSING || phase != 'X' ? TL_ABSENT : rebuild(writer, event);
}

tl_text tl_chrome_flow(tl_chrome_writer *writer, const tl_event *event) {
    bool is_start = event->kind == TL_KIND_API;
    if (!(is_start || tl_kind_is_gpu(event->kind)) || event->start_ns == TL_MISSING)
        return TL_ABSENT;
    int64_t id = tl_tag_integer(event->tags, "corr", TL_MISSING);
    if (id == TL_MISSING)
        return TL_ABSENT;
    tl_buffer *json =
        begin_element(writer, is_start ? "{\"ph\":\"s\",\"id\":" : "{\"ph\":\"f\",\"id\":");
    tl_put_integer(json, id);
    put_place(json, event);
    tl_put_string(json, ",\"cat\":\"ac2g\",\"name\":\"ac2g\"");
    tl_put_string(json, is_start ? "}" : ",\"bp\":\"e\"}");
    return tl_buffer_text(json);
}

tl_text tl_chrome_metadata(tl_chrome_writer *writer, const tl_fact *fact, tl_chrome_naming naming) {
    tl_text value = tl_tag_find(fact->tags, namings[naming].tag);
    tl_text pid = tl_tag_find(fact->tags, "pid");
    tl_text tid = tl_tag_find(fact->tags, "tid");
    if (fact->kind != namings[naming].kind || !value.data || !pid.data)
        return TL_ABSENT;
    tl_buffer *json = begin_element(writer, "{\"ph\":\"M\"");
    tl_put_format(json, ",\"name\":\"%s\",\"pid\":", namings[naming].name);
    put_tag_value(writer, json, pid);
    tl_put_string(json, ",\"tid\":");
    put_tag_value(writer, json, tid.data ? tid : TL_TEXT("0"));
    tl_put_format(json, ",\"args\":{\"%s\":", namings[naming].arg);
    put_tag_value(writer, json, value);
    tl_put_string(json, "}}");
    return tl_buffer_text(json);
}

bool tl_chrome_add_names(tl_chrome_writer *writer, const tl_facts *facts, tl_error *error) {
    TL_EACH(fact, *facts)
        for (tl_chrome_naming naming = 0; naming < TL_NAMING_COUNT; naming++)
            if (!tl_chrome_add(writer, tl_chrome_metadata(writer, fact, naming), error))
                return false;
    return true;
}
