#include "model/gpu.h"

#include <unistd.h>

#include "base/input.h"
#include "json/quote.h"
#include "json/value.h"

enum { LARGEST_ARCH_FILE = 1 << 16 };

typedef struct {
    const char *path;
    tl_arena *arena;
    tl_error *error;
} arch_file;

/* 0 for a missing value or null. */
static double read_figure(const arch_file *file, tl_json value) {
    if (tl_json_type_of(value) <= TL_JSON_NULL)
        return 0;
    double figure = tl_json_double(value, NAN);
    if (figure >= 0 && figure < 0x1p53)
        return figure;
    tl_fail(file->error, "%s: %.*s is %.*s; give a positive number", file->path,
            TL_BRIEF(tl_json_key(value)), TL_BRIEF(tl_json_raw(value)));
    return 0;
}

/* jsmn takes much that is not JSON, and would read 5,300 as 5. So only a comma may lie between
 * one member and the next. */
static bool is_sound_object(tl_json object) {
    if (tl_json_type_of(object) != TL_JSON_OBJECT)
        return false;
    tl_text whole = tl_json_raw(object);
    const char *read = whole.data + 1;
    const char *separator = "";
    TL_JSON_EACH(value, object) {
        const char *key = tl_json_key(value).data - 1;
        if (key < read || !tl_text_is(tl_text_trim(tl_text_between(read, key)), separator))
            return false;
        read = tl_text_end(tl_json_raw(value));
        separator = ",";
    }
    tl_text rest = tl_text_trim(tl_text_between(read, TL_MAX(read, tl_text_end(whole) - 1)));
    return !rest.size || tl_text_is(rest, separator);
}

static const tl_rate *read_rates(const arch_file *file, tl_json object) {
    tl_rate *rates = TL_ARENA_NEW(file->arena, tl_rate, tl_json_size(object) + 1);
    if (tl_json_type_of(object) > TL_JSON_NULL && !is_sound_object(object)) {
        tl_fail(file->error,
                "%s: max_achievable_tflops is no JSON object; write it as {\"matrix_bf16\": 708}",
                file->path);
        return rates;
    }
    tl_rate *next = rates;
    TL_JSON_EACH(value, object)
        *next++ = (tl_rate){tl_arena_copy(file->arena, tl_json_key(value)).data,
                            read_figure(file, value)};
    return rates;
}

static const char *read_text(const arch_file *file, tl_json value, tl_text fallback) {
    bool given = tl_json_type_of(value) == TL_JSON_STRING;
    return (given ? tl_json_text(value, file->arena) : tl_arena_copy(file->arena, fallback)).data;
}

static const tl_gpu *read_arch(const arch_file *file, tl_json arch) {
    tl_gpu *gpu = TL_ARENA_NEW(file->arena, tl_gpu, 1);
    gpu->name = read_text(file, tl_json_member(arch, "name"), tl_base_name(tl_text_of(file->path)));
    gpu->basis = read_text(file, tl_json_member(arch, "basis"), TL_TEXT("the given arch file"));
    gpu->bandwidth_gbps = read_figure(file, tl_json_member(arch, "mem_bw_gbps"));
    gpu->units = read_figure(file, tl_json_member(arch, "num_cus"));
    gpu->rates = read_rates(file, tl_json_member(arch, "max_achievable_tflops"));
    gpu->clock_mhz = read_figure(file, tl_json_member(arch, "freq_mhz"));
    gpu->l1_bandwidth_gbps = read_figure(file, tl_json_member(arch, "l1_bw_gbps"));
    gpu->matrix_cores_per_unit = read_figure(file, tl_json_member(arch, "gemm_units_per_cu"));
    return gpu;
}

static bool load_arch(const arch_file *file, const tl_gpu **gpu) {
    tl_buffer content = {0};
    tl_json_document document = {0};
    if (tl_read_file(file->path, LARGEST_ARCH_FILE, &content, file->error)) {
        tl_text text = tl_text_trim(tl_buffer_text(&content));
        tl_json arch = tl_json_parse(&document, text);
        if (is_sound_object(arch) && tl_json_raw(arch).size == text.size)
            *gpu = read_arch(file, arch);
        else
            tl_fail(file->error, "%s: this is not one JSON object; tl-model(1) shows an arch file",
                    file->path);
    }
    tl_json_free(&document);
    tl_buffer_free(&content);
    return !file->error->failed;
}

/* With devices of several kinds, no one set of limits is right. */
static const tl_gpu *gpu_of_facts(const tl_facts *facts) {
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
    *gpu = choice ? tl_gpu_named(name) : facts ? gpu_of_facts(facts) : NULL;
    if (*gpu || !choice || tl_text_is_any_case(name, "none"))
        return true;
    if (!strpbrk(choice, "./") && access(choice, F_OK) != 0)
        return fail_unknown(choice, error);
    return load_arch(&(arch_file){choice, arena, error}, gpu);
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

bool tl_gpu_roofline(const tl_gpu *gpu, tl_text spec, tl_work work, tl_roofline *roofline) {
    if (!gpu || gpu->bandwidth_gbps == 0 || !(work.flops > 0) || isnan(work.bytes))
        return false;
    double tflops = rate_for(gpu, spec);
    if (tflops == 0 && tl_text_is(spec, "matrix_tf32"))
        tflops = rate_for(gpu, TL_TEXT("matrix_fp32"));
    if (tflops == 0)
        return false;
    double compute_us = work.flops / (tflops * 1e6);
    double memory_us = work.bytes / (gpu->bandwidth_gbps * 1e3);
    *roofline = (tl_roofline){fmax(compute_us, memory_us), compute_us >= memory_us};
    return true;
}
