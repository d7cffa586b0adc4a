#include "formats/emitted.h"

#include "json/value.h"

enum { SEQUENCE, OP_ID, SIZES, INPUTS, FIELD_COUNT };

static const char *const fields[FIELD_COUNT] = {
    ", seq = ", ", op_id = ", ", sizes = ", ", input_op_ids = "};

/* How the ops outside any namespace begin. */
static const char *const bare_ops[] = {
    "record_param_comms", "triton_", "detach", "CompiledFunction", "Torch-Compiled Region", NULL};

/* The namespaces of ops are in lower case; that of the range FSDP::all_gather is not. */
bool tl_is_op_name(tl_text name) {
    size_t size = 0;
    while (size < name.size && (name.data[size] == '_' || tl_is_digit(name.data[size]) ||
                                (name.data[size] >= 'a' && name.data[size] <= 'z') ||
                                (name.data[0] == '_' && name.data[size] != ':')))
        size++;
    return (size && tl_text_starts(tl_text_after(name, size), "::")) ||
           tl_fits_any(name, bare_ops, tl_text_starts);
}

/* The first occurrence of each. They all begin with a comma, so one pass finds them. */
static void find_fields(tl_text rest, const char **starts) {
    for (const char *comma; (comma = tl_text_find_byte(rest, ','));) {
        rest = tl_text_between(comma, tl_text_end(rest));
#pragma GCC unroll 4
        for (size_t field = 0; field < FIELD_COUNT; field++)
            if (!starts[field] && rest.size >= strlen(fields[field]) &&
                memcmp(comma, fields[field], strlen(fields[field])) == 0)
                starts[field] = comma;
        rest = tl_text_after(rest, 1);
    }
}

tl_emitted_range tl_read_emitted_range(tl_text text) {
    tl_text values[FIELD_COUNT] = {0};
    const char *starts[FIELD_COUNT] = {0};
    find_fields(text, starts);
    tl_text name = text;
    for (size_t field = FIELD_COUNT; field-- > 0;) {
        const char *start = starts[field];
        if (!start || start >= tl_text_end(name))
            continue;
        values[field] = tl_text_between(start + strlen(fields[field]), tl_text_end(name));
        name = tl_text_between(name.data, start);
    }
    int64_t id;
    bool has_sequence = tl_parse_integer(values[SEQUENCE], &id);
    if (!has_sequence && !tl_parse_integer(values[OP_ID], &id))
        return (tl_emitted_range){TL_KIND_RANGE, text};
    return (tl_emitted_range){has_sequence || tl_is_op_name(name) ? TL_KIND_OP : TL_KIND_RANGE,
                              name, values[SEQUENCE], values[SIZES]};
}

void tl_put_emitted_dims(tl_buffer *tags, tl_text sizes) {
    if (!tl_text_starts(sizes, "["))
        return;
    size_t before = tags->size;
    tl_put_tag(tags, "dims", TL_TEXT(""));
    size_t start = tags->size;
    bool is_sound = true;
    for (size_t i = 0; i < sizes.size; i++) {
        is_sound &= tl_is_digit(sizes.data[i]) || (sizes.data[i] && strchr("[], -", sizes.data[i]));
        if (sizes.data[i] != ' ')
            tl_put_char(tags, sizes.data[i]);
    }
    tl_json_document document = {0};
    if (!is_sound || !tl_json_parse(&document, tl_text_after(tl_buffer_text(tags), start)).document)
        tags->size = before;
    tl_json_free(&document);
}

void tl_put_emitted_sequence(tl_buffer *tags, tl_text sequence) {
    int64_t number;
    if (tl_parse_integer(sequence, &number) && number >= 0)
        tl_put_tag_integer(tags, "seq", number);
}
