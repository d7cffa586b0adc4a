#include "advise/finding.h"

const char *const tl_tier_names[TL_TIER_COUNT] = {"compute", "fusion", "system"};
const char *const tl_bound_names[TL_BOUND_MEMORY + 1] = {"unmodeled", "unknown", "compute",
                                                         "memory"};
const char *const tl_confidence_names[TL_CONFIDENCE_HIGH + 1] = {"low", "medium", "high"};
