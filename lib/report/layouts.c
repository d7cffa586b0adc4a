#include "report/layout.h"

#define TL_LAYOUT(name) extern const tl_layout tl_layout_##name;
#include "layouts.def"
#undef TL_LAYOUT

static const tl_layout *const known_layouts[] = {
#define TL_LAYOUT(name) &tl_layout_##name,
#include "layouts.def"
#undef TL_LAYOUT
};

tl_layout_use *tl_layouts_open(void) {
    tl_layout_use *layouts = TL_NEW(tl_layout_use, TL_COUNT_OF(known_layouts) + 1);
    for (size_t i = 0; i < TL_COUNT_OF(known_layouts); i++) {
        const tl_layout *layout = known_layouts[i];
        layouts[i] = (tl_layout_use){layout, tl_allocate(1, layout->settings_size)};
        if (layout->defaults)
            memcpy(layouts[i].settings, layout->defaults, layout->settings_size);
    }
    return layouts;
}

void tl_layouts_close(tl_layout_use *layouts) {
    for (tl_layout_use *use = layouts; use->layout; use++) {
        for (const tl_option *option = use->layout->options; option && option->name; option++)
            if (option->type == TL_OPTION_LIST)
                TL_RELEASE(*(tl_words *)((char *)use->settings + option->offset));
        free(use->settings);
    }
    free(layouts);
}

bool tl_layouts_find(const tl_layout_use *layouts, const char *name, tl_layout_use *found,
                     tl_error *error) {
    tl_buffer names = {0};
    for (; layouts->layout && strcmp(layouts->layout->name, name) != 0; layouts++)
        tl_put_format(&names, "%s%s", names.size ? ", " : "", layouts->layout->name);
    *found = *layouts;
    if (!found->layout)
        tl_fail_usage(error, "there is no layout '%s'; the layouts are %s", name,
                      tl_buffer_string(&names));
    tl_buffer_free(&names);
    return found->layout != NULL;
}
