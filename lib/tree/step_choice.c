#include "tree/step_choice.h"

#include "base/number.h"

static bool parse_run(tl_text text, tl_step_run *run) {
    tl_text first;
    return tl_text_split(&text, '-', &first) && tl_parse_integer(first, &run->first) &&
           tl_parse_integer(text.data ? text : first, &run->last) && run->first <= run->last;
}

bool tl_parse_step_choice(tl_words words, tl_step_choice *choice, tl_error *error) {
    TL_EACH(word, words) {
        for (tl_text list = tl_text_of(*word), item; tl_text_split(&list, ',', &item);) {
            tl_step_run run;
            if (!parse_run(item, &run))
                return tl_fail_usage(error, "--step takes numbers such as 7, 7-9 or 7,9, not '%s'",
                                     *word);
            TL_PUSH(*choice, run);
        }
    }
    return true;
}

bool tl_step_is_chosen(const tl_step_choice *choice, int64_t number) {
    TL_EACH(run, *choice)
        if (tl_step_run_holds(*run, number))
            return true;
    return false;
}
