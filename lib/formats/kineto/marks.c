/* Spans written as a B event and an E event, which closes the latest open B of its thread. */
#include "formats/kineto/kineto.h"

static uint32_t *top_of_thread(tl_kineto *reader, const tl_event *event) {
    tl_buffer *key = &reader->scratch;
    key->size = 0;
    tl_put(key, TL_BYTES_OF(event->pid.size));
    tl_put(key, event->pid);
    tl_put(key, event->tid);
    tl_id thread = tl_intern(&reader->mark_threads, tl_buffer_text(key));
    if (thread == reader->top_mark.count)
        TL_PUSH(reader->top_mark, TL_NONE);
    return &reader->top_mark.items[thread];
}

void tl_kineto_open_mark(tl_kineto *reader, const tl_event *event, tl_text tags, bool wanted) {
    uint32_t *top = top_of_thread(reader, event);
    tl_buffer storage = {0};
    tl_buffer_reserve(&storage, event->name.size + tags.size);
    tl_put(&storage, event->name);
    tl_put(&storage, tags);
    tl_kineto_mark mark = {*event, wanted, storage.data, *top};
    mark.event.name = tl_text_first(tl_buffer_text(&storage), event->name.size);
    /* Until the mark is closed, its tags keep the tab before the first. */
    mark.event.tags = tl_text_after(tl_buffer_text(&storage), event->name.size);
    if (reader->free_mark == TL_NONE) {
        *top = (uint32_t)reader->marks.count;
        TL_PUSH(reader->marks, mark);
    } else {
        *top = reader->free_mark;
        reader->free_mark = reader->marks.items[*top].below;
        reader->marks.items[*top] = mark;
    }
}

bool tl_kineto_close_mark(tl_kineto *reader, const tl_event *end) {
    uint32_t *top = top_of_thread(reader, end);
    uint32_t slot = *top;
    if (slot == TL_NONE)
        return false;
    tl_kineto_mark *mark = &reader->marks.items[slot];
    tl_event *event = &mark->event;
    bool timed = event->start_ns != TL_MISSING && end->start_ns != TL_MISSING;
    event->dur_ns = timed && end->start_ns - event->start_ns < TL_TIME_LIMIT_NS
                        ? end->start_ns - event->start_ns
                        : TL_MISSING;
    event->pid = end->pid;
    event->tid = end->tid;
    if (mark->wanted && tl_kineto_check_times(reader, event)) {
        tl_put(&reader->source->tags, event->tags);
        tl_kineto_put_args(reader, event->kind, &reader->source->tags);
        tl_source_put(reader->source, event, reader->error);
    }
    *top = mark->below;
    tl_free(mark->storage);
    *mark = (tl_kineto_mark){.below = reader->free_mark};
    reader->free_mark = slot;
    return true;
}

void tl_kineto_finish_marks(tl_kineto *reader) {
    TL_EACH(mark, reader->marks) {
        if (mark->wanted)
            tl_note_fault(&reader->source->faults, TL_FAULT_UNPAIRED, 1, 0, "first: event %u, %.*s",
                          mark->event.uid, TL_BRIEF(mark->event.name));
        tl_free(mark->storage);
    }
    TL_RELEASE(reader->marks);
    TL_RELEASE(reader->top_mark);
    tl_strings_free(&reader->mark_threads);
}
