#include "report/perf.h"

#include "stream/choice.h"

#define TL_LAYOUT(name) extern const tl_layout tl_layout_##name;
#include "layouts.def"
#undef TL_LAYOUT

static const tl_layout *const known_layouts[] = {
#define TL_LAYOUT(name) &tl_layout_##name,
#include "layouts.def"
#undef TL_LAYOUT
};

enum { LAYOUT_COUNT = TL_COUNT_OF(known_layouts) };

tl_perf_settings tl_perf_settings_new(void) {
    tl_layout_use *layouts = TL_NEW(tl_layout_use, LAYOUT_COUNT + 1);
    for (size_t i = 0; i < LAYOUT_COUNT; i++) {
        const tl_layout *layout = known_layouts[i];
        layouts[i] = (tl_layout_use){layout, tl_allocate(1, layout->settings_size)};
        if (layout->defaults)
            memcpy(layouts[i].settings, layout->defaults, layout->settings_size);
    }
    return (tl_perf_settings){.report = tl_report_defaults, .layouts = layouts};
}

void tl_perf_settings_free(tl_perf_settings *settings) {
    for (tl_layout_use *use = settings->layouts; use->layout; use++)
        free(use->settings);
    free(settings->layouts);
    TL_RELEASE(settings->groups);
}

const tl_option_group *tl_perf_option_groups(tl_perf_settings *settings,
                                             const tl_option_group *groups) {
    for (; groups[1].options; groups++)
        TL_PUSH(settings->groups, *groups);
    for (const tl_layout_use *use = settings->layouts; use->layout; use++)
        if (use->layout->options)
            TL_PUSH(settings->groups,
                    (tl_option_group){use->layout->title, use->layout->options, use->settings});
    TL_PUSH(settings->groups, groups[0]);
    TL_PUSH(settings->groups, groups[1]);
    return settings->groups.items;
}

/* NULL, with a usage error that lists the names, if there is none. */
static const tl_layout_use *find_layout(const tl_layout_use *layouts, const char *name,
                                        tl_error *error) {
    const char *names[LAYOUT_COUNT];
    for (size_t i = 0; i < LAYOUT_COUNT; i++) {
        names[i] = known_layouts[i]->name;
        if (strcmp(names[i], name) == 0)
            return &layouts[i];
    }
    tl_buffer list = {0};
    tl_put_names(&list, (tl_words){names, LAYOUT_COUNT});
    tl_fail_usage(error, "there is no layout '%s'; the layouts are %s", name,
                  tl_buffer_string(&list));
    tl_buffer_free(&list);
    return NULL;
}

/* Readers join sheets of one name, so a layout that ran twice would double every row. */
static bool choose_layouts(const tl_perf_settings *settings, tl_layout_use chosen[LAYOUT_COUNT],
                           tl_error *error) {
    const char *usual = tl_layout_standard.name;
    tl_words names = settings->layout_names.count ? settings->layout_names : (tl_words){&usual, 1};
    TL_EACH(name, names) {
        const tl_layout_use *use = find_layout(settings->layouts, *name, error);
        if (!use)
            return false;
        size_t place = 0;
        while (chosen[place].layout && chosen[place].layout != use->layout)
            place++;
        chosen[place] = *use;
    }
    return true;
}

bool tl_perf(tl_words files, tl_perf_settings *settings, tl_error *error) {
    tl_layout_use chosen[LAYOUT_COUNT + 1] = {0};
    tl_output output = {0};
    if (choose_layouts(settings, chosen, error) &&
        tl_output_open_sheets(&output, settings->report.filter.output, error))
        tl_report_run(files, &settings->report, chosen, &output, error);
    return tl_output_close(&output, error);
}
