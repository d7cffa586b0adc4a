#include "formats/rank.h"

#include "stream/tags.h"

/* Next to these words, "rank" means the rank of a matrix, not of a process. */
static const char *const matrix_words[] = {
    "lora", "qlora", "dora", "adalora", "galore", "adapter", "peft",   "low",
    "svd",  "kv",    "max",  "matrix",  "tucker", "factor",  "latent", NULL};

/* A rank in a folder's name counts only if the rest of the name is one of these. */
static const char *const process_words[] = {"global", "local",  "trace", "traces", "profile",
                                            "node",   "worker", "host",  "gpu",    NULL};

static tl_text last_word(tl_text text) {
    while (text.size && !tl_is_letter(text.data[text.size - 1]))
        text.size--;
    size_t start = text.size;
    while (start && tl_is_letter(text.data[start - 1]))
        start--;
    return tl_text_after(text, start);
}

static bool has_only_process_words(tl_text text) {
    for (tl_text word; (word = last_word(text)).size; text.size = (size_t)(word.data - text.data))
        if (!tl_fits_any(word, process_words, tl_text_is_any_case))
            return false;
    return true;
}

/* `before` is the path up to "rank", and `after` what follows the number. */
static bool numbers_process(tl_text before, const char *after) {
    tl_text own_before = tl_base_name(before);
    tl_text own_after = {after, strcspn(after, "/")};
    if (own_before.size && tl_is_letter(own_before.data[own_before.size - 1]))
        return false;
    const char *next = tl_text_end(own_after);
    if (next[strspn(next, "/")])
        return has_only_process_words(own_before) && has_only_process_words(own_after);
    /* In lora8_rank1 the matrix rank is 8, so 1 is the process. */
    tl_text word = last_word(own_before);
    return !tl_fits_any(word, matrix_words, tl_text_is_any_case) ||
           tl_text_end(word) + 1 != tl_text_end(own_before);
}

int64_t tl_rank_in_path(const char *path) {
    tl_text before = tl_text_of(path);
    for (const char *word; (word = tl_text_find_last(before, "rank"));) {
        const char *start = word + strlen("rank");
        start += *start && strchr("_-[/", *start);
        tl_text digits = {start, strspn(start, "0123456789")};
        before = tl_text_between(path, word);
        int64_t rank = tl_value_integer(digits, -1);
        if (rank >= 0 && numbers_process(before, tl_text_end(digits)))
            return rank;
    }
    return -1;
}
