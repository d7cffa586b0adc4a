/* Making the sentences and commands of findings, in the advice's `text`. */
#ifndef TL_ADVISE_WORDS_H
#define TL_ADVISE_WORDS_H

#include "advise/advice.h"

/* Of a list, a sentence names this many. */
enum { TL_NAMED_ITEMS = 3 };

#define tl_say(advice, ...) tl_put_format(&(advice)->text, __VA_ARGS__)

/* These give C strings in the advice's arena: "1.23 ms"; and a name cut to fit a sentence. */
const char *tl_spell_time(tl_advice *advice, int64_t time_ns);
const char *tl_spell_name(tl_advice *advice, tl_text name);

static inline const char *tl_plural(int64_t count) {
    return count == 1 ? "" : "s";
}

/* Copies what was said into the arena, and starts afresh. */
tl_text tl_take_sentence(tl_advice *advice);

/* Says a blank and one word of a shell command, quoted if need be. */
void tl_say_word(tl_advice *advice, tl_text word);

/* Says the trace's file as such a word, after the options that shape its tree if `as_tree`. */
void tl_say_file(tl_advice *advice, bool as_tree);

/* The command that prints a node, with what lies above and below it. */
tl_text tl_command_for_node(tl_advice *advice, uint32_t node);

/* A finding's title, followed by the host's cap if it has one. */
tl_text tl_headline(tl_advice *advice, const tl_finding *finding);

#endif
