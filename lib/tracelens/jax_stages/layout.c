/* Where one GPU's time goes in a model's own terms: by token, by layer and by stage of a layer.
 * The path of a kernel, such as jit(f)/Transformer/block_3/attn/q/dot_general, gives all three. */
#include "report/layout.h"

#include "tracelens/jax/fields.h"

typedef struct {
    int64_t first, last;
} range;

typedef struct {
    int64_t device;
    tl_words stages;
    const char *token_start, *token_text, *layer_text;
    range tokens, layers;
} stage_settings;

static const stage_settings defaults = {.device = -1};

#define AT(member) offsetof(stage_settings, member)

static const tl_option options[] = {
    {"device", 0, TL_OPTION_COUNT, AT(device), "N", "the GPU (default: the first with a kernel)"},
    {"stage", 0, TL_OPTION_LIST, AT(stages), "NAME=PATTERN",
     "kernels whose path or name holds PATTERN belong to this stage; the first match decides; may "
     "be repeated"},
    {"token-start", 0, TL_OPTION_STRING, AT(token_start), "PATTERN",
     "a token starts at each kernel whose path or name holds PATTERN; --tokens FIRST:LAST then "
     "keeps these, counted from 0"},
    {"layers", 0, TL_OPTION_STRING, AT(layer_text), "FIRST:LAST",
     "keep these layers, of the tokens that have them all"},
    {0},
};

static bool parse_range(const char *option, const char *text, range *parsed, tl_error *error) {
    tl_text last = tl_text_of(text);
    tl_text first;
    if (!tl_text_split(&last, ':', &first))
        return true;
    return (tl_parse_integer(first, &parsed->first) && tl_parse_integer(last, &parsed->last) &&
            0 <= parsed->first && parsed->first <= parsed->last) ||
           tl_fail_usage(error, "--%s takes FIRST:LAST, such as 1:8, not '%s'", option, text);
}

static bool prepare(void *context, tl_report_plan *plan, tl_error *error) {
    stage_settings *settings = context;
    /* Without a model config, --tokens is this layout's. */
    tl_workload_settings *workload = &plan->settings->workload;
    if (!workload->config) {
        settings->token_text = workload->tokens;
        workload->tokens = NULL;
    }
    TL_EACH(stage, settings->stages)
        if (!strchr(*stage, '='))
            return tl_fail_usage(error, "--stage takes NAME=PATTERN, not '%s'", *stage);
    if (settings->token_text && !settings->token_start)
        return tl_fail_usage(error, "--tokens needs --token-start, to tell where a token starts");
    return parse_range("tokens", settings->token_text, &settings->tokens, error) &&
           parse_range("layers", settings->layer_text, &settings->layers, error);
}

typedef struct {
    tl_jax_profile jax;
    const stage_settings *settings;
    tl_indices chosen;
    size_t token_count, layer_count; /* a layer counts once for each token */
    tl_buffer pattern;
} stage_reader;

/* A pattern may hold * and ?. */
static bool holds(stage_reader *reader, const tl_jax_variant *variant, const char *pattern) {
    reader->pattern.size = 0;
    tl_put_char(&reader->pattern, '*');
    tl_put_string(&reader->pattern, pattern);
    tl_put_char(&reader->pattern, '*');
    const char *anywhere = tl_buffer_string(&reader->pattern);
    return tl_text_matches(variant->path, anywhere) || tl_text_matches(variant->name, anywhere);
}

/* The layer is the first scope that ends in _N. Leaves in `path` what follows it; else -1. */
static int64_t take_layer(tl_text *path) {
    tl_text rest = *path;
    for (tl_text scope; tl_text_split(&rest, '/', &scope) && rest.data;) {
        const char *mark = tl_text_find_last(scope, "_");
        int64_t layer;
        if (mark && tl_parse_integer(tl_text_between(mark + 1, tl_text_end(scope)), &layer) &&
            layer >= 0) {
            *path = rest;
            return layer;
        }
    }
    return -1;
}

static tl_cell stage_name(const tl_at *at) {
    stage_reader *reader = at->context;
    const tl_jax_variant *variant = tl_variant_at(at);
    TL_EACH(stage, reader->settings->stages)
        if (holds(reader, variant, strchr(*stage, '=') + 1))
            return tl_text_cell(tl_text_between(*stage, strchr(*stage, '=')));
    if (reader->settings->stages.count)
        return tl_string_cell("other");
    tl_text path = variant->path;
    take_layer(&path);
    return path.size ? tl_text_cell(path) : tl_jax_get_plain_name(at);
}

static bool within(range wanted, int64_t number) {
    return wanted.first <= number && number <= wanted.last;
}

/* A kernel whose path names no layer belongs to the layer of the kernel before it. */
static void take_token(stage_reader *reader, tl_span kernels) {
    const stage_settings *settings = reader->settings;
    size_t chosen_before = reader->chosen.count;
    tl_map seen = {0};
    int64_t layer = -1;
    TL_EACH(kernel, kernels) {
        tl_text path = reader->jax.by_node[*kernel].variant->path;
        int64_t named = take_layer(&path);
        layer = named < 0 ? layer : named;
        if (settings->layer_text && !within(settings->layers, layer))
            continue;
        TL_PUSH(reader->chosen, *kernel);
        if (layer >= 0)
            tl_map_set(&seen, (uint64_t)layer, 0);
    }
    if (settings->layer_text &&
        (int64_t)seen.count <= settings->layers.last - settings->layers.first) {
        reader->chosen.count = chosen_before;
    } else {
        reader->token_count++;
        reader->layer_count += seen.count;
    }
    tl_map_free(&seen);
}

/* Matching kernels in a row start one token. What comes before the first belongs to none. */
static void take_tokens(stage_reader *reader, const tl_indices *kernels) {
    const stage_settings *settings = reader->settings;
    if (!settings->token_start) {
        take_token(reader, (tl_span){kernels->items, kernels->count});
        return;
    }
    int64_t token = -1;
    bool matched = false;
    for (size_t i = 0, start = 0; i <= kernels->count; i++) {
        bool last = i == kernels->count;
        bool matches = !last && holds(reader, reader->jax.by_node[kernels->items[i]].variant,
                                      settings->token_start);
        if (last || (matches && !matched)) {
            if (token >= 0 && (!settings->token_text || within(settings->tokens, token)))
                take_token(reader, (tl_span){kernels->items + start, i - start});
            token++;
            start = i;
        }
        matched = matches;
    }
}

static int by_kernel_start(const void *trace, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_node_at(trace, a)->start_ns, tl_node_at(trace, b)->start_ns);
}

static bool choose_kernels(stage_reader *reader) {
    const tl_event_table *table = &reader->jax.table;
    int64_t device = reader->settings->device;
    tl_indices kernels = {0};
    TL_EACH(kernel, table->kernels) {
        int64_t own = tl_value_integer(tl_node_thread(table->trace, *kernel)->pid, 0) - 1;
        device = device < 0 ? own : device;
        if (own == device)
            TL_PUSH(kernels, *kernel);
    }
    tl_sort(kernels.items, kernels.count, by_kernel_start, table->trace);
    take_tokens(reader, &kernels);
    TL_RELEASE(kernels);
    return reader->chosen.count ||
           tl_fail(table->report->error,
                   "%.*s: no kernel is on that device and in those tokens and layers; run without "
                   "these options, and read the paths in path_summary",
                   TL_SPELL(tl_facts_file(&table->trace->facts, &reader->jax.known.arena)));
}

/* clang-format off */
TL_GETTER(all_kernels, ((void)at, tl_string_cell("all kernels")))
TL_GETTER(kernel_path, tl_text_cell(tl_variant_at(at)->path.size ? tl_variant_at(at)->path : TL_TEXT("(no path)")))
TL_GETTER(tokens, tl_integer_cell((int64_t)((const stage_reader *)at->context)->token_count))
TL_GETTER(layers, tl_integer_cell((int64_t)((const stage_reader *)at->context)->layer_count))

static const tl_field time_fields[] = {
    {"Count",        TL_COUNT, {0},                       TL_IS_COUNT,    0,     "kernels"},
    {"time ms",      TL_SUM,   TL_GET(tl_get_event_time), TL_IS_GPU_TIME, TL_MS, "their time"},
    {"ms per token", TL_VALUE, {0},                       TL_IS_TOKEN_TIME, TL_MS, "that over the number of tokens"},
    {"us per layer", TL_VALUE, {0},                       TL_IS_LAYER_TIME, TL_US, "and over the number of layers"},
    {0},
};

static const tl_field token_fields[] = {
    {"name",   TL_KEY,   TL_GET(all_kernels), TL_IS_NAME, 0, "always all kernels"},
    {TL_INCLUDE(time_fields)},
    {"tokens", TL_VALUE, TL_GET(tokens),      TL_IS_TOKENS, 0, "that were kept"},
    {"layers", TL_VALUE, TL_GET(layers),      0,          0, "summed over those tokens"},
    {0},
};

#define FIELDS_BY(getter, help) (const tl_field[]){ \
    {"name", TL_KEY, TL_GET(getter), TL_IS_NAME, 0, help}, {TL_INCLUDE(time_fields)}, {TL_INCLUDE(tl_event_share_fields)}, {0}}
/* clang-format on */

static tl_sheet *make_summary(const tl_sheet_def *def, void *context) {
    stage_reader *reader = context;
    tl_items items = tl_event_items(&reader->jax.table, &reader->chosen);
    tl_sheet *sheet = tl_group_sheet(def, &items);
    tl_jax_scale_column(sheet, "ms per token", "time ms", 1 / (double)reader->token_count);
    tl_jax_scale_column(sheet, "us per layer", "time ms",
                        tl_ratio(1e3, (double)reader->layer_count));
    if (def->order)
        tl_jax_rank_rows(def, sheet);
    return sheet;
}

/* clang-format off */
static const tl_sheet_def *const sheets[] = {
    &(const tl_sheet_def){"token_summary", "All the kernels that were kept.", token_fields, make_summary},
    &(const tl_sheet_def){"stage_summary", "Those kernels by stage.", FIELDS_BY(stage_name, "of --stage, or the path within a layer"), make_summary, "time ms"},
    &(const tl_sheet_def){"token_kernel_summary", "Those kernels by name.", FIELDS_BY(tl_get_event_name, "the kernel"), make_summary, "time ms"},
    &(const tl_sheet_def){"path_summary", "Those kernels by path.", FIELDS_BY(kernel_path, "the scopes and the primitive"), make_summary, "time ms"},
    NULL,
};
/* clang-format on */

static void write_sheets(tl_report *report, const void *settings) {
    stage_reader reader = {.settings = settings};
    if (tl_jax_read(&reader.jax, report, settings) && choose_kernels(&reader))
        tl_write_event_sheets(&reader.jax.table, sheets, 0);
    tl_jax_free(&reader.jax);
    TL_RELEASE(reader.chosen);
    tl_buffer_free(&reader.pattern);
}

const tl_layout tl_layout_jax_stages = {
    .name = "jax-stages",
    .title = "With --layout jax-stages",
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .prepare = prepare,
    .sheets = sheets,
    .write = write_sheets,
};
