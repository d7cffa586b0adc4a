/* What the name of a kernel says of a GEMM: the layout of its operands, and its tile. */
#include "model/cost.h"

/* Tensile names a kernel by the indices of its three matrices, as in Cijk_Alik_Bljk. */
static bool is_tensile(tl_text kernel) {
    static const char pattern[] = "C???_A???_B???";
    const size_t length = sizeof pattern - 1;
    for (size_t start = 0; start + length <= kernel.size; start++) {
        const char *at = kernel.data + start;
        size_t i = 0;
        while (i < length &&
               (pattern[i] == '?' ? at[i] >= 'a' && at[i] <= 'z' : at[i] == pattern[i]))
            i++;
        if (i == length)
            return true;
    }
    return false;
}

/* CUTLASS calls the TF32 instruction, of shape 16x8x8 on single floats, s1688. With 16-bit inputs
 * the same name is followed by their type. Tensile calls that arithmetic MX. */
bool tl_kernel_uses_tf32(tl_text kernel) {
    return tl_text_has(kernel, "tf32") || (is_tensile(kernel) && tl_text_has(kernel, "_S_MX_")) ||
           (tl_text_has(kernel, "tensorop_s1688") && !tl_text_has(kernel, "f16"));
}

bool tl_kernel_may_use_tf32(tl_text kernel) {
    return tl_text_starts(kernel, "triton_");
}

bool tl_kernel_tells_layout(tl_text kernel) {
    return tl_text_starts(kernel, "nvjet") || is_tensile(kernel) || tl_kernel_uses_tf32(kernel);
}

static const char *tensile_side(tl_text kernel, const char *plain, const char *transposed) {
    return tl_text_has(kernel, plain) ? "False" : tl_text_has(kernel, transposed) ? "True" : "None";
}

static const char *nvjet_side(tl_text kernel, size_t side) {
    const char *last = tl_text_find_last(kernel, "_");
    tl_text letters = last ? tl_text_between(last + 1, tl_text_end(kernel)) : kernel;
    return tl_text_starts(tl_text_after(letters, side), "T") ? "True" : "False";
}

bool tl_put_transposition(tl_buffer *buffer, tl_text kernel) {
    if (is_tensile(kernel))
        tl_put_format(buffer, "(%s, %s)", tensile_side(kernel, "_Ailk_", "_Alik_"),
                      tensile_side(kernel, "_Bljk_", "_Bjlk_"));
    else if (tl_text_starts(kernel, "nvjet"))
        tl_put_format(buffer, "(%s, %s)", nvjet_side(kernel, 0), nvjet_side(kernel, 1));
    else
        return false;
    return true;
}

/* Takes `prefix` and a positive integer from the start of `rest`. */
static bool take_side(tl_text *rest, const char *prefix, int64_t *side) {
    if (!tl_text_starts(*rest, prefix))
        return false;
    tl_text digits = tl_text_after(*rest, strlen(prefix));
    size_t size = 0;
    while (size < digits.size && tl_is_digit(digits.data[size]))
        size++;
    *rest = tl_text_after(digits, size);
    return tl_parse_integer(tl_text_first(digits, size), side) && *side > 0;
}

static bool find_tile(tl_text kernel, tl_tiling *tiling) {
    for (size_t start = 0; start < kernel.size; start++) {
        tl_text rest = tl_text_after(kernel, start);
        int64_t depth;
        if (take_side(&rest, "MT", &tiling->tile_m) && take_side(&rest, "x", &tiling->tile_n) &&
            take_side(&rest, "x", &depth))
            return true;
    }
    return false;
}

/* BLAS computes the transposed product, so the tile's first side divides N. */
bool tl_gemm_tiling(const tl_cost *cost, tl_text kernel, int64_t units, tl_tiling *tiling) {
    double m = tl_cell_number(tl_cost_parameter(cost, "M"));
    double n = tl_cell_number(tl_cost_parameter(cost, "N"));
    if (!tl_text_is(cost->family, "GEMM") || !(m > 0 && n > 0) || !is_tensile(kernel) ||
        !find_tile(kernel, tiling))
        return false;
    double tile_m = (double)tiling->tile_m;
    double tile_n = (double)tiling->tile_n;
    double tiles = ceil(n / tile_m) * ceil(m / tile_n);
    if (tiles >= 0x1p63)
        return false;
    tiling->tiles = (int64_t)tiles;
    tiling->tile_efficiency = m * n / (tiles * tile_m * tile_n);
    tiling->wave_efficiency =
        units > 0 ? tiles / (ceil(tiles / (double)units) * (double)units) : NAN;
    return true;
}
