#include "model/annotate.h"
#include "model/calculator.h"
#include "stream/sheet.h"

static const tl_command command = {
    "[OPTION]... [FILE]...\n"
    "   or: tl-model OP --dims SHAPES [OPTION]...\n"
    "   or: tl-model --op gemm|sdpa [OPTION]...",
    "Add the category, FLOPs, bytes and parameters of each op to its line, as tags. A FILE is a\n"
    "stream of events or a raw trace. With shapes in place of a trace, model one op.",
    "  tl-model trace.json.gz | grep category=GEMM\n"
    "  tl-model aten::mm --dims 4096x4096,4096x4096 --type bf16 --gpu H100\n"
    "  tl-model --op gemm --M 40960 --N 6144 --K 1536 --dtype bf16 --gpu MI300X",
};

typedef struct {
    int ops;
    bool list;
} settings;

static const tl_option options[] = {
    {"ops", 0, TL_OPTION_CHOICE, offsetof(settings, ops), "all|tracelens",
     "model every op that tl knows (the default), or only those that TraceLens does"},
    {"list", 0, TL_OPTION_FLAG, offsetof(settings, list), NULL, "list the built-in ops and GPUs"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    settings given = {0};
    tl_filter_settings filter = {0};
    tl_calculator_settings calculator = {.form = TL_FORM_NONE, .batch = 1};
    const tl_option_group groups[] = {
        {NULL, options, &given},
        {NULL, tl_filter_options, &filter},
        {"One op by its name", tl_calculator_options, &calculator},
        {"A GEMM or attention by its sizes", tl_calculator_form_options, &calculator},
        {"Simulators, for one op", tl_simulator_options, &calculator.simulator},
        {0},
    };
    tl_words operands = {0};
    tl_output output = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &operands, &error) &&
        (given.list ? tl_output_open_sheets : tl_output_open)(&output, filter.output, &error)) {
        if (given.list)
            tl_list_models((tl_op_set)given.ops, &output, &error);
        else if (tl_wants_calculation(&calculator, operands))
            tl_calculate(&calculator, operands, &output, &error);
        else
            tl_annotate(operands, (tl_op_set)given.ops, filter.partial, &output, &error);
    }
    tl_output_close(&output, &error);
    TL_RELEASE(calculator.tags);
    TL_RELEASE(operands);
    return tl_exit_status(&error);
}
