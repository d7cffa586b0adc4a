/* The sentences and commands of findings. Every string that these give lies in the advice's arena.
 */
#ifndef TL_ADVISE_WORDS_H
#define TL_ADVISE_WORDS_H

#include "advise/advice.h"

#define tl_phrase(advice, ...) (tl_arena_format(&(advice)->arena, __VA_ARGS__).data)

/* For a sentence that is made in parts, in the advice's `text`. */
#define tl_say(advice, ...) tl_put_format(&(advice)->text, __VA_ARGS__)
const char *tl_take_sentence(tl_advice *advice);

static inline const char *tl_plural(int64_t count) {
    return count == 1 ? "" : "s";
}

/* What gains are measured in: "step", or "trace" if there are no steps. */
static inline const char *tl_period_word(const tl_advice *advice) {
    return advice->seen.gpu->steps.count ? "step" : "trace";
}

/* "1.23 ms". */
const char *tl_spell_time(tl_advice *advice, double time_ns);

/* These take sums over all the steps, and give what falls to one: "1.23 ms a step", "12% of the
 * step", "48 calls", "twice a step". */
const char *tl_spell_per_step(tl_advice *advice, double time_ns);
const char *tl_spell_share(tl_advice *advice, double time_ns);
const char *tl_spell_count(tl_advice *advice, int64_t count, const char *noun);
const char *tl_spell_how_often(tl_advice *advice, int64_t count);

/* Whether a percentage is above a share by more than the rounding of tl_spell_share(). */
bool tl_exceeds_share(const tl_advice *advice, double percent, double time_ns);

/* The rules say "GPU". For a TPU, this gives the text with that word replaced. */
const char *tl_name_device(tl_advice *advice, const char *text);

/* A name, cut to fit a sentence. */
const char *tl_spell_name(tl_advice *advice, tl_text name);

/* ", most of it in NAME" for the longest op, call or range that lies in the time and fills half;
 * else "". */
const char *tl_spell_place(tl_advice *advice, tl_interval time);

/* The op of a row if that has a model, else its kernel; and the same with the op's shapes. */
const char *tl_spell_row(tl_advice *advice, const tl_call_row *row);
const char *tl_spell_call(tl_advice *advice, const tl_call_row *row);

/* A program and its options, then the finding's change, then the trace as it was read. */
const char *tl_spell_command(tl_advice *advice, const char *program, const tl_finding *finding);

#endif
