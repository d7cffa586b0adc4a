#include "json/repair.h"

#include "base/utf8.h"
#include "json/quote.h"

enum { LONGEST_KEY = 1024, END = -1 };

typedef enum { AS_KEY, AS_MEMBER, AS_ITEM } string_role;

typedef struct {
    tl_repair *job;
    tl_buffer *clean;
    const char *at, *end;
    bool starved; /* a decision looked past the end of the text */
    bool free_text_next, following_key_seen;
    bool holds_item; /* an array in this item holds what looks like another item */
    int depth;
    char *open; /* the bracket of each container, with room for TL_JSON_DEEPEST */
} mender;

static const char *skip_digits(const char *at) {
    const char *start = at;
    while (tl_is_digit(*at))
        at++;
    return at > start ? at : NULL;
}

const char *tl_json_literal_end(const char *at) {
    if (*at > '9') {
        const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null";
        return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
    }
    at += *at == '-';
    at = *at == '0' ? at + 1 : skip_digits(at);
    if (at && *at == '.')
        at = skip_digits(at + 1);
    if (at && tl_lower(*at) == 'e')
        at = skip_digits(at + 1 + (at[1] == '-' || at[1] == '+'));
    return at;
}

/* Moves `*at` over blanks, and over commas too if asked, and gives the byte there. */
static int look(mender *text, const char **at, bool over_commas) {
    while (*at < text->end && (tl_is_blank(**at) || (over_commas && **at == ',')))
        ++*at;
    text->starved |= *at == text->end;
    return *at < text->end ? (unsigned char)**at : END;
}

static bool is_one_of(int byte, const char *bytes) {
    return byte == END || (byte && strchr(bytes, byte));
}

/* The key whose opening quote is at `at`, if a colon follows it; else absent. A very long string is
 * taken for a key on trust, so that looking ahead stays cheap and valid text is never changed. */
static tl_text key_at(mender *text, const char *at) {
    const char *start = ++at;
    while (at < text->end && *at != '"' && at - start < LONGEST_KEY)
        at += *at == '\\' && at + 1 < text->end ? 2 : 1;
    text->starved |= at == text->end;
    if (at == text->end)
        return TL_ABSENT;
    if (*at != '"')
        return tl_text_between(start, at);
    tl_text key = tl_text_between(start, at++);
    return look(text, &at, false) == ':' ? key : TL_ABSENT;
}

/* Whether the text at `at` goes on as an array of objects does after one of them: with the next
 * object, or with the array's end and then the document's end or its next member. */
static bool array_goes_on(mender *text, const char *at) {
    int bracket = look(text, &at, true);
    if (bracket != '{' && bracket != ']')
        return bracket == END;
    at++;
    int next = look(text, &at, true);
    if (next == '"')
        return key_at(text, at).data || text->starved;
    if (next != '}')
        return next == END;
    at++;
    return is_one_of(look(text, &at, true), bracket == '{' ? "{]" : "");
}

bool tl_json_array_goes_on(tl_text rest) {
    mender text = {.end = tl_text_end(rest)};
    return array_goes_on(&text, rest.data) && !text.starved;
}

/* Whether what follows a quote is what would follow a string in this role. With `next_key`, the
 * string must be followed by that very member. */
static bool closes(mender *text, const char *quote, string_role role, const char *next_key) {
    const char *at = quote + 1;
    int next = look(text, &at, false);
    if (role == AS_KEY || next == END)
        return next == ':' || (next == END && !next_key);
    bool comma = next == ',';
    next = look(text, &at, true);
    if (next == (role == AS_MEMBER ? '}' : ']')) {
        at++;
        return !next_key && is_one_of(look(text, &at, false), ",]}");
    }
    if (role == AS_ITEM)
        return comma && is_one_of(next, "\"[{-0123456789tfniNI");
    tl_text key = comma && next == '"' ? key_at(text, at) : TL_ABSENT;
    return next_key ? tl_text_is(key, next_key) : key.data || next == END;
}

static const char *next_quote(const char *at, const char *end) {
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at;
}

/* The limit on depth keeps the cost of asking at every brace linear. */
static bool begins_item(mender *text, const char *brace, const char *item_key) {
    enum { DEEPEST = 16 };
    const char *end = brace + TL_MIN(text->end - brace, TL_JSON_LONGEST_SCAN);
    const char *at = brace + 1;
    if (look(text, &at, false) != '"')
        return false;
    for (int depth = 1; at < end; at++) {
        depth += ((*at | 0x20) == '{') - ((*at | 0x20) == '}');
        if (!depth || depth > DEEPEST)
            return false;
        if (*at != '"')
            continue;
        tl_text string = tl_text_between(at + 1, next_quote(at + 1, end));
        at = tl_text_end(string);
        if (at == end)
            break;
        const char *after = at + 1;
        int next = look(text, &after, false);
        if (!is_one_of(next, ":,]}"))
            return false;
        if (depth == 1 && next == ':' && tl_text_is(string, item_key))
            return true;
    }
    text->starved |= end - brace < TL_JSON_LONGEST_SCAN;
    return false;
}

bool tl_json_begins_item(tl_text text, const char *item_key) {
    return tl_text_starts(text, "{") &&
           begins_item(&(mender){.end = tl_text_end(text)}, text.data, item_key);
}

/* Whether the quote opens a key that no string runs over, or the first key of an item. */
static bool is_landmark(mender *text, const char *quote) {
    const tl_json_dialect *dialect = text->job->dialect;
    const char *before = quote;
    while (before > text->at && tl_is_blank(*--before))
        continue;
    if (dialect && *before == '{' && begins_item(text, before, dialect->item_key))
        return true;
    for (const char *const *key = dialect ? dialect->landmarks : NULL; key && *key; key++)
        if (tl_text_starts(tl_text_between(quote + 1, text->end), *key) &&
            tl_text_is(key_at(text, quote), *key))
            return true;
    return false;
}

/* The first quote, escaped or not, that can close the damaged string at the cursor; or NULL. */
static const char *search_closing_quote(mender *text, string_role role, const char *next_key) {
    for (const char *at = text->at; (at = memchr(at + 1, '"', (size_t)(text->end - at - 1)));) {
        if (closes(text, at, role, next_key))
            return at;
        if (is_landmark(text, at))
            return NULL;
    }
    text->starved = true;
    return NULL;
}

/* Whether the quote is followed by a brace that cannot be the end of the item. */
static bool feigns_end(mender *text, const char *quote) {
    const char *at = quote + 1;
    return text->job->is_item && look(text, &at, true) == '}' && !array_goes_on(text, at + 1);
}

static const char *closing_quote(mender *text, string_role role) {
    const char *at = next_quote(text->at + 1, text->end);
    bool is_free = role == AS_MEMBER && text->free_text_next && !text->following_key_seen;
    if (at < text->end && closes(text, at, role, NULL) && !(is_free && feigns_end(text, at)))
        return at;
    if (is_landmark(text, text->at))
        return NULL;
    const char *quote = NULL;
    if (is_free)
        quote = search_closing_quote(text, role, text->job->dialect->following_key);
    return quote ? quote : search_closing_quote(text, role, NULL);
}

static void put_string(mender *text, const char *at, const char *end) {
    tl_put_char(text->clean, '"');
    while (at < end) {
        const char *plain = at;
        while (at < end && *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
            at++;
        tl_put(text->clean, tl_text_between(plain, at));
        if (at == end)
            break;
        size_t size = *at == '\\'  ? tl_json_escape_size(at, end)
                      : *at == '"' ? 0
                                   : tl_utf8_printable(at, end);
        uint32_t code = (unsigned char)*at;
        if (size) {
            tl_put(text->clean, (tl_text){at, size});
        } else if (*at == '"' || *at == '\\') {
            tl_put(text->clean, (tl_text){(char[]){'\\', *at}, 2});
        } else {
            size = tl_utf8_decode(at, end, &code);
            tl_put_format(text->clean, "\\u%04x", size ? code : TL_REPLACEMENT_CHARACTER);
        }
        text->job->repaired |= !size || code < ' ';
        at += TL_MAX(size, 1);
    }
    tl_put_char(text->clean, '"');
}

static bool take_string(mender *text, string_role role) {
    const char *quote = closing_quote(text, role);
    if (!quote)
        return false;
    put_string(text, text->at + 1, quote);
    text->at = quote + 1;
    return true;
}

static bool take_word(mender *text) {
    const char *end = text->at;
    while (end < text->end && (unsigned char)*end >= ' ' && !strchr(",]}\"{[", *end))
        end++;
    if (end == text->end || !is_one_of((unsigned char)*end, ",]}\n\r\t")) {
        text->starved |= end == text->end;
        return false;
    }
    tl_text word = tl_text_trim(tl_text_between(text->at, end));
    bool literal = word.size && tl_json_literal_end(word.data) == tl_text_end(word);
    if (literal || !word.size)
        tl_put(text->clean, literal ? word : TL_TEXT("null"));
    else
        tl_put_json_string(text->clean, word);
    text->job->repaired |= !literal;
    text->at = end;
    return true;
}

/* An array that is never closed takes in the items after its own, to the end of the document. */
static bool runs_on(mender *text, tl_text key) {
    const tl_repair *job = text->job;
    text->holds_item |= job->is_item && job->dialect && text->depth > 1 &&
                        text->open[text->depth - 2] == '[' &&
                        tl_text_is(key, job->dialect->item_key);
    return text->holds_item && text->at - job->text.data > TL_JSON_LONGEST_SCAN;
}

static bool take_key(mender *text) {
    const char *start = text->at + 1;
    if (*text->at != '"' || !take_string(text, AS_KEY))
        return false;
    tl_text key = tl_text_between(start, text->at - 1);
    if (text->job->dialect && !text->job->is_item && tl_text_is(key, text->job->dialect->top_key))
        return false;
    if (runs_on(text, key))
        return false;
    const tl_json_dialect *dialect = text->depth == 1 ? text->job->dialect : NULL;
    text->free_text_next = dialect && tl_text_is(key, dialect->free_key);
    text->following_key_seen |= dialect && tl_text_is(key, dialect->following_key);
    if (look(text, &text->at, false) != ':')
        return false;
    text->at++;
    tl_put_char(text->clean, ':');
    return true;
}

/* After a value or an opening bracket: closes containers, and moves to the next value if any. */
static bool advance(mender *text) {
    while (text->depth) {
        char opener = text->open[text->depth - 1];
        bool first = text->clean->data[text->clean->size - 1] == opener;
        size_t commas = 0;
        int next;
        for (; (next = look(text, &text->at, false)) == ','; text->at++)
            commas++;
        if (next == opener + 2) {
            text->job->repaired |= commas > 0;
            tl_put_char(text->clean, *text->at++);
            text->depth--;
            continue;
        }
        if (is_one_of(next, "]}") || (!first && !commas))
            return false;
        text->job->repaired |= commas != !first;
        if (!first)
            tl_put_char(text->clean, ',');
        return opener == '[' || take_key(text);
    }
    return true;
}

static tl_json_result mend(mender *text) {
    do {
        int next = look(text, &text->at, false);
        bool in_array = text->depth ? text->open[text->depth - 1] == '[' : text->job->is_item;
        if (next == '{' || next == '[') {
            if (text->depth == TL_JSON_DEEPEST)
                return TL_JSON_TOO_DEEP;
            text->open[text->depth++] = (char)next;
            tl_put_char(text->clean, *text->at++);
        } else if (!(next == '"' ? take_string(text, in_array ? AS_ITEM : AS_MEMBER)
                                 : take_word(text))) {
            return TL_JSON_GARBLED;
        }
        text->free_text_next = false;
        if (!advance(text))
            return TL_JSON_GARBLED;
    } while (text->depth);
    return TL_JSON_READ;
}

static bool is_credible(mender *text) {
    const tl_repair *job = text->job;
    if (!job->is_item || !job->dialect || text->at[-1] != '}')
        return true;
    /* A stray brace within a number would leave the item with the number's first digits. */
    const char *next = text->at;
    bool ends_in_number = tl_is_digit(next[-2]) || next[-2] == '.';
    while (ends_in_number && next < text->end && (*next | 0x20) == '}')
        next++;
    text->starved |= ends_in_number && next == text->end;
    if (ends_in_number && next < text->end && (tl_is_digit(*next) || *next == '.'))
        return false;
    return !job->repaired || !job->dialect->is_credible ||
           job->dialect->is_credible(tl_buffer_text(text->clean),
                                     tl_text_between(job->text.data, text->at));
}

tl_json_result tl_json_repair(tl_repair *repair, tl_buffer *clean) {
    char open[TL_JSON_DEEPEST];
    mender text = {repair, clean, repair->text.data, tl_text_end(repair->text), .open = open};
    clean->size = 0;
    repair->repaired = false;
    tl_json_result result = mend(&text);
    repair->size = (size_t)(text.at - repair->text.data);
    if (result == TL_JSON_READ && !is_credible(&text))
        return text.starved && !repair->is_all ? TL_JSON_CUT : TL_JSON_GARBLED;
    /* Such an item is sound only if the document goes on after it. */
    if (text.holds_item && (result == TL_JSON_GARBLED || look(&text, &text.at, false) == END))
        return text.starved && !repair->is_all ? TL_JSON_CUT : TL_JSON_GARBLED;
    bool undecided = text.starved && (!repair->is_all || result == TL_JSON_GARBLED);
    return undecided && result != TL_JSON_TOO_DEEP ? TL_JSON_CUT : result;
}
