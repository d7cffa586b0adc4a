#include "account/model.h"

static const tl_command command = {
    "[OPTION]... [FILE]...\n"
    "   or: tl-model OP --dims SHAPES [OPTION]...\n"
    "   or: tl-model --op gemm|sdpa [OPTION]...\n"
    "   or: tl-model --model-config FILE --length N [OPTION]...",
    "Add the category, FLOPs, bytes and parameters of each op to its line, as tags, and to each\n"
    "GPU event its labels. A FILE is a stream of events or a raw trace. With shapes in place of a\n"
    "trace, model one op. With a config, project a step of a whole model.",
    "  tl-model trace.json.gz | grep category=GEMM\n"
    "  tl-model aten::mm --dims 4096x4096,4096x4096 --type bf16 --gpu H100\n"
    "  tl-model --op gemm --M 40960 --N 6144 --K 1536 --dtype bf16 --gpu MI300X\n"
    "  tl-model --model-config config.json --batch 32 --length 1024 --gpu H100",
    .writes = TL_FILE_SHEETS,
};

#define AT(member) offsetof(tl_model_settings, member)

static const tl_option options[] = {
    TL_OPS_OPTION(AT(op_set)),
    {"frames", 0, TL_OPTION_FLAG, AT(load.parse.frames), NULL,
     "keep the Python frames of a raw trace, for the label module"},
    {"list", 0, TL_OPTION_FLAG, AT(list), NULL, "list the built-in ops and GPUs"},
    {0},
};

static const tl_option op_options[] = {
    {"dims", 0, TL_OPTION_STRING, AT(calculator.dims), "SHAPES",
     "the shapes of the op's arguments, such as 64x32,32x16; + joins a list of tensors"},
    {"type", 0, TL_OPTION_STRING, AT(calculator.types), "TYPES",
     "their types, such as fp32,int64; the last one repeats (default: bf16)"},
    {"values", 0, TL_OPTION_STRING, AT(calculator.values), "VALUES",
     "the values of its other arguments, by position, such as ,,,[2,2],[1,1]"},
    {"tag", 0, TL_OPTION_LIST, AT(calculator.tags), "KEY=VALUE",
     "another tag that its model reads; may be repeated"},
    {"kernel", 0, TL_OPTION_STRING, AT(calculator.kernel), "NAME",
     "its kernel, for tile and wave efficiency"},
    {"backward", 0, TL_OPTION_FLAG, AT(calculator.backward), NULL, "model its backward pass"},
    {"gpu", 0, TL_OPTION_STRING, AT(calculator.gpu), "NAME|FILE",
     "a GPU from --list, or an arch JSON file"},
    {0},
};

static const tl_option form_options[] = {
    {"op", 0, TL_OPTION_CHOICE, AT(calculator.form), "gemm|sdpa",
     "a matrix product, or flash attention"},
    {"dtype", 0, TL_OPTION_STRING, AT(calculator.types), "TYPE", "the type of its tensors"},
    {"B", 0, TL_OPTION_COUNT, AT(calculator.batch), "N", "the batch size (default: 1)"},
    {"M", 0, TL_OPTION_COUNT, AT(calculator.m), "N", "rows of the product"},
    {"N", 0, TL_OPTION_COUNT, AT(calculator.n), "N", "columns of the product"},
    {"K", 0, TL_OPTION_COUNT, AT(calculator.k), "N", "the size that is summed over"},
    {"H-Q", 0, TL_OPTION_COUNT, AT(calculator.query_heads), "N", "query heads"},
    {"H-KV", 0, TL_OPTION_COUNT, AT(calculator.key_heads), "N", "key and value heads"},
    {"N-Q", 0, TL_OPTION_COUNT, AT(calculator.queries), "N", "queries"},
    {"N-KV", 0, TL_OPTION_COUNT, AT(calculator.keys), "N", "keys"},
    {"d-h", 0, TL_OPTION_COUNT, AT(calculator.head_size), "N", "the size of a head"},
    {"causal", 0, TL_OPTION_FLAG, AT(calculator.causal), NULL, "mask later keys"},
    {"arch-name", 0, TL_OPTION_STRING, AT(calculator.limits.name), "NAME",
     "the GPU's name; this and the next five override --gpu"},
    {"mem-bw-gbps", 0, TL_OPTION_NUMBER, AT(calculator.limits.bandwidth_gbps), "N",
     "its memory bandwidth"},
    {"l1-bw-gbps", 0, TL_OPTION_NUMBER, AT(calculator.limits.l1_bandwidth_gbps), "N",
     "its L1 bandwidth"},
    {"freq-mhz", 0, TL_OPTION_NUMBER, AT(calculator.limits.clock_mhz), "N", "its clock"},
    {"num-cus", 0, TL_OPTION_NUMBER, AT(calculator.limits.units), "N", "its compute units"},
    {"gemm-units-per-cu", 0, TL_OPTION_NUMBER, AT(calculator.limits.matrix_cores_per_unit), "N",
     "matrix cores in each (default: 4)"},
    {0},
};

static const tl_option projection_options[] = {
    {"phase", 0, TL_OPTION_CHOICE, AT(projection.phase), "decode|prefill|training",
     "the kind of step (default: decode)"},
    {"batch", 0, TL_OPTION_COUNT, AT(projection.batch), "N", "its sequences (default: 1)"},
    {"sheet", 0, TL_OPTION_LIST, AT(projection.sheets), "NAME",
     "write only this sheet; may be repeated"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_model_settings settings = {.calculator = {.form = TL_FORM_NONE, .batch = 1},
                                  .projection = {.batch = 1},
                                  .load = tl_load_defaults(false)};
    const tl_option_group groups[] = {
        {"Models", options, &settings},
        {NULL, tl_account_options, &settings.account},
        {"One op by its name", op_options, &settings},
        {"A GEMM or attention by its sizes", form_options, &settings},
        {"A step of a whole model", tl_workload_options, &settings.projection.workload},
        {NULL, projection_options, &settings},
        {"Simulators, for one op", tl_simulator_options, &settings.calculator.simulator},
        {"General", tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_model_run(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
