/* The flame graph, with its root at the top. page.js zooms it. */
#include "base/map.h"
#include "base/sort.h"
#include "render/chart/chart.h"
#include "render/overview.h"
#include "render/spell.h"

enum { MOST_FRAMES = 2000, DEEPEST = 60, ROW_HEIGHT = 21, LONGEST_NAME = 120 };

/* In percent: a frame that is narrower has no room for a label until it is zoomed. */
static const double narrowest_labelled = 2.5;

typedef struct {
    tl_id name;
    uint32_t parent, depth;
    double time_us;
    double next_child_us; /* where the next of its children begins */
} frame;

/* A parent comes before its children. Frame 0 is the root. */
typedef struct {
    TL_VECTOR(frame) frames;
    tl_strings names;
    tl_map child_of;
} tree;

static uint32_t child_named(tree *calls, uint32_t parent, tl_text name) {
    tl_id id = tl_intern(&calls->names, name);
    uint32_t child = tl_map_get(&calls->child_of, tl_pair(parent, id));
    if (child != TL_NONE)
        return child;
    child = (uint32_t)calls->frames.count;
    frame added = {id, parent, calls->frames.items[parent].depth + 1};
    TL_PUSH(calls->frames, added);
    tl_map_set(&calls->child_of, tl_pair(parent, id), child);
    return child;
}

static void add_stack(tree *calls, tl_text stack, double time_us) {
    uint32_t at = 0;
    calls->frames.items[0].time_us += time_us;
    for (tl_text name;
         calls->frames.items[at].depth < DEEPEST && tl_text_split(&stack, ';', &name);) {
        at = child_named(calls, at, name);
        calls->frames.items[at].time_us += time_us;
    }
}

static int by_time(const void *context, uint32_t a, uint32_t b) {
    const frame *frames = context;
    return TL_COMPARE(frames[b].time_us, frames[a].time_us);
}

static const char *style_of(tl_text name) {
    static const char *const warm[] = {"op0", "op1", "op2"};
    static const char *const cool[] = {"scope0", "scope1", "scope2"};
    return (tl_text_has(name, "::") ? warm : cool)[tl_text_hash(name) % TL_COUNT_OF(warm)];
}

static void draw_frame(tl_plot *plot, const tree *calls, const frame *drawn, double start_us) {
    double total_us = calls->frames.items[0].time_us;
    tl_text name = tl_string(&calls->names, drawn->name);
    tl_box box = {100 * start_us / total_us, drawn->depth * ROW_HEIGHT,
                  100 * drawn->time_us / total_us, ROW_HEIGHT - 1};
    tl_put_format(&plot->body, "<svg class=\"mark frame%s\"",
                  box.width < narrowest_labelled ? " narrow" : "");
    tl_plot_put_box(plot, box);
    tl_put_char(&plot->body, '>');
    tl_put_time_and_share(&plot->text, drawn->time_us, total_us);
    tl_put_string(&plot->text, ": ");
    tl_put(&plot->text, tl_text_characters(name, LONGEST_NAME));
    tl_plot_put_tip(plot);
    tl_put_format(&plot->body,
                  "<rect class=\"%s\" width=\"100%%\" height=\"100%%\"/><text x=\"5\" y=\"14\">",
                  style_of(name));
    tl_put_markup_text(&plot->body, name, LONGEST_NAME);
    tl_put_string(&plot->body, "</text></svg>\n");
    plot->height = fmax(plot->height, box.y + ROW_HEIGHT);
}

/* The widest go first. No child is wider than its parent, so each is drawn after it. */
static void draw_frames(tl_plot *plot, tree *calls) {
    frame *frames = calls->frames.items;
    uint32_t *order = tl_identity(calls->frames.count);
    tl_sort(order, calls->frames.count, by_time, frames);
    for (size_t i = 0; i < TL_MIN(calls->frames.count, MOST_FRAMES); i++) {
        frame *next = &frames[order[i]];
        if (order[i]) {
            next->next_child_us = frames[next->parent].next_child_us;
            frames[next->parent].next_child_us += next->time_us;
        }
        draw_frame(plot, calls, next, next->next_child_us);
    }
    tl_free(order);
}

bool tl_draw_flame(const tl_book *book, tl_plot *plot) {
    const tl_sheet *stacks = tl_sheet_with(book, "flame", TL_IS_NAME);
    if (!stacks)
        return false;
    tree calls = {0};
    TL_PUSH(calls.frames, (frame){tl_intern(&calls.names, TL_TEXT("all"))});
    for (size_t row = 0; row < stacks->row_count; row++) {
        double time_us = tl_number_of(stacks, row, TL_IS_GPU_TIME, TL_US);
        if (time_us > 0)
            add_stack(&calls, tl_cell_text(tl_cell_of(stacks, row, TL_IS_NAME)), time_us);
    }
    bool drawn = calls.frames.count > 1;
    if (drawn)
        draw_frames(plot, &calls);
    tl_put_string(&plot->note, "GPU time by module and op. Each box lies below its caller.");
    tl_plot_note_cut(plot, "widest", MOST_FRAMES, calls.frames.count, "");
    TL_RELEASE(calls.frames);
    tl_strings_free(&calls.names);
    tl_map_free(&calls.child_of);
    return drawn;
}
