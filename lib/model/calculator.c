#include "model/calculator.h"

#include <unistd.h>

#include "model/described_op.h"
#include "model/model.h"
#include "stream/escape.h"
#include "table/literal.h"

enum { USUAL_MATRIX_CORES = 4 };

bool tl_wants_calculation(const tl_calculator_settings *settings, tl_words operands) {
    bool names_an_op = operands.count == 1 && access(operands.items[0], F_OK) != 0 &&
                       tl_model_for(tl_text_of(operands.items[0]));
    return settings->form != TL_FORM_NONE || settings->dims || settings->types || settings->gpu ||
           settings->simulator.command || settings->simulator.origami || names_an_op;
}

static bool override(double *figure, double given) {
    if (given > 0)
        *figure = given;
    return given >= 0 && given < 0x1p53;
}

/* Leaves the name NULL if there is no GPU. */
static bool choose_gpu(const tl_calculator_settings *settings, tl_arena *arena, tl_gpu *gpu,
                       tl_error *error) {
    static const tl_rate no_rates[] = {{0}};
    const tl_gpu *given = &settings->limits;
    const tl_gpu *base = given->name ? tl_gpu_named(tl_text_of(given->name)) : NULL;
    if (settings->gpu && !tl_gpu_choose(settings->gpu, NULL, arena, &base, error))
        return false;
    *gpu = base ? *base : (tl_gpu){.basis = "the command line", .rates = no_rates};
    if (given->name)
        gpu->name = given->name;
    if (gpu->matrix_cores_per_unit == 0)
        gpu->matrix_cores_per_unit = USUAL_MATRIX_CORES;
    return (override(&gpu->bandwidth_gbps, given->bandwidth_gbps) &&
            override(&gpu->l1_bandwidth_gbps, given->l1_bandwidth_gbps) &&
            override(&gpu->clock_mhz, given->clock_mhz) && override(&gpu->units, given->units) &&
            override(&gpu->matrix_cores_per_unit, given->matrix_cores_per_unit)) ||
           tl_fail_usage(error, "a GPU's figures must be positive numbers");
}

/* These write nothing for what is absent or NaN. */
static void put_text(tl_buffer *out, const char *label, tl_text text) {
    if (!text.data)
        return;
    tl_put_format(out, "%s: ", label);
    tl_put_escaped(out, text);
    tl_put_char(out, '\n');
}

static void put_count(tl_buffer *out, const char *label, double count) {
    if (!isnan(count))
        tl_put_format(out, count == floor(count) ? "%s: %.0f\n" : "%s: %.3f\n", label, count);
}

static void put_measure(tl_buffer *out, const char *label, double measure) {
    if (!isnan(measure))
        tl_put_format(out, "%s: %.7g\n", label, measure);
}

static void put_parameters(tl_buffer *out, const tl_cost *cost) {
    tl_buffer list = {0};
    for (size_t i = 0; i < cost->parameter_count; i++) {
        if (cost->parameters[i].value.kind == TL_CELL_EMPTY)
            continue;
        tl_put_format(&list, "%s%.*s=", list.size ? ", " : "", TL_SPELL(cost->parameters[i].name));
        tl_put_python_cell(&list, cost->parameters[i].value);
    }
    put_text(out, "Parameters", tl_buffer_text(&list));
    tl_buffer_free(&list);
}

static void put_roofline(tl_buffer *out, const tl_gpu *gpu, const tl_cost *cost,
                         tl_flops_bytes work) {
    put_text(out, "GPU", tl_text_of(gpu->name));
    put_text(out, "Limits", tl_text_of(gpu->basis));
    tl_roofline roofline;
    if (!tl_gpu_roofline(gpu, cost->spec, work, &roofline)) {
        tl_put_string(out, work.flops > 0 && !isnan(work.bytes)
                               ? "Roofline: none, as the GPU has no figure for this compute spec\n"
                               : "Roofline: none, as the op has no FLOPs or no bytes\n");
        return;
    }
    put_measure(out, "Roofline time (us)", roofline.time_us);
    put_text(out, "Roofline bound",
             tl_text_of(roofline.compute_bound ? "COMPUTE_BOUND" : "MEMORY_BOUND"));
    put_measure(out, "Roofline TFLOPS/s", work.flops / roofline.time_us / 1e6);
}

static void put_tiling(tl_buffer *out, const tl_cost *cost, tl_text kernel, const tl_gpu *gpu) {
    tl_tiling tiling;
    if (!tl_gemm_tiling(cost, kernel, tl_gpu_units(gpu, NULL), &tiling))
        return;
    put_count(out, "Tiles", (double)tiling.tiles);
    put_measure(out, "Tile efficiency", tiling.tile_efficiency);
    put_measure(out, "Wave efficiency", tiling.wave_efficiency);
    put_measure(out, "Dimension efficiency", tiling.tile_efficiency * tiling.wave_efficiency);
}

/* The words are those of TraceLens's script, None and nan included. */
static void put_simulated(tl_buffer *out, const char *label, double value, const char *missing) {
    tl_put_format(out, "%s: ", label);
    if (isnan(value))
        tl_put_string(out, missing);
    else
        tl_put_double(out, value);
    tl_put_char(out, '\n');
}

static void put_simulation(tl_buffer *out, const tl_calculator_settings *settings,
                           const tl_cost *cost, const tl_gpu *gpu) {
    tl_simulator *simulator = tl_simulator_open(&settings->simulator, gpu);
    double time_us = tl_simulate(simulator, cost, settings->backward);
    double tflops = (settings->backward ? cost->backward : cost->work).flops / time_us / 1e6;
    if (settings->form == TL_FORM_GEMM) {
        put_simulated(out, "GEMM simulation time (us)", time_us, "None");
        put_simulated(out, "GEMM TFLOPS/GPU/s", tflops, "nan");
        put_text(out, "Command used",
                 simulator ? tl_simulator_command(simulator) : TL_TEXT("None"));
    } else if (settings->form == TL_FORM_ATTENTION) {
        put_simulated(out,
                      settings->backward ? "SDPA Backward simulated time (us)"
                                         : "SDPA Forward simulated time (us)",
                      time_us, "None");
        put_simulated(out, "SDPA TFLOPS/GPU/s", tflops, "nan");
    } else if (simulator) {
        put_simulated(out, "Simulated time (us)", time_us, "None");
        put_simulated(out, "Simulated TFLOPS/s", tflops, "nan");
    }
    tl_buffer warnings = {0};
    tl_simulator_close(simulator, &warnings, 0);
    tl_buffer_free(&warnings);
}

static bool put_cost(tl_buffer *out, const tl_calculator_settings *settings, const tl_op *op,
                     const tl_gpu *gpu, tl_arena *arena, tl_error *error) {
    tl_cost cost = tl_op_cost(op, TL_OPS_ALL, arena);
    if (!cost.evaluated)
        return tl_fail(error,
                       "%.*s: %.*s; give every argument at its place in the op's signature, with "
                       "--dims and --values",
                       TL_BRIEF(op->name), TL_SPELL(cost.failure));
    if (settings->backward && !cost.has_backward)
        return tl_fail_usage(error, "%.*s has no backward formulas; model its backward ops instead",
                             TL_BRIEF(op->name));
    tl_flops_bytes work = settings->backward ? cost.backward : cost.work;
    put_text(out, "Model", cost.model);
    put_text(out, "Category",
             settings->backward && cost.backward_category.data ? cost.backward_category
                                                               : cost.category);
    put_parameters(out, &cost);
    put_count(out, "FLOPs", work.flops);
    put_count(out, "Bytes", work.bytes);
    put_measure(out, "FLOPs/byte", tl_ratio(work.flops, work.bytes));
    put_text(out, "Compute spec", cost.spec);
    if (cost.inferred)
        tl_put_string(out, "Inferred: the figures rest on an assumed type or shape\n");
    put_tiling(out, &cost, op->kernel, gpu);
    if (gpu)
        put_roofline(out, gpu, &cost, work);
    put_simulation(out, settings, &cost, gpu);
    return true;
}

bool tl_calculate(const tl_calculator_settings *settings, tl_words operands, tl_output *output,
                  tl_error *error) {
    tl_buffer tags = {0};
    tl_arena arena = {0};
    tl_gpu gpu;
    tl_text kernel = tl_text_of(settings->kernel);
    tl_op op = {.kernel = kernel, .first_kernel = kernel};
    if (tl_describe_op(settings, operands, &op.name, &tags, error) &&
        choose_gpu(settings, &arena, &gpu, error)) {
        op.tags = tl_buffer_text(&tags);
        put_cost(&output->buffer, settings, &op, gpu.name ? &gpu : NULL, &arena, error);
    }
    tl_arena_free(&arena);
    tl_buffer_free(&tags);
    return !error->failed;
}
