#include "select/outline.h"

#include "stream/escape.h"
#include "tree/lineage.h"

/* Deeper lines state their level, so that the text grows no faster than the tree. */
enum { DEEPEST_INDENT = 64, TIME_WIDTH = 13, UID_WIDTH = 9, SHARE_WIDTH = 9 };

typedef struct {
    const tl_trace *trace;
    const tl_view_settings *view;
    int64_t *busy_ns;
    tl_indices path; /* the printed nodes above the next */
    tl_output *output;
} printer;

static void put_blanks(tl_buffer *line, size_t count) {
    memset(tl_buffer_reserve(line, count), ' ', count);
    line->size += count;
}

/* Moves what was put since `start` to the right of a field, which a blank ends. */
static void align(tl_buffer *line, size_t start, size_t width) {
    size_t size = line->size - start;
    size_t padding = width - TL_MIN(width, size);
    put_blanks(line, padding + 1);
    memmove(line->data + start + padding, line->data + start, size);
    memset(line->data + start, ' ', padding);
}

static void put_time_field(tl_buffer *line, int64_t time_ns) {
    size_t start = line->size;
    if (time_ns == TL_MISSING)
        tl_put_char(line, '-');
    else
        tl_put_time(line, time_ns);
    align(line, start, TIME_WIDTH);
}

static void put_name(tl_buffer *line, uint32_t uid, size_t depth, tl_text name) {
    size_t start = line->size;
    if (uid == TL_NONE)
        tl_put_char(line, '.');
    else
        tl_put_integer(line, uid);
    align(line, start, UID_WIDTH);
    put_blanks(line, 1 + 2 * TL_MIN(depth, DEEPEST_INDENT));
    if (depth > DEEPEST_INDENT) {
        tl_put_char(line, '[');
        tl_put_integer(line, (int64_t)depth);
        tl_put_string(line, "] ");
    }
    tl_put_escaped(line, name);
}

static void put_node(printer *print, uint32_t index) {
    const tl_trace *trace = print->trace;
    const tl_node *node = tl_node_at(trace, index);
    tl_buffer *line = &print->output->buffer;
    bool is_timed_host = tl_kind_is_host(node->kind) && !(node->flags & TL_NODE_UNTIMED);
    put_time_field(line, tl_node_gpu(trace, index).count ? print->busy_ns[index] : TL_MISSING);
    put_time_field(line, is_timed_host ? node->dur_ns : TL_MISSING);
    put_name(line, node->uid, print->path.count, tl_node_name(trace, index));
    tl_text dims = tl_tag_find(tl_node_tags(trace, index), "dims");
    if (dims.size > strlen("[]")) {
        put_blanks(line, 2);
        tl_put_escaped(line, dims);
    }
    tl_put_char(line, '\n');
    TL_PUSH(print->path, index);
}

static void leave_all_but_ancestors(printer *print, uint32_t node) {
    while (print->path.count && tl_node_at(print->trace, TL_LAST(print->path))->end <= node)
        print->path.count--;
}

static void put_ancestors(printer *print, uint32_t root) {
    leave_all_but_ancestors(print, root);
    uint32_t printed = print->path.count ? TL_LAST(print->path) : TL_NONE;
    tl_indices above = {0};
    for (uint32_t node = root; (node = tl_node_at(print->trace, node)->parent) != printed;)
        TL_PUSH(above, node);
    while (above.count)
        put_node(print, above.items[--above.count]);
    TL_RELEASE(above);
}

static void put_subtree(printer *print, uint32_t root, tl_error *error) {
    const tl_trace *trace = print->trace;
    size_t top = print->path.count;
    for (uint32_t node = root;
         node < tl_node_at(trace, root)->end && tl_output_drain(print->output, error);) {
        leave_all_but_ancestors(print, node);
        bool hidden =
            (print->view->depth >= 0 && print->path.count - top > (size_t)print->view->depth) ||
            (print->view->gpu_only && !tl_node_gpu(trace, node).count);
        if (!hidden)
            put_node(print, node);
        node = hidden ? tl_node_at(trace, node)->end : node + 1;
    }
}

bool tl_print_tree(const tl_trace *trace, tl_span roots, const tl_view_settings *view,
                   tl_output *output, tl_error *error) {
    printer print = {trace, view, tl_subtree_busy_ns(trace), .output = output};
    tl_put_format(&output->buffer, "%*s %*s %*s  name\n", TIME_WIDTH, "GPU us", TIME_WIDTH,
                  "host us", UID_WIDTH, "uid");
    TL_EACH(root, roots) {
        if (view->gpu_only && !tl_node_gpu(trace, *root).count)
            continue;
        put_ancestors(&print, *root);
        put_subtree(&print, *root, error);
    }
    tl_free(print.busy_ns);
    TL_RELEASE(print.path);
    return !error->failed;
}

bool tl_print_modules(const tl_trace *trace, const tl_modules *modules, tl_span listed,
                      tl_output *output, tl_error *error) {
    tl_buffer *line = &output->buffer;
    tl_put_format(line, "%*s %*s %*s %*s %*s  module\n", TIME_WIDTH, "GPU us", SHARE_WIDTH,
                  "% parent", TIME_WIDTH, "non-module us", TIME_WIDTH, "backward us", UID_WIDTH,
                  "uid");
    for (size_t i = 0; i < listed.count && tl_output_drain(output, error); i++) {
        const tl_module *module = &modules->items[listed.items[i]];
        int64_t parent_ns = module->parent == TL_NONE ? 0 : modules->items[module->parent].gpu_ns;
        put_time_field(line, module->gpu_ns);
        if (parent_ns)
            tl_put_format(line, "%*.1f ", SHARE_WIDTH,
                          100 * (double)module->gpu_ns / (double)parent_ns);
        else
            tl_put_format(line, "%*s ", SHARE_WIDTH, "-");
        put_time_field(line, module->has_children ? module->own_ns : TL_MISSING);
        put_time_field(line, trace->backward.count ? module->backward_ns : TL_MISSING);
        put_name(line, tl_node_at(trace, module->node)->uid, module->depth,
                 tl_module_instance(tl_node_name(trace, module->node)));
        tl_put_char(line, '\n');
    }
    return !error->failed;
}
