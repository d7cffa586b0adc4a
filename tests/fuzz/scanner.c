/* The scanners agree with each other and with jsmn, and whatever is repaired needs no more repair.
 */
#include "../unit/scanner_oracle.h"
#include "fuzz.h"

static bool repair_settles(tl_text text) {
    static const char *const landmarks[] = {"ph", NULL};
    tl_buffer once = {0};
    tl_buffer twice = {0};
    tl_repair repair = {text, true, true,
                        &(tl_json_dialect){"name", "pid", landmarks, "traceEvents", "ph"}};
    bool settles = tl_json_repair(&repair, &once) != TL_JSON_READ;
    if (!settles) {
        tl_json_document tokens = {0};
        /* An item is judged by what follows it too. A long one may be taken to have run on. */
        tl_put_char(&once, ']');
        repair.text = tl_buffer_text(&once);
        repair.dialect = once.size <= TL_JSON_LONGEST_SCAN ? repair.dialect : NULL;
        tl_text item = tl_text_first(repair.text, once.size - 1);
        settles = tl_json_parse(&tokens, item).document &&
                  tl_json_repair(&repair, &twice) == TL_JSON_READ && !repair.repaired &&
                  tl_text_equal(item, tl_buffer_text(&twice));
        tl_json_free(&tokens);
    }
    tl_buffer_free(&once);
    tl_buffer_free(&twice);
    return settles;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_text text = {(const char *)data, size};
    if (size && (data[0] == '{' || data[0] == '[') &&
        (judge_scanners(text) == DISAGREE || !repair_settles(text)))
        abort();
    return 0;
}
