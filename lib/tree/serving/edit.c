#include "tree/serving/edit.h"

void tl_editor_free(tl_editor *editor) {
    tl_buffer_free(&editor->tags);
}

uint32_t tl_edit_insert(tl_editor *editor, tl_event event) {
    tl_forest *forest = editor->forest;
    if (event.uid >= TL_ROOT) {
        tl_fail(editor->error, "more events than the limit of %u; split the trace", TL_ROOT);
        return TL_NONE;
    }
    event.rank = forest->rank;
    return tl_forest_add(forest, &event, editor->error) ? (uint32_t)forest->records.count - 1
                                                        : TL_NONE;
}

tl_text tl_edit_tag(tl_editor *editor, uint32_t record, const char *key) {
    tl_event event;
    return tl_forest_event(editor->forest, record, &event, editor->error)
               ? tl_tag_find(event.tags, key)
               : TL_ABSENT;
}

/* What nesting has found out about a record is not on its line, so it must outlive the line. */
static bool store(tl_editor *editor, uint32_t record, tl_event event, tl_text tag) {
    tl_put(&editor->tags, tag);
    event.tags = tl_text_after(tl_buffer_text(&editor->tags), 1);
    tl_tree_record *stored = tl_record_at(editor->forest, record);
    unsigned found = stored->flags & (TL_RECORD_BLEEDS | TL_RECORD_RECOMPUTE);
    bool replaced = tl_forest_replace(editor->forest, record, &event, editor->error);
    stored->flags |= found & TL_RECORD_FLAGS;
    return replaced;
}

bool tl_edit_replace(tl_editor *editor, uint32_t record, tl_event event, tl_text tag) {
    editor->tags.size = 0;
    if (event.tags.size)
        tl_put_char(&editor->tags, '\t');
    tl_put(&editor->tags, event.tags);
    return store(editor, record, event, tag);
}

bool tl_edit_add_tag(tl_editor *editor, uint32_t record, const char *key, tl_text tag) {
    tl_event event;
    return tl_forest_event(editor->forest, record, &event, editor->error) &&
           (tl_tag_find(event.tags, key).data || tl_edit_replace(editor, record, event, tag));
}

bool tl_edit_set_tag(tl_editor *editor, uint32_t record, const char *key, tl_text tag) {
    tl_event event;
    if (!tl_forest_event(editor->forest, record, &event, editor->error))
        return false;
    editor->tags.size = 0;
    for (tl_tag old; tl_tags_next(&event.tags, &old);) {
        if (!tl_text_is(old.key, key)) {
            tl_put_char(&editor->tags, '\t');
            tl_put(&editor->tags, tl_tag_field(old));
        }
    }
    return store(editor, record, event, tag);
}

void tl_edit_finish(tl_editor *editor) {
    if (editor->error->failed)
        return;
    tl_forest_link_backward(editor->forest);
    tl_forest_order(editor->forest);
}
