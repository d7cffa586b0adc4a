#include "render/roof.h"

#include "table/lookup.h"
#include "json/value.h"

enum { MOST_CEILINGS = 6 };

static const char *const usual_specs[] = {"matrix_bf16", "matrix_fp32", "vector_fp32"};

static void add_ceiling(tl_roof *roof, tl_text spec, double tflops) {
    if (!(tflops > 0) || !isfinite(tflops) || roof->ceilings.count == MOST_CEILINGS)
        return;
    TL_EACH(ceiling, roof->ceilings) {
        if (ceiling->tflops == tflops) {
            ceiling->spec = tl_arena_format(&roof->arena, "%.*s, %.*s", TL_SPELL(ceiling->spec),
                                            TL_SPELL(spec));
            return;
        }
    }
    TL_PUSH(roof->ceilings, (tl_ceiling){0});
    tl_ceiling *place = &TL_LAST(roof->ceilings);
    for (; place > roof->ceilings.items && place[-1].tflops < tflops; place--)
        *place = place[-1];
    *place = (tl_ceiling){tl_arena_copy(&roof->arena, spec), tflops};
}

tl_roof tl_roof_of(const tl_facts *facts, const tl_sheet *ops) {
    tl_roof roof = {0};
    double gb_per_s;
    if (!tl_parse_double(tl_facts_meta(facts, "mem_bw_gbps"), &gb_per_s) || !(gb_per_s > 0))
        return roof;
    roof.tb_per_s = gb_per_s / 1e3;
    tl_strings specs = {0};
    uint32_t rate = TL_COLUMN(ops, TL_IS_FLOP_RATE, TL_MEAN);
    uint32_t spec = TL_COLUMN(ops, TL_IS_PRECISION);
    for (size_t row = 0; row < ops->row_count; row++)
        if (tl_sheet_number(ops, row, rate, TL_NO_UNIT) > 0)
            tl_intern(&specs, tl_cell_text(tl_sheet_get(ops, row, spec)));
    if (spec == TL_NONE)
        for (size_t i = 0; i < TL_COUNT_OF(usual_specs); i++)
            tl_intern(&specs, tl_text_of(usual_specs[i]));
    tl_json_document document = {0};
    TL_JSON_EACH(peak, tl_json_parse(&document, tl_facts_meta(facts, "max_achievable_tflops")))
        if (tl_strings_find(&specs, tl_json_key(peak)) != TL_NONE)
            add_ceiling(&roof, tl_json_key(peak), tl_json_double(peak, 0));
    tl_json_free(&document);
    tl_strings_free(&specs);
    return roof;
}

void tl_roof_free(tl_roof *roof) {
    TL_RELEASE(roof->ceilings);
    tl_arena_free(&roof->arena);
}
