#include "report/hip_api/pattern.h"

#include <ctype.h>
#include <limits.h>
#include <regex.h>

#include "base/buffer.h"

struct tl_pattern {
    regex_t compiled;
};

typedef struct {
    const char *at;
    tl_buffer out;
    bool after_quantifier;
} translation;

/* The members of a set, which is gathered whole because POSIX's brackets have no escapes. */
typedef bool byte_set[UCHAR_MAX + 1];

static bool is_in_class(char letter, int byte) {
    bool inside = tl_lower(letter) == 'd'   ? isdigit(byte)
                  : tl_lower(letter) == 's' ? isspace(byte)
                                            : isalnum(byte) || byte == '_';
    return inside == (letter == tl_lower(letter));
}

static bool is_class(const char *at) {
    return at[0] == '\\' && at[1] && strchr("dDsSwW", at[1]);
}

/* Takes one character, which may be escaped. -1 for an escape with another meaning. */
static int take_character(translation *t) {
    bool escaped = *t->at == '\\';
    unsigned char byte = (unsigned char)t->at[escaped];
    if (!byte || (escaped && isalnum(byte) && byte != 't'))
        return -1;
    t->at += 1 + escaped;
    return escaped && byte == 't' ? '\t' : byte;
}

/* Takes a class, a range or a character. */
static bool take_member(translation *t, byte_set set) {
    if (is_class(t->at)) {
        for (int byte = 1; byte <= UCHAR_MAX; byte++)
            set[byte] |= is_in_class(t->at[1], byte);
        t->at += 2;
        return true;
    }
    int first = take_character(t);
    int last = first;
    if (first >= 0 && t->at[0] == '-' && t->at[1] != ']') {
        t->at++;
        last = take_character(t);
    }
    for (int byte = first; byte >= 0 && byte <= last; byte++)
        set[byte] = true;
    return first >= 0 && last >= first;
}

static void put_set(tl_buffer *out, const byte_set set, bool negated) {
    tl_put_string(out, negated ? "[^" : "[");
    for (int byte = 1; byte <= UCHAR_MAX; byte++)
        if (set[byte])
            tl_put_format(out, strchr("]^-[", byte) ? "[.%c.]" : "%c", byte);
    tl_put_char(out, ']');
}

static bool translate_set(translation *t) {
    byte_set set = {0};
    bool negated = *++t->at == '^';
    t->at += negated;
    do {
        if (!take_member(t, set))
            return false;
    } while (*t->at != ']');
    t->at++;
    put_set(&t->out, set, negated);
    return true;
}

static bool translate_escape(translation *t) {
    byte_set set = {0};
    const char *anchor = t->at[1] ? strchr("AZbB", t->at[1]) : NULL;
    if (anchor) {
        tl_put_string(&t->out, *anchor == 'A'   ? "^"
                               : *anchor == 'Z' ? "$"
                               : *anchor == 'b' ? "\\b"
                                                : "\\B");
        t->at += 2;
        return true;
    }
    if (is_class(t->at)) {
        take_member(t, set);
    } else {
        int byte = take_character(t);
        if (byte < 0)
            return false;
        set[byte] = true;
    }
    put_set(&t->out, set, false);
    return true;
}

/* Whether a quantifier is lazy does not change whether there is a match. */
static bool translate_next(translation *t) {
    char next = *t->at;
    bool lazy = t->after_quantifier && next == '?';
    t->after_quantifier = !lazy && strchr("*+?}", next);
    if (next == '[')
        return translate_set(t);
    if (next == '\\')
        return translate_escape(t);
    if (next == '(' && t->at[1] == '?') {
        if (t->at[2] != ':')
            return false;
        t->at += 2;
    }
    if (!lazy)
        tl_put_char(&t->out, next);
    t->at++;
    return true;
}

tl_pattern *tl_pattern_new(const char *text, const char *option, tl_error *error) {
    bool any_case = tl_text_starts(tl_text_of(text), "(?i)");
    translation t = {text + (any_case ? strlen("(?i)") : 0)};
    bool ok = true;
    while (ok && *t.at)
        ok = translate_next(&t);
    tl_pattern *pattern = TL_NEW(tl_pattern, 1);
    if (!ok)
        tl_fail_usage(error,
                      "%s cannot take '%s': it is malformed or unsupported at character %td; "
                      "there is no lookaround, back reference or named group",
                      option, text, t.at - text + 1);
    int flags = REG_EXTENDED | REG_NOSUB | (any_case ? REG_ICASE : 0);
    int status = ok ? regcomp(&pattern->compiled, tl_buffer_string(&t.out), flags) : 0;
    tl_buffer_free(&t.out);
    if (status) {
        char cause[128];
        regerror(status, &pattern->compiled, cause, sizeof cause);
        ok = tl_fail_usage(error, "%s cannot take '%s': %s", option, text, cause);
    }
    if (!ok)
        free(pattern);
    return ok ? pattern : NULL;
}

void tl_pattern_free(tl_pattern *pattern) {
    if (pattern)
        regfree(&pattern->compiled);
    free(pattern);
}

bool tl_pattern_occurs(const tl_pattern *pattern, const char *subject) {
    return regexec(&pattern->compiled, subject, 0, NULL, 0) == 0;
}
