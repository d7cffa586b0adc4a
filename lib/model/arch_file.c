#include "model/arch_file.h"

#include "base/input.h"
#include "json/value.h"

enum { LARGEST_ARCH_FILE = 1 << 16 };

typedef struct {
    const char *path;
    tl_arena *arena;
    tl_error *error;
} arch_file;

static const char *const arch_keys[] = {
    "name",    "basis",    "mem_bw_gbps", "max_achievable_tflops", "memory_gb",
    "num_cus", "freq_mhz", "l1_bw_gbps",  "gemm_units_per_cu",     NULL};

#define SPECS(units)                                                                               \
    units "_fp64", units "_fp32", units "_tf32", units "_fp16", units "_bf16", units "_fp8",       \
        units "_bf8", units "_fp6", units "_fp4", units "_int64", units "_int32", units "_int16",  \
        units "_int8", units "_int4"
static const char *const rate_keys[] = {SPECS("matrix"), SPECS("vector"), NULL};

/* How many letters and digits one text has and the other lacks, in any case and order. */
static size_t difference(tl_text a, tl_text b) {
    int surplus[UINT8_MAX + 1] = {0};
    for (size_t at = 0; at < a.size; at++)
        surplus[(uint8_t)tl_lower(a.data[at])]++;
    for (size_t at = 0; at < b.size; at++)
        surplus[(uint8_t)tl_lower(b.data[at])]--;
    size_t count = 0;
    for (int byte = 0; byte <= INT8_MAX; byte++)
        if (tl_is_letter((char)byte) || tl_is_digit((char)byte))
            count += (size_t)abs(surplus[byte]);
    return count;
}

/* A misspelt key would silently lose its figure. Any other may be meant for another program. */
static void check_keys(const arch_file *file, tl_json object, const char *const *known) {
    enum { SHORTEST_MISSPELT = 5, LARGEST_DIFFERENCE = 2 };
    TL_JSON_EACH(value, object) {
        tl_text key = tl_json_key(value);
        if (tl_fits_any(key, known, tl_text_is))
            continue;
        const char *nearest = known[0];
        for (const char *const *each = known; *each; each++)
            if (difference(key, tl_text_of(*each)) < difference(key, tl_text_of(nearest)))
                nearest = *each;
        if (difference(key, tl_text_of(nearest)) <=
            (key.size < SHORTEST_MISSPELT ? 0 : LARGEST_DIFFERENCE))
            tl_fail(file->error, "%s: the key %.*s is unknown; did you mean %s?", file->path,
                    TL_BRIEF(key), nearest);
        else
            tl_message("%s: warning: the key %.*s is unknown; tl-model(1) lists the keys",
                       file->path, TL_BRIEF(key));
    }
}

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
    check_keys(file, object, rate_keys);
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
    check_keys(file, arch, arch_keys);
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

const tl_gpu *tl_read_arch_file(const char *path, tl_arena *arena, tl_error *error) {
    const tl_gpu *gpu = NULL;
    tl_buffer content = {0};
    tl_json_document document = {0};
    if (tl_read_file(path, LARGEST_ARCH_FILE, &content, error)) {
        tl_text text = tl_text_trim(tl_buffer_text(&content));
        tl_json arch = tl_json_parse(&document, text);
        if (is_sound_object(arch) && tl_json_raw(arch).size == text.size)
            gpu = read_arch(&(arch_file){path, arena, error}, arch);
        else
            tl_fail(error, "%s: this is not one JSON object; tl-model(1) shows an arch file", path);
    }
    tl_json_free(&document);
    tl_buffer_free(&content);
    return error->failed ? NULL : gpu;
}
