/* The built-in GPUs, and how a trace's device properties name them. */
#include "model/gpu.h"

#include <ctype.h>

enum { LONGEST_NAME = 64 };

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

static const tl_rate h20[] = {
    MATRIX(1, 44, 148, 148, 296), TF32(74), FP8(296), VECTOR(1, 44, 44, 44), {0}};
static const tl_rate mi250_die[] = {
    MATRIX(45.25, 45.25, 181.05, 181.05, 181.05), VECTOR(22.65, 22.65, 22.65, 22.65), {0}};

/* GeForce cards sum in float at twice their vector rate, and do TF32 at that rate. */
#define GEFORCE(fp32, fp16, int8)                                                                  \
    MATRIX(0, fp32, fp16, fp16, int8), TF32(fp32), VECTOR(0, fp32, fp32, fp32)
#define FLOAT(rate) VECTOR(0, rate, rate, rate)

static const char nvidia[] = "NVIDIA's datasheet";
static const char amd[] = "AMD's datasheet";
static const char tracelens[] =
    "TraceLens's arch file; TF32, and fp64 matrices on AMD, from the datasheet";
static const char handbook[] = "the maker's datasheet, as in stas00/ml-engineering";
static const char configurator[] = "NVIDIA's ai-dynamo/aiconfigurator";
static const char h20_source[] =
    "NVIDIA's ai-dynamo/aiconfigurator; TF32, fp32 and fp64 as in public lists";
static const char blackwell[] = "the maker's datasheet, as in stas00/ml-engineering; fp64 as on "
                                "glennklockwood.com and hmc-tech.com";
static const char inductor[] = "AMD's datasheet, as in PyTorch's device_info.py";
static const char lightning[] = "NVIDIA's datasheet, as in Lightning's throughput.py";
static const char geforce[] =
    "NVIDIA's fp32 and int8 rates, as in Lightning's throughput.py; 16 bits at twice fp32";
static const char geforce_list[] =
    "NVIDIA's rates, as in public lists of GeForce cards; 16 bits at twice fp32";
static const char radeon[] = "AMD's rates, as on hmc-tech.com";

/* A row of measured rates comes just before that of its datasheet. */
/* clang-format off */
const tl_gpu tl_built_in_gpus[] = {
    {"V100",           datasheet, 900,  80,  RATES(MATRIX(7.8, 15.7, 125, 0, 0), VECTOR(7.8, 15.7, 31.3, 15.7)), 6, lightning},
    {"V100-PCIe",      datasheet, 900,  80,  RATES(MATRIX(7, 14, 112, 0, 0), VECTOR(7, 14, 28.3, 14)), 6, lightning},
    {"T4",             datasheet, 320,  40,  RATES(MATRIX(0, 8.1, 65, 0, 130), FLOAT(8.1)), 4, lightning},
    {"A10",            datasheet, 600,  72,  RATES(MATRIX(0, 31.2, 125, 125, 250), TF32(62.5), FLOAT(31.2)), 6, lightning},
    {"A100",           datasheet, 1550, 108, a100, 40, nvidia},
    {"A100-80GB",      datasheet, 2039, 108, a100, 40, nvidia},
    {"A100-80GB-PCIe", datasheet, 1935, 108, a100, 40, nvidia},
    {"L4",             datasheet, 300,  58,  RATES(MATRIX(0, 30.3, 121, 121, 242), TF32(60), FP8(242), FLOAT(30.3)), 48, lightning},
    {"L40S",           datasheet, 864,  142, RATES(MATRIX(0, 91.6, 362, 362, 733), TF32(183), FP8(733), FLOAT(91.6)), 96, handbook},
    {"H100",           datasheet, 3350, 132, hopper, 50, nvidia},
    {"H100-PCIe",      datasheet, 2000, 114, RATES(MATRIX(51.2, 51.2, 756, 756, 1513), TF32(378), FP8(1513), VECTOR(25.6, 51.2, 102.4, 102.4)), 50, nvidia},
    {"H200",           datasheet, 4800, 132, hopper, 50, nvidia},
    {"H200-NVL",       datasheet, 4800, 132, RATES(MATRIX(60, 60, 835, 835, 1670), TF32(417.5), FP8(1670), VECTOR(30, 60, 60, 60)), 50, handbook},
    {"H800",           datasheet, 3350, 132, RATES(MATRIX(0, 66.9, 989.4, 989.4, 1978.9), TF32(494.7), FP8(1978.9), VECTOR(0, 66.9, 133.8, 133.8)), 50, configurator},
    {"H20",            datasheet, 4000, 78,  h20, 60, h20_source},
    {"H20-3e",         datasheet, 4800, 78,  h20, 60, h20_source},
    {"B200",           measured,  7476, 148, RATES(MATRIX(36, 66, 1347, 1401, 2927), TF32(1125), FP8(2816), FP4(5912), VECTOR(24, 48, 58, 47)), 126, tracelens},
    {"B200-peak",      datasheet, 8000, 148, RATES(MATRIX(40, 80, 2250, 2250, 4500), TF32(1125), FP8(4500), FP4(9000), VECTOR(40, 80, 80, 80)), 126, blackwell},
    {"B300",           datasheet, 8000, 148, RATES(MATRIX(1.25, 80, 2250, 2250, 0), TF32(1125), FP8(4500), FP4(13500), VECTOR(1.25, 80, 80, 80)), 126, blackwell},
    {"GB200",          datasheet, 8000, 152, RATES(MATRIX(40, 80, 2500, 2500, 5000), TF32(1250), FP8(5000), FP4(10000), VECTOR(40, 80, 80, 80)), 126, blackwell},
    {"GB300",          datasheet, 8000, 152, RATES(MATRIX(1.39, 80, 2500, 2500, 0), TF32(1250), FP8(5000), FP4(15000), VECTOR(1.39, 80, 80, 80)), 126, "the maker's datasheet, as in stas00/ml-engineering; fp64 is the B300's, scaled as bf16 is"},
    {"RTX-3060",       datasheet, 360,  28,  RATES(GEFORCE(12.7, 25.5, 102)), 3, geforce_list},
    {"RTX-3070",       datasheet, 448,  46,  RATES(GEFORCE(20.3, 40.6, 162.6)), 4, geforce},
    {"RTX-3080",       datasheet, 760,  68,  RATES(GEFORCE(29.8, 59.5, 238)), 5, geforce},
    {"RTX-3080-Ti",    datasheet, 912,  80,  RATES(GEFORCE(34.1, 68.2, 272.8)), 6, geforce},
    {"RTX-3090",       datasheet, 936,  82,  RATES(GEFORCE(35.6, 71.2, 284)), 6, geforce},
    {"RTX-3090-Ti",    datasheet, 1008, 84,  RATES(GEFORCE(40, 80, 320)), 6, geforce},
    {"RTX-4080",       datasheet, 717,  76,  RATES(GEFORCE(48.7, 97.5, 389.9)), 64, geforce},
    {"RTX-4090",       datasheet, 1008, 128, RATES(GEFORCE(82.6, 165.2, 660.6)), 72, geforce},
    {"RTX-5080",       datasheet, 960,  84,  RATES(GEFORCE(56.3, 112.6, 0)), 64, geforce_list},
    {"RTX-5090",       datasheet, 1792, 170, RATES(GEFORCE(104.8, 209.5, 0)), 96, geforce_list},
    {"MI210",          datasheet, 1600, 104, RATES(MATRIX(45.3, 45.3, 181, 181, 181), VECTOR(22.65, 22.65, 22.65, 22.65)), 8, amd},
    /* A trace shows each of their two dies as a device, so the figures are per die. */
    {"MI250",          datasheet, 1600, 104, mi250_die, 8, amd},
    {"MI250X",         datasheet, 1600, 110, RATES(MATRIX(47.9, 47.9, 191.5, 191.5, 191.5), VECTOR(23.95, 23.95, 23.95, 23.95)), 8, amd},
    {"MI300A",         datasheet, 5300, 228, RATES(MATRIX(122.6, 122.6, 980.6, 980.6, 1961.2), TF32(490.3), FP8(1961.2), VECTOR(61.3, 122.6, 122.6, 122.6)), 256, inductor},
    {"MI300X",   partly_measured, 5300, 304, RATES(MATRIX(163.4, 163, 654, 708, 2600), TF32(653.7), FP8(1273), VECTOR(40, 81, 163, 163)), 256, tracelens},
    {"MI300X-peak",    datasheet, 5300, 304, mi300, 256, amd},
    {"MI325X",   partly_measured, 6000, 304, RATES(MATRIX(163.4, 194, 794, 843, 3094), TF32(653.7), FP8(1519), VECTOR(48, 97, 194, 194)), 256, tracelens},
    {"MI325X-peak",    datasheet, 6000, 304, mi300, 256, amd},
    {"MI350X",         datasheet, 8000, 256, RATES(MATRIX(72.1, 144.2, 2309.6, 2309.6, 4614), FP8(4614), FP4(9200), VECTOR(72.1, 144.2, 144.2, 144.2)), 256, inductor},
    {"MI355X",         datasheet, 8000, 256, RATES(MATRIX(78.6, 157.3, 2516.6, 2516.6, 5000), FP8(5033.2), FP4(10066.4), VECTOR(78.6, 157.3, 157.3, 157.3)), 256, amd},
    /* ROCm counts the compute units of a Radeon in pairs. */
    {"RX-7900-XTX",    datasheet, 960,  48,  RATES(MATRIX(0, 61.4, 122.9, 122.9, 122.9), FLOAT(61.4)), 96, radeon},
    {"RX-7900-XT",     datasheet, 800,  42,  RATES(MATRIX(0, 52, 104, 104, 104), FLOAT(52)), 80, "AMD's fp32 rate; 16 bits at twice that, as on the XTX"},
    {"RX-9070-XT",     datasheet, 640,  32,  RATES(MATRIX(0, 48.7, 195, 195, 390), FP8(390), FLOAT(48.7)), 64, "AMD's fp32 and sparse int4 rates, as on hmc-tech.com; the rest by their ratios"},
    {0},
};
/* clang-format on */

/* Patterns of whole names: an H100 NVL or a GH200 is another product. */
static const struct {
    const char *name, *gpu;
} other_names[] = {
    {"V100-SXM*", "V100"},        {"V100-DGXS-*", "V100"},
    {"V100-PCIE-*", "V100-PCIe"}, {"A100-40GB", "A100"},
    {"A100-SXM4-40GB", "A100"},   {"A100-PCIE-40GB", "A100"},
    {"A100-PG509-200", "A100"},   {"A100-SXM4-80GB", "A100-80GB"},

    {"H100-SXM", "H100"},         {"H100-80GB-HBM3", "H100"},
    {"H200-SXM", "H200"},         {"B300-SXM*", "B300"},

    {"MI325", "MI325X"},          {"MI350", "MI350X"},
    {"MI355", "MI355X"},
};

/* ROCm may give no name, or one that several products share. */
static const struct {
    int64_t major, minor, units, least_gigabytes;
    const char *gpu;
} unnamed_devices[] = {
    {9, 0, 104, 60, "MI250"},   {9, 0, 110, 60, "MI250X"}, {9, 4, 304, 240, "MI325X"},
    {9, 4, 304, 180, "MI300X"}, {9, 4, 228, 90, "MI300A"},
};

static tl_text without_maker(tl_text name) {
    static const char *const prefixes[] = {"NVIDIA ", "AMD ",     "Instinct ",
                                           "Tesla ",  "GeForce ", "Radeon "};
    static const char *const suffixes[] = {" VF", " HF", " OAM", "-OAM", "_OAM"};
    for (size_t i = 0; i < TL_COUNT_OF(prefixes); i++)
        if (tl_text_starts(name, prefixes[i]))
            name = tl_text_after(name, strlen(prefixes[i]));
    for (size_t i = 0; i < TL_COUNT_OF(suffixes); i++)
        name = tl_text_without(name, suffixes[i]);
    return name;
}

const tl_gpu *tl_gpu_named(tl_text name) {
    /* Names are compared in capitals, with a hyphen for each blank. */
    char plain[LONGEST_NAME];
    name = tl_text_first(without_maker(name), sizeof plain);
    for (size_t i = 0; i < name.size; i++)
        plain[i] = (char)(name.data[i] == ' ' ? '-' : toupper((unsigned char)name.data[i]));
    name.data = plain;
    for (size_t i = 0; i < TL_COUNT_OF(other_names); i++)
        if (tl_text_matches(name, other_names[i].name))
            name = tl_text_of(other_names[i].gpu);
    for (const tl_gpu *gpu = tl_built_in_gpus; gpu->name; gpu++)
        if (tl_text_is_any_case(name, gpu->name))
            return gpu;
    return NULL;
}

const tl_gpu *tl_gpu_at_peak(const tl_gpu *gpu) {
    return gpu && gpu->source == tracelens ? gpu + 1 : gpu;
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
