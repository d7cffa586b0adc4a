/* Reads streams and fills a job from their lines. No rank may come from two sources. */
#ifndef TL_COMM_LOAD_H
#define TL_COMM_LOAD_H

#include "account/kernel_names.h"
#include "base/map.h"
#include "comm/job.h"
#include "tree/load.h"

typedef struct {
    uint32_t stated_rank;
    uint32_t first_rank; /* the job's ranks from this index on are this source's */
    tl_text file;
    int64_t device_count;
    bool has_stated_rank; /* an event has it, which in a fused file none need have */
    bool has_gpu_ranks;
} tl_loaded_source;

typedef struct tl_job_loader {
    tl_job *job;   /* borrowed */
    bool by_place; /* a source's rank is its place among the sources, whatever its lines say */
    /* Is given each line once the job has taken it. May be NULL. */
    bool (*take)(void *context, const struct tl_job_loader *loader, const tl_line *line,
                 tl_error *error);
    void *context;
    uint32_t kernel_rank; /* the rank that the last line gave a collective kernel to, or TL_NONE */
    /* Private. */
    tl_map rank_of_number;
    tl_known_kernels kernels;
    uint32_t source_count;
    tl_loaded_source source;
    tl_buffer devices; /* that source's */
} tl_job_loader;

/* Set the loader's first four members. The operands are as for tl_find_traces(). Settle the job
 * afterwards. */
bool tl_load_job(tl_job_loader *loader, tl_words operands, const tl_load_settings *settings,
                 tl_error *error);

/* The rank of the event or fact that was read last. */
static inline uint32_t tl_loader_rank(const tl_job_loader *loader, const tl_line *line) {
    return loader->by_place ? loader->source_count - 1 : line->rank;
}

#endif
