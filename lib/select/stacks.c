#include "select/stacks.h"

#include "base/sort.h"
#include "stream/escape.h"
#include "tree/names.h"

enum { MOST_FLAME_ROWS = 3000, LONGEST_FLAME_NAME = 120 };

/* A deeper stack keeps its outer part and its GPU event. */
enum { DEEPEST_STACK = 256 };

typedef enum {
    WHOLE,   /* frames, ops, and the GPU event */
    OUTLINE, /* module classes and ops; a call or a GPU event only where they lack */
} stack_style;

typedef struct tl_stack {
    uint32_t parent; /* an earlier stack, or TL_NONE */
    uint32_t depth;
    tl_id name;
    int64_t self_ns;
} tl_stack;

typedef struct {
    tl_stacks *stacks;
    const tl_trace *trace;
    stack_style style;
    tl_map names; /* from the trace's ids to ours */
    tl_buffer text;
} builder;

/* A node above the current event, and the stack that ends there. */
typedef struct {
    uint32_t node, stack;
} level;

static tl_id name_of(builder *build, uint32_t node) {
    tl_id own = tl_map_get(&build->names, tl_node_at(build->trace, node)->name);
    if (own != TL_NONE)
        return own;
    tl_text name = tl_node_name(build->trace, node);
    /* The flame sheet is shared, so a frame with an absolute path keeps only its file's name. */
    const char *file = tl_text_starts(name, "/") ? tl_text_find(name, ".py(") : NULL;
    if (build->style == OUTLINE && file)
        name =
            tl_text_between(tl_base_name(tl_text_between(name.data, file)).data, tl_text_end(name));
    if (build->style == OUTLINE)
        name = tl_text_characters(tl_is_module_frame(name) ? tl_module_class(name) : name,
                                  LONGEST_FLAME_NAME);
    build->text.size = 0;
    for (size_t i = 0; i < name.size; i++)
        tl_put_char(&build->text, (char)(name.data[i] == ';' ? ',' : name.data[i]));
    own = tl_intern(&build->stacks->names, tl_buffer_text(&build->text));
    tl_map_set(&build->names, tl_node_at(build->trace, node)->name, own);
    return own;
}

static uint32_t extend(builder *build, uint32_t parent, uint32_t node) {
    tl_stacks *stacks = build->stacks;
    tl_id name = name_of(build, node);
    uint32_t stack = tl_map_get(&stacks->children, tl_pair(parent, name));
    if (stack == TL_NONE) {
        uint32_t depth = parent == TL_NONE ? 1 : stacks->items[parent].depth + 1;
        tl_map_set(&stacks->children, tl_pair(parent, name), stack = (uint32_t)stacks->count);
        TL_PUSH(*stacks, (tl_stack){parent, depth, name});
    }
    return stack;
}

static bool is_shown(const builder *build, uint32_t above, uint32_t node) {
    tl_kind kind = tl_node_at(build->trace, node)->kind;
    bool is_whole = build->style == WHOLE;
    if (above != TL_NONE && tl_kind_is_host(kind) &&
        build->stacks->items[above].depth + 1 >= DEEPEST_STACK)
        return false;
    if (kind == TL_KIND_FRAME)
        return is_whole || tl_is_module_frame(tl_node_name(build->trace, node));
    return kind == TL_KIND_OP || above == TL_NONE || (is_whole && tl_kind_is_gpu(kind));
}

static void add_events(tl_stacks *stacks, const tl_trace *trace, tl_span events,
                       stack_style style) {
    builder build = {stacks, trace, style};
    TL_VECTOR(level) open = {0};
    tl_indices unseen = {0};
    TL_EACH(event, events) {
        while (open.count && tl_node_at(trace, TL_LAST(open).node)->end <= *event)
            open.count--;
        level top = open.count ? TL_LAST(open) : (level){TL_NONE, TL_NONE};
        for (uint32_t node = *event; node != top.node; node = tl_node_at(trace, node)->parent)
            TL_PUSH(unseen, node);
        while (unseen.count) {
            top.node = unseen.items[--unseen.count];
            if (is_shown(&build, top.stack, top.node))
                top.stack = extend(&build, top.stack, top.node);
            TL_PUSH(open, top);
        }
        tl_stack *stack = &stacks->items[top.stack];
        stack->self_ns = tl_add(stack->self_ns, tl_node_at(trace, *event)->dur_ns);
    }
    TL_RELEASE(open);
    TL_RELEASE(unseen);
    tl_map_free(&build.names);
    tl_buffer_free(&build.text);
}

void tl_stacks_add(tl_stacks *stacks, const tl_trace *trace, tl_span events) {
    add_events(stacks, trace, events, WHOLE);
}

static void move_time(tl_stack *from, tl_stack *to) {
    to->self_ns = tl_add(to->self_ns, from->self_ns);
    from->self_ns = 0;
}

static int by_width(const void *context, uint32_t a, uint32_t b) {
    const int64_t *widths_ns = context;
    return TL_COMPARE(widths_ns[b], widths_ns[a]);
}

/* Moves the time of all but the `most` widest stacks to their callers. */
static void prune(tl_stacks *stacks, size_t most) {
    if (stacks->count <= most)
        return;
    int64_t *widths_ns = TL_NEW(int64_t, stacks->count);
    for (size_t i = stacks->count; i-- > 0;) {
        uint32_t parent = stacks->items[i].parent;
        widths_ns[i] = tl_add(widths_ns[i], stacks->items[i].self_ns);
        if (parent != TL_NONE)
            widths_ns[parent] = tl_add(widths_ns[parent], widths_ns[i]);
    }
    uint32_t *order = tl_identity(stacks->count);
    tl_sort(order, stacks->count, by_width, widths_ns);
    tl_stack rest = {TL_NONE, 1, tl_intern(&stacks->names, TL_TEXT("(others)"))};
    /* No stack is wider than its caller, so each is emptied before its caller is. */
    for (size_t i = stacks->count; i-- > most;) {
        tl_stack *stack = &stacks->items[order[i]];
        move_time(stack, stack->parent == TL_NONE ? &rest : &stacks->items[stack->parent]);
    }
    TL_PUSH(*stacks, rest);
    tl_free(order);
    tl_free(widths_ns);
}

static void put_stack(tl_buffer *buffer, const tl_stacks *stacks, uint32_t stack) {
    tl_id names[DEEPEST_STACK];
    size_t count = 0;
    for (; stack != TL_NONE; stack = stacks->items[stack].parent)
        names[count++] = stacks->items[stack].name;
    while (count--) {
        tl_put(buffer, tl_string(&stacks->names, names[count]));
        tl_put_string(buffer, count ? ";" : "");
    }
}

bool tl_write_folded(tl_stacks *stacks, int64_t depth, tl_output *output, tl_error *error) {
    for (size_t i = stacks->count; depth >= 0 && i-- > 0;)
        if (stacks->items[i].depth - 1 > depth)
            move_time(&stacks->items[i], &stacks->items[stacks->items[i].parent]);
    tl_buffer text = {0};
    for (uint32_t i = 0; i < stacks->count && tl_output_drain(output, error); i++) {
        if (!stacks->items[i].self_ns)
            continue;
        text.size = 0;
        put_stack(&text, stacks, i);
        tl_put_escaped(&output->buffer, tl_buffer_text(&text));
        tl_put_char(&output->buffer, ' ');
        tl_put_integer(&output->buffer, stacks->items[i].self_ns);
        tl_put_char(&output->buffer, '\n');
    }
    tl_buffer_free(&text);
    return !error->failed;
}

void tl_stacks_free(tl_stacks *stacks) {
    TL_RELEASE(*stacks);
    tl_strings_free(&stacks->names);
    tl_map_free(&stacks->children);
}

typedef struct {
    tl_text stack;
    int64_t self_ns;
} flame_row;

/* clang-format off */
static const tl_field flame_fields[] = {
    {"stack", TL_VALUE, TL_MEMBER(flame_row, stack), TL_IS_NAME, TL_NO_UNIT, "the names from the root down, joined by semicolons"},
    {"gpu_time_us", TL_VALUE, TL_MEMBER(flame_row, self_ns), TL_IS_GPU_TIME, TL_US, "of the events that end this stack"},
    {0},
};
/* clang-format on */

const tl_sheet_def tl_flame_def = {"flame", "GPU time by call stack.", flame_fields};

tl_sheet *tl_flame_sheet(const tl_trace *trace, tl_span events) {
    tl_stacks stacks = {0};
    add_events(&stacks, trace, events, OUTLINE);
    prune(&stacks, MOST_FLAME_ROWS);
    tl_sheet *sheet = tl_empty_sheet(&tl_flame_def);
    tl_buffer text = {0};
    for (uint32_t stack = 0; stack < stacks.count; stack++) {
        if (!stacks.items[stack].self_ns)
            continue;
        text.size = 0;
        put_stack(&text, &stacks, stack);
        tl_add_row(sheet, flame_fields,
                   &(flame_row){tl_buffer_text(&text), stacks.items[stack].self_ns});
    }
    tl_buffer_free(&text);
    tl_stacks_free(&stacks);
    return sheet;
}
