/* The sheets that list the GPU events of a comparison. */
#include "base/map.h"
#include "diff/rename.h"
#include "diff/sheets.h"
#include "table/literal.h"
#include "tree/lineage.h"
#include "tree/names.h"

static const char *const argument_tags[] = {"dims", "strides", "types", "values"};

typedef struct {
    tl_text kernel, op, lca_name, module_stack, module;
    const char *source;
    tl_cell arguments[TL_COUNT_OF(argument_tags)];
    int64_t op_uid, kernel_uid, lca, kernel_ns, busy_ns;
} event_row;

/* clang-format off */
#define OP     {"cpu_op_name", TL_KEY, TL_MEMBER(event_row, op), TL_IS_PARENT, TL_NO_UNIT, "the nearest op above it"}
#define SOURCE {"source", TL_KEY, TL_MEMBER(event_row, source), TL_IS_SOURCE, TL_NO_UNIT, "trace1 or trace2"}
#define LCA_ID {TL_DIFF_LCA_ID, TL_VALUE, TL_MEMBER(event_row, lca), TL_IS_ID, TL_NO_UNIT, "the same in both traces"}

static const tl_field op_fields[] = {
    OP,
    {"cpu_op_uid", TL_KEY, TL_MEMBER(event_row, op_uid), TL_IS_ID, TL_NO_UNIT, "that op's uid"},
    SOURCE,
    {"Input Dims", TL_KEY, TL_MEMBER(event_row, arguments[0]), TL_IS_SHAPES, TL_NO_UNIT, "the op's shapes"},
    {"Input Strides", TL_KEY, TL_MEMBER(event_row, arguments[1]), TL_IS_STRIDES, TL_NO_UNIT, "the op's strides"},
    {"Input type", TL_KEY, TL_MEMBER(event_row, arguments[2]), TL_IS_TYPES, TL_NO_UNIT, "the op's types"},
    {"Concrete Inputs", TL_KEY, TL_MEMBER(event_row, arguments[3]), TL_IS_VALUES, TL_NO_UNIT, "the op's scalars"},
    {0},
};

static const tl_field lca_fields[] = {
    {"busy_time", TL_KEY, TL_MEMBER(event_row, busy_ns), TL_NO_ROLE, TL_US, "the GPU time of the ancestor in this trace"},
    {"lowest_common_ancestor_name", TL_KEY, TL_MEMBER(event_row, lca_name), TL_NO_ROLE, TL_NO_UNIT, "the nearest node above it that both traces have"},
    {0},
};

static const tl_field module_fields[] = {
    {"nn_module_stack", TL_KEY, TL_MEMBER(event_row, module_stack), TL_NO_ROLE, TL_NO_UNIT, "the modules above the op"},
    {"nn_module_parent", TL_KEY, TL_MEMBER(event_row, module), TL_IS_MODULE, TL_NO_UNIT, "the nearest of them"},
    {0},
};

static const tl_field stats_fields[] = {
    {"name", TL_VALUE, TL_MEMBER(event_row, kernel), TL_IS_NAME, TL_NO_UNIT, "the GPU event"},
    {TL_INCLUDE(op_fields)},
    {"kernel_time", TL_VALUE, TL_MEMBER(event_row, kernel_ns), TL_IS_GPU_TIME, TL_US, "its duration"},
    {TL_INCLUDE(lca_fields)},
    LCA_ID,
    {"gpu_op_uid", TL_VALUE, TL_MEMBER(event_row, kernel_uid), TL_IS_ID, TL_NO_UNIT, "the GPU event's uid"},
    {TL_INCLUDE(module_fields)},
    {0},
};

/* All of those that tl_rename_ops() reads. */
static const tl_field naming_fields[] = {OP, SOURCE, LCA_ID, {TL_INCLUDE(module_fields)}, {0}};

static const tl_field summary_fields[] = {
    {"name", TL_KEY, TL_MEMBER(event_row, kernel), TL_IS_NAME, TL_NO_UNIT, "the GPU event"},
    {"operation_count", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "such events"},
    {TL_INCLUDE(op_fields)},
    {TL_INCLUDE(lca_fields)},
    {TL_INCLUDE(module_fields)},
    {"kernel_time_mean", TL_MEAN, TL_MEMBER(event_row, kernel_ns), TL_IS_GPU_TIME, TL_US, "of their durations"},
    {"kernel_time_sum", TL_SUM, TL_MEMBER(event_row, kernel_ns), TL_IS_GPU_TIME, TL_US, "of their durations"},
    {0},
};
/* clang-format on */

typedef struct {
    TL_VECTOR(event_row) rows;
    uint32_t *modules[TL_SIDES]; /* by node: the nearest module frame above it, or TL_NONE */
    tl_map row_of_tags[TL_SIDES], row_of_module[TL_SIDES]; /* the first, whose text others share */
    tl_map row_of_lca_name;
    tl_buffer scratch;
    tl_arena arena;
} event_rows;

/* The first row that had this key; NULL if that is the row being made. */
static const event_row *earlier_row(const event_rows *list, tl_map *row_of_key, uint64_t key) {
    uint32_t known = tl_map_get(row_of_key, key);
    if (known == TL_NONE)
        tl_map_set(row_of_key, key, (uint32_t)list->rows.count);
    return known == TL_NONE ? NULL : &list->rows.items[known];
}

static void set_arguments(event_rows *list, event_row *row, const event_row *earlier,
                          tl_text tags) {
    for (size_t i = 0; i < TL_COUNT_OF(argument_tags); i++) {
        tl_cell *cell = &row->arguments[i];
        *cell = earlier ? earlier->arguments[i]
                        : tl_cell_from_json(tl_tag_find(tags, argument_tags[i]), TL_AS_TUPLES,
                                            &list->scratch);
        if (!earlier && tl_cell_is_text(*cell))
            cell->data = tl_arena_copy(&list->arena, tl_cell_text(*cell)).data;
    }
}

static void set_modules(event_rows *list, event_row *row, const tl_trace *trace, size_t side,
                        uint32_t op) {
    const uint32_t *modules = list->modules[side];
    const event_row *earlier = earlier_row(list, &list->row_of_module[side], modules[op]);
    row->module = earlier ? earlier->module : TL_TEXT(TL_NO_MODULE);
    row->module_stack = earlier ? earlier->module_stack : row->module;
    if (earlier || modules[op] == TL_NONE)
        return;
    tl_indices stack = {0};
    for (uint32_t module = modules[op]; module != TL_NONE; module = modules[module])
        TL_PUSH(stack, module);
    list->scratch.size = 0;
    while (stack.count) {
        row->module = tl_without_index(tl_node_name(trace, stack.items[--stack.count]));
        tl_put(&list->scratch, row->module);
        tl_put_string(&list->scratch, stack.count ? ";" : "");
    }
    row->module_stack = tl_arena_copy(&list->arena, tl_buffer_text(&list->scratch));
    TL_RELEASE(stack);
}

static tl_text lca_name(event_rows *list, const tl_comparison *comparison, uint32_t lca) {
    const event_row *earlier =
        earlier_row(list, &list->row_of_lca_name, tl_lca_name_key(comparison, lca));
    if (earlier)
        return earlier->lca_name;
    list->scratch.size = 0;
    tl_put_lca_name(&list->scratch, comparison, lca);
    return tl_arena_copy(&list->arena, tl_buffer_text(&list->scratch));
}

static void add_rows(event_rows *list, const tl_comparison *comparison, uint32_t owner,
                     size_t side) {
    const tl_outline *outline = &comparison->tree.outlines[side];
    const tl_trace *trace = outline->trace;
    tl_span events = tl_comparison_events(comparison, side, owner);
    event_row row = {.source = tl_side_names[side],
                     .lca = TL_MISSING,
                     .busy_ns = comparison->sides[side].busy_ns[owner]};
    if (events.count && tl_is_pair(&comparison->tree.matches.items[owner])) {
        row.lca_name = lca_name(list, comparison, owner);
        row.lca = owner;
    }
    TL_EACH(event, events) {
        uint32_t op = outline->ops[*event];
        row.kernel = tl_node_name(trace, *event);
        row.kernel_uid = tl_node_at(trace, *event)->uid;
        row.kernel_ns = tl_node_at(trace, *event)->dur_ns;
        row.op = tl_node_name(trace, op);
        row.op_uid = tl_node_at(trace, op)->uid;
        set_arguments(list, &row,
                      earlier_row(list, &list->row_of_tags[side], tl_node_at(trace, op)->tags),
                      tl_node_tags(trace, op));
        set_modules(list, &row, trace, side, op);
        TL_PUSH(list->rows, row);
    }
}

/* Ties in time are settled by the other columns, from the left. */
static tl_sheet *summarize(const tl_items *items) {
    tl_sheet *summary = tl_sheet_new(tl_text_of(tl_diff_summary_def.name));
    tl_groups groups = tl_group_items(summary_fields, items);
    tl_add_group_rows(summary, summary_fields, items, &groups);
    tl_groups_free(&groups);
    TL_VECTOR(tl_sort_key) order = {0};
    TL_PUSH(order, (tl_sort_key){tl_diff_summary_def.order, true});
    TL_EACH(column, summary->columns)
        TL_PUSH(order, (tl_sort_key){column->title.data});
    TL_PUSH(order, (tl_sort_key){0});
    tl_sheet_sort(summary, order.items);
    tl_sheet *stats = tl_list_sheet(&(tl_sheet_def){"", .fields = naming_fields}, items);
    tl_rename_ops(summary, stats);
    tl_sheet_free(stats);
    TL_RELEASE(order);
    return summary;
}

static tl_sheet *make(const tl_sheet_def *def, void *source) {
    const tl_comparison *comparison = ((const tl_diff_source *)source)->comparison;
    event_rows list = {0};
    for (size_t side = 0; side < TL_SIDES; side++)
        list.modules[side] = tl_nearest_modules(comparison->tree.outlines[side].trace);
    for (uint32_t owner = 0; owner < comparison->tree.matches.count; owner++)
        for (size_t side = 0; side < TL_SIDES; side++)
            add_rows(&list, comparison, owner, side);
    const tl_items items = {TL_ITEMS(NULL, list.rows), .texts_last = true};
    tl_sheet *sheet = def == &tl_diff_summary_def ? summarize(&items) : tl_list_sheet(def, &items);
    for (size_t side = 0; side < TL_SIDES; side++) {
        tl_free(list.modules[side]);
        tl_map_free(&list.row_of_tags[side]);
        tl_map_free(&list.row_of_module[side]);
    }
    tl_map_free(&list.row_of_lca_name);
    TL_RELEASE(list.rows);
    tl_buffer_free(&list.scratch);
    tl_arena_take(&sheet->arena, &list.arena);
    return sheet;
}

const tl_sheet_def tl_diff_stats_def = {
    "diff_stats",
    "Every GPU event of both traces, with its lowest common ancestor.",
    stats_fields,
    make,
    .needs = TL_WITH_LONG_SHEETS,
    .even_if_empty = true};
const tl_sheet_def tl_diff_summary_def = {
    "diff_stats_unique_args_summary",
    "The rows of diff_stats grouped, with one name for ops that correspond.",
    summary_fields,
    make,
    "kernel_time_sum",
    .needs = TL_WITH_LONG_SHEETS,
    .even_if_empty = true};

tl_sheet *tl_comparison_stats(const tl_comparison *comparison) {
    return make(&tl_diff_stats_def, &(tl_diff_source){.comparison = (tl_comparison *)comparison});
}
