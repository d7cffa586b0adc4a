#include "stream/filter.h"

const tl_option tl_filter_options[] = {
    TL_OUTPUT_OPTION(offsetof(tl_filter_settings, output)),
    {"partial", 0, TL_OPTION_FLAG, offsetof(tl_filter_settings, partial), NULL,
     "accept a stream that was cut off"},
    {0},
};
