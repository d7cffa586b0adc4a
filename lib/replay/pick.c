#include "replay/pick.h"

#include "table/literal.h"
#include "tree/lineage.h"

/* The sheets that can stand in for a trace, the best first. */
static const struct {
    const char *sheet, *gpu_time, *host_time;
} op_sheets[] = {
    {"ops_unique_args", "total_subtree_kernel_time_sum", ""},
    {"unified_perf_summary", "Kernel Time (µs)_sum", "total_duration_us"},
};

bool tl_picker_open(tl_picker *picker, tl_words uids, tl_words names, bool all, tl_error *error) {
    *picker = (tl_picker){uids, names, all, .found = TL_NEW(bool, uids.count + names.count)};
    for (uint32_t i = 0; i < uids.count; i++) {
        int64_t uid;
        if (!tl_parse_integer(tl_text_of(uids.items[i]), &uid) || uid < 0)
            return tl_fail_usage(error, "--uid takes one whole number, not '%s'", uids.items[i]);
        uint32_t earlier = tl_map_set(&picker->place_of_uid, (uint64_t)uid, i);
        if (earlier != TL_NONE)
            picker->found[earlier] = true;
    }
    return true;
}

void tl_picker_free(tl_picker *picker) {
    tl_map_free(&picker->place_of_uid);
    tl_free(picker->found);
    tl_replay_calls_free(&picker->calls);
}

static bool picks(tl_picker *picker, int64_t uid, tl_text name, bool launches) {
    if (!picker->uids.count && !picker->names.count)
        return launches || picker->all;
    uint32_t place = tl_map_get(&picker->place_of_uid, (uint64_t)uid);
    bool picked = place != TL_NONE;
    if (picked)
        picker->found[place] = true;
    for (size_t i = 0; i < picker->names.count; i++)
        if (tl_text_matches(name, picker->names.items[i]))
            picked = picker->found[picker->uids.count + i] = true;
    return picked;
}

/* The arrays of each distinct set of tags, spelled once. */
typedef struct {
    tl_map place_of_tags;
    TL_VECTOR(tl_replay_call) calls;
    tl_arena arena;
    tl_buffer scratch;
} spelled_arrays;

static tl_replay_call call_of_node(spelled_arrays *known, const tl_trace *trace, uint32_t node) {
    uint32_t place = tl_map_get(&known->place_of_tags, tl_node_at(trace, node)->tags);
    if (place == TL_NONE) {
        tl_replay_call fresh = {.count = 1};
        for (size_t i = 0; i < TL_CALL_ARRAYS; i++) {
            known->scratch.size = 0;
            tl_put_python_json(&known->scratch,
                               tl_tag_find(tl_node_tags(trace, node), tl_call_arrays[i].tag),
                               TL_AS_TUPLES);
            fresh.arrays[i] = tl_arena_copy(&known->arena, tl_buffer_text(&known->scratch));
        }
        place = (uint32_t)known->calls.count;
        tl_map_set(&known->place_of_tags, tl_node_at(trace, node)->tags, place);
        TL_PUSH(known->calls, fresh);
    }
    tl_replay_call call = known->calls.items[place];
    call.name = tl_node_name(trace, node);
    call.thread = tl_node_thread(trace, node)->name;
    call.host_ns = tl_node_at(trace, node)->dur_ns;
    return call;
}

/* By node; release with tl_free(). */
static bool *mark_launchers(const tl_account *account) {
    bool *marks = TL_NEW(bool, account->trace->nodes.count);
    for (size_t event = 0; event < account->trace->gpu.count; event++)
        if (account->events[event].launcher != TL_NONE)
            marks[account->events[event].launcher] = true;
    return marks;
}

void tl_pick_from_trace(tl_picker *picker, const tl_account *account) {
    const tl_trace *trace = account->trace;
    bool *launchers = mark_launchers(account);
    bool shows_launches = trace->kind_counts[TL_KIND_API] && trace->gpu.count;
    int64_t *busy_ns = tl_subtree_busy_ns(trace);
    spelled_arrays known = {0};
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *at = tl_node_at(trace, node);
        bool is_launcher = launchers[node];
        if ((at->kind != TL_KIND_OP && (at->kind != TL_KIND_API || !is_launcher)) ||
            !picks(picker, at->uid, tl_node_name(trace, node), is_launcher || !shows_launches))
            continue;
        tl_replay_call call = call_of_node(&known, trace, node);
        call.gpu_ns = busy_ns[node];
        tl_replay_calls_add(&picker->calls, &call);
    }
    tl_map_free(&known.place_of_tags);
    TL_RELEASE(known.calls);
    tl_arena_free(&known.arena);
    tl_buffer_free(&known.scratch);
    tl_free(busy_ns);
    tl_free(launchers);
}

static int64_t whole_under(const tl_sheet *sheet, size_t row, const char *title, double scale,
                           int64_t fallback) {
    double value = tl_number_under(sheet, row, title) * scale;
    return value >= 0 && value < (double)INT64_MAX / 4 ? llrint(value) : fallback;
}

bool tl_pick_from_report(tl_picker *picker, const tl_book *book, const char *file,
                         tl_error *error) {
    size_t source = 0;
    while (source < TL_COUNT_OF(op_sheets) && !tl_book_find(book, op_sheets[source].sheet))
        source++;
    if (source == TL_COUNT_OF(op_sheets))
        return tl_fail(error, "%s: the report has no sheet ops_unique_args; give the PyTorch trace",
                       file);
    const tl_sheet *sheet = tl_book_find(book, op_sheets[source].sheet);
    for (size_t row = 0; row < sheet->row_count; row++) {
        tl_replay_call call = {
            .name = tl_cell_text(tl_cell_under(sheet, row, "name")),
            .thread = tl_cell_text(tl_cell_under(sheet, row, "thread_name")),
            .count = TL_MAX(whole_under(sheet, row, "operation_count", 1, 1), 1),
            .gpu_ns = whole_under(sheet, row, op_sheets[source].gpu_time, 1e3, 0),
            .host_ns = whole_under(sheet, row, op_sheets[source].host_time, 1e3, 0),
        };
        for (size_t i = 0; i < TL_CALL_ARRAYS; i++)
            call.arrays[i] = tl_cell_text(tl_cell_under(sheet, row, tl_call_arrays[i].title));
        if (picks(picker, whole_under(sheet, row, "ex_UID", 1, -1), call.name, true))
            tl_replay_calls_add(&picker->calls, &call);
    }
    return true;
}

bool tl_picker_check(const tl_picker *picker, const char *file, tl_error *error) {
    for (size_t i = 0; i < picker->uids.count; i++)
        if (!picker->found[i])
            return tl_fail(error,
                           "%s: no op has the uid %s; take one from the column ex_UID of "
                           "the report, or from the third field of an op's line",
                           file, picker->uids.items[i]);
    for (size_t i = 0; i < picker->names.count; i++)
        if (!picker->found[picker->uids.count + i])
            return tl_fail(error,
                           "%s: no op is named '%s'; give the whole name, such as aten::mm, "
                           "or a pattern with *",
                           file, picker->names.items[i]);
    return picker->calls.count ||
           tl_fail(error,
                   "%s: there is no op to replay; give a PyTorch trace that was recorded "
                   "with CPU activity, and --all if no op launches GPU work",
                   file);
}
