#include "split/details.h"

#include "stream/fact.h"
#include "json/quote.h"

void tl_details_free(tl_details *details) {
    tl_sheet_free(details->sheet);
    tl_buffer_free(&details->json);
}

static bool has_just_opened(const tl_details *details) {
    char last = details->json.data[details->json.size - 1];
    return last == '[' || last == '{';
}

static void break_line(tl_details *details) {
    tl_put_char(&details->json, '\n');
    for (size_t level = 0; level < details->depth; level++)
        tl_put_string(&details->json, "  ");
}

static void begin_value(tl_details *details, const char *key) {
    if (!details->depth)
        return;
    if (!has_just_opened(details))
        tl_put_char(&details->json, ',');
    break_line(details);
    if (key) {
        tl_put_json_string(&details->json, tl_text_of(key));
        tl_put_string(&details->json, ": ");
    }
}

void tl_details_open(tl_details *details, const char *key, char bracket) {
    begin_value(details, key);
    tl_put_char(&details->json, bracket);
    details->depth++;
}

void tl_details_close(tl_details *details, char bracket) {
    details->depth--;
    if (!has_just_opened(details))
        break_line(details);
    tl_put_char(&details->json, bracket);
    if (!details->depth)
        tl_put_char(&details->json, '\n');
}

void tl_details_put(tl_details *details, const char *key, const char *column, tl_cell value) {
    begin_value(details, key);
    if (tl_cell_is_text(value))
        tl_put_json_string(&details->json, tl_cell_text(value));
    else if (value.kind == TL_CELL_FLAG)
        tl_put_string(&details->json, value.integer ? "true" : "false");
    else
        tl_put_cell(&details->json, value);
    if (column)
        tl_sheet_put(details->sheet, column, value);
}

bool tl_details_write(const tl_details *details, tl_output *output, tl_error *error) {
    tl_put_begin(&output->buffer, 0);
    if (!error->failed && details->sheet->row_count)
        tl_sheet_write(details->sheet, output, error);
    tl_put_end(&output->buffer);
    return !error->failed;
}
