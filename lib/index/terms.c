#include "index/terms.h"

enum { NAME, CATEGORY, TYPES, DIMS, PARAMETERS, SHAPE_ARGUMENTS };

static const char digits[] = "0123456789";

static const char *string_of(sqlite3_value *value) {
    const char *string = (const char *)sqlite3_value_text(value);
    return string ? string : "";
}

static bool occurs(const char *term, int count, sqlite3_value **texts) {
    for (int i = 0; i < count; i++)
        if (tl_text_has_any_case(tl_text_of(string_of(texts[i])), term))
            return true;
    return false;
}

static void has_terms(sqlite3_context *context, int count, sqlite3_value **texts) {
    const tl_words *terms = sqlite3_user_data(context);
    bool fits = true;
    TL_EACH(term, *terms)
        fits = fits && occurs(*term, count, texts);
    sqlite3_result_int(context, fits);
}

/* Takes the next run of digits; empty at the end. */
static tl_text next_number(const char **at) {
    *at += strcspn(*at, digits);
    tl_text number = {*at, strspn(*at, digits)};
    *at += number.size;
    return number;
}

static bool has_dimensions(const char *dims, const char *term) {
    for (const char *start = dims; *start; next_number(&start)) {
        const char *have = start;
        const char *want = term;
        tl_text wanted;
        while ((wanted = next_number(&want)).size && tl_text_equal(wanted, next_number(&have)))
            continue;
        if (!wanted.size)
            return true;
    }
    return false;
}

/* `parameters` is a Python dictionary. */
static bool has_parameter(const char *parameters, tl_text key, tl_text value) {
    tl_buffer member = {0};
    tl_put_format(&member, "'%.*s': %.*s", TL_SPELL(key), TL_SPELL(value));
    const char *found = strcasestr(parameters, tl_buffer_string(&member));
    const char *rest = found ? found + member.size : "";
    tl_buffer_free(&member);
    /* pandas saves an integer column with empty cells as floats, so 512 may be spelled 512.0. */
    rest += strncmp(rest, ".0", 2) == 0 ? 2 : 0;
    return *rest == ',' || *rest == '}';
}

static bool is_gemm_of(const char *parameters, const char *term) {
    bool fits = true;
    for (const char *key = "MNK"; *key; key++)
        fits = fits && has_parameter(parameters, (tl_text){key, 1}, next_number(&term));
    return fits && !next_number(&term).size;
}

static bool fits_shape(const char *term, sqlite3_value **values) {
    const char *parameters = string_of(values[PARAMETERS]);
    const char *equals = strchr(term, '=');
    if (equals)
        return has_parameter(parameters, tl_text_between(term, equals), tl_text_of(equals + 1));
    if (strpbrk(term, digits) && !term[strspn(term, "0123456789xX, ()[]")])
        return has_dimensions(string_of(values[DIMS]), term) || is_gemm_of(parameters, term);
    return occurs(term, DIMS, values);
}

static void has_shape(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    const tl_words *terms = sqlite3_user_data(context);
    bool fits = true;
    TL_EACH(term, *terms)
        fits = fits && fits_shape(*term, values);
    sqlite3_result_int(context, fits);
}

void tl_index_define_terms(const tl_index_file *index, tl_words *terms) {
    sqlite3_create_function(index->connection, "has_terms", -1, SQLITE_UTF8, terms, has_terms, NULL,
                            NULL);
    sqlite3_create_function(index->connection, "has_shape", SHAPE_ARGUMENTS, SQLITE_UTF8, terms,
                            has_shape, NULL, NULL);
}
