#include "diff/edit.h"

#include <math.h>

enum { BLOCK = 64 };

void tl_edit_table_free(tl_edit_table *table) {
    TL_RELEASE(table->rows_of_key);
    TL_RELEASE(table->rises);
    TL_RELEASE(table->carries);
}

static void make_room_for_keys(tl_edit_table *table, tl_span keys) {
    TL_EACH(key, keys)
        while (table->rows_of_key.count <= *key)
            TL_PUSH(table->rows_of_key, 0);
}

/* Up to BLOCK rows of the table. Bit i of rises[j] says that a cell is one more than the cell above
 * it; carries[j] is the last row's difference from the cell to its left. */
static void fill_block(tl_edit_table *table, tl_span rows, tl_span columns, uint64_t *rises) {
    uint64_t *rows_of_key = table->rows_of_key.items;
    int8_t *carries = table->carries.items;
    for (size_t i = 0; i < rows.count; i++)
        rows_of_key[rows.items[i]] |= UINT64_C(1) << i;
    uint64_t rising = UINT64_MAX;
    uint64_t falling = 0;
    for (size_t j = 0; j < columns.count; j++) {
        uint64_t carry_up = carries[j] > 0;
        uint64_t carry_down = carries[j] < 0;
        uint64_t equal = rows_of_key[columns.items[j]];
        uint64_t vertical = equal | falling;
        equal |= carry_down;
        uint64_t horizontal = (((equal & rising) + rising) ^ rising) | equal;
        uint64_t up = falling | ~(horizontal | rising);
        uint64_t down = rising & horizontal;
        carries[j] = (int8_t)((int)(up >> (BLOCK - 1)) - (int)(down >> (BLOCK - 1)));
        up = up << 1 | carry_up;
        down = down << 1 | carry_down;
        rises[j] = rising = down | ~(vertical | up);
        falling = up & vertical;
    }
    TL_EACH(key, rows)
        rows_of_key[*key] = 0;
}

static void fill(tl_edit_table *table, tl_span rows, tl_span columns) {
    size_t blocks = (rows.count + BLOCK - 1) / BLOCK;
    make_room_for_keys(table, rows);
    make_room_for_keys(table, columns);
    TL_RESERVE(table->rises, blocks * columns.count);
    TL_RESERVE(table->carries, columns.count);
    memset(table->carries.items, 1, columns.count);
    for (size_t block = 0; block < blocks; block++) {
        size_t top = block * BLOCK;
        fill_block(table, (tl_span){rows.items + top, TL_MIN(rows.count - top, (size_t)BLOCK)},
                   columns, table->rises.items + block * columns.count);
    }
}

/* The end of `list` that fits in a table beside a list of `other` items. */
static tl_span window(const tl_edit_table *table, tl_span list, size_t other) {
    size_t side = (size_t)sqrt((double)table->most_cells);
    size_t count = TL_MIN(list.count, table->most_cells / TL_MIN(TL_MAX(other, BLOCK), side));
    return (tl_span){list.items + list.count - count, count};
}

/* Shortens both lists by what it has decided. A window that does not reach the start of its list
 * has a false edge there, so only its last half is trusted. */
static void walk_window(tl_edit_table *table, tl_span *first, tl_span *second, uint32_t *partners) {
    tl_span rows = window(table, *first, second->count);
    tl_span columns = window(table, *second, first->count);
    size_t top = first->count - rows.count;
    size_t left = second->count - columns.count;
    size_t i = rows.count;
    size_t j = columns.count;
    fill(table, rows, columns);
    while (i > (top ? rows.count / 2 : 0) && j > (left ? columns.count / 2 : 0)) {
        if (rows.items[i - 1] == columns.items[j - 1])
            partners[top + --i] = (uint32_t)(left + --j);
        else if (table->rises.items[(i - 1) / BLOCK * columns.count + j - 1] >> (i - 1) % BLOCK & 1)
            i--;
        else
            j--;
    }
    first->count = top + i;
    second->count = left + j;
}

void tl_edit_pairs(tl_edit_table *table, tl_span first, tl_span second, uint32_t *partners) {
    for (size_t i = 0; i < first.count; i++)
        partners[i] = TL_NONE;
    while (first.count && second.count) {
        if (first.items[first.count - 1] == second.items[second.count - 1])
            partners[--first.count] = (uint32_t)--second.count;
        else
            walk_window(table, &first, &second, partners);
    }
}
