/* The calls that hold the host, and what each waited for. */
#include "path/waits.h"

typedef struct {
    tl_text call, root, site;
    int64_t host_ns, awaited, awaited_ns, uid;
} sync_row;

/* clang-format off */
static const tl_field fields[] = {
    {"call", TL_KEY, TL_MEMBER(sync_row, call), TL_IS_CALL, TL_NO_UNIT, "the runtime call that blocks"},
    {"root_op", TL_KEY, TL_MEMBER(sync_row, root), TL_IS_PARENT, TL_NO_UNIT, "the outermost op above it"},
    {"site", TL_KEY, TL_MEMBER(sync_row, site), TL_IS_NAME, TL_NO_UNIT, "where the host was"},
    {"count", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "calls"},
    {"host_us", TL_SUM, TL_MEMBER(sync_row, host_ns), TL_IS_HOST_TIME, TL_US, "their durations"},
    {"awaited", TL_SUM, TL_MEMBER(sync_row, awaited), TL_IS_AWAITED, TL_NO_UNIT, "the calls that waited for a GPU event"},
    {"awaited_us", TL_SUM, TL_MEMBER(sync_row, awaited_ns), TL_IS_TIME, TL_US, "the durations of those"},
    {"ex_UID", TL_FIRST, TL_MEMBER(sync_row, uid), TL_IS_UID, TL_NO_UNIT, "one of the calls"},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_waits *waits = context;
    const tl_trace *trace = waits->trace;
    TL_VECTOR(sync_row) rows = {0};
    tl_map awaited_by = {0};
    TL_EACH(wait, waits->causes->waits)
        tl_map_set(&awaited_by, wait->call, wait->event);
    TL_EACH(block, waits->causes->blocking_calls) {
        const tl_node *call = tl_node_at(trace, *block);
        uint32_t root = tl_site_of(&waits->sites, TL_SITE_ROOT, *block);
        uint32_t site = tl_site_of(&waits->sites, TL_SITE_FRAME, *block);
        bool in_op = root != TL_NONE && tl_node_at(trace, root)->kind == TL_KIND_OP;
        bool awaited = tl_map_get(&awaited_by, *block) != TL_NONE;
        TL_PUSH(rows, (sync_row){tl_node_name(trace, *block),
                                 in_op ? tl_node_name(trace, root) : TL_ABSENT,
                                 tl_node_name(trace, site == TL_NONE ? *block : site), call->dur_ns,
                                 awaited, awaited ? call->dur_ns : 0, call->uid});
    }
    tl_sheet *sheet = tl_group_sheet(def, &(tl_items){TL_ITEMS(NULL, rows)});
    TL_RELEASE(rows);
    tl_map_free(&awaited_by);
    return sheet;
}

const tl_sheet_def tl_syncs_def = {
    "syncs",   "The calls that block the host until the GPU catches up.",
    fields,    make,
    "host_us", .ranked = true};
