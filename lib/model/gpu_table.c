/* The built-in GPUs, and how a trace's device properties name them.
 * docs/models.md says where the figures come from. */
#include "model/gpu.h"

static const char datasheet[] = "datasheet peaks, without sparsity";
static const char measured[] = "measured rates; TF32 follows the datasheet";
static const char partly_measured[] =
    "measured fp16, bf16 and fp8 matrix rates; the rest follow the datasheet";

#define RATES(...) ((const tl_rate[]){__VA_ARGS__, {0}})
/* Without TF32, NVIDIA multiplies float matrices at the vector rate. Where no 16-bit vector rate is
 * published, it is taken to be that of float, in which such kernels compute. */
#define MATRIX(fp64, fp32, fp16, bf16, int8)                                                       \
    {"matrix_fp64", fp64}, {"matrix_fp32", fp32}, {"matrix_fp16", fp16}, {"matrix_bf16", bf16}, {  \
        "matrix_int8", int8                                                                        \
    }
#define VECTOR(fp64, fp32, fp16, bf16)                                                             \
    {"vector_fp64", fp64}, {"vector_fp32", fp32}, {"vector_fp16", fp16}, {                         \
        "vector_bf16", bf16                                                                        \
    }
#define TF32(rate)                                                                                 \
    { "matrix_tf32", rate }
#define FP8(rate)                                                                                  \
    { "matrix_fp8", rate }
#define FP4(rate)                                                                                  \
    { "matrix_fp4", rate }

static const tl_rate a100[] = {
    MATRIX(19.5, 19.5, 312, 312, 624), TF32(156), VECTOR(9.7, 19.5, 78, 39), {0}};
static const tl_rate hopper[] = {MATRIX(66.9, 66.9, 989.4, 989.4, 1978.9),
                                 TF32(494.7),
                                 FP8(1978.9),
                                 VECTOR(33.5, 66.9, 133.8, 133.8),
                                 {0}};
static const tl_rate mi300[] = {MATRIX(163.4, 163.4, 1307.4, 1307.4, 2614.9),
                                TF32(653.7),
                                FP8(2614.9),
                                VECTOR(81.7, 163.4, 163.4, 163.4),
                                {0}};

const tl_gpu tl_built_in_gpus[] = {
    {"A100", datasheet, 1550, 108, a100},
    {"A100-80GB", datasheet, 2039, 108, a100},
    {"A100-80GB-PCIe", datasheet, 1935, 108, a100},
    {"H100", datasheet, 3350, 132, hopper},
    {"H100-PCIe", datasheet, 2000, 114,
     RATES(MATRIX(0, 51.2, 756, 756, 1513), TF32(378), FP8(1513),
           VECTOR(25.6, 51.2, 102.4, 102.4))},
    {"H200", datasheet, 4800, 132, hopper},
    {"B200", measured, 7476, 148,
     RATES(MATRIX(36, 66, 1347, 1401, 2927), TF32(1125), FP8(2816), FP4(5912),
           VECTOR(24, 48, 58, 47))},
    {"B200-peak", datasheet, 8000, 148,
     RATES(MATRIX(0, 0, 2250, 2250, 4500), TF32(1125), FP8(4500), FP4(9000))},
    {"MI210", datasheet, 1600, 104,
     RATES(MATRIX(45.3, 45.3, 181, 181, 181), VECTOR(22.65, 22.65, 22.65, 22.65))},
    /* A trace shows each of their two dies as a device, so the figures are per die. */
    {"MI250", datasheet, 1600, 104,
     RATES(MATRIX(45.25, 45.25, 181.05, 181.05, 181.05), VECTOR(22.65, 22.65, 22.65, 22.65))},
    {"MI250X", datasheet, 1600, 110,
     RATES(MATRIX(47.9, 47.9, 191.5, 191.5, 191.5), VECTOR(23.95, 23.95, 23.95, 23.95))},
    {"MI300X", partly_measured, 5300, 304,
     RATES(MATRIX(81, 163, 654, 708, 2600), FP8(1273), VECTOR(40, 81, 163, 163))},
    {"MI300X-peak", datasheet, 5300, 304, mi300},
    {"MI325X", partly_measured, 6000, 304,
     RATES(MATRIX(97, 194, 794, 843, 3094), FP8(1519), VECTOR(48, 97, 194, 194))},
    {"MI325X-peak", datasheet, 6000, 304, mi300},
    {"MI355X", datasheet, 8000, 256,
     RATES(MATRIX(0, 157.3, 2516.6, 2516.6, 5000), FP8(5033.2), FP4(10066.4),
           VECTOR(0, 157.3, 157.3, 157.3))},
    {0},
};

/* Whole names only: an H100 NVL or a GH200 is another product. */
static const struct {
    const char *name, *gpu;
} other_names[] = {
    {"A100-40GB", "A100"},
    {"A100-SXM4-40GB", "A100"},
    {"A100-PCIE-40GB", "A100"},
    {"A100-PG509-200", "A100"},
    {"A100-SXM4-80GB", "A100-80GB"},
    {"A100 80GB PCIe", "A100-80GB-PCIe"},
    {"H100-SXM", "H100"},
    {"H100 80GB HBM3", "H100"},
    {"H100 PCIe", "H100-PCIe"},
    {"H200-SXM", "H200"},
};

/* ROCm may give no name, or one that several products share. */
static const struct {
    int64_t major, minor, units, least_gigabytes;
    const char *gpu;
} unnamed_devices[] = {
    {9, 0, 104, 60, "MI250"},
    {9, 0, 110, 60, "MI250X"},
    {9, 4, 304, 240, "MI325X"},
    {9, 4, 304, 180, "MI300X"},
};

static tl_text without_maker(tl_text name) {
    static const char *const prefixes[] = {"NVIDIA ", "AMD ", "Instinct "};
    static const char *const suffixes[] = {" VF", " OAM"};
    for (size_t i = 0; i < TL_COUNT_OF(prefixes); i++)
        if (tl_text_starts(name, prefixes[i]))
            name = tl_text_after(name, strlen(prefixes[i]));
    for (size_t i = 0; i < TL_COUNT_OF(suffixes); i++)
        name = tl_text_without(name, suffixes[i]);
    return name;
}

const tl_gpu *tl_gpu_named(tl_text name) {
    name = without_maker(name);
    for (size_t i = 0; i < TL_COUNT_OF(other_names); i++)
        if (tl_text_is_any_case(name, other_names[i].name))
            name = tl_text_of(other_names[i].gpu);
    for (const tl_gpu *gpu = tl_built_in_gpus; gpu->name; gpu++)
        if (tl_text_is_any_case(name, gpu->name))
            return gpu;
    return NULL;
}

static const tl_gpu *gpu_by_properties(tl_text tags) {
    for (size_t i = 0; i < TL_COUNT_OF(unnamed_devices); i++)
        if (tl_tag_integer(tags, "computeMajor", 0) == unnamed_devices[i].major &&
            tl_tag_integer(tags, "computeMinor", -1) == unnamed_devices[i].minor &&
            tl_tag_integer(tags, "numSms", 0) == unnamed_devices[i].units &&
            tl_tag_integer(tags, "totalGlobalMem", 0) >> 30 >= unnamed_devices[i].least_gigabytes)
            return tl_gpu_named(tl_text_of(unnamed_devices[i].gpu));
    return NULL;
}

const tl_gpu *tl_gpu_of_device(tl_text tags) {
    tl_arena arena = {0};
    tl_text name = tl_text_trim(tl_tag_text(tags, "name", &arena));
    bool vague = !name.size || tl_text_is(name, "AMD Radeon Graphics") ||
                 tl_text_matches(name, "*MI250X*/*MI250");
    const tl_gpu *gpu = vague ? gpu_by_properties(tags) : tl_gpu_named(name);
    tl_arena_free(&arena);
    /* A partition keeps the name of the whole GPU, and has a fraction of its limits. */
    double units = tl_tag_double(tags, "numSms", 0);
    return gpu && units > 0 && units <= gpu->units / 2 ? NULL : gpu;
}
