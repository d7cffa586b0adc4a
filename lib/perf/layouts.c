#include "perf/layouts.h"

#define TL_LAYOUT(name) extern const tl_layout tl_layout_##name;
#include "layouts.def"
#undef TL_LAYOUT

const tl_layout *const tl_known_layouts[] = {
#define TL_LAYOUT(name) &tl_layout_##name,
#include "layouts.def"
#undef TL_LAYOUT
    NULL,
};

const tl_layout *const tl_summary_layouts[] = {&tl_layout_standard, &tl_layout_phases,
                                               &tl_layout_findings, NULL};

const tl_layout *const tl_page_layouts[] = {&tl_layout_standard, &tl_layout_phases,
                                            &tl_layout_findings, &tl_layout_pictures, NULL};
