/* What the passes that change a linked forest share. */
#ifndef TL_TREE_SERVING_EDIT_H
#define TL_TREE_SERVING_EDIT_H

#include "tree/forest.h"

/* Set the first two members and leave the rest zero. The holder frees it. */
typedef struct {
    tl_forest *forest;
    tl_error *error;
    tl_buffer tags;
} tl_editor;

void tl_editor_free(tl_editor *editor);

/* Appends a record, whose parent is a record too. Returns it, or TL_NONE on failure. */
uint32_t tl_edit_insert(tl_editor *editor, tl_event event);

/* The value of a record's tag, which lasts until the spool is next used; or absent. */
tl_text tl_edit_tag(tl_editor *editor, uint32_t record, const char *key);

/* Gives a record the line of `event`, followed by `tag`, which is a tab and a tag. */
bool tl_edit_replace(tl_editor *editor, uint32_t record, tl_event event, tl_text tag);

/* Here `tag` has that key. The first leaves a record that has the key as it is; the second
 * takes out what it had. */
bool tl_edit_add_tag(tl_editor *editor, uint32_t record, const char *key, tl_text tag);
bool tl_edit_set_tag(tl_editor *editor, uint32_t record, const char *key, tl_text tag);

/* Brings the order and the backward links up to date after records were added or moved. */
void tl_edit_finish(tl_editor *editor);

#endif
