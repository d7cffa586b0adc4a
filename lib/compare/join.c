#include "compare/join.h"

/* Of rows with one key, those that agree in these columns pair first. */
static const tl_role hints[] = {TL_IS_PARENT, TL_IS_RANK, TL_IS_DEVICE, TL_IS_GRID};

enum { BY_HINTS, BY_KEY, PASS_COUNT };

/* A row's key with its hints, and alone. */
typedef struct {
    tl_id ids[PASS_COUNT];
} row_keys;

typedef TL_VECTOR(row_keys) key_list;

typedef struct {
    size_t width;
    tl_indices rows;
    key_list keys; /* of the joined rows */
    tl_strings known;
    tl_buffer key;
} joiner;

/* A tuple equals the list of its items, however it is spaced. */
static void put_literal_key(tl_buffer *key, tl_text text) {
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        if (c == ']' || c == ')')
            key->size -= key->data[key->size - 1] == ',';
        if (c != ' ' || key->data[key->size - 1] != ',')
            tl_put_char(key, (char)(c == '[' ? '(' : c == ']' ? ')' : c));
    }
}

/* Equal values get equal bytes, whichever program saved them and to however many digits. */
static void put_key(tl_buffer *key, tl_cell cell) {
    tl_text text = tl_text_trim(tl_cell_text(cell));
    if (text.data)
        cell = tl_text_is(text, "None") ? TL_EMPTY : tl_cell_parse(text);
    size_t start = key->size;
    if (tl_cell_is_number(cell))
        tl_put_format(key, "%.14g", tl_cell_number(cell) + 0.0);
    else if (tl_text_starts(text, "(") || tl_text_starts(text, "["))
        put_literal_key(key, text);
    else
        tl_put_cell(key, cell);
    size_t size = key->size - start;
    tl_put(key, TL_BYTES_OF(size));
}

static key_list keys_of(joiner *work, const tl_sheet *sheet, const tl_join_keys *wanted) {
    tl_indices columns = {0};
    TL_EACH(key, *wanted)
        TL_PUSH(columns, tl_key_column(sheet, key));
    for (size_t i = 0; i < TL_COUNT_OF(hints); i++)
        TL_PUSH(columns, TL_COLUMN(sheet, hints[i]));
    key_list list = {0};
    for (size_t row = 0; row < sheet->row_count; row++) {
        row_keys keys = {0};
        work->key.size = 0;
        for (size_t i = 0; i < columns.count; i++) {
            if (i == wanted->count)
                keys.ids[BY_KEY] = tl_intern(&work->known, tl_buffer_text(&work->key));
            put_key(&work->key, tl_sheet_get(sheet, row, columns.items[i]));
        }
        keys.ids[BY_HINTS] = tl_intern(&work->known, tl_buffer_text(&work->key));
        TL_PUSH(list, keys);
    }
    TL_RELEASE(columns);
    return list;
}

/* Gives each row that is not yet placed the first joined row with its id that still has room. */
static void place_rows(joiner *work, size_t sheet, const key_list *keys, size_t pass,
                       bool *placed) {
    /* Queues of joined rows, numbered from 1 so that 0 ends one. */
    uint32_t *heads = TL_NEW(uint32_t, tl_strings_count(&work->known));
    uint32_t *next = TL_NEW(uint32_t, work->keys.count);
    for (size_t joined = work->keys.count; joined-- > 0;) {
        if (work->rows.items[joined * work->width + sheet] != TL_NONE)
            continue;
        uint32_t *head = &heads[work->keys.items[joined].ids[pass]];
        next[joined] = *head;
        *head = (uint32_t)joined + 1;
    }
    for (uint32_t row = 0; row < keys->count; row++) {
        uint32_t *head = &heads[keys->items[row].ids[pass]];
        if (placed[row] || !*head)
            continue;
        work->rows.items[(*head - 1) * work->width + sheet] = row;
        placed[row] = true;
        *head = next[*head - 1];
    }
    tl_free(heads);
    tl_free(next);
}

static void join_sheet(joiner *work, size_t sheet, const key_list *keys) {
    bool *placed = TL_NEW(bool, keys->count);
    for (size_t pass = 0; pass < PASS_COUNT; pass++)
        place_rows(work, sheet, keys, pass, placed);
    for (uint32_t row = 0; row < keys->count; row++) {
        if (placed[row])
            continue;
        TL_PUSH(work->keys, keys->items[row]);
        for (size_t each = 0; each < work->width; each++)
            TL_PUSH(work->rows, each == sheet ? row : TL_NONE);
    }
    tl_free(placed);
}

tl_indices tl_join_rows(const tl_sheet *const *sheets, size_t count, const tl_join_keys *keys) {
    joiner work = {.width = count};
    for (size_t sheet = 0; sheet < count; sheet++) {
        key_list list = keys_of(&work, sheets[sheet], keys);
        join_sheet(&work, sheet, &list);
        TL_RELEASE(list);
    }
    TL_RELEASE(work.keys);
    tl_strings_free(&work.known);
    tl_buffer_free(&work.key);
    return work.rows;
}
