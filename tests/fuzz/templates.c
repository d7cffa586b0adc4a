/* A PyTorch trace gives the same stream and the same tree with templates as without. */
#include "../unit/templates_oracle.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_buffer trace = {0};
    tl_put_string(&trace, "{\"schemaVersion\": 1, \"traceEvents\": [");
    /* The second half is what the first has taught. */
    for (int copy = 0; copy < 2; copy++)
        tl_put(&trace, (tl_text){(const char *)data, size});
    tl_put_string(&trace, "]}");
    if (!templates_agree(tl_buffer_text(&trace), size))
        abort();
    tl_buffer_free(&trace);
    return 0;
}
