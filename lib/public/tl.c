#include "tl.h"

#include "base/output.h"
#include "public/input.h"
#include "stream/filter.h"
#include "json/value.h"

struct tl_filter {
    tl_error error;
    tl_words files;
    tl_filter_settings settings;
    unsigned wants;
    size_t next_file;
    tl_filter_input input;
    tl_output output;
    tl_line line;
    tl_item item;
    bool pending;       /* the current event is yet to be written */
    tl_buffer text;     /* its line, with the tags that were added */
    size_t fields_size; /* of that line before its tags */
    tl_json_document document;
    tl_arena strings;
};

tl_filter *tl_filter_open(char **argv, const char *summary, unsigned wants) {
    tl_filter *filter = TL_NEW(tl_filter, 1);
    const tl_command command = {"[OPTION]... [FILE]...", summary,
                                "  tl-tree trace.json.gz | FILTER | tl-perf"};
    const tl_option_group groups[] = {{NULL, tl_filter_options, &filter->settings}, {0}};
    filter->wants = wants;
    if (tl_options_parse(&command, groups, argv, &filter->files, &filter->error))
        tl_output_open(&filter->output, filter->settings.output, &filter->error);
    return filter;
}

static const char *string_of(tl_filter *filter, tl_text text) {
    return tl_arena_copy(&filter->strings, text).data;
}

static void take_event(tl_filter *filter) {
    const tl_event *event = &filter->line.event;
    tl_text rest = filter->line.text;
    tl_text kind = TL_ABSENT;
    tl_text_split(&rest, '\t', &kind);
    filter->item = (tl_item){
        .kind = string_of(filter, kind),
        .rank = event->rank,
        .uid = event->uid < TL_ROOT ? (int64_t)event->uid : -1,
        .parent = event->parent < TL_ROOT ? (int64_t)event->parent : -1,
        .pid = string_of(filter, event->pid),
        .tid = string_of(filter, event->tid),
        .start_ns = event->start_ns,
        .dur_ns = event->dur_ns,
        .name = string_of(filter, event->name),
    };
    filter->pending = true;
    filter->text.size = 0;
    tl_put(&filter->text, filter->line.text);
    filter->fields_size = filter->text.size - event->tags.size;
}

static bool read_line(tl_filter *filter) {
    tl_filter_input *input = &filter->input;
    while (!input->reader || !tl_reader_next(input->reader, &filter->line, &filter->error)) {
        size_t place = filter->next_file;
        if (!tl_filter_input_close(input, &filter->error) ||
            place == TL_MAX(filter->files.count, 1))
            return false;
        filter->next_file++;
        tl_filter_input_open(input, filter->files.count ? filter->files.items[place] : NULL, place,
                             filter->wants & TL_WANT_TREE ? TL_STAGE_TREE : TL_STAGE_EVENTS,
                             filter->wants & TL_WANT_FRAMES, filter->settings.partial,
                             &filter->error);
    }
    return true;
}

const tl_item *tl_filter_next(tl_filter *filter) {
    tl_buffer *buffer = &filter->output.buffer;
    if (filter->pending) {
        tl_put(buffer, tl_buffer_text(&filter->text));
        tl_put_char(buffer, '\n');
    }
    filter->pending = false;
    tl_arena_free(&filter->strings);
    while (read_line(filter) && tl_output_drain(&filter->output, &filter->error)) {
        if (filter->line.kind == TL_LINE_EVENT) {
            take_event(filter);
            return &filter->item;
        }
        tl_put_line(buffer, &filter->line);
    }
    return NULL;
}

static tl_text tags_of(const tl_filter *filter) {
    return tl_text_after(tl_buffer_text(&filter->text), filter->fields_size);
}

const char *tl_filter_tag(tl_filter *filter, const char *key) {
    return string_of(filter, tl_tag_text(tags_of(filter), key, &filter->strings));
}

int tl_filter_shape(tl_filter *filter, size_t argument, int64_t *sizes, size_t room) {
    tl_json shape = tl_json_item(
        tl_json_parse(&filter->document, tl_tag_find(tags_of(filter), "dims")), argument);
    if (tl_json_type_of(shape) != TL_JSON_ARRAY)
        return -1;
    int count = 0;
    TL_JSON_EACH(dimension, shape) {
        int64_t size = tl_json_integer(dimension, TL_MISSING);
        if (size == TL_MISSING)
            return -1;
        if ((size_t)count < room)
            sizes[count] = size;
        count++;
    }
    return count;
}

static bool is_key(tl_filter *filter, const char *key) {
    return (*key && !strpbrk(key, "=\t\r\n")) ||
           tl_fail(&filter->error, "'%s' is no key for a tag; leave out =, tabs and newlines", key);
}

void tl_filter_set_text(tl_filter *filter, const char *key, const char *text) {
    if (is_key(filter, key))
        tl_put_tag_text(&filter->text, key, tl_text_of(text));
}

void tl_filter_set_number(tl_filter *filter, const char *key, double number) {
    if (is_key(filter, key))
        tl_put_tag_double(&filter->text, key, number);
}

void tl_filter_drop(tl_filter *filter) {
    filter->pending = false;
}

void tl_filter_fail(tl_filter *filter, const char *message) {
    if (filter->line.file)
        tl_line_fail(&filter->line, message, &filter->error);
    else
        tl_fail(&filter->error, "%s", message);
}

int tl_filter_close(tl_filter *filter) {
    while (tl_filter_next(filter))
        continue;
    tl_filter_input_close(&filter->input, &filter->error);
    tl_output_close(&filter->output, &filter->error);
    int status = tl_exit_status(&filter->error);
    TL_RELEASE(filter->files);
    tl_buffer_free(&filter->text);
    tl_json_free(&filter->document);
    tl_free(filter);
    return status;
}
