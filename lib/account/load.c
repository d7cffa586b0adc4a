#include "account/load.h"

#include "base/task.h"

const tl_option tl_account_options[] = {TL_ACCOUNT_OPTIONS(0), {0}};

typedef struct {
    tl_kernel_rules rules;
    tl_take_account take;
    void *context;
    bool may_use_threads;
} loader;

void tl_accounted_free(tl_accounted *source) {
    if (!source)
        return;
    tl_account_close(&source->account);
    tl_trace_free(&source->trace);
    tl_free(source);
}

static bool take_trace(void *context, tl_trace *trace, tl_error *error) {
    loader *load = context;
    tl_accounted *source = TL_NEW(tl_accounted, 1);
    tl_trace_move(&source->trace, trace);
    tl_account_open(&source->account, &source->trace, &load->rules, load->may_use_threads);
    bool taken = load->take(load->context, &source, error);
    tl_accounted_free(source);
    return taken;
}

tl_load_settings tl_load_for_account(tl_load_settings load, const tl_account_settings *settings) {
    load.tree.step_marker = settings->step_marker;
    load.tree.shapes_from = settings->shapes_from;
    load.relink |= settings->shapes_from != NULL;
    return load;
}

bool tl_load_accounts(tl_words files, const tl_load_settings *load,
                      const tl_account_settings *settings, tl_trace_content content,
                      tl_take_account take, void *context, tl_error *error) {
    loader state = {.take = take,
                    .context = context,
                    .may_use_threads = tl_may_use_threads(load->parse.threads)};
    tl_load_settings marked = tl_load_for_account(*load, settings);
    if (!settings->kernel_rules ||
        tl_kernel_rules_read(&state.rules, settings->kernel_rules, error))
        tl_load_traces(files, &marked, content, take_trace, &state, error);
    tl_kernel_rules_free(&state.rules);
    return !error->failed;
}
