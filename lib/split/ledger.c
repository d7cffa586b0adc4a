#include "split/ledger.h"

#include "stream/fact.h"
#include "json/quote.h"

void tl_ledger_free(tl_ledger *ledger) {
    tl_sheet_free(ledger->sheet);
    tl_buffer_free(&ledger->json);
}

static bool has_just_opened(const tl_ledger *ledger) {
    char last = ledger->json.data[ledger->json.size - 1];
    return last == '[' || last == '{';
}

static void break_line(tl_ledger *ledger) {
    tl_put_char(&ledger->json, '\n');
    for (size_t level = 0; level < ledger->depth; level++)
        tl_put_string(&ledger->json, "  ");
}

static void begin_value(tl_ledger *ledger, const char *key) {
    if (!ledger->depth)
        return;
    if (!has_just_opened(ledger))
        tl_put_char(&ledger->json, ',');
    break_line(ledger);
    if (key) {
        tl_put_json_string(&ledger->json, tl_text_of(key));
        tl_put_string(&ledger->json, ": ");
    }
}

void tl_ledger_open(tl_ledger *ledger, const char *key, char bracket) {
    begin_value(ledger, key);
    tl_put_char(&ledger->json, bracket);
    ledger->depth++;
}

void tl_ledger_close(tl_ledger *ledger, char bracket) {
    ledger->depth--;
    if (!has_just_opened(ledger))
        break_line(ledger);
    tl_put_char(&ledger->json, bracket);
    if (!ledger->depth)
        tl_put_char(&ledger->json, '\n');
}

void tl_ledger_put(tl_ledger *ledger, const char *key, const char *column, tl_cell value) {
    begin_value(ledger, key);
    if (tl_cell_is_text(value))
        tl_put_json_string(&ledger->json, tl_cell_text(value));
    else if (value.kind == TL_CELL_FLAG)
        tl_put_string(&ledger->json, value.integer ? "true" : "false");
    else
        tl_put_cell(&ledger->json, value);
    if (column)
        tl_sheet_put(ledger->sheet, column, value);
}

bool tl_ledger_write(const tl_ledger *ledger, tl_output *output, tl_error *error) {
    tl_put_begin(&output->buffer, 0);
    if (!error->failed && ledger->sheet->row_count)
        tl_sheet_write(ledger->sheet, output, error);
    tl_put_end(&output->buffer);
    return !error->failed;
}
