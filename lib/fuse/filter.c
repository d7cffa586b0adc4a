#include "fuse/filter.h"

#include "fuse/chrome.h"
#include "tree/names.h"

static bool parse_range(tl_text range, int64_t *first, int64_t *last) {
    tl_text low = TL_ABSENT;
    tl_text_split(&range, '-', &low);
    return tl_parse_integer(low, first) && tl_parse_integer(range.data ? range : low, last) &&
           *first <= *last;
}

bool tl_fuse_filter_check(const tl_fuse_filter *filter, tl_error *error) {
    tl_text rest = tl_text_of(filter->ranks);
    int64_t first;
    int64_t last;
    for (tl_text range; tl_text_split(&rest, ',', &range);)
        if (!parse_range(range, &first, &last))
            return tl_fail_usage(error, "--ranks: '%.*s' is no rank or range; write it like 0,4-7",
                                 TL_BRIEF(range));
    return true;
}

bool tl_fuse_filter_has_rank(const tl_fuse_filter *filter, uint32_t rank) {
    tl_text rest = tl_text_of(filter->ranks);
    int64_t first;
    int64_t last;
    for (tl_text range; tl_text_split(&rest, ',', &range);)
        if (parse_range(range, &first, &last) && first <= rank && rank <= last)
            return true;
    return !filter->ranks;
}

bool tl_fuse_filter_is_selective(const tl_fuse_filter *filter) {
    return filter->collectives || filter->categories.count || filter->names.count;
}

/* True also if there are no words. */
static bool fits_any(tl_text text, tl_words words, bool (*fits)(tl_text, const char *)) {
    TL_EACH(word, words)
        if (fits(text, *word))
            return true;
    return !words.count;
}

bool tl_fuse_filter_keeps(const tl_fuse_filter *filter, const tl_event *event) {
    if (event->kind == TL_KIND_FRAME && !filter->frames && !filter->categories.count)
        return false;
    if (!tl_fuse_filter_is_selective(filter))
        return event->kind != TL_KIND_OTHER || !tl_text_is(tl_chrome_category(event), "Trace");
    bool on_gpu = event->kind == TL_KIND_KERNEL || event->kind == TL_KIND_GPU_RANGE;
    return (!filter->collectives || (on_gpu && tl_is_comm_kernel(event->name))) &&
           fits_any(event->name, filter->names, tl_text_has_any_case) &&
           (fits_any(tl_chrome_category(event), filter->categories, tl_text_matches) ||
            fits_any(tl_text_of(tl_kind_name(event->kind)), filter->categories, tl_text_is));
}
