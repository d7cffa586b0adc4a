#include "tree/serving/pseudo.h"

#include "tree/names.h"
#include "tree/serving/rules.h"
#include "json/value.h"

/* SGLang numbers each registration of an op. The tag keeps a name from being cut twice. */
static void drop_registration_numbers(tl_editor *editor) {
    tl_forest *forest = editor->forest;
    tl_indices ops = tl_search(
        forest, &(tl_pattern){TL_FIND_OPS, "sglang_profiler::", "^sglang_profiler::.+_[0-9]+$"});
    TL_EACH(place, ops) {
        uint32_t op = forest->order[*place];
        tl_event event;
        if (!tl_forest_event(forest, op, &event, editor->error))
            break;
        if (tl_tag_find(event.tags, "renamed").data)
            continue;
        event.name = tl_without_index(event.name);
        tl_edit_replace(editor, op, event, TL_TEXT("\trenamed=true"));
    }
    TL_RELEASE(ops);
}

/* Only the innermost op of paged attention has the KV cache among its arguments. */
static void pass_cache_types_up(tl_editor *editor) {
    enum { CACHE_ARGUMENT = 5 };
    tl_forest *forest = editor->forest;
    tl_indices ops = tl_search(forest, &(tl_pattern){TL_FIND_OPS, "_rocm_C::paged_attention"});
    bool *visited = ops.count ? TL_NEW(bool, forest->records.count) : NULL;
    tl_json_document document = {0};
    tl_buffer tag = {0};
    for (size_t i = 0; i < ops.count; i++) {
        uint32_t op = forest->order[ops.items[i]];
        tl_json types = tl_json_parse(&document, tl_edit_tag(editor, op, "types"));
        tl_text type = tl_json_raw(tl_json_item(types, CACHE_ARGUMENT));
        tag.size = 0;
        tl_put_tag(&tag, "kv_type", type);
        for (uint32_t above = tl_record_at(forest, op)->parent;
             type.data && above < TL_ROOT && !visited[above];
             above = tl_record_at(forest, above)->parent) {
            visited[above] = true;
            if (tl_record_at(forest, above)->kind == TL_KIND_OP)
                tl_edit_add_tag(editor, above, "kv_type", tl_buffer_text(&tag));
        }
    }
    tl_buffer_free(&tag);
    tl_json_free(&document);
    tl_free(visited);
    TL_RELEASE(ops);
}

bool tl_forest_add_pseudo_ops(tl_forest *forest, tl_error *error) {
    tl_editor editor = {forest, error};
    drop_registration_numbers(&editor);
    for (const tl_pseudo_rule *rule = tl_pseudo_rules; rule->host.kinds && !error->failed; rule++)
        tl_apply_pseudo_rule(rule, &editor);
    if (!error->failed)
        pass_cache_types_up(&editor);
    tl_editor_free(&editor);
    return !error->failed;
}
