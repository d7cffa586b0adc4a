/* The file as a whole: whether it is Kineto's, and its top-level members. */
#include "formats/kineto/kineto.h"

#include "formats/trace_events.h"

/* Members before the events are held until the rank is known, up to this many bytes. */
enum { MOST_HELD_BYTES = 4 << 20 };

static const char *const hallmarks[] = {"\"schemaVersion\"",   "\"deviceProperties\"", "\"cpu_op\"",
                                        "\"python_function\"", "\"cuda_runtime\"",     NULL};

typedef struct {
    tl_kineto reader;
    tl_json_pairs held;
    tl_arena held_text;
    int64_t stated_rank;
} document;

static tl_claim claim(tl_source *source, tl_text head) {
    (void)source;
    tl_text text = tl_text_trim(head);
    bool endless_blanks = !text.size && head.size == TL_HEAD_BYTES;
    if (!tl_text_starts(text, "{") && !tl_text_starts(text, "[") && !endless_blanks)
        return TL_CLAIM_NONE;
    if (tl_fits_any(text, hallmarks, tl_text_has))
        return TL_CLAIM_SURE;
    return TL_CLAIM_LAST_RESORT;
}

static void begin(void *context) {
    document *file = context;
    tl_source_begin(file->reader.source, file->stated_rank);
    TL_EACH(member, file->held)
        tl_kineto_put_member(&file->reader, member->key, member->value);
    TL_RELEASE(file->held);
    tl_arena_free(&file->held_text);
}

/* The lines have gone out under another rank, which the node table mends. */
static void state_late_rank(const document *file) {
    tl_source *source = file->reader.source;
    if (!source->begun || source->settings->rank >= 0 || file->stated_rank < 0 ||
        file->stated_rank == source->rank || file->reader.fused == TL_FUSED ||
        file->reader.merged.ranks.count)
        return;
    tl_put_tag_integer(tl_source_begin_fact(source, TL_FACT_META), "stated_rank",
                       file->stated_rank);
    tl_put_char(&source->feed.text.buffer, '\n');
}

static void take_member(void *context, tl_text key, tl_text value) {
    document *file = context;
    if (tl_text_is(key, "distributedInfo")) {
        tl_json_document tokens = {0};
        file->stated_rank =
            tl_json_integer(tl_json_member(tl_json_parse(&tokens, value), "rank"), -1);
        tl_json_free(&tokens);
        state_late_rank(file);
    }
    if (file->held_text.total + value.size > MOST_HELD_BYTES)
        begin(file);
    if (file->reader.source->begun) {
        tl_kineto_put_member(&file->reader, key, value);
    } else {
        tl_json_pair copy = {tl_arena_copy(&file->held_text, key),
                             tl_arena_copy(&file->held_text, value)};
        TL_PUSH(file->held, copy);
    }
}

static tl_json_result read_event(void *context) {
    tl_kineto *reader = &((document *)context)->reader;
    return tl_kineto_read_repeat(reader) ? TL_JSON_READ : tl_kineto_read_element(reader);
}

static bool read_trace(tl_source *source, tl_error *error) {
    document file = {.stated_rank = -1};
    tl_kineto *reader = &file.reader;
    *reader = (tl_kineto){source, error, {source->input}, {TL_TEXT("args")}, .free_mark = TL_NONE};
    tl_read_trace_events(
        &(tl_trace_events){source, &reader->cursor, &file, read_event, take_member, begin}, error);

    tl_kineto_finish_marks(reader);
    tl_kineto_repeats_free(&reader->repeats);
    tl_json_cursor_free(&reader->cursor);
    tl_json_object_free(&reader->element);
    tl_merged_ranks_free(&reader->merged);
    tl_strings_free(&reader->arg_keys);
    TL_RELEASE(reader->args);
    TL_RELEASE(reader->arg_ids);
    tl_event_scratch_free(&reader->texts);
    tl_buffer_free(&reader->scratch);
    tl_buffer_free(&reader->tags);
    tl_buffer_free(&reader->screened);
    TL_RELEASE(file.held);
    tl_arena_free(&file.held_text);
    return !error->failed;
}

const tl_format tl_format_kineto = {"kineto", claim, read_trace};
