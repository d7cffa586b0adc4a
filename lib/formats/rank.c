#include "formats/rank.h"

#include "stream/tags.h"

enum { MOST_LABEL_DIGITS = 6 };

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

/* N of the last WORD, in any case and at the start of a word, that N, -N or _N follows; or -1. */
static int64_t labelled_number(tl_text text, const char *word) {
    size_t size = strlen(word);
    for (size_t at = text.size; at-- > 0;) {
        if ((at && tl_is_letter(text.data[at - 1])) ||
            !tl_text_is_any_case(tl_text_first(tl_text_after(text, at), size), word))
            continue;
        tl_text rest = tl_text_after(text, at + size);
        rest = tl_text_after(rest, tl_text_starts(rest, "-") || tl_text_starts(rest, "_"));
        size_t digits = 0;
        while (digits < rest.size && tl_is_digit(rest.data[digits]))
            digits++;
        if (digits && digits <= MOST_LABEL_DIGITS)
            return tl_value_integer(tl_text_first(rest, digits), -1);
    }
    return -1;
}

int64_t tl_replica_in_path(const char *path) {
    int64_t number = labelled_number(tl_base_name(tl_text_of(path)), "dp");
    number = number < 0 ? labelled_number(tl_text_of(path), "replica") : number;
    return number < 0 ? labelled_number(tl_text_of(path), "dp") : number;
}

uint32_t tl_merged_rank(tl_merged_ranks *known, tl_text pid) {
    const char *end = tl_text_starts(pid, "[TP") ? tl_text_find_byte(pid, ']') : NULL;
    tl_text label = end ? tl_text_between(pid.data, end) : TL_ABSENT;
    if (!label.data)
        return TL_NONE;
    tl_id id = tl_intern(&known->labels, label);
    if (id == known->ranks.count) {
        int64_t number = labelled_number(label, "tp");
        uint32_t rank = number < 0 ? 0 : (uint32_t)number;
        if (tl_map_get(&known->taken, rank) != TL_NONE)
            rank = known->next;
        tl_map_set(&known->taken, rank, id);
        known->next = TL_MAX(known->next, rank + 1);
        TL_PUSH(known->ranks, rank);
    }
    return known->ranks.items[id];
}

void tl_merged_ranks_free(tl_merged_ranks *known) {
    tl_strings_free(&known->labels);
    tl_map_free(&known->taken);
    TL_RELEASE(known->ranks);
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
    tl_text name = tl_base_name(tl_text_of(path));
    return tl_text_has(name, "-TP-") && !tl_text_has(name, "-PP-") ? labelled_number(name, "tp")
                                                                   : -1;
}
