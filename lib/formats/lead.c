#include "formats/lead.h"

/* Ends a pair with its second field, at the end of its first. */
static void complete(tl_field_pair *pair, char *at, int64_t second) {
    *at++ = '\t';
    at = tl_write_integer(at, second);
    *at++ = '\t';
    pair->size = (size_t)(at - pair->text);
}

void tl_leads_set(tl_leads *leads, uint32_t rank) {
    for (tl_kind kind = 0; kind < TL_KIND_COUNT; kind++) {
        tl_field_pair *pair = &leads->of_kind[kind];
        complete(pair, stpcpy(pair->text, tl_kind_name(kind)), rank);
    }
}

void tl_lead_thread_set(tl_lead_thread *thread, int64_t pid, int64_t tid) {
    if (thread->fields.size && thread->pid == pid && thread->tid == tid)
        return;
    thread->pid = pid;
    thread->tid = tid;
    complete(&thread->fields, tl_write_integer(thread->fields.text, pid), tid);
}

/* A copy of constant size needs no call. */
static char *write_pair(char *at, const tl_field_pair *pair) {
    memcpy(at, pair->text, sizeof pair->text);
    return at + pair->size;
}

void tl_put_lead(tl_buffer *buffer, const tl_leads *leads, tl_kind kind, uint32_t uid,
                 uint32_t parent, const tl_lead_thread *thread, int64_t start_ns, int64_t dur_ns) {
    char *at = tl_buffer_reserve(buffer, 2 * sizeof(tl_field_pair) + 4 * (size_t)TL_DIGITS_ROOM);
    at = tl_write_unsigned(write_pair(at, &leads->of_kind[kind]), uid);
    *at++ = '\t';
    *at = '.';
    at = parent == TL_NONE ? at + 1 : tl_write_unsigned(at, parent);
    *at++ = '\t';
    at = write_pair(at, &thread->fields);
    if (start_ns == TL_MISSING) {
        at = mempcpy(at, ".\t.", strlen(".\t."));
    } else {
        at = tl_write_time(at, start_ns);
        *at++ = '\t';
        at = tl_write_time(at, dur_ns);
    }
    *at++ = '\t';
    buffer->size = (size_t)(at - buffer->data);
}
