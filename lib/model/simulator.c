#include "model/simulator.h"

#include "base/intern.h"
#include "model/coprocess.h"
#include "model/types.h"
#include "stream/escape.h"
#include "stream/warning.h"

enum { DEFAULT_TIMEOUT_S = 120, ATTENTION_TILE = 128, LONGEST_COMMAND = 5 };

#define AT(member) offsetof(tl_simulator_settings, member)

const tl_option tl_simulator_options[] = {
    {"simulator", 0, TL_OPTION_STRING, AT(command), "COMMAND",
     "add the GEMM and attention times that this shell command predicts"},
    {"enable-origami", 0, TL_OPTION_FLAG, AT(origami), NULL,
     "add the times that ROCm's Origami predicts"},
    {"python-path", 0, TL_OPTION_STRING, AT(python), "FILE",
     "the Python for Origami or $GEMM_SIMULATOR_PATH (default: python3)"},
    {"simulator-timeout", 0, TL_OPTION_COUNT, AT(timeout_s), "SECONDS",
     "give up on a simulator that takes longer to answer (default: 120)"},
    {0},
};

static const tl_warning_type no_gpu = {"simulator-gpu",
                                       "a simulator needs a GPU, so no time was simulated", NULL,
                                       "name one, or give an arch file"};
static const tl_warning_type stopped = {"simulator-stopped",
                                        "the simulator stopped, so simulated times are missing",
                                        NULL, "see \"Simulators\" in tl-model(1)"};
static const tl_warning_type declined = {"simulator-declined",
                                         "the simulator gave no time for some GEMMs", "shape",
                                         "their simulated times are empty"};

struct tl_simulator {
    const tl_gpu *gpu;
    const char *argv[LONGEST_COMMAND];
    tl_text command;
    int64_t timeout_s;
    tl_coprocess coprocess;
    tl_strings questions;
    tl_doubles times_us; /* one for each question */
    tl_error failure;
    tl_warning declined;
    tl_arena arena;
};

typedef struct {
    double batch, m, n, k;
    tl_text precision;
    double units; /* 0 for all */
    double bandwidth_gbps;
} question;

static const char *adapter_path(const char *name, tl_arena *arena) {
    char *self = realpath("/proc/self/exe", NULL);
    tl_text folder = self ? tl_text_between(self, strrchr(self, '/')) : TL_TEXT(".");
    tl_text path = tl_arena_format(arena, "%.*s/../share/tl/%s", TL_SPELL(folder), name);
    tl_free(self);
    return path.data;
}

static void set_command(tl_simulator *simulator, const char *const *argv) {
    tl_buffer command = {0};
    for (size_t i = 0; argv[i]; i++) {
        simulator->argv[i] = argv[i];
        tl_put_format(&command, "%s%s", i ? " " : "", argv[i]);
    }
    simulator->command = tl_arena_copy(&simulator->arena, tl_buffer_text(&command));
    tl_buffer_free(&command);
}

tl_simulator *tl_simulator_open(const tl_simulator_settings *settings, const tl_gpu *gpu) {
    const char *script = getenv("GEMM_SIMULATOR_PATH");
    bool has_script = script && *script;
    if (!settings->command && !settings->origami && !has_script)
        return NULL;
    tl_simulator *simulator = TL_NEW(tl_simulator, 1);
    simulator->gpu = gpu;
    simulator->timeout_s = settings->timeout_s ? settings->timeout_s : DEFAULT_TIMEOUT_S;
    simulator->declined.type = &declined;
    const char *python = settings->python ? settings->python : "python3";
    if (settings->command) {
        set_command(simulator, (const char *[]){"/bin/sh", "-c", settings->command, NULL});
    } else if (has_script) {
        const char *adapter = adapter_path("simulate_with_script.sh", &simulator->arena);
        set_command(simulator, (const char *[]){"/bin/sh", adapter, python, script, NULL});
    } else {
        const char *adapter = adapter_path("simulate_with_origami.py", &simulator->arena);
        set_command(simulator, (const char *[]){python, adapter, NULL});
    }
    return simulator;
}

tl_text tl_simulator_command(const tl_simulator *simulator) {
    return simulator ? simulator->command : TL_ABSENT;
}

static void put_figure(tl_buffer *line, double figure) {
    if (figure > 0)
        tl_put_format(line, "\t%.15g", figure);
    else
        tl_put_string(line, "\t-");
}

static void put_question(tl_buffer *line, const tl_gpu *gpu, const question *gemm) {
    tl_put_format(line, "%.0f\t%.0f\t%.0f\t%.0f\t", gemm->batch, gemm->m, gemm->n, gemm->k);
    tl_put_escaped(line, gemm->precision);
    tl_put_char(line, '\t');
    tl_put_escaped(line, tl_text_of(gpu->name));
    put_figure(line, gpu->clock_mhz);
    put_figure(line, gemm->units);
    put_figure(line, gemm->bandwidth_gbps);
    tl_put_char(line, '\n');
}

static double ask(tl_simulator *simulator, tl_text line) {
    tl_error *failure = &simulator->failure;
    tl_text answer;
    if (failure->failed ||
        (!simulator->coprocess.child &&
         !tl_coprocess_start(&simulator->coprocess, simulator->argv, failure)) ||
        !tl_coprocess_ask(&simulator->coprocess, line, simulator->timeout_s, &answer, failure))
        return NAN;
    answer = tl_text_trim(answer);
    double time_us;
    if (tl_parse_double(answer, &time_us) && time_us > 0 && isfinite(time_us))
        return time_us;
    if (tl_text_starts(answer, "!"))
        tl_fail(failure, "%.*s", TL_SPELL(tl_text_trim(tl_text_after(answer, 1))));
    else if (!simulator->declined.count++)
        simulator->declined.detail = tl_arena_copy(&simulator->arena, answer);
    return NAN;
}

static double gemm_time_us(tl_simulator *simulator, const question *gemm) {
    if (!(gemm->batch >= 1 && gemm->m >= 1 && gemm->n >= 1 && gemm->k >= 1))
        return NAN;
    tl_buffer line = {0};
    put_question(&line, simulator->gpu, gemm);
    tl_id id = tl_intern(&simulator->questions, tl_buffer_text(&line));
    if (id == simulator->times_us.count) {
        double time_us = ask(simulator, tl_buffer_text(&line));
        TL_PUSH(simulator->times_us, time_us);
    }
    tl_buffer_free(&line);
    return simulator->times_us.items[id];
}

static double size_of(const tl_cost *cost, const char *parameter) {
    return tl_cell_number(tl_cost_parameter(cost, parameter));
}

/* Each compute unit takes one tile of the scores at a time: two products with it in the forward
 * pass and four to six in the backward one, and a softmax. */
static double attention_time_us(tl_simulator *simulator, const tl_cost *cost, tl_text precision,
                                bool backward, double bytes) {
    const tl_gpu *gpu = simulator->gpu;
    bool tiled = tl_text_is(cost->model, "fa_fwd") || tl_text_is(cost->model, "fa_bwd");
    double bandwidth_gbps = tiled ? gpu->l1_bandwidth_gbps : gpu->bandwidth_gbps;
    double softmax_rate = 256 * gpu->matrix_cores_per_unit * gpu->clock_mhz;
    if (bandwidth_gbps * gpu->bandwidth_gbps * gpu->units * softmax_rate == 0)
        return NAN;
    double all_queries = size_of(cost, "N_Q");
    double all_keys = size_of(cost, "N_KV");
    double head_size = size_of(cost, "d_h_qk");
    double queries = tiled && !backward ? fmin(ATTENTION_TILE, all_queries) : all_queries;
    double keys = tiled && backward ? fmin(ATTENTION_TILE, all_keys) : all_keys;
    double tiles = ceil(backward ? all_keys / keys : all_queries / queries);
    double waves = ceil(tiles * size_of(cost, "B") * size_of(cost, "H_Q") / gpu->units);

    double share_gbps = nearbyint(bandwidth_gbps / gpu->units);
    double scores_us =
        gemm_time_us(simulator, &(question){1, queries, keys, head_size, precision, 1, share_gbps});
    double values_us =
        gemm_time_us(simulator, &(question){1, queries, head_size, keys, precision, 1, share_gbps});
    double scores = queries * keys;
    double width = tl_type_width(tl_type_spelling(precision));
    double rest_us = fmax(3 * scores / softmax_rate, 2 * scores * width / (1e3 * bandwidth_gbps)) +
                     bytes * scores / (all_queries * all_keys * 1e3 * gpu->bandwidth_gbps);
    if (!backward)
        return waves * (scores_us + values_us + rest_us);
    double atomics_us = (0.4 + 0.04 * keys) * ceil(head_size / 64);
    return waves * ((1 + tiled) * scores_us + (3 + tiled) * values_us + rest_us + atomics_us);
}

double tl_simulate(tl_simulator *simulator, const tl_cost *cost, bool backward) {
    if (!simulator || !simulator->gpu || !cost->evaluated || !tl_text_starts(cost->spec, "matrix_"))
        return NAN;
    tl_text precision = tl_text_after(cost->spec, strlen("matrix_"));
    if (tl_text_is(precision, "tf32"))
        precision = TL_TEXT("fp32");
    if (tl_text_is(cost->family, "GEMM") && !backward) {
        double batch = size_of(cost, "B");
        return gemm_time_us(simulator, &(question){isnan(batch) ? 1 : batch, size_of(cost, "M"),
                                                   size_of(cost, "N"), size_of(cost, "K"),
                                                   precision, 0, simulator->gpu->bandwidth_gbps});
    }
    if (!tl_text_starts(cost->category, "SDPA") || !tl_cost_parameter(cost, "dtype_A_B").kind)
        return NAN;
    return attention_time_us(simulator, cost, precision,
                             backward || tl_text_ends(cost->category, "_bwd"),
                             (backward ? cost->backward : cost->work).bytes);
}

void tl_simulator_close(tl_simulator *simulator, tl_buffer *warnings, uint32_t rank) {
    if (!simulator)
        return;
    tl_coprocess_end(&simulator->coprocess);
    if (!simulator->gpu)
        tl_warn(warnings, rank, TL_ABSENT, &(tl_warning){&no_gpu});
    if (simulator->declined.count)
        tl_warn(warnings, rank, TL_ABSENT, &simulator->declined);
    if (simulator->failure.failed)
        tl_warn(warnings, rank, TL_ABSENT,
                &(tl_warning){&stopped, .detail = tl_text_of(simulator->failure.text)});
    tl_strings_free(&simulator->questions);
    TL_RELEASE(simulator->times_us);
    tl_arena_free(&simulator->arena);
    tl_free(simulator);
}
