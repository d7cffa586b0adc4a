#include "model/projection.h"

#include "model/pass.h"

typedef struct {
    tl_stated_workload workload;
    tl_pass pass;
    const tl_gpu *gpu;
} projection;

typedef struct {
    tl_cell name;
    const char *work, *estimated;
    double gflops, gbytes, weight_gbytes, cache_gbytes, bandwidth_us, floor_us, token_rate;
} row;

#define OF(member) TL_MEMBER(row, member)
/* clang-format off */
static const tl_field figures[] = {
    {"gflops",             TL_SUM,   OF(gflops),        TL_IS_FLOPS,         TL_GFLOP, "of one GPU in a step"},
    {"gbytes",             TL_SUM,   OF(gbytes),        TL_IS_BYTES,         TL_GB,    "weights, KV cache and activations"},
    {"weight_gbytes",      TL_SUM,   OF(weight_gbytes), 0,                   TL_GB,    "the weights that are read"},
    {"kv_gbytes",          TL_SUM,   OF(cache_gbytes),  0,                   TL_GB,    "the KV cache that is read"},
    {"floor_us",           TL_SUM,   OF(floor_us),      TL_IS_ROOFLINE_TIME, TL_US,    "the sum of the parts' rooflines, at the datasheet's peaks"},
    {"bandwidth_floor_us", TL_SUM,   OF(bandwidth_us),  0,                   TL_US,    "the bytes over the GPU's bandwidth"},
    {0},
};

#define ESTIMATED {"estimated", TL_VALUE, OF(estimated), 0, 0, "what the figures assume"}

static const tl_field step_fields[] = {
    {"phase",        TL_KEY,   OF(name),       TL_IS_NAME, 0, "decode, prefill or training"},
    {TL_INCLUDE(figures)},
    {"tokens_per_s", TL_VALUE, OF(token_rate), 0,          0, "of the whole batch, at that floor"},
    ESTIMATED,
    {0},
};

static const tl_field part_fields[] = {
    {"part", TL_KEY,   OF(name), TL_IS_NAME, 0, "over all layers"},
    {"work", TL_VALUE, OF(work), 0,          0, "the kind of work that its kernels do"},
    {TL_INCLUDE(figures)},
    ESTIMATED,
    {0},
};

static const tl_field layer_fields[] = {
    {"layer", TL_KEY, OF(name), TL_IS_NAME, 0, "from 0; then the LM head"},
    {TL_INCLUDE(figures)},
    ESTIMATED,
    {0},
};
/* clang-format on */

static void add_row(tl_sheet *sheet, const tl_sheet_def *def, const projection *of, tl_cell name,
                    const char *work, const tl_pass_cost *cost) {
    tl_part_cost total = tl_pass_total(cost);
    double floor_us = tl_pass_floor_us(of->gpu, cost);
    tl_arena arena = {0};
    if (total.spec)
        tl_add_row(sheet, def->fields,
                   &(row){name, work, tl_assumptions(total.assumes, &arena), total.flops / 1e9,
                          total.bytes / 1e9, total.weight_bytes / 1e9, total.cache_bytes / 1e9,
                          tl_bandwidth_floor_us(of->gpu, total.bytes), floor_us,
                          1e6 * tl_ratio(of->pass.prefill.sq + of->pass.decode.sq, floor_us)});
    tl_arena_free(&arena);
}

static tl_sheet *make_step(const tl_sheet_def *def, void *context) {
    const projection *of = context;
    tl_sheet *sheet = tl_empty_sheet(def);
    tl_pass_cost cost = {0};
    tl_add_pass(&cost, &of->workload, &of->pass);
    const char *phase = of->pass.trains             ? "training"
                        : of->pass.decode.count > 0 ? "decode"
                                                    : "prefill";
    add_row(sheet, def, of, tl_string_cell(phase), NULL, &cost);
    return sheet;
}

static tl_sheet *make_parts(const tl_sheet_def *def, void *context) {
    const projection *of = context;
    tl_sheet *sheet = tl_empty_sheet(def);
    tl_pass_cost cost = {0};
    tl_add_pass(&cost, &of->workload, &of->pass);
    for (tl_pass_part part = 0; part < TL_PASS_PARTS; part++)
        add_row(sheet, def, of, tl_string_cell(tl_pass_part_name(part)), tl_pass_part_work(part),
                &(tl_pass_cost){{cost.parts[part]}});
    return sheet;
}

static tl_sheet *make_layers(const tl_sheet_def *def, void *context) {
    const projection *of = context;
    tl_sheet *sheet = tl_empty_sheet(def);
    size_t count = of->workload.model.layer_count;
    for (size_t layer = 0; layer <= count; layer++) {
        tl_pass_cost cost = {0};
        tl_add_layer(&cost, &of->workload, &of->pass, layer);
        add_row(sheet, def, of,
                layer < count ? tl_integer_cell((int64_t)layer)
                              : tl_string_cell(tl_pass_part_name(TL_LM_HEAD)),
                NULL, &cost);
    }
    return sheet;
}

enum { ONLY_BY_NAME = 1 };

const tl_sheet_def *const tl_projection_sheets[] = {
    &(const tl_sheet_def){"projection", "The work of a step, and the least time that it can take.",
                          step_fields, make_step},
    &(const tl_sheet_def){"projection_parts", "The same by part of the model.", part_fields,
                          make_parts},
    &(const tl_sheet_def){"projection_layers", "The same by layer, if `--sheet` names it.",
                          layer_fields, make_layers, .needs = ONLY_BY_NAME},
    NULL,
};

static bool choose_pass(projection *of, const tl_projection_settings *settings, tl_error *error) {
    double batch = (double)settings->batch;
    double length = of->workload.length;
    if (length == 0 || batch == 0)
        return tl_fail_usage(
            error,
            "a projection needs --length, the tokens of a sequence, and a --batch of 1 or more");
    if (of->workload.tokens > 0)
        of->pass = tl_training_pass(&of->workload);
    else if (settings->phase == TL_PROJECT_DECODE)
        of->pass.decode = tl_equal_requests(batch, 1, length);
    else
        of->pass = (tl_pass){tl_equal_requests(batch, length, length),
                             .trains = settings->phase == TL_PROJECT_TRAINING};
    return true;
}

bool tl_project(const tl_projection_settings *settings, const char *gpu_choice, tl_output *output,
                tl_error *error) {
    projection of = {0};
    tl_arena arena = {0};
    if (tl_check_sheet_names(settings->sheets, tl_projection_sheets, error) &&
        tl_workload_read(&of.workload, &settings->workload, error) &&
        choose_pass(&of, settings, error) &&
        tl_gpu_choose(gpu_choice, NULL, &arena, &of.gpu, error)) {
        of.gpu = tl_gpu_at_peak(of.gpu);
        tl_writer writer = {settings->sheets, output, error, .top = -1};
        tl_writer_begin(&writer, 0, NULL);
        tl_writer_run(&writer, tl_projection_sheets, &of);
        tl_writer_end(&writer);
    }
    tl_arena_free(&arena);
    return !error->failed;
}
