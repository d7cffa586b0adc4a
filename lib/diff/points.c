#include "diff/points.h"

#include "diff/answer.h"
#include "tree/lineage.h"

enum { OP, FIRST_NAME, SECOND_NAME, FIRST_TIME, SECOND_TIME, DELTA };

static const tl_column columns[] = {
    {"under", TL_KEY, OP},
    {"trace1", TL_KEY, FIRST_NAME},
    {"trace2", TL_KEY, SECOND_NAME},
    {"count", TL_COUNT},
    {"trace1_us", TL_SUM, FIRST_TIME},
    {"trace2_us", TL_SUM, SECOND_TIME},
    {"delta_us", TL_SUM, DELTA},
    {0},
};

typedef struct {
    const tl_merged_tree *tree;
    int64_t *busy_ns[TL_SIDES]; /* by node */
} point_reader;

static bool is_point(const tl_merged_tree *tree, const tl_merged_node *match) {
    return !tl_is_pair(match) || tl_key(&tree->outlines[0], match->nodes[0]) !=
                                     tl_key(&tree->outlines[1], match->nodes[1]);
}

static int64_t time_below_ns(const point_reader *reader, const tl_merged_node *match, size_t side) {
    return match->nodes[side] == TL_NONE ? 0 : reader->busy_ns[side][match->nodes[side]];
}

static tl_cell name_cell(const tl_outline *outline, uint32_t node) {
    return node == TL_NONE ? TL_EMPTY : tl_text_cell(tl_node_name(outline->trace, node));
}

static tl_cell read_point(void *context, uint32_t point, int field) {
    const point_reader *reader = context;
    const tl_outline *outlines = reader->tree->outlines;
    const tl_merged_node *match = &reader->tree->matches.items[point];
    size_t side = match->nodes[0] == TL_NONE;
    switch (field) {
    case OP: return name_cell(&outlines[side], outlines[side].ops[match->nodes[side]]);
    case FIRST_NAME: return name_cell(&outlines[0], match->nodes[0]);
    case SECOND_NAME: return name_cell(&outlines[1], match->nodes[1]);
    case FIRST_TIME: return tl_time_cell(time_below_ns(reader, match, 0));
    case SECOND_TIME: return tl_time_cell(time_below_ns(reader, match, 1));
    default: return tl_time_cell(time_below_ns(reader, match, 1) - time_below_ns(reader, match, 0));
    }
}

static void sort_by_size_of_delta(tl_sheet *sheet) {
    static const char size_title[] = "size";
    uint32_t delta = tl_sheet_find(sheet, "delta_us");
    uint32_t size = tl_sheet_column_for(sheet, tl_text_of(size_title));
    for (size_t row = 0; row < sheet->row_count; row++)
        tl_sheet_set(sheet, row, size,
                     tl_time_cell(llabs(tl_sheet_get(sheet, row, delta).integer)));
    tl_sheet_sort(sheet, (const tl_sort_key[]){{size_title, true}, {0}});
    tl_sheet_remove_column(sheet, size);
}

tl_sheet *tl_diff_points(const tl_merged_tree *tree) {
    point_reader reader = {
        tree,
        {tl_subtree_busy_ns(tree->outlines[0].trace), tl_subtree_busy_ns(tree->outlines[1].trace)}};
    tl_indices points = {0};
    for (uint32_t number = 0; number < tree->matches.count; number++)
        if (is_point(tree, &tree->matches.items[number]))
            TL_PUSH(points, number);
    tl_fields fields = {.context = &reader, .of_item = read_point};
    tl_sheet *sheet = tl_summarize(TL_DIFF_POINTS, columns, &fields, points.items, points.count);
    sort_by_size_of_delta(sheet);
    TL_RELEASE(points);
    for (size_t side = 0; side < TL_SIDES; side++)
        free(reader.busy_ns[side]);
    return sheet;
}

void tl_say_points(tl_sheet *answer, const tl_merged_tree *tree) {
    size_t lone[TL_SIDES] = {0};
    size_t unequal = 0;
    TL_EACH(match, tree->matches) {
        if (!tl_is_pair(match))
            lone[match->nodes[0] == TL_NONE]++;
        else
            unequal += is_point(tree, match);
    }
    size_t count = lone[0] + lone[1] + unequal;
    tl_buffer sentence = {0};
    if (!tree->outlines[0].roots.count && !tree->outlines[1].roots.count)
        tl_put_string(&sentence, "Neither trace has ops, so there are no call trees to align; "
                                 "tl-compare joins their kernels.");
    else if (!count)
        tl_put_string(&sentence, "The call trees show no difference.");
    else
        tl_put_format(&sentence,
                      "The call trees differ at %zu point%s: %zu only in trace1, %zu only in "
                      "trace2, and %zu paired under different names.",
                      count, count == 1 ? "" : "s", lone[0], lone[1], unequal);
    tl_add_sentence(answer, &sentence);
    tl_buffer_free(&sentence);
}
