#include "select/view.h"

#include "select/outline.h"
#include "select/stacks.h"
#include "table/writer.h"

typedef struct {
    const tl_view_settings *view;
    tl_output output;
    tl_stacks stacks; /* of all sources */
    size_t source_count;
    bool has_root;
    tl_error *error;
} viewer;

static bool is_narrowed(const tl_view_settings *view) {
    return view->node >= 0 || view->root;
}

static bool is_wanted(const tl_view_settings *view) {
    return view->print || view->modules || view->module_sheets || view->folded ||
           view->depth >= 0 || is_narrowed(view) || view->gpu_only;
}

static bool is_root(const tl_view_settings *view, const tl_trace *trace, uint32_t node) {
    return (view->node < 0 || tl_node_at(trace, node)->uid == view->node) &&
           (!view->root || tl_name_fits(tl_node_name(trace, node), view->root));
}

static tl_indices find_roots(const tl_view_settings *view, const tl_trace *trace) {
    tl_indices roots = {0};
    for (uint32_t node = 0; node < trace->nodes.count;) {
        tl_kind kind = tl_node_at(trace, node)->kind;
        bool found = (tl_kind_is_host(kind) || tl_kind_is_gpu(kind)) && is_root(view, trace, node);
        if (found)
            TL_PUSH(roots, node);
        node = found ? tl_node_at(trace, node)->end : node + 1;
    }
    return roots;
}

/* The modules at or below the roots, within the limits. */
static tl_indices list_modules(const tl_view_settings *view, const tl_trace *trace,
                               const tl_modules *modules, tl_span roots) {
    tl_indices listed = {0};
    size_t root = 0;
    uint32_t top = TL_NONE;
    for (uint32_t i = 0; i < modules->count; i++) {
        const tl_module *module = &modules->items[i];
        while (root < roots.count && tl_node_at(trace, roots.items[root])->end <= module->node)
            root++;
        if (root == roots.count || module->node < roots.items[root])
            continue;
        if (module->parent == TL_NONE || modules->items[module->parent].node < roots.items[root])
            top = module->depth;
        if ((view->depth < 0 || module->depth - top <= view->depth) &&
            (!view->gpu_only || module->gpu_ns || module->backward_ns))
            TL_PUSH(listed, i);
    }
    return listed;
}

static void write_module_sheets(viewer *state, const tl_trace *trace, const tl_modules *modules,
                                tl_span listed) {
    tl_writer writer = {.output = &state->output, state->error};
    tl_writer_begin(&writer, trace->rank, &trace->facts);
    tl_writer_run(&writer, tl_module_sheets, &(tl_module_view){trace, modules, listed});
    tl_writer_end(&writer);
}

static void show_modules(viewer *state, const tl_trace *trace, tl_span roots) {
    tl_modules modules = tl_modules_of(trace);
    tl_indices listed = list_modules(state->view, trace, &modules, roots);
    tl_span span = {listed.items, listed.count};
    if (!modules.count)
        tl_fail_without_modules(&trace->facts, state->error);
    else if (state->view->modules)
        tl_print_modules(trace, &modules, span, &state->output, state->error);
    else
        write_module_sheets(state, trace, &modules, span);
    TL_RELEASE(listed);
    TL_RELEASE(modules);
}

static void add_stacks(viewer *state, const tl_trace *trace, tl_span roots) {
    tl_indices events = {0};
    TL_EACH(root, roots) {
        tl_span below = tl_node_gpu(trace, *root);
        TL_EACH(event, below)
            TL_PUSH(events, *event);
    }
    tl_stacks_add(&state->stacks, trace, (tl_span){events.items, events.count});
    TL_RELEASE(events);
}

static void show_source(viewer *state, const tl_trace *trace) {
    const tl_view_settings *view = state->view;
    tl_indices found = find_roots(view, trace);
    tl_span roots = {found.items, found.count};
    bool is_shown = roots.count || !is_narrowed(view);
    state->has_root |= is_shown;
    if (is_shown && !view->folded && !view->module_sheets && state->source_count++)
        tl_put_format(&state->output.buffer, "\nrank %u\n", trace->rank);
    if (view->folded)
        add_stacks(state, trace, roots);
    else if (is_shown && (view->modules || view->module_sheets))
        show_modules(state, trace, roots);
    else if (is_shown)
        tl_print_tree(trace, roots, view, &state->output, state->error);
    TL_RELEASE(found);
}

static bool take_trace(void *state, tl_trace *trace, tl_error *error) {
    show_source(state, trace);
    return !error->failed;
}

static void write_view(viewer *state, tl_words files, tl_load_settings load) {
    const tl_view_settings *view = state->view;
    load.parse.frames |= view->modules || view->module_sheets;
    tl_trace_content content = {.frames = true, .idle = !view->folded};
    tl_load_traces(files, &load, content, take_trace, state, state->error);
    if (!state->has_root)
        tl_fail(state->error,
                "no node of the tree has that %s; if it is a Python frame, add --frames",
                view->root ? "name" : "uid");
    else if (view->folded)
        tl_write_folded(&state->stacks, view->depth, &state->output, state->error);
    tl_stacks_free(&state->stacks);
}

bool tl_tree(tl_words files, const tl_view_settings *settings, tl_error *error) {
    if ((settings->modules || settings->print) + settings->module_sheets + settings->folded > 1)
        return tl_fail_usage(error,
                             "give just one of --print, --modules, --module-sheets and --folded");
    viewer state = {settings, .error = error};
    const char *path = settings->filter.output;
    bool opened = settings->module_sheets ? tl_output_open_sheets(&state.output, path, error)
                  : is_wanted(settings)
                      ? tl_output_open_as(&state.output, path, TL_FILE_TEXT, error)
                      : tl_output_open_events(&state.output, path, error);
    tl_load_settings load = settings->load;
    load.parse.partial = settings->filter.partial;
    load.relink = !is_wanted(settings);
    if (opened && is_wanted(settings))
        write_view(&state, files, load);
    else if (opened)
        tl_load_tree(files, &load, tl_printing_sink(&state.output), error);
    return tl_output_close(&state.output, error);
}
