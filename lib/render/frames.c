#include "render/frames.h"

#define AFTER_FILE ".py("

/* Where the absolute path begins that `text` ends with; or NULL. A path may hold blanks. */
static const char *find_root(tl_text text) {
    for (size_t at = text.size; at-- > 0 && !strchr(";\n", text.data[at]);)
        if (text.data[at] == '/' && (!at || strchr(" ;\n'\"`([", text.data[at - 1])))
            return text.data + at;
    return NULL;
}

tl_text tl_hide_frame_folders(tl_text text, tl_arena *arena) {
    if (!tl_text_find_byte(text, '/'))
        return text;
    tl_buffer hidden = {0};
    tl_text rest = text;
    for (const char *end; (end = tl_text_find(rest, AFTER_FILE));) {
        tl_text before = tl_text_between(rest.data, end + strlen(AFTER_FILE));
        const char *root = find_root(before);
        if (root)
            tl_put(&hidden, tl_text_between(before.data, root));
        tl_put(&hidden, root ? tl_base_name(before) : before);
        rest = tl_text_after(rest, before.size);
    }
    if (hidden.size + rest.size < text.size) {
        tl_put(&hidden, rest);
        text = tl_arena_copy(arena, tl_buffer_text(&hidden));
    }
    tl_buffer_free(&hidden);
    return text;
}

void tl_sheet_hide_frame_folders(tl_sheet *sheet) {
    TL_EACH(column, sheet->columns) {
        if (column->meaning.role == TL_IS_CALL_STACK)
            continue;
        TL_EACH(cell, column->cells) {
            tl_text text = tl_cell_is_text(*cell) ? tl_cell_text(*cell) : TL_ABSENT;
            tl_text hidden = tl_hide_frame_folders(text, &sheet->arena);
            if (hidden.size < text.size)
                *cell = tl_text_cell(hidden);
        }
    }
}
