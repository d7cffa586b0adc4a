#include "model/workload.h"

#include <math.h>

#include "base/number.h"

const tl_option tl_workload_options[] = {TL_WORKLOAD_OPTIONS(0), {0}};

static bool check_sizes(const tl_stated_workload *workload, tl_error *error) {
    const tl_transformer *model = &workload->model;
    if (fmod(model->heads, workload->tensor_parallel) != 0)
        return tl_fail_usage(error, "--tp must divide the model's %.0f heads", model->heads);
    if (workload->expert_parallel > fmax(model->experts, 1))
        return tl_fail_usage(error, "--ep exceeds the model's %.0f experts", model->experts);
    return workload->tokens == 0 ||
           (workload->length > 0 && workload->length <= workload->tokens) ||
           tl_fail_usage(error, "--tokens needs --length, the tokens of one of its sequences");
}

bool tl_workload_read(tl_stated_workload *workload, const tl_workload_settings *settings,
                      tl_error *error) {
    *workload = (tl_stated_workload){
        .has_model = settings->config != NULL,
        .tensor_parallel = (double)TL_MAX(settings->tensor_parallel, 1),
        .expert_parallel = (double)TL_MAX(settings->expert_parallel, 1),
        .states_parallelism = settings->tensor_parallel || settings->expert_parallel,
        .length = (double)settings->length,
        .flops = settings->flops,
    };
    if (!(settings->flops >= 0) || isinf(settings->flops))
        return tl_fail_usage(error, "--model-flops takes a positive number, such as 1.2e14");
    if (!settings->config)
        return !(settings->tokens || settings->length || workload->states_parallelism ||
                 settings->weight_type || settings->cache_type) ||
               tl_fail_usage(error, "--tokens, --length, --tp, --ep, --weight-type and --kv-type "
                                    "need --model-config");
    if (settings->tokens && !(tl_parse_double(tl_text_of(settings->tokens), &workload->tokens) &&
                              workload->tokens >= 1 && workload->tokens < 0x1p53))
        return tl_fail_usage(error, "--tokens takes a positive number");
    return tl_read_transformer(settings->config, settings->weight_type, settings->cache_type,
                               &workload->model, error) &&
           check_sizes(workload, error);
}
