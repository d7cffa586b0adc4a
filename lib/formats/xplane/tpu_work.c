#include "formats/xplane/tpu_work.h"

#include "formats/wire.h"

/* The first row whose word is in the category decides. XLA lowers a product of matrices to a
 * convolution, and asynchronous calls have the category of what they call. */
static const struct {
    const char *work;
    const char *const *words;
} kinds[] = {
    {"communication", TL_LIST("all-reduce", "all-gather", "all-to-all", "reduce-scatter",
                              "collective", "send", "recv")},
    {"copy", TL_LIST("copy-start", "copy-done", "infeed", "outfeed", "async-start", "async-done")},
    {"GEMM", TL_LIST("convolution", "dot", "output fusion")},
    {"index", TL_LIST("gather", "scatter", "slice", "sort")},
    {"reduce", TL_LIST("reduce", "input fusion")},
    {"elementwise", TL_LIST("loop fusion", "elementwise", "data formatting", "broadcast", "copy",
                            "concatenate", "pad", "rng", "iota")},
};

enum { BREAKDOWN_ACCESS = 1, ACCESS_SPACE = 2, ACCESS_BYTES = 3, HBM_SPACE = 1 };

/* Absent if its name is the better guide, as for a custom call. */
static tl_text work_of(const tl_tpu_instruction *instruction) {
    tl_text category = instruction->category;
    if (tl_text_starts(category, "host "))
        return TL_TEXT("copy");
    if (tl_text_starts(category, "async") &&
        tl_fits_any(instruction->name, kinds[0].words, tl_text_has))
        return tl_text_of(kinds[0].work);
    if (tl_text_has(category, "convolution") && (tl_text_has(instruction->path, "conv_general") ||
                                                 tl_text_has(instruction->path, "Conv2D")))
        return TL_TEXT("convolution");
    for (size_t i = 0; i < TL_COUNT_OF(kinds); i++)
        if (tl_fits_any(category, kinds[i].words, tl_text_has))
            return tl_text_of(kinds[i].work);
    return TL_ABSENT;
}

void tl_put_tpu_labels(tl_buffer *tags, const tl_tpu_instruction *instruction) {
    if (instruction->category.size)
        tl_put_tag_text(tags, "category", instruction->category);
    if (work_of(instruction).data)
        tl_put_tag(tags, "work", work_of(instruction));
}

/* The memory roof is HBM's, and `bytes_accessed` counts the core's own memories too. */
static int64_t hbm_bytes(const tl_tpu_instruction *instruction) {
    if (!instruction->breakdown.size)
        return instruction->bytes;
    int64_t total = 0;
    tl_text rest = instruction->breakdown;
    for (tl_text access; tl_wire_next_bytes(&rest, BREAKDOWN_ACCESS, &access);) {
        bool is_hbm = false;
        int64_t bytes = 0;
        for (tl_wire_field field; tl_wire_next(&access, &field) == TL_WIRE_TAKEN;) {
            is_hbm |= field.number == ACCESS_SPACE && field.value == HBM_SPACE;
            bytes = field.number == ACCESS_BYTES ? (int64_t)field.value : bytes;
        }
        total = tl_add(total, is_hbm ? bytes : 0);
    }
    return total;
}

/* The start of a transfer and the wait for its end both state its bytes; the wait gets them. A
 * transfer runs beside other work, so no roof applies to the wait. */
void tl_put_tpu_cost(tl_buffer *tags, const tl_tpu_instruction *instruction) {
    tl_text work = work_of(instruction);
    bool transfers = tl_text_is(work, "communication") || tl_text_is(work, "copy");
    int64_t flops = transfers ? 0 : TL_MAX(instruction->flops, 0);
    int64_t bytes = TL_MAX(transfers ? instruction->bytes : hbm_bytes(instruction), 0);
    if ((!flops && !bytes) || tl_text_ends(instruction->category, "-start"))
        return;
    tl_put_tag_integer(tags, "flops", flops);
    tl_put_tag_integer(tags, "moved", bytes);
    if (!transfers)
        tl_put_tag(tags, "spec", TL_TEXT("matrix_bf16"));
}
