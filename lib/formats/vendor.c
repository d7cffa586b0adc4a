#include "formats/vendor.h"

#include "stream/tags.h"

/* The first row that fits wins, so a plain reduce comes last. */
const tl_collective_facts tl_collective_kinds[TL_COLLECTIVE_KINDS] = {
    {"unknown", "communication", "other"},
    {"all_reduce", "all-reduce", "all-reduce", 2, TL_LIST("allreduce", "crossdevicereduce")},
    {"reduce_scatter", "reduce-scatter", "reduce-scatter", 1, TL_LIST("reducescatter")},
    {"all_gather", "all-gather", "all-gather", 1, TL_LIST("allgather")},
    {"all_to_all", "all-to-all", "all-to-all", 1,
     TL_LIST("alltoall", "all2all", "dispatch", "combine")},
    {"broadcast", "broadcast", NULL, 0, TL_LIST("broadcast")},
    {"send_recv", "send/receive", "collective-permute", 0,
     TL_LIST("send", "recv", "collectivepermute", "batchopissue")},
    {"barrier", "barrier", NULL, 0, TL_LIST("barrier")},
    {"reduce", "reduce", NULL, 0, TL_LIST("reduce")},
};

static const char *const *const direction_words[TL_DIRECTION_OTHER] = {
    [TL_HOST_TO_DEVICE] = TL_LIST("htod", "h2d", "host>device", "hosttodevice"),
    [TL_DEVICE_TO_HOST] = TL_LIST("dtoh", "d2h", "device>host", "devicetohost"),
    [TL_DEVICE_TO_DEVICE] =
        TL_LIST("dtod", "d2d", "ptop", "p2p", "device>device", "devicetodevice"),
};

/* A name says what it is near its start; the rest of a long one is template arguments. */
typedef struct {
    char bytes[256];
} folded_name;

/* In lower case and without separators, so that one word fits every spelling. */
static tl_text fold(tl_text name, const char *separators, folded_name *folded) {
    size_t size = 0;
    for (size_t i = 0; i < name.size && size < sizeof folded->bytes; i++)
        if (!strchr(separators, name.data[i]))
            folded->bytes[size++] = tl_lower(name.data[i]);
    return (tl_text){folded->bytes, size};
}

static tl_direction direction_in(tl_text name) {
    folded_name folded;
    tl_text text = fold(name, "_- ", &folded);
    tl_direction direction = 0;
    while (direction < TL_DIRECTION_OTHER &&
           !tl_fits_any(text, direction_words[direction], tl_text_has))
        direction++;
    return direction;
}

/* MTIA gives all copies one name, and has the args `direction` and `size`. */
tl_direction tl_copy_direction(tl_text name, tl_text tags) {
    tl_direction named = direction_in(name);
    return named != TL_DIRECTION_OTHER ? named : direction_in(tl_tag_find(tags, "direction"));
}

int64_t tl_copy_bytes(tl_text tags) {
    int64_t bytes = tl_tag_integer(tags, "bytes", TL_MISSING);
    return bytes != TL_MISSING ? bytes : tl_tag_integer(tags, "size", TL_MISSING);
}

bool tl_copy_is_pageable(tl_text name) {
    return tl_text_has(name, "Pageable");
}

bool tl_is_framework_op(tl_text name) {
    return tl_text_starts(name, "aten::");
}

bool tl_is_batched_product(tl_text name) {
    return tl_text_has(name, "bmm");
}

tl_loader_kind tl_loader_kind_of(tl_text name) {
    return tl_text_has(name, "SingleProcess")     ? TL_LOADER_IN_PROCESS
           : tl_text_has(name, "MultiProcessing") ? TL_LOADER_WITH_WORKERS
                                                  : TL_LOADER_UNKNOWN;
}

tl_text tl_without_call_variant(tl_text name) {
    const char *mark =
        tl_text_starts(name, "cu") || tl_text_starts(name, "hip") ? tl_text_find(name, "_") : NULL;
    return mark ? tl_text_between(name.data, mark) : name;
}

bool tl_is_copy_call(tl_text name) {
    return tl_text_has(name, "Memcpy");
}

bool tl_is_asynchronous_call(tl_text name) {
    return tl_text_has(name, "Async");
}

/* AMD's traces show over 1,800 launches queued, and none held. */
size_t tl_launch_queue_limit(tl_text name) {
    return tl_text_starts(name, "cu") ? 1024 : 0;
}

bool tl_format_is_xla(tl_text format) {
    return tl_text_is(format, "xplane") || tl_text_is(format, "jaxjson");
}

tl_allocation tl_allocation_of(tl_text tags) {
    bool is_host = tl_tag_integer(tags, "Device Type", -1) == 0;
    return (tl_allocation){is_host ? -1 : tl_tag_integer(tags, "Device Id", 0),
                           TL_MAX(tl_tag_integer(tags, "Bytes", 0), -INT64_MAX),
                           tl_tag_integer(tags, "Addr", TL_MISSING),
                           tl_tag_integer(tags, "Total Allocated", TL_MISSING),
                           tl_tag_integer(tags, "Total Reserved", TL_MISSING)};
}

tl_memory_call tl_memory_call_of(tl_text name) {
    name = tl_without_call_variant(name);
    if (tl_fits_any(name, TL_LIST("cudaFree", "hipFree", "cuMemFree"), tl_text_is))
        return TL_FREES;
    return tl_fits_any(name, TL_LIST("cudaMalloc", "hipMalloc", "cuMemAlloc"), tl_text_is)
               ? TL_ALLOCATES
               : TL_NO_MEMORY_CALL;
}

bool tl_is_driver_category(tl_text category) {
    return tl_text_ends(tl_text_without(category, "\""), "_driver");
}

tl_text tl_collective_name(tl_text tags) {
    return tl_tag_find(tags, TL_KEY_COLLECTIVE);
}

tl_text tl_process_group_name(tl_text tags, tl_arena *arena) {
    return tl_tag_text(tags, TL_KEY_GROUP_NAME, arena);
}

tl_collective_kind tl_collective_kind_of(tl_text name) {
    folded_name folded;
    tl_text text = fold(name, "_-", &folded);
    for (tl_collective_kind kind = TL_COLLECTIVE_UNKNOWN + 1; kind < TL_COLLECTIVE_KINDS; kind++)
        if (tl_fits_any(text, tl_collective_kinds[kind].words, tl_text_has))
            return kind;
    return TL_COLLECTIVE_UNKNOWN;
}

tl_collective_type tl_collective_type_of(tl_text name, tl_collective_kind kind) {
    folded_name folded;
    tl_text text = fold(name, "_-", &folded);
    bool is_batch = tl_text_is(text, "coalesced");
    if (kind == TL_COLLECTIVE_UNKNOWN)
        return is_batch ? TL_EXCHANGE : name.size ? TL_OTHER_COLLECTIVE : TL_UNNAMED_COLLECTIVE;
    if (kind == TL_COLLECTIVE_SEND_RECV) {
        bool sends = tl_text_has(text, "send");
        if (sends != tl_text_has(text, "recv"))
            return sends ? TL_SEND : TL_RECEIVE;
        /* NCCL runs a gather and a scatter as SendRecv kernels too. */
        return is_batch || !name.size || tl_collective_kind_of(name) == kind ? TL_EXCHANGE
                                                                             : TL_OTHER_COLLECTIVE;
    }
    if (tl_text_has(text, "alltoallv"))
        return TL_ALLTOALLV;
    return tl_collective_kinds[kind].passes || kind == TL_COLLECTIVE_BARRIER ? TL_SYNCHRONISING
                                                                             : TL_OTHER_COLLECTIVE;
}

tl_text tl_range_collective(tl_text name) {
    tl_text library = tl_text_first(name, strlen("nccl:"));
    return tl_fits_any(library, TL_LIST("nccl:", "xccl:", "hccl:"), tl_text_is) &&
                   !tl_text_starts(tl_text_after(name, library.size), ":")
               ? tl_text_after(name, library.size)
               : TL_ABSENT;
}

tl_text tl_implied_collective(tl_text kernel_name) {
    return tl_text_has_any_case(kernel_name, "cross_device_reduce") ? TL_TEXT("allreduce")
                                                                    : TL_ABSENT;
}
