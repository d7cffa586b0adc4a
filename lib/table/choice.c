#include "table/choice.h"

const tl_option tl_sheet_options[] = {
    {"sheet", 0, TL_OPTION_LIST, 0, "NAME", "only this sheet; * is a wildcard; may be repeated"},
    {0},
};

bool tl_sheet_is_chosen(tl_words patterns, const char *name) {
    TL_EACH(pattern, patterns)
        if (tl_text_matches(tl_text_of(name), *pattern))
            return true;
    return false;
}

void tl_put_names(tl_buffer *buffer, tl_words names) {
    for (size_t i = 0; i < names.count; i++)
        tl_put_format(buffer, "%s%.*s", i ? ", " : "", TL_BRIEF(tl_text_of(names.items[i])));
    if (!names.count)
        tl_put_string(buffer, "none");
}

bool tl_fail_no_sheet(const char *pattern, tl_words names, tl_error *error) {
    tl_buffer list = {0};
    tl_put_names(&list, names);
    tl_fail_usage(error, "there is no sheet '%s'; the sheets are: %s", pattern,
                  tl_buffer_string(&list));
    tl_buffer_free(&list);
    return false;
}

bool tl_choose_sheets(tl_words patterns, tl_words names, tl_indices *chosen, tl_error *error) {
    bool *taken = TL_NEW(bool, names.count);
    TL_EACH(pattern, patterns) {
        bool found = false;
        for (uint32_t i = 0; i < names.count; i++) {
            if (!tl_text_matches(tl_text_of(names.items[i]), *pattern))
                continue;
            if (!taken[i])
                TL_PUSH(*chosen, i);
            taken[i] = found = true;
        }
        if (!found)
            tl_fail_no_sheet(*pattern, names, error);
    }
    tl_free(taken);
    return !error->failed;
}
