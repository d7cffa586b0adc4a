#include "report/layout.h"

#include "table/choice.h"

tl_layout_use tl_layout_use_new(const tl_layout *layout) {
    tl_layout_use use = {layout, tl_allocate(1, layout->settings_size)};
    if (layout->defaults)
        memcpy(use.settings, layout->defaults, layout->settings_size);
    return use;
}

const tl_layout *const *tl_find_layout(const tl_layout *const *layouts, const char *name,
                                       tl_error *error) {
    tl_words names = {0};
    for (; *layouts && strcmp((*layouts)->name, name) != 0; layouts++)
        TL_PUSH(names, (*layouts)->name);
    if (!*layouts) {
        tl_buffer list = {0};
        tl_put_names(&list, names);
        tl_fail_usage(error, "there is no layout '%s'; the layouts are %s", name,
                      tl_buffer_string(&list));
        tl_buffer_free(&list);
    }
    TL_RELEASE(names);
    return *layouts ? layouts : NULL;
}
