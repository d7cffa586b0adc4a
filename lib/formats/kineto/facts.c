#include "formats/kineto/kineto.h"

#include "formats/kineto/saved.h"
#include "formats/metadata.h"
#include "table/cell.h"

/* The metadata events that name something: which arg holds the name, and the tag it becomes. */
static const struct {
    const char *event, *arg, *tag;
    tl_fact_kind kind;
} namings[] = {
    {"process_name", "name", "name", TL_FACT_PROCESS},
    {"process_labels", "labels", "label", TL_FACT_PROCESS},
    {"thread_name", "name", "name", TL_FACT_THREAD},
};

/* The keys that #meta lines use themselves. */
static const char *const meta_keys[] = {"file",           "format",      "left_out", "next_uid",
                                        "base_time",      "world_size",  "steps",    "start",
                                        "count_unlinked", "stated_rank", "host_id"};

static void put_id(tl_buffer *buffer, const char *key, tl_text id) {
    if (tl_cell_parse(id).kind == TL_CELL_INTEGER)
        tl_put_tag(buffer, key, id);
    else
        tl_put_tag_text(buffer, key, id);
}

void tl_kineto_put_metadata(tl_kineto *reader, const tl_event *event) {
    tl_buffer *buffer = &reader->source->feed.text.buffer;
    for (size_t i = 0; i < TL_COUNT_OF(namings); i++) {
        tl_text value = tl_kineto_arg_value(reader, namings[i].arg);
        if (!value.data || !tl_text_is(event->name, namings[i].event))
            continue;
        tl_put_fact(buffer, namings[i].kind, event->rank);
        put_id(buffer, "pid", event->pid);
        if (namings[i].kind == TL_FACT_THREAD)
            put_id(buffer, "tid", event->tid);
        tl_put_tag(buffer, namings[i].tag, value);
        tl_put_char(buffer, '\n');
    }
}

/* A line for each object of an array, with its members as tags. */
static void put_each(tl_source *source, tl_fact_kind kind, tl_json array) {
    TL_JSON_EACH(object, array) {
        if (tl_json_type_of(object) != TL_JSON_OBJECT)
            continue;
        tl_buffer *buffer = tl_source_begin_fact(source, kind);
        TL_JSON_EACH(member, object) {
            tl_put_foreign_key(buffer, tl_json_key(member));
            tl_put(buffer, tl_json_raw(member));
        }
        tl_put_char(buffer, '\n');
    }
}

static void put_meta_key(tl_buffer *buffer, tl_text key) {
    for (size_t i = 0; i < TL_COUNT_OF(meta_keys); i++) {
        if (tl_text_is(key, meta_keys[i])) {
            tl_put_format(buffer, "\targ.%s=", meta_keys[i]);
            return;
        }
    }
    tl_put_foreign_key(buffer, tl_text_is(key, "baseTimeNanoseconds") ? TL_TEXT("base_time") : key);
}

static void put_member(tl_source *source, tl_text key, tl_text value) {
    tl_json_document document = {0};
    if (tl_text_is(key, "deviceProperties")) {
        put_each(source, TL_FACT_DEVICE, tl_json_parse(&document, value));
    } else {
        tl_json info =
            tl_text_is(key, "distributedInfo") ? tl_json_parse(&document, value) : (tl_json){0};
        int64_t world_size = tl_json_integer(tl_json_member(info, "world_size"), -1);
        tl_buffer *buffer = tl_source_begin_fact(source, TL_FACT_META);
        if (world_size >= 0)
            tl_put_tag_integer(buffer, "world_size", world_size);
        put_meta_key(buffer, key);
        tl_put(buffer, value);
        tl_put_char(buffer, '\n');
        put_each(source, TL_FACT_GROUP, tl_json_member(info, "pg_config"));
    }
    tl_json_free(&document);
}

void tl_kineto_put_member(tl_kineto *reader, tl_text key, tl_text value) {
    if (tl_kineto_restore_facts(reader->source, key, value))
        return;
    /* Ranks need only know whether they share a machine, whose name may be private. */
    if (tl_text_is(key, "host_name")) {
        tl_put_tag_integer(tl_source_begin_fact(reader->source, TL_FACT_META), "host_id",
                           (uint32_t)tl_text_hash(value));
        tl_put_char(&reader->source->feed.text.buffer, '\n');
    }
    reader->scratch.size = 0;
    if (reader->source->settings->all_metadata)
        put_member(reader->source, key, value);
    else if (tl_put_harmless_member(&reader->scratch, key, value))
        put_member(reader->source, key, tl_buffer_text(&reader->scratch));
}

bool tl_kineto_screen_metadata(tl_kineto *reader) {
    if (reader->source->settings->all_metadata)
        return true;
    reader->screened.size = 0;
    if (!tl_put_harmless_event(&reader->screened, reader->element.text))
        return false;
    tl_json_document tokens = {0};
    tl_json_split(&reader->element, tl_buffer_text(&reader->screened), &tokens);
    tl_json_free(&tokens);
    return true;
}
