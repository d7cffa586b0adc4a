#include "compare/report.h"

#include "base/task.h"

static tl_text without_extension(tl_text name) {
    const char *dot = tl_text_find_last(name, ".");
    return dot && dot > name.data ? tl_text_between(name.data, dot) : name;
}

/* The base name less its extension. */
static tl_text tag_of(const char *file) {
    tl_text name = tl_shared_name(tl_text_of(file));
    name = tl_text_ends(name, ".xplane.pb") ? without_extension(name) : tl_plain_name(name);
    return tl_text_is(name, "-") ? TL_TEXT("stdin") : without_extension(name);
}

/* Files of one name get their position as a suffix, since a result names no folder. */
static bool name_reports(tl_saved_reports *reports, tl_words files, tl_words names,
                         tl_error *error) {
    tl_strings taken = {0};
    for (size_t i = 0; i < files.count; i++) {
        tl_text tag = names.count ? tl_text_of(names.items[i]) : tag_of(files.items[i]);
        if (names.count && (!tag.size || tl_strings_find(&taken, tag) != TL_NONE))
            tl_fail_usage(error, "the names of the reports must all be different, and not empty");
        while (tl_intern(&taken, tag) < i)
            tag = tl_arena_format(&reports->arena, "%.*s~%zu", TL_SPELL(tag), i + 1);
        reports->items[i].tag = tl_arena_copy(&reports->arena, tag).data;
    }
    tl_strings_free(&taken);
    return !error->failed;
}

static bool take_steps(tl_saved_reports *reports, tl_words steps, tl_error *error) {
    for (size_t i = 0; i < steps.count; i++)
        if (!tl_parse_integer(tl_text_of(steps.items[i]), &reports->items[i].steps) ||
            reports->items[i].steps < 1)
            return tl_fail_usage(error, "--steps takes a whole number from 1, not '%s'",
                                 steps.items[i]);
    return true;
}

typedef struct {
    tl_saved_report *report;
    const tl_report_settings *settings;
    const tl_layout *const *layouts;
} reading;

static void read_report(void *context, tl_error *error) {
    const reading *its = context;
    tl_read_book(&its->report->book, (tl_words){&its->report->file, 1}, *its->settings,
                 its->layouts, error);
}

bool tl_saved_reports_read(tl_saved_reports *reports, tl_words files, tl_words names,
                           tl_words steps, const tl_report_settings *settings,
                           const tl_layout *const *layouts, tl_error *error) {
    if (files.count < 2)
        return tl_fail_usage(error, "give two or more reports, the baseline first");
    if (names.count && names.count != files.count)
        return tl_fail_usage(error, "give one name for each of the %zu reports, not %zu",
                             files.count, names.count);
    if (steps.count && steps.count != files.count)
        return tl_fail_usage(error, "give --steps once for each of the %zu reports", files.count);
    reports->items = TL_ARENA_NEW(&reports->arena, tl_saved_report, files.count);
    reports->count = files.count;
    name_reports(reports, files, names, error);
    take_steps(reports, steps, error);
    for (size_t i = 0; i < files.count; i++)
        reports->items[i].file = files.items[i];
    for (size_t i = 0; i < files.count && !error->failed; i += 2) {
        reading next = {&reports->items[i + 1], settings, layouts};
        tl_task task = {i + 1 < files.count ? read_report : NULL, &next};
        if (task.run && tl_may_read_beside(next.report->file))
            tl_task_start(&task);
        read_report(&(reading){&reports->items[i], settings, layouts}, error);
        tl_task_finish(&task, error);
    }
    return !error->failed;
}

void tl_saved_reports_free(tl_saved_reports *reports) {
    TL_EACH(report, *reports)
        tl_book_free(&report->book);
    tl_arena_free(&reports->arena);
}

tl_cell tl_saved_number(const tl_saved_report *report, const tl_sheet *sheet, size_t row,
                        uint32_t column, tl_error *error) {
    tl_cell cell = tl_sheet_get(sheet, row, column);
    tl_cell value = tl_cell_is_text(cell) ? tl_cell_parse(tl_text_trim(tl_cell_text(cell))) : cell;
    if (value.kind == TL_CELL_EMPTY || tl_cell_is_number(value))
        return value;
    tl_buffer text = {0};
    tl_put_cell(&text, cell);
    tl_fail(error,
            "%s:sheet %.*s, row %zu: '%.*s' under \"%.*s\" is no number; save the report with "
            "plain numbers",
            report->file, TL_BRIEF(sheet->name), row + 2, TL_BRIEF(tl_buffer_text(&text)),
            TL_BRIEF(sheet->columns.items[column].title));
    tl_buffer_free(&text);
    return TL_EMPTY;
}
