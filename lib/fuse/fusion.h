/* A fused trace between its two passes. New ids depend on the greatest of all ranks, so elements
 * wait in a spool until everything has been read. It owns everything. */
#ifndef TL_FUSE_FUSION_H
#define TL_FUSE_FUSION_H

#include "base/map.h"
#include "base/spool.h"
#include "fuse/chrome.h"
#include "fuse/repeats.h"
#include "fuse/selection.h"
#include "stream/filter.h"
#include "stream/line.h"

/* The condition under which a spooled element is written. */
typedef enum {
    TL_ROLE_EVENT,
    TL_ROLE_FLOW,         /* only if its launch and its GPU event are */
    TL_ROLE_NAME,         /* where events are chosen, only if its process is */
    TL_ROLE_REBUILT_NAME, /* likewise, and only if the rank has no original ones */
} tl_element_role;

/* What precedes each packed element in the spool. */
typedef struct {
    uint32_t size;
    uint32_t role, template;
} tl_spooled_element;

/* Bytes of the spool that hold the elements of one rank. */
typedef struct {
    uint64_t start, end;
    uint32_t source;
} tl_spooled_run;

typedef struct {
    const char *file;
    int64_t base_ns;
} tl_fused_source;

/* When a source has GPU events of a rank. */
typedef struct {
    uint32_t source;
    tl_interval time;
} tl_fused_cycle;

typedef struct {
    int64_t pid;
    bool is_gpu;
} tl_fused_process;

enum { TL_FLOW_HAS_START = 1, TL_FLOW_HAS_END = 2 };

typedef struct {
    uint32_t number;
    TL_VECTOR(tl_spooled_run) runs;
    TL_VECTOR(tl_fused_process) processes;
    tl_map process_of_pid;
    tl_map ends_of_flow; /* by correlation: which of its ends are kept */
    bool has_original_names;
    TL_VECTOR(tl_fused_cycle) cycles;
    tl_clock clock;
} tl_fused_rank;

/* Set the selection and the spool's limit, and leave the rest zero. */
typedef struct {
    const tl_fuse_selection *selection;
    tl_spool spool;
    TL_VECTOR(tl_fused_rank) ranks;
    TL_VECTOR(tl_fused_source) sources;
    tl_arena arena;
    tl_map rank_of_number;
    tl_id_space spaces[TL_ID_COUNT];
    tl_id_field link; /* 0 until a launch has shown which it is */
    tl_chrome_writer writer;
    tl_element element;
    tl_element_repeats repeats;
    tl_known_kernels kernels;
} tl_fusion;

/* The rank of this number, which is added if it is new. Valid until the next is added. */
tl_fused_rank *tl_fusion_rank(tl_fusion *fusion, uint32_t number);

/* The first pass: takes an event or a fact of a rank. */
bool tl_fusion_take(tl_fusion *fusion, tl_fused_rank *rank, const tl_line *line, tl_error *error);

/* The same for an element of tl's own, which no selection leaves out. */
bool tl_fusion_add(tl_fusion *fusion, tl_fused_rank *rank, tl_text element, tl_error *error);

/* The second. */
bool tl_fusion_write(tl_fusion *fusion, tl_output *output, tl_error *error);

void tl_fusion_free(tl_fusion *fusion);

#endif
