/* Times predicted by an external simulator, which is asked once per distinct shape. */
#ifndef TL_MODEL_SIMULATOR_H
#define TL_MODEL_SIMULATOR_H

#include "base/options.h"
#include "model/gpu.h"

typedef struct {
    const char *command; /* speaks the line protocol */
    bool origami;
    const char *python;
    int64_t timeout_s; /* for one answer; 0 for the default */
} tl_simulator_settings;

extern const tl_option tl_simulator_options[];

typedef struct tl_simulator tl_simulator;

/* NULL if neither the settings nor GEMM_SIMULATOR_PATH ask for one. `gpu` may be NULL. */
tl_simulator *tl_simulator_open(const tl_simulator_settings *settings, const tl_gpu *gpu);

/* Microseconds for an op's cost, or for its backward formulas. NaN if the op is no GEMM or
 * attention, or the simulator is NULL or has no answer. */
double tl_simulate(tl_simulator *simulator, const tl_cost *cost, bool backward);

/* The command that it runs; absent if it is NULL. */
tl_text tl_simulator_command(const tl_simulator *simulator);

/* Ends the simulator, and reports what went wrong with it through tl_warn(). Accepts NULL. */
void tl_simulator_close(tl_simulator *simulator, tl_buffer *warnings, uint32_t rank);

#endif
