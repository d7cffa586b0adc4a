#include "tree/step_label.h"

#include "base/memory.h"
#include "check.h"

static const struct {
    const char *name;
    tl_step_label label;
} cases[] = {
    {"execute_9_context_2(sq3sk4sqsq5sqsk6)_generation_7(sq8sk9sqsq10sqsk11) and more",
     {TL_TIER_DETAILED, true, {2, 3, 4, 5, 6}, {7, 8, 9, 10, 11}, 11}},
    {"execute_context_2(6144)_generation_3(3)", {TL_TIER_NATIVE, false, {2, 6144}, {3, 3}, 6147}},
    {"execute_context_0(0)_generation_0(0)", {TL_TIER_NATIVE}},
    {"step[MIXED bs=2 c=1 g=1 c_sq=5 c_sk=8 c_sqsq=25 c_sqsk=40 g_sqsk=12 g_sq=1 g_sk=12 g_sqsq=1]",
     {TL_TIER_DETAILED, true, {1, 5, 8, 25, 40}, {1, 1, 12, 1, 12}, 6}},
    {"step[EXTEND bs=2 toks=9 c_sqsq=0]", {TL_TIER_DETAILED, true, {2}, {0}, 9}},
    {"step[DECODE bs=64] g_sqsq=1]", {TL_TIER_NATIVE, false, {0}, {64, 64}, 64}},
    {"step[EXTEND bs=2 toks=900]", {TL_TIER_NATIVE, false, {2, 900}, {0}, 900}},
    {"step[MIXED bs=2]", {TL_TIER_NATIVE, false, {2}, {0}, 2}},
    {"step[DECODE size=4]", {TL_TIER_NATIVE, false, {0}, {1, 1}, 1}},
    {"prefill[bs=2 tok=900 ctx=[500, 400]...+3 sqsq=41 sqsk=42 sk=43]",
     {TL_TIER_DETAILED, true, {2, 900, 43, 41, 42}, {0}, 900}},
    {"decode[bs=4 tok=4 sqsq=4]", {TL_TIER_DETAILED, false, {0}, {4, 4, 0, 4}, 4}},
    {"decode[bs=117/128 tok=117 d=117]", {TL_TIER_NATIVE, false, {0}, {117, 117}, 117}},
    {"execute_diffusion_4_1024x768", {TL_TIER_NATIVE, false, {0}, {1, 1}, 4}},
    {"execute_context_1(99999999999999999999)_generation_0(0)", {.generation = {1, 1}, 1}},
    {"step[DECODER bs=1]", {.generation = {1, 1}, 1}},
    {"decode[bs=1", {.generation = {1, 1}, 1}},
    {"", {.generation = {1, 1}, 1}},
};

static bool are_equal(const tl_step_label *a, const tl_step_label *b) {
    return a->tier == b->tier && a->has_sums == b->has_sums && a->batch_size == b->batch_size &&
           memcmp(&a->context, &b->context, sizeof a->context) == 0 &&
           memcmp(&a->generation, &b->generation, sizeof a->generation) == 0;
}

static tl_text phase_of(const char *name) {
    tl_step_label label = tl_parse_step_label(tl_text_of(name));
    return tl_text_of(tl_phase_name(tl_phase_of(&label)));
}

int main(void) {
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++) {
        tl_step_label label = tl_parse_step_label(tl_text_of(cases[i].name));
        check_that(are_equal(&label, &cases[i].label), cases[i].name, __FILE__, __LINE__);
    }
    CHECK_TEXT(phase_of("execute_context_1(5)_generation_2(2)"), "prefilldecode");
    CHECK_TEXT(phase_of("execute_context_1(5)_generation_0(0)"), "prefill_only");
    CHECK_TEXT(phase_of("execute_context_0(0)_generation_2(2)"), "decode_only");
    CHECK_TEXT(phase_of("execute_context_0(0)_generation_0(0)"), "idle");

    int64_t size = 0;
    tl_text mode;
    CHECK(tl_parse_capture_label(TL_TEXT("capture_32_PIECEWISE"), &size, &mode) && size == 32);
    CHECK_TEXT(mode, "PIECEWISE");
    CHECK(!tl_parse_capture_label(TL_TEXT("capture_all_FULL"), &size, &mode));
    return check_status();
}
