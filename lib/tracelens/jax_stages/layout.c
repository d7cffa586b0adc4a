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
     "a token starts at each kernel whose path or name holds PATTERN"},
    {"tokens", 0, TL_OPTION_STRING, AT(token_text), "FIRST:LAST",
     "keep these tokens, counted from 0"},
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
    (void)plan;
    stage_settings *settings = context;
    TL_EACH(stage, settings->stages)
        if (!strchr(*stage, '='))
            return tl_fail_usage(error, "--stage takes NAME=PATTERN, not '%s'", *stage);
    if (settings->token_text && !settings->token_start)
        return tl_fail_usage(error, "--tokens needs --token-start, to tell where a token starts");
    return parse_range("tokens", settings->token_text, &settings->tokens, error) &&
           parse_range("layers", settings->layer_text, &settings->layers, error);
}

enum { STAGE = TL_JAX_FIELD_COUNT, PATH, WHOLE };

typedef struct {
    tl_jax_kernels table;
    const stage_settings *settings;
    tl_indices chosen;
    size_t token_count, layer_count; /* a layer counts once for each token */
    tl_buffer pattern;
} stage_reader;

/* A pattern may hold * and ?. */
static bool holds(stage_reader *reader, const tl_jax_sort *sort, const char *pattern) {
    reader->pattern.size = 0;
    tl_put_char(&reader->pattern, '*');
    tl_put_string(&reader->pattern, pattern);
    tl_put_char(&reader->pattern, '*');
    const char *anywhere = tl_buffer_string(&reader->pattern);
    return tl_text_matches(sort->path, anywhere) || tl_text_matches(sort->name, anywhere);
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

static tl_cell stage_cell(stage_reader *reader, uint32_t kernel) {
    const tl_jax_sort *sort = reader->table.kernels.items[kernel].sort;
    TL_EACH(stage, reader->settings->stages)
        if (holds(reader, sort, strchr(*stage, '=') + 1))
            return tl_text_cell(tl_text_between(*stage, strchr(*stage, '=')));
    if (reader->settings->stages.count)
        return tl_string_cell("other");
    tl_text path = sort->path;
    take_layer(&path);
    return path.size ? tl_text_cell(path)
                     : tl_jax_cell(&reader->table, kernel, TL_JAX_NAME_WITHOUT_DIGITS);
}

static tl_cell item_cell(void *context, uint32_t kernel, int field) {
    stage_reader *reader = context;
    tl_text path = reader->table.kernels.items[kernel].sort->path;
    switch (field) {
    case STAGE: return stage_cell(reader, kernel);
    case PATH: return tl_text_cell(path.size ? path : TL_TEXT("(no path)"));
    case WHOLE: return tl_string_cell("all kernels");
    default: return tl_jax_cell(&reader->table, kernel, field);
    }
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
        tl_text path = reader->table.kernels.items[*kernel].sort->path;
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
        bool matches = !last && holds(reader, reader->table.kernels.items[kernels->items[i]].sort,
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

static int by_kernel_start(const void *context, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_jax_node(context, a)->start_ns, tl_jax_node(context, b)->start_ns);
}

static bool choose_kernels(stage_reader *reader) {
    tl_jax_kernels *table = &reader->table;
    int64_t device = reader->settings->device;
    tl_indices kernels = {0};
    for (uint32_t kernel = 0; kernel < table->kernels.count; kernel++) {
        int64_t own = tl_value_integer(tl_jax_stream(table, kernel)->pid, 0) - 1;
        device = device < 0 ? own : device;
        if (own == device)
            TL_PUSH(kernels, kernel);
    }
    tl_sort(kernels.items, kernels.count, by_kernel_start, table);
    take_tokens(reader, &kernels);
    TL_RELEASE(kernels);
    return reader->chosen.count ||
           tl_fail(table->report->error,
                   "%.*s: no kernel is on that device and in those tokens and layers; run without "
                   "these options, and read the paths in path_summary",
                   TL_SPELL(tl_facts_file(&table->report->trace->facts, &table->arena)));
}

static void add_summary(stage_reader *reader, const char *name, int key) {
    if (!tl_report_wants(reader->table.report, name))
        return;
    const tl_column columns[] = {
        {"name", TL_KEY, key},
        {"Count", TL_COUNT},
        {"time ms", TL_SUM, TL_JAX_DURATION, .divisor = 1e3},
        {0},
    };
    tl_sheet *sheet = tl_summarize(name, columns, &(tl_fields){reader, item_cell},
                                   reader->chosen.items, reader->chosen.count);
    tl_sheet_sort(sheet, (tl_sort_key[]){{"time ms", true}, {"name"}, {0}});
    tl_jax_add_scaled_column(sheet, "ms per token", "time ms", 1 / (double)reader->token_count);
    tl_jax_add_scaled_column(sheet, "us per layer", "time ms",
                             tl_ratio(1e3, (double)reader->layer_count));
    if (key == WHOLE) {
        tl_sheet_put(sheet, "tokens", tl_integer_cell((int64_t)reader->token_count));
        tl_sheet_put(sheet, "layers", tl_integer_cell((int64_t)reader->layer_count));
    } else {
        tl_sheet_add_shares(sheet, "time ms");
    }
    tl_report_add(reader->table.report, sheet);
}

static void write_sheets(tl_report *report, const void *settings) {
    stage_reader reader = {.settings = settings};
    if (tl_jax_kernels_read(&reader.table, report) && choose_kernels(&reader)) {
        add_summary(&reader, "token_summary", WHOLE);
        add_summary(&reader, "stage_summary", STAGE);
        add_summary(&reader, "token_kernel_summary", TL_JAX_NAME);
        add_summary(&reader, "path_summary", PATH);
    }
    tl_jax_kernels_free(&reader.table);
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
    .write = write_sheets,
};
