#include "report/notes.h"

void tl_notes_add(tl_sheet *notes, tl_buffer *line) {
    tl_sheet_add_row(notes);
    tl_sheet_put(notes, "text", tl_text_cell(tl_buffer_text(line)));
    line->size = 0;
}
