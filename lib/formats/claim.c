/* The list of formats. */
#include "formats/source.h"

#define TL_FORMAT(name) extern const tl_format tl_format_##name;
#include "formats.def"
#undef TL_FORMAT

static const tl_format *const formats[] = {
#define TL_FORMAT(name) &tl_format_##name,
#include "formats.def"
#undef TL_FORMAT
};

tl_claim tl_claim_format(tl_source *source) {
    tl_claim best = TL_CLAIM_NONE;
    for (size_t i = 0; i < TL_COUNT_OF(formats) && best != TL_CLAIM_SURE; i++) {
        tl_claim claim = formats[i]->claim(source, tl_source_head(source));
        if (claim > best) {
            best = claim;
            source->format = formats[i];
        }
    }
    return best;
}
