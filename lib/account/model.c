#include "account/model.h"

#include "account/annotate.h"
#include "model/list.h"
#include "table/sheet.h"

bool tl_model_run(tl_words files, const tl_model_settings *settings, tl_error *error) {
    tl_op_set set = (tl_op_set)settings->op_set;
    tl_output output = {0};
    if (settings->list) {
        if (tl_output_open_sheets(&output, settings->filter.output, error))
            tl_list_models(set, settings->projection.sheets, &output, error);
    } else if (settings->projection.workload.config) {
        if (files.count)
            tl_fail_usage(error, "a projection reads no trace; for one, give --model-config to "
                                 "tl-report, tl-perf or tl-sum");
        else if (tl_output_open_sheets(&output, settings->filter.output, error))
            tl_project(&settings->projection, settings->calculator.gpu, &output, error);
    } else if (settings->projection.workload.length || settings->projection.sheets.count) {
        tl_fail_usage(error, "a projection needs --model-config");
    } else if (tl_wants_calculation(&settings->calculator, files)) {
        if (tl_output_open_as(&output, settings->filter.output, TL_FILE_TEXT, error))
            tl_calculate(&settings->calculator, files, &output, error);
    } else if (tl_output_open_events(&output, settings->filter.output, error)) {
        tl_load_settings load = settings->load;
        load.parse.partial = settings->filter.partial;
        tl_annotate(files, load, &settings->account, set, &output, error);
    }
    return tl_output_close(&output, error);
}
