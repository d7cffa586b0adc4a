#include "table/meaning.h"

#include <math.h>

#define ROLE_NAME(name, word) word,
#define UNIT_NAME(name, word, base, size) word,
#define UNIT_SCALE(name, word, base, size) {TL_##base, size},

static const char *const roles[] = {"", TL_ROLES(ROLE_NAME) NULL};
static const char *const units[] = {"", TL_UNITS(UNIT_NAME) NULL};
static const char *const aggregates[] = {
    "",    "key", "count", "first",      "sum",    "mean", "median",
    "std", "min", "max",   "difference", "change", NULL,
};

static const struct {
    tl_unit base;
    double size;
} scales[] = {{0}, TL_UNITS(UNIT_SCALE)};

const char *tl_role_name(tl_role role) {
    return roles[role];
}

const char *tl_unit_name(tl_unit unit) {
    return units[unit];
}

const char *tl_aggregate_name(tl_aggregate how) {
    return how < TL_STATS ? aggregates[how] : "";
}

void tl_put_meaning(tl_buffer *buffer, tl_meaning meaning) {
    tl_put_format(buffer, "%s,%s,%s%s", roles[meaning.role], tl_aggregate_name(meaning.how),
                  units[meaning.unit], meaning.compared ? ",compared" : "");
}

static unsigned take_word(tl_text *text, const char *const *words) {
    tl_text word = TL_TEXT("");
    tl_text_split(text, ',', &word);
    for (unsigned i = 0; words[i]; i++)
        if (tl_text_is(word, words[i]))
            return i;
    return 0;
}

tl_meaning tl_meaning_parse(tl_text text) {
    tl_role role = take_word(&text, roles);
    tl_aggregate how = take_word(&text, aggregates);
    tl_unit unit = take_word(&text, units);
    return (tl_meaning){role, how, unit, tl_text_is(text, "compared")};
}

double tl_unit_factor(tl_unit from, tl_unit to) {
    if (to == TL_NO_UNIT)
        return 1;
    return scales[from].base == scales[to].base ? scales[from].size / scales[to].size : NAN;
}
