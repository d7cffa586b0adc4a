#include "account/work.h"

static const char *const names[TL_WORK_COUNT] = {
    [TL_WORK_GEMM] = "GEMM",
    [TL_WORK_ATTENTION] = "attention",
    [TL_WORK_MOE] = "MoE",
    [TL_WORK_CONVOLUTION] = "convolution",
    [TL_WORK_NORM] = "norm",
    [TL_WORK_OPTIMIZER] = "optimizer",
    [TL_WORK_ELEMENTWISE] = "elementwise",
    [TL_WORK_REDUCE] = "reduce",
    [TL_WORK_INDEX] = "index",
    [TL_WORK_COMMUNICATION] = "communication",
    [TL_WORK_COPY] = "copy",
    [TL_WORK_OTHER] = "other",
};

const char *tl_work_name(tl_work work) {
    return names[work];
}

tl_work tl_work_named(tl_text name) {
    tl_work work = 0;
    while (work < TL_WORK_COUNT && !tl_text_is(name, names[work]))
        work++;
    return work;
}

tl_gpu_class tl_class_of_work(tl_work work) {
    return work == TL_WORK_COMMUNICATION ? TL_CLASS_COMM
           : work == TL_WORK_COPY        ? TL_CLASS_COPY
                                         : TL_CLASS_COMPUTE;
}

const char *tl_class_name(tl_gpu_class class) {
    static const char *const class_names[TL_CLASS_COUNT] = {"compute", "communication", "copy"};
    return class_names[class];
}

tl_gpu_class tl_class_named(tl_text name) {
    tl_gpu_class class = 0;
    while (class < TL_CLASS_COUNT && !tl_text_is(name, tl_class_name(class)))
        class ++;
    return class;
}
