#include "diff/drawing.h"

#include "stream/escape.h"

/* A deeper line states its depth, so that the text grows no faster than the tree. */
enum { DEEPEST_INDENT = 200 };

static const char *const side_marks[TL_SIDES] = {">> trace1: ", "<< trace2: "};

typedef struct {
    const tl_merged_tree *tree;
    tl_output *output;
    TL_VECTOR(bool) has_more; /* by depth: whether the open node there has a later sibling */
} drawing;

static void begin_line(drawing *picture, size_t depth, bool has_more) {
    tl_buffer *line = &picture->output->buffer;
    for (size_t level = 0; level < TL_MIN(depth, (size_t)DEEPEST_INDENT); level++)
        tl_put_string(line, picture->has_more.items[level] ? "│   " : "    ");
    tl_put_string(line, has_more ? "├── " : "└── ");
    if (depth > DEEPEST_INDENT)
        tl_put_format(line, "[depth %zu] ", depth);
    picture->has_more.count = depth;
    TL_PUSH(picture->has_more, has_more);
}

static void draw_pair(drawing *picture, const tl_merged_node *pair) {
    tl_buffer *line = &picture->output->buffer;
    tl_text first = tl_node_name(picture->tree->outlines[0].trace, pair->nodes[0]);
    tl_text second = tl_node_name(picture->tree->outlines[1].trace, pair->nodes[1]);
    if (!tl_text_equal(first, second)) {
        tl_put_string(line, "combined: ");
        tl_put_escaped(line, first);
        tl_put_string(line, " | ");
    }
    tl_put_escaped(line, second);
    tl_put_char(line, '\n');
}

/* Ends the line that was begun for `node`, and draws the live nodes below it. */
static bool draw_one_side(drawing *picture, size_t side, uint32_t node, size_t depth,
                          tl_error *error) {
    const tl_outline *outline = &picture->tree->outlines[side];
    tl_buffer *line = &picture->output->buffer;
    TL_VECTOR(tl_span) waiting = {0};
    while (tl_output_drain(picture->output, error)) {
        tl_put_string(line, side_marks[side]);
        tl_put_escaped(line, tl_node_name(outline->trace, node));
        tl_put_char(line, '\n');
        TL_PUSH(waiting, tl_children(outline, node));
        while (waiting.count && !TL_LAST(waiting).count)
            waiting.count--;
        if (!waiting.count)
            break;
        node = *TL_LAST(waiting).items++;
        begin_line(picture, depth + waiting.count, --TL_LAST(waiting).count > 0);
    }
    TL_RELEASE(waiting);
    return !error->failed;
}

static bool is_live(const tl_merged_tree *tree, const tl_merged_node *match) {
    for (size_t side = 0; side < TL_SIDES; side++)
        if (match->nodes[side] != TL_NONE && tl_is_live(&tree->outlines[side], match->nodes[side]))
            return true;
    return false;
}

bool tl_draw_merged_tree(const tl_merged_tree *tree, bool only_live, tl_output *output,
                         tl_error *error) {
    /* By match, with one more place that stands for the parent of the roots. */
    size_t top = tree->matches.count;
    uint32_t *last_child = TL_NEW(uint32_t, top + 1);
    uint32_t *child_depth = TL_NEW(uint32_t, top + 1);
    for (uint32_t number = 0; number < top; number++)
        if (!only_live || is_live(tree, &tree->matches.items[number]))
            last_child[TL_MIN(tree->matches.items[number].parent, top)] = number;
    drawing picture = {.tree = tree, .output = output};
    for (uint32_t number = 0; number < top && tl_output_drain(output, error); number++) {
        const tl_merged_node *match = &tree->matches.items[number];
        size_t parent = TL_MIN(match->parent, top);
        size_t side = match->nodes[0] == TL_NONE;
        if (only_live && !is_live(tree, match))
            continue;
        child_depth[number] = child_depth[parent] + 1;
        begin_line(&picture, child_depth[parent], last_child[parent] != number);
        if (tl_is_pair(match))
            draw_pair(&picture, match);
        else
            draw_one_side(&picture, side, match->nodes[side], child_depth[parent], error);
    }
    TL_RELEASE(picture.has_more);
    tl_free(last_child);
    tl_free(child_depth);
    return !error->failed;
}
