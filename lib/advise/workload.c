/* What a trace shows of its model and its GPU. */
#include "advise/tables.h"
#include "advise/words.h"
#include "select/modules.h"

static tl_text find_model(const tl_trace *trace, const tl_modules *modules) {
    const tl_module *heaviest = NULL;
    TL_EACH(module, *modules)
        if (module->gpu_ns > (heaviest ? heaviest->gpu_ns : 0))
            heaviest = module;
    return heaviest ? tl_module_class(tl_node_name(trace, heaviest->node)) : TL_ABSENT;
}

/* A model's blocks are the longest run of siblings of one class that have modules of their own. */
static tl_text find_scale(tl_advice *advice, const tl_modules *modules) {
    uint32_t *runs = TL_NEW(uint32_t, modules->count);
    tl_text *classes = TL_NEW(tl_text, modules->count);
    uint32_t longest = 1;
    tl_text block = TL_ABSENT;
    TL_EACH(module, *modules) {
        if (!module->has_children || module->parent == TL_NONE)
            continue;
        tl_text name = tl_module_class(tl_node_name(advice->seen.trace, module->node));
        uint32_t *run = &runs[module->parent];
        *run = tl_text_equal(name, classes[module->parent]) ? *run + 1 : 1;
        classes[module->parent] = name;
        block = *run > longest ? name : block;
        longest = TL_MAX(longest, *run);
    }
    tl_free(runs);
    tl_free(classes);
    if (!block.data)
        return TL_ABSENT;
    return tl_arena_format(&advice->arena, "%u calls of %.*s in a row", longest, TL_SPELL(block));
}

static tl_text find_architecture(tl_advice *advice) {
    for (tl_work work = TL_WORK_ATTENTION; tl_is_matrix_work(work); work++)
        if (advice->seen.wall_ns[work] > 0)
            tl_say(advice, "%s%s", advice->text.size ? ", " : "Uses ", tl_work_name(work));
    return advice->text.size ? tl_text_of(tl_take_sentence(advice)) : TL_ABSENT;
}

/* That of the matrix op with the most time. */
static tl_text find_precision(const tl_advice *advice) {
    const tl_call_row *best = NULL;
    TL_EACH(row, advice->seen.rows)
        if (row->instance && tl_text_starts(row->instance->model->cost.spec, "matrix_") &&
            (!best || row->time_ns > best->time_ns))
            best = row;
    return best ? tl_text_after(best->instance->model->cost.spec, strlen("matrix_")) : TL_ABSENT;
}

tl_workload tl_workload_of(tl_advice *advice) {
    tl_modules modules = tl_modules_of(advice->seen.trace);
    tl_workload workload = {
        .model = find_model(advice->seen.trace, &modules),
        .architecture = find_architecture(advice),
        .scale = find_scale(advice, &modules),
        .precision = find_precision(advice),
    };
    TL_RELEASE(modules);
    return workload;
}

tl_text tl_platform_of(const tl_advice *advice, bool of_second) {
    const tl_report *report = advice->seen.report;
    tl_text name = (of_second ? tl_slowest_gpu(report->second_account) : advice->seen.gpu)->name;
    const tl_gpu *gpu = of_second || !report->gpu ? tl_gpu_named(name) : report->gpu;
    return gpu ? tl_text_of(gpu->name) : name.size ? name : TL_TEXT("Unknown GPU");
}
