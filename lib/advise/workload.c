#include "advise/workload.h"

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
        tl_text name = tl_module_class(tl_node_name(advice->trace, module->node));
        uint32_t *run = &runs[module->parent];
        *run = tl_text_equal(name, classes[module->parent]) ? *run + 1 : 1;
        classes[module->parent] = name;
        block = *run > longest ? name : block;
        longest = TL_MAX(longest, *run);
    }
    free(runs);
    free(classes);
    if (!block.data)
        return TL_ABSENT;
    return tl_arena_format(&advice->arena, "%u calls of %.*s in a row", longest, TL_SPELL(block));
}

static tl_text find_architecture(tl_advice *advice) {
    static const struct {
        const char *category, *name;
    } marks[] = {{"*sdpa*", "attention"},
                 {"*attention*", "paged attention"},
                 {"moe_*", "mixture of experts"},
                 {"conv_*", "convolutions"},
                 {"ssm_*", "state-space layers"}};
    for (size_t i = 0; i < TL_COUNT_OF(marks); i++) {
        bool present = false;
        TL_EACH(category, advice->categories)
            present |= category->time_ns && tl_text_matches(category->name, marks[i].category);
        if (present)
            tl_say(advice, "%s%s", advice->text.size ? ", " : "Uses ", marks[i].name);
    }
    return advice->text.size ? tl_take_sentence(advice) : TL_ABSENT;
}

/* That of the matrix row with the most time. */
static tl_text find_precision(const tl_advice *advice) {
    TL_EACH(row, advice->rows)
        if (tl_instance_evaluated(row->first) &&
            tl_text_starts(row->first->model->cost.spec, "matrix_"))
            return tl_text_after(row->first->model->cost.spec, strlen("matrix_"));
    return TL_ABSENT;
}

tl_workload tl_workload_of(tl_advice *advice) {
    tl_modules modules = tl_modules_of(advice->trace);
    tl_workload workload = {
        .model = find_model(advice->trace, &modules),
        .architecture = find_architecture(advice),
        .scale = find_scale(advice, &modules),
        .precision = find_precision(advice),
    };
    TL_RELEASE(modules);
    return workload;
}

tl_text tl_platform_of(tl_advice *advice, const tl_trace *trace) {
    if (trace == advice->trace && advice->report->gpu)
        return tl_text_of(advice->report->gpu->name);
    TL_EACH(fact, trace->facts) {
        if (fact->kind != TL_FACT_DEVICE)
            continue;
        const tl_gpu *gpu = tl_gpu_of_device(fact->tags);
        tl_text name =
            gpu ? tl_text_of(gpu->name) : tl_tag_text(fact->tags, "name", &advice->arena);
        if (name.size)
            return name;
    }
    return TL_TEXT("Unknown GPU");
}
