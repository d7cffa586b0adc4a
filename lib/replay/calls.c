#include "replay/calls.h"

#include "base/sort.h"

const tl_call_array tl_call_arrays[TL_CALL_ARRAYS] = {
    [TL_CALL_DIMS] = {"dims", "Input Dims"},
    [TL_CALL_TYPES] = {"types", "Input type"},
    [TL_CALL_STRIDES] = {"strides", "Input Strides"},
    [TL_CALL_VALUES] = {"values", "Concrete Inputs"},
};

void tl_replay_calls_add(tl_replay_calls *calls, const tl_replay_call *call) {
    tl_replay_call fresh = *call;
    tl_text *texts[TL_CALL_ARRAYS + 2] = {&fresh.name, &fresh.thread};
    for (size_t i = 0; i < TL_CALL_ARRAYS; i++)
        texts[2 + i] = &fresh.arrays[i];
    calls->key.size = 0;
    for (size_t i = 0; i < TL_COUNT_OF(texts); i++) {
        tl_put(&calls->key, *texts[i]);
        tl_put(&calls->key, TL_BYTES_OF(texts[i]->size));
    }
    tl_id id = tl_intern(&calls->keys, tl_buffer_text(&calls->key));
    if (id < calls->count) {
        tl_replay_call *known = &calls->items[id];
        known->count = tl_add(known->count, call->count);
        known->gpu_ns = tl_add(known->gpu_ns, call->gpu_ns);
        known->host_ns = tl_add(known->host_ns, call->host_ns);
        return;
    }
    /* The key holds a copy of every text. */
    const char *kept = tl_string(&calls->keys, id).data;
    for (size_t i = 0; i < TL_COUNT_OF(texts); i++) {
        texts[i]->data = kept;
        kept += texts[i]->size + sizeof texts[i]->size;
    }
    TL_PUSH(*calls, fresh);
}

static int by_gpu_then_host_time(const void *context, uint32_t a, uint32_t b) {
    const tl_replay_call *calls = context;
    return calls[a].gpu_ns != calls[b].gpu_ns ? TL_COMPARE(calls[b].gpu_ns, calls[a].gpu_ns)
                                              : TL_COMPARE(calls[b].host_ns, calls[a].host_ns);
}

void tl_replay_calls_rank(tl_replay_calls *calls, int64_t top) {
    uint32_t *order = tl_identity(calls->count);
    tl_sort(order, calls->count, by_gpu_then_host_time, calls->items);
    size_t count = top < 0 ? calls->count : TL_MIN(calls->count, (size_t)top);
    tl_replay_call *ranked = TL_NEW(tl_replay_call, count);
    for (size_t i = 0; i < count; i++)
        ranked[i] = calls->items[order[i]];
    tl_free(order);
    tl_free(calls->items);
    calls->items = ranked;
    calls->count = calls->capacity = count;
}

void tl_replay_calls_free(tl_replay_calls *calls) {
    TL_RELEASE(*calls);
    tl_strings_free(&calls->keys);
    tl_buffer_free(&calls->key);
}
