#include "model/gpu.h"

#include <unistd.h>

#include "model/arch_file.h"
#include "json/quote.h"

const tl_gpu *tl_gpu_of_facts(const tl_facts *facts) {
    const tl_gpu *gpu = NULL;
    bool first = true;
    TL_EACH(fact, *facts) {
        if (fact->kind != TL_FACT_DEVICE)
            continue;
        const tl_gpu *found = tl_gpu_of_device(fact->tags);
        if (!first && found != gpu)
            return NULL;
        gpu = found;
        first = false;
    }
    return gpu;
}

/* A TPU's profile states its own peaks. */
static const tl_gpu *gpu_of_stated_peaks(const tl_facts *facts, tl_arena *arena) {
    TL_EACH(fact, *facts) {
        double tflops =
            fact->kind == TL_FACT_DEVICE ? tl_tag_double(fact->tags, "peak_tflops", 0) : 0;
        if (!(tflops > 0))
            continue;
        tl_rate *rates = TL_ARENA_NEW(arena, tl_rate, 2);
        rates[0] = (tl_rate){"matrix_bf16", tflops};
        tl_gpu *gpu = TL_ARENA_NEW(arena, tl_gpu, 1);
        tl_text name = tl_tag_text(fact->tags, "name", arena);
        *gpu = (tl_gpu){tl_arena_format(arena, "%.*s", TL_SPELL(name)).data,
                        "the peaks that the profile states",
                        tl_tag_double(fact->tags, "peak_gbps", 0), .rates = rates};
        return gpu;
    }
    return NULL;
}

static bool fail_unknown(const char *choice, tl_error *error) {
    tl_buffer names = {0};
    for (const tl_gpu *gpu = tl_built_in_gpus; gpu->name; gpu++)
        tl_put_format(&names, "%s, ", gpu->name);
    tl_fail_usage(error, "%.80s: no such GPU or file; give one of %snone, or an arch JSON file",
                  choice, tl_buffer_string(&names));
    tl_buffer_free(&names);
    return false;
}

bool tl_gpu_choose(const char *choice, const tl_facts *facts, tl_arena *arena, const tl_gpu **gpu,
                   tl_error *error) {
    tl_text name = tl_text_of(choice);
    *gpu = choice ? tl_gpu_named(name) : facts ? tl_gpu_of_facts(facts) : NULL;
    if (!*gpu && !choice && facts)
        *gpu = gpu_of_stated_peaks(facts, arena);
    if (*gpu || !choice || tl_text_is_any_case(name, "none"))
        return true;
    if (!strpbrk(choice, "./") && access(choice, F_OK) != 0)
        return fail_unknown(choice, error);
    *gpu = tl_read_arch_file(choice, arena, error);
    return *gpu != NULL;
}

int64_t tl_gpu_units(const tl_gpu *gpu, const tl_facts *facts) {
    if (gpu && gpu->units >= 1)
        return (int64_t)gpu->units;
    for (size_t i = 0; facts && i < facts->count; i++)
        if (facts->items[i].kind == TL_FACT_DEVICE)
            return TL_MAX(tl_tag_integer(facts->items[i].tags, "numSms", 0), 0);
    return 0;
}

void tl_put_gpu_tags(tl_buffer *buffer, const tl_gpu *gpu) {
    tl_put_tag_text(buffer, "roofline_gpu", tl_text_of(gpu->name));
    tl_put_tag_text(buffer, "roofline_basis", tl_text_of(gpu->basis));
    tl_put_tag_double(buffer, "mem_bw_gbps", gpu->bandwidth_gbps > 0 ? gpu->bandwidth_gbps : NAN);
    tl_put_tag(buffer, "max_achievable_tflops", TL_TEXT("{"));
    size_t start = buffer->size;
    for (const tl_rate *rate = gpu->rates; rate->spec; rate++) {
        if (rate->tflops == 0)
            continue;
        if (buffer->size > start)
            tl_put_char(buffer, ',');
        tl_put_json_string(buffer, tl_text_of(rate->spec));
        tl_put_char(buffer, ':');
        tl_put_double(buffer, rate->tflops);
    }
    tl_put_char(buffer, '}');
}

/* 0 if there is none. */
static double rate_for(const tl_gpu *gpu, tl_text spec) {
    double tflops = 0;
    for (const tl_rate *rate = gpu->rates; rate->spec; rate++)
        if (tl_text_is(spec, rate->spec))
            tflops = rate->tflops;
    return tflops;
}

double tl_gpu_rate(const tl_gpu *gpu, tl_text spec) {
    if (!gpu)
        return 0;
    double tflops = rate_for(gpu, spec);
    return tflops == 0 && tl_text_is(spec, "matrix_tf32") ? rate_for(gpu, TL_TEXT("matrix_fp32"))
                                                          : tflops;
}

bool tl_gpu_roofline(const tl_gpu *gpu, tl_text spec, tl_flops_bytes work, tl_roofline *roofline) {
    if (!gpu || gpu->bandwidth_gbps == 0 || !(work.flops > 0) || isnan(work.bytes))
        return false;
    double tflops = tl_gpu_rate(gpu, spec);
    if (tflops == 0)
        return false;
    double compute_us = work.flops / (tflops * 1e6);
    double memory_us = work.bytes / (gpu->bandwidth_gbps * 1e3);
    *roofline = (tl_roofline){fmax(compute_us, memory_us), compute_us >= memory_us};
    return true;
}
