/* The points of difference of a merged tree: nodes that only one trace has, and pairs whose keys
 * differ. Points that have the same names under the same op are one row. */
#include "diff/answer.h"
#include "diff/sheets.h"
#include "tree/lineage.h"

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

#define OUTLINES (((const point_reader *)at->context)->tree->outlines)
#define MATCH ((const tl_merged_node *)at->item)

static tl_cell op_of(const tl_at *at) {
    size_t side = MATCH->nodes[0] == TL_NONE;
    return name_cell(&OUTLINES[side], OUTLINES[side].ops[MATCH->nodes[side]]);
}

/* The argument is a side. */
TL_GETTER(name_of, name_cell(&OUTLINES[at->argument], MATCH->nodes[at->argument]))
TL_GETTER(time_of, tl_time_cell(time_below_ns(at->context, MATCH, (size_t)at->argument)))

static tl_cell delta_of(const tl_at *at) {
    int64_t delta_ns = 0;
    TL_EACH(point, at->group) {
        const tl_merged_node *match =
            &((const point_reader *)at->context)->tree->matches.items[*point];
        delta_ns = tl_add(delta_ns, time_below_ns(at->context, match, 1) -
                                        time_below_ns(at->context, match, 0));
    }
    return tl_time_cell(delta_ns);
}

/* clang-format off */
static const tl_field fields[] = {
    {"under", TL_KEY, TL_GET(op_of), TL_IS_PARENT, TL_NO_UNIT, "the nearest op above the point"},
    {"trace1", TL_KEY, TL_GET(name_of, 0), TL_NO_ROLE, TL_NO_UNIT, "the node in the first trace"},
    {"trace2", TL_KEY, TL_GET(name_of, 1), TL_NO_ROLE, TL_NO_UNIT, "the node in the second trace"},
    {"count", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "such points"},
    {"trace1_us", TL_SUM, TL_GET(time_of, 0), TL_IS_BASELINE, TL_US, "GPU time below them in the first trace"},
    {"trace2_us", TL_SUM, TL_GET(time_of, 1), TL_IS_VARIANT, TL_US, "the same in the second"},
    {"delta_us", TL_DIFFERENCE, TL_GET_ROW(delta_of), TL_IS_GPU_TIME, TL_US, "the second less the first"},
    {0},
};
/* clang-format on */

static void sort_by_size_of_delta(tl_sheet *sheet) {
    static const char size_title[] = "size";
    uint32_t delta = TL_COLUMN(sheet, TL_IS_GPU_TIME, TL_DIFFERENCE);
    uint32_t size = tl_sheet_column_for(sheet, tl_text_of(size_title));
    for (size_t row = 0; row < sheet->row_count; row++)
        tl_sheet_set(sheet, row, size,
                     tl_time_cell(llabs(tl_sheet_get(sheet, row, delta).integer)));
    tl_sheet_sort(sheet, (const tl_sort_key[]){{size_title, true}, {0}});
    tl_sheet_remove_column(sheet, size);
}

static tl_sheet *make_points(const tl_sheet_def *def, void *source) {
    const tl_merged_tree *tree = &((const tl_diff_source *)source)->comparison->tree;
    point_reader reader = {
        tree,
        {tl_subtree_busy_ns(tree->outlines[0].trace), tl_subtree_busy_ns(tree->outlines[1].trace)}};
    tl_indices points = {0};
    for (uint32_t number = 0; number < tree->matches.count; number++)
        if (is_point(tree, &tree->matches.items[number]))
            TL_PUSH(points, number);
    tl_sheet *sheet =
        tl_group_sheet(def, &(tl_items){&reader, tree->matches.items, sizeof(tl_merged_node),
                                        points.count, points.items});
    sort_by_size_of_delta(sheet);
    TL_RELEASE(points);
    for (size_t side = 0; side < TL_SIDES; side++)
        tl_free(reader.busy_ns[side]);
    return sheet;
}

const tl_sheet_def tl_diff_points_def = {
    "diff_points",
    "Where the two call trees differ, the largest change first.",
    fields,
    make_points,
    .needs = TL_WITH_LONG_SHEETS,
    .even_if_empty = true,
    .ranked = true};

static void say_points(tl_sheet *answer, const tl_merged_tree *tree) {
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
                                 "--by layer pairs their kernels.");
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

static tl_sheet *make_answer(const tl_sheet_def *def, void *context) {
    const tl_diff_source *source = context;
    tl_sheet *answer = tl_empty_sheet(def);
    tl_say_change(answer, &source->change);
    tl_buffer note = {0};
    tl_put(&note, tl_text_of(source->note));
    tl_add_sentence(answer, &note);
    tl_buffer_free(&note);
    tl_say_layers(answer, &source->layers);
    if (!source->layers.kernels.count)
        tl_say_ops(answer, &source->change);
    if (!source->sums[0]->keys.count)
        say_points(answer, &source->comparison->tree);
    return answer;
}

const tl_sheet_def tl_diff_answer_def = {TL_ANSWER, "What changed, in sentences.", tl_answer_fields,
                                         make_answer};
