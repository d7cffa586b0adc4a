/* All that a job needs of one source: its collective kernels, and what else its ranks spend their
 * time on. As sheets, it is the small stream that stands for a trace. All zeros is an empty one. */
#ifndef TL_COMM_DIGEST_H
#define TL_COMM_DIGEST_H

#include "account/account.h"
#include "model/costs.h"
#include "table/writer.h"

/* The work of idle time in which a GPU waits for a launch. */
#define TL_HOST_WORK "host"

typedef struct {
    uint32_t rank;
    int64_t start_ns, end_ns; /* of the source's window */
    int64_t steps;            /* the steady ones; 0 if the times are those of the window */
    int64_t step_ns, compute_ns;
    bool has_launches; /* without them, the wait for the host is not known */
    tl_cell gpu;
} tl_digest_rank;

typedef struct {
    uint32_t rank, call, uid;
    uint32_t event; /* its place in trace->gpu; of several copies, that of the last to end */
    int64_t start_ns, dur_ns, sequence;
    bool is_loose; /* it may end before the other members start, as a copy may */
} tl_digest_kernel;

/* Time in a step that is no communication. */
typedef struct {
    uint32_t rank;
    tl_text work, range;
    int64_t time_ns;
} tl_digest_part;

typedef struct {
    TL_VECTOR(tl_digest_rank) ranks;
    TL_VECTOR(tl_digest_kernel) kernels;
    TL_VECTOR(tl_digest_part) parts;
    tl_strings calls; /* tags, as tl_calls_add() takes them */
    tl_arena arena;
} tl_digest;

typedef struct {
    uint32_t rank;
    bool has_replicas; /* a rank past its world size is one of a later replica */
    bool own_args;     /* no name or size is taken from an op or a range */
    bool no_parts;     /* which only say why a rank is late */
} tl_digest_settings;

/* Several GPUs that run collectives are as many ranks, unless the trace is one process of a job. */
tl_digest tl_digest_of(tl_account *account, tl_costs *costs, tl_digest_settings settings);

void tl_digest_free(tl_digest *digest);

/* digest_sheets.c. The `make` of each takes a digest. */
extern const tl_sheet_def *const tl_digest_sheets[];

bool tl_is_digest_sheet(tl_text name);

/* The sheet with a row for each rank of a source; NULL if the book holds no digest. */
const tl_sheet *tl_digest_ranks(const tl_book *book);

/* From the sheets of one source. It has no rank if they are not there. */
tl_digest tl_digest_read(const tl_book *book);

#endif
