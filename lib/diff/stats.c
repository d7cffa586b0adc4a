#include "diff/stats.h"

#include "base/map.h"
#include "diff/rename.h"
#include "table/literal.h"
#include "tree/lineage.h"
#include "tree/names.h"

enum {
    KERNEL,
    OP,
    OP_UID,
    SOURCE,
    DIMS,
    STRIDES,
    TYPES,
    VALUES,
    KERNEL_TIME,
    BUSY_TIME,
    LCA_NAME,
    LCA_ID,
    KERNEL_UID,
    MODULE_STACK,
    MODULE,
    COLUMN_COUNT,
    ARGUMENT_COUNT = VALUES - DIMS + 1
};

static const char *const titles[COLUMN_COUNT] = {
    [KERNEL] = TL_DIFF_KERNEL,
    [OP] = TL_DIFF_OP,
    [OP_UID] = "cpu_op_uid",
    [SOURCE] = TL_DIFF_SOURCE,
    [DIMS] = "Input Dims",
    [STRIDES] = "Input Strides",
    [TYPES] = "Input type",
    [VALUES] = "Concrete Inputs",
    [KERNEL_TIME] = "kernel_time",
    [BUSY_TIME] = "busy_time",
    [LCA_NAME] = "lowest_common_ancestor_name",
    [LCA_ID] = TL_DIFF_LCA_ID,
    [KERNEL_UID] = "gpu_op_uid",
    [MODULE_STACK] = "nn_module_stack",
    [MODULE] = TL_DIFF_MODULE,
};

static const char *const argument_tags[ARGUMENT_COUNT] = {"dims", "strides", "types", "values"};

/* The first rows in which the cells that are costly to make were made. */
typedef struct {
    const tl_trace *trace;
    uint32_t *modules; /* by node: the nearest module frame above it, or TL_NONE */
    tl_map row_of_tags, row_of_module;
} side_memory;

typedef struct {
    const tl_comparison *comparison;
    tl_sheet *sheet;
    side_memory sides[TL_SIDES];
    tl_buffer scratch, lca_name;
} writer;

/* Copies columns from the row that was first given `key`. False if that is this row. */
static bool copy_known(tl_sheet *sheet, tl_map *row_of_key, uint32_t key, uint32_t first,
                       uint32_t last) {
    uint32_t row = (uint32_t)sheet->row_count - 1;
    uint32_t known = tl_map_get(row_of_key, key);
    if (known == TL_NONE) {
        tl_map_set(row_of_key, key, row);
        return false;
    }
    for (uint32_t column = first; column <= last; column++)
        tl_sheet_set(sheet, row, column, tl_sheet_get(sheet, known, column));
    return true;
}

static void set_arguments(writer *out, side_memory *side, uint32_t op) {
    if (copy_known(out->sheet, &side->row_of_tags, tl_node_at(side->trace, op)->tags, DIMS, VALUES))
        return;
    for (uint32_t i = 0; i < ARGUMENT_COUNT; i++) {
        tl_text json = tl_tag_find(tl_node_tags(side->trace, op), argument_tags[i]);
        tl_sheet_set(out->sheet, out->sheet->row_count - 1, DIMS + i,
                     tl_cell_from_json(json, TL_AS_TUPLES, &out->scratch));
    }
}

static void set_modules(writer *out, side_memory *side, uint32_t op) {
    if (copy_known(out->sheet, &side->row_of_module, side->modules[op], MODULE_STACK, MODULE))
        return;
    tl_indices stack = {0};
    for (uint32_t module = side->modules[op]; module != TL_NONE; module = side->modules[module])
        TL_PUSH(stack, module);
    tl_text last = TL_TEXT(TL_NO_MODULE);
    out->scratch.size = 0;
    tl_put(&out->scratch, stack.count ? TL_ABSENT : last);
    while (stack.count) {
        last = tl_without_index(tl_node_name(side->trace, stack.items[--stack.count]));
        tl_put(&out->scratch, last);
        tl_put_string(&out->scratch, stack.count ? ";" : "");
    }
    size_t row = out->sheet->row_count - 1;
    tl_sheet_set(out->sheet, row, MODULE_STACK, tl_text_cell(tl_buffer_text(&out->scratch)));
    tl_sheet_set(out->sheet, row, MODULE, tl_text_cell(last));
    TL_RELEASE(stack);
}

static void add_rows(writer *out, uint32_t owner, size_t side) {
    const tl_merged_tree *tree = &out->comparison->tree;
    const tl_trace *trace = tree->outlines[side].trace;
    tl_sheet *sheet = out->sheet;
    tl_span events = tl_comparison_events(out->comparison, side, owner);
    bool has_lca = events.count && tl_is_pair(&tree->matches.items[owner]);
    out->lca_name.size = 0;
    if (has_lca)
        tl_put_lca_name(&out->lca_name, out->comparison, owner);
    TL_EACH(event, events) {
        uint32_t op = tree->outlines[side].ops[*event];
        size_t row = tl_sheet_add_row(sheet);
        tl_sheet_set(sheet, row, KERNEL, tl_text_cell(tl_node_name(trace, *event)));
        tl_sheet_set(sheet, row, OP, tl_text_cell(tl_node_name(trace, op)));
        tl_sheet_set(sheet, row, OP_UID, tl_integer_cell(tl_node_at(trace, op)->uid));
        tl_sheet_set(sheet, row, SOURCE, tl_string_cell(tl_side_names[side]));
        tl_sheet_set(sheet, row, KERNEL_TIME, tl_time_cell(tl_node_at(trace, *event)->dur_ns));
        tl_sheet_set(sheet, row, BUSY_TIME,
                     tl_time_cell(out->comparison->sides[side].busy_ns[owner]));
        tl_sheet_set(sheet, row, KERNEL_UID, tl_integer_cell(tl_node_at(trace, *event)->uid));
        if (has_lca) {
            tl_sheet_set(sheet, row, LCA_NAME, tl_text_cell(tl_buffer_text(&out->lca_name)));
            tl_sheet_set(sheet, row, LCA_ID, tl_integer_cell(owner));
        }
        set_arguments(out, &out->sides[side], op);
        set_modules(out, &out->sides[side], op);
    }
}

tl_sheet *tl_comparison_stats(const tl_comparison *comparison) {
    writer out = {.comparison = comparison, .sheet = tl_sheet_new(TL_TEXT(TL_DIFF_STATS))};
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        tl_sheet_column_for(out.sheet, tl_text_of(titles[column]));
    for (size_t side = 0; side < TL_SIDES; side++) {
        const tl_trace *trace = comparison->tree.outlines[side].trace;
        out.sides[side] = (side_memory){.trace = trace, .modules = tl_nearest_modules(trace)};
    }
    for (uint32_t owner = 0; owner < comparison->tree.matches.count; owner++)
        for (size_t side = 0; side < TL_SIDES; side++)
            add_rows(&out, owner, side);
    for (size_t side = 0; side < TL_SIDES; side++) {
        free(out.sides[side].modules);
        tl_map_free(&out.sides[side].row_of_tags);
        tl_map_free(&out.sides[side].row_of_module);
    }
    tl_buffer_free(&out.scratch);
    tl_buffer_free(&out.lca_name);
    return out.sheet;
}

static tl_cell cell_of_stats(void *stats, uint32_t row, int column) {
    return tl_sheet_get(stats, row, (uint32_t)column);
}

static bool is_summary_key(int column) {
    return column != KERNEL_TIME && column != LCA_ID && column != KERNEL_UID;
}

tl_sheet *tl_diff_summary(const tl_sheet *stats) {
    static const char sum_title[] = "kernel_time_sum";
    TL_VECTOR(tl_column) columns = {0};
    for (int column = 0; column < COLUMN_COUNT; column++) {
        if (is_summary_key(column))
            TL_PUSH(columns, (tl_column){titles[column], TL_KEY, column});
        if (column == KERNEL)
            TL_PUSH(columns, (tl_column){"operation_count", TL_COUNT});
    }
    TL_PUSH(columns, (tl_column){"kernel_time_mean", TL_MEAN, KERNEL_TIME});
    TL_VECTOR(tl_sort_key) order = {0};
    TL_PUSH(order, (tl_sort_key){sum_title, true});
    TL_EACH(column, columns)
        TL_PUSH(order, (tl_sort_key){column->title});
    TL_PUSH(order, (tl_sort_key){0});
    TL_PUSH(columns, (tl_column){sum_title, TL_SUM, KERNEL_TIME});
    TL_PUSH(columns, (tl_column){0});
    tl_fields fields = {.context = (void *)stats, .of_item = cell_of_stats};
    tl_sheet *summary =
        tl_summarize(TL_DIFF_SUMMARY, columns.items, &fields, NULL, stats->row_count);
    tl_sheet_sort(summary, order.items);
    tl_rename_ops(summary, stats);
    TL_RELEASE(columns);
    TL_RELEASE(order);
    return summary;
}
