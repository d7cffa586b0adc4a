/* Fills a job from the lines of a stream, and sees to it that no rank comes from two sources. */
#ifndef TL_COMM_LOAD_H
#define TL_COMM_LOAD_H

#include "base/map.h"
#include "comm/job.h"
#include "stream/reader.h"

typedef struct {
    uint32_t stated_rank;
    uint32_t first_rank; /* the job's ranks from this index on are this source's */
    tl_text file;
    int64_t device_count;
    bool has_stated_rank; /* an event has it, which in a fused file none need have */
    bool has_gpu_ranks;
} tl_loaded_source;

/* Set the first two members and leave the rest zero. The holder frees it. */
typedef struct {
    tl_job *job;
    bool by_place; /* a source's rank is its place among the sources, whatever its lines say */
    tl_map rank_of_number;
    uint32_t source_count;
    tl_loaded_source source;
    tl_buffer devices; /* that source's */
} tl_loader;

/* Takes every line that `reader` gives. Settle the job after the last. */
bool tl_loader_take(tl_loader *loader, const tl_reader *reader, const tl_line *line,
                    tl_error *error);

/* The rank of the event or fact that was taken last. */
static inline uint32_t tl_loader_rank(const tl_loader *loader, const tl_line *line) {
    return loader->by_place ? loader->source_count - 1 : line->rank;
}

void tl_loader_free(tl_loader *loader);

#endif
