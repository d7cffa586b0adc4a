#include "fuse/selection.h"

#include "fuse/chrome.h"
#include "tree/names.h"

static bool parse_range(tl_text range, int64_t *first, int64_t *last) {
    tl_text low = TL_ABSENT;
    tl_text_split(&range, '-', &low);
    return tl_parse_integer(low, first) && tl_parse_integer(range.data ? range : low, last) &&
           *first <= *last;
}

bool tl_fuse_check_ranks(const tl_fuse_selection *selection, tl_error *error) {
    tl_text rest = tl_text_of(selection->ranks);
    int64_t first;
    int64_t last;
    for (tl_text range; tl_text_split(&rest, ',', &range);)
        if (!parse_range(range, &first, &last))
            return tl_fail_usage(error, "--ranks: '%.*s' is no rank or range; write it like 0,4-7",
                                 TL_BRIEF(range));
    return true;
}

bool tl_fuse_keeps_rank(const tl_fuse_selection *selection, uint32_t rank) {
    tl_text rest = tl_text_of(selection->ranks);
    int64_t first;
    int64_t last;
    for (tl_text range; tl_text_split(&rest, ',', &range);)
        if (parse_range(range, &first, &last) && first <= rank && rank <= last)
            return true;
    return !selection->ranks;
}

bool tl_fuse_chooses_events(const tl_fuse_selection *selection) {
    return selection->collectives || selection->categories.count || selection->names.count;
}

/* True also if there are no words. */
static bool fits_any(tl_text text, tl_words words, bool (*fits)(tl_text, const char *)) {
    TL_EACH(word, words)
        if (fits(text, *word))
            return true;
    return !words.count;
}

bool tl_fuse_keeps_event(const tl_fuse_selection *selection, tl_known_kernels *kernels,
                         const tl_event *event) {
    if (event->kind == TL_KIND_FRAME && !selection->frames && !selection->categories.count)
        return false;
    if (!tl_fuse_chooses_events(selection))
        return event->kind != TL_KIND_OTHER || !tl_text_is(tl_chrome_category(event), "Trace");
    bool on_gpu = event->kind == TL_KIND_KERNEL || event->kind == TL_KIND_GPU_RANGE;
    return (!selection->collectives ||
            (on_gpu && tl_known_work(kernels, event->name) == TL_WORK_COMMUNICATION)) &&
           fits_any(event->name, selection->names, tl_text_has_any_case) &&
           (fits_any(tl_chrome_category(event), selection->categories, tl_text_matches) ||
            fits_any(tl_text_of(tl_kind_name(event->kind)), selection->categories, tl_text_is));
}
