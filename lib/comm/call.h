/* Calls: what the args of a collective kernel say. A job has few distinct calls, so a kernel holds
 * only the number of its own. The table owns all text. All zeros is an empty one. */
#ifndef TL_COMM_CALL_H
#define TL_COMM_CALL_H

#include "base/intern.h"
#include "formats/vendor.h"
#include "table/cell.h"

typedef enum {
    TL_ARG_GROUP_NAME,
    TL_ARG_GROUP_RANKS,
    TL_ARG_COLLECTIVE,
    TL_ARG_GROUP_SIZE,
    TL_ARG_DTYPE,
    TL_ARG_IN_ELEMENTS,
    TL_ARG_OUT_ELEMENTS,
    TL_ARG_IN_SPLITS,
    TL_ARG_OUT_SPLITS,
    TL_ARG_STREAM,
    TL_ARG_SOURCE_RANK,
    TL_ARG_DESTINATION_RANK,
    TL_ARG_KIND, /* the account's label, which counts where the name does not tell */
    TL_ARG_COUNT
} tl_call_arg;

typedef struct {
    tl_id args[TL_ARG_COUNT]; /* equal ids mean equal values; TL_NONE if missing */
    uint8_t type;             /* a tl_collective_type */
    uint8_t kind;             /* a tl_collective_kind */
    uint8_t element_bytes;    /* 0 if unknown */
} tl_comm_call;

typedef struct {
    TL_VECTOR(tl_comm_call) calls;
    TL_VECTOR(tl_cell) values;
    tl_strings call_keys, value_keys;
    tl_buffer key, scratch;
} tl_calls;

/* The number of the call that a kernel with this name and these tags makes. */
uint32_t tl_calls_add(tl_calls *table, tl_text kernel_name, tl_text tags);

void tl_calls_free(tl_calls *table);

/* An arg's name in a trace, which is also its column's. */
const char *tl_call_arg_name(tl_call_arg arg);

/* TL_ARG_COUNT if there is none. */
tl_call_arg tl_call_arg_named(tl_text name);

static inline tl_cell tl_call_value(const tl_calls *table, const tl_comm_call *call,
                                    tl_call_arg arg) {
    return call->args[arg] == TL_NONE ? TL_EMPTY : table->values.items[call->args[arg]];
}

/* TL_MISSING unless the arg is an integer. */
static inline int64_t tl_call_integer(const tl_calls *table, const tl_comm_call *call,
                                      tl_call_arg arg) {
    tl_cell value = tl_call_value(table, call, arg);
    return value.kind == TL_CELL_INTEGER ? value.integer : TL_MISSING;
}

static inline bool tl_call_is_transfer(const tl_comm_call *call) {
    return call->type == TL_SEND || call->type == TL_RECEIVE || call->type == TL_EXCHANGE;
}

/* Whether it has a root, which waits for nobody. */
static inline bool tl_call_is_rooted(const tl_comm_call *call) {
    return call->kind == TL_COLLECTIVE_BROADCAST || call->kind == TL_COLLECTIVE_REDUCE;
}

/* The size in bytes of an arg that counts elements; NaN if it is unknown. */
double tl_call_bytes(const tl_calls *table, const tl_comm_call *call, tl_call_arg elements);

/* The arg that counts all the elements of a collective, and not one rank's share. */
tl_call_arg tl_call_full_elements(const tl_calls *table, const tl_comm_call *call);

/* The size and the factor from which nccl-tests works out bandwidths; NaN where there is none. */
double tl_call_full_bytes(const tl_calls *table, const tl_comm_call *call);
double tl_call_bus_factor(const tl_calls *table, const tl_comm_call *call);

/* Replaces `numbers` with those of a list such as "[0, 1, 2]". False if the list is missing,
 * unreadable or cut by the profiler; `numbers` then holds the ones that are there. */
bool tl_call_list(const tl_calls *table, const tl_comm_call *call, tl_call_arg arg,
                  tl_integers *numbers);

#endif
