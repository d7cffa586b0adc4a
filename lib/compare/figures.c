#include "compare/figures.h"

#include "compare/window.h"
#include "table/lookup.h"

/* A stream gives a column's meaning, and a saved sheet only its title. */
static uint32_t column_of(const tl_sheet *sheet, const tl_field *field) {
    for (uint32_t column = 0; column < sheet->columns.count; column++)
        if (tl_text_is_any_case(sheet->columns.items[column].title, field->title))
            return column;
    return TL_COLUMN(sheet, field->role, field->how, field->unit);
}

static bool find_columns(const tl_saved_report *report, const tl_sheet *sheet, uint32_t *columns,
                         tl_error *error) {
    for (size_t i = 0; i < TL_TIMES_COLUMNS; i++) {
        const tl_field *field = &tl_step_times_def.fields[i];
        columns[i] = column_of(sheet, field);
        if (columns[i] == TL_NONE)
            return tl_fail(error, "%s:sheet %s: there is no column \"%s\"; make the report again",
                           report->file, tl_step_times_def.name, field->title);
    }
    return true;
}

static void read_steady(tl_run_totals *totals, const tl_saved_report *report, tl_error *error) {
    const tl_sheet *sheet = tl_book_find(&report->book, tl_step_times_def.name);
    uint32_t columns[TL_TIMES_COLUMNS];
    if (!sheet || !find_columns(report, sheet, columns, error))
        return;
    tl_buffer name = {0};
    double gpu_count = 0;
    for (size_t row = 0; row < sheet->row_count && !error->failed; row++) {
        double numbers[TL_TIMES_COLUMNS];
        for (size_t field = TL_TIMES_CALLS; field < TL_TIMES_COLUMNS; field++)
            numbers[field] =
                tl_cell_number(tl_saved_number(report, sheet, row, columns[field], error));
        tl_division level = 0;
        while (level < TL_DIVISION_COUNT &&
               !tl_text_is(tl_saved_text(sheet, row, columns[TL_TIMES_LEVEL]),
                           tl_division_names[level]))
            level++;
        double gpus = numbers[TL_TIMES_GPUS];
        if (level == TL_DIVISION_COUNT || !(numbers[TL_TIMES_TIME] >= 0 && gpus >= 1) ||
            !(numbers[TL_TIMES_STEPS] >= 0 && numbers[TL_TIMES_STEPS] < TL_NONE)) {
            tl_fail(error, "%s:sheet %s, row %zu: a figure is missing; make the report again",
                    report->file, tl_step_times_def.name, row + 2);
            break;
        }
        name.size = 0;
        tl_put_cell(&name, tl_sheet_get(sheet, row, columns[TL_TIMES_NAME]));
        tl_parts_add(&totals->parts[level],
                     (tl_part){tl_buffer_text(&name),
                               tl_saved_text(sheet, row, columns[TL_TIMES_WORK]),
                               gpus * round(1e3 * numbers[TL_TIMES_TIME]),
                               gpus * fmax(numbers[TL_TIMES_CALLS], 0),
                               gpus * 1e3 * numbers[TL_TIMES_ERROR]});
        gpu_count +=
            level == TL_PER_BUDGET && tl_text_is(tl_buffer_text(&name), TL_BUSY) ? gpus : 0;
        totals->steps = TL_MAX(totals->steps, (int64_t)numbers[TL_TIMES_STEPS]);
    }
    tl_buffer_free(&name);
    totals->gpu_count = (size_t)fmin(gpu_count, TL_NONE);
    tl_run_totals_divide(totals, gpu_count);
}

static int64_t steps_of(const tl_saved_report *report, const tl_report_figures *figures) {
    return report->steps ? report->steps
           : figures->steady.gpu_count
               ? figures->steady.steps
               : TL_MAX(tl_value_integer(tl_facts_meta(&report->book.facts, "steps"), 0), 0);
}

static void choose_basis(tl_figures *figures, const tl_saved_reports *reports) {
    bool any_steps = false;
    figures->is_steady = true;
    for (size_t i = 0; i < reports->count; i++) {
        const tl_run_totals *steady = &figures->items[i].steady;
        int64_t steps = steps_of(&reports->items[i], &figures->items[i]);
        figures->is_steady &= steady->gpu_count && steady->steps == steps;
        figures->stepless = steps ? figures->stepless : &reports->items[i];
        figures->stepped = steps > 1 ? &reports->items[i] : figures->stepped;
        any_steps |= steps > 0;
    }
    figures->is_steady &= !any_steps || !figures->stepless;
    for (size_t i = 0; i < reports->count && !figures->stepless; i++) {
        tl_run_totals *window = &figures->items[i].window;
        window->steps = steps_of(&reports->items[i], &figures->items[i]);
        tl_run_totals_divide(window, (double)window->steps);
    }
    if (!figures->stepless || !figures->stepped)
        figures->stepless = figures->stepped = NULL;
}

static void take_mean(tl_run_totals *mean, const tl_figures *figures, size_t count, bool steady) {
    for (size_t i = 0; i < count; i++) {
        const tl_run_totals *run = tl_totals_on(&figures->items[i], steady);
        for (tl_division level = 0; level < TL_DIVISION_COUNT; level++)
            TL_EACH(part, run->parts[level])
                tl_parts_add(&mean->parts[level], *part);
        mean->steps = run->steps;
    }
    tl_run_totals_divide(mean, (double)count);
}

bool tl_read_figures(tl_figures *figures, const tl_saved_reports *reports, tl_error *error) {
    *figures = (tl_figures){TL_NEW(tl_report_figures, reports->count), reports->count};
    bool with_lists = true;
    TL_EACH(report, *reports)
        with_lists &= tl_lists_kernels(report);
    for (size_t i = 0; i < reports->count && !error->failed; i++) {
        const tl_saved_report *report = &reports->items[i];
        tl_report_figures *its = &figures->items[i];
        read_steady(&its->steady, report, error);
        its->is_selection =
            tl_text_is(tl_facts_meta(&report->book.facts, "selection"), "true") ||
            (its->steady.gpu_count && isnan(tl_budget_part_ns(&its->steady, TL_TOTAL)));
        tl_read_window(&its->window, report, with_lists, error);
    }
    choose_basis(figures, reports);
    take_mean(&figures->baseline.steady, figures, reports->baseline_count, true);
    take_mean(&figures->baseline.window, figures, reports->baseline_count, false);
    return !error->failed;
}

void tl_figures_free(tl_figures *figures) {
    for (size_t i = 0; i <= figures->count; i++) {
        tl_report_figures *its = i < figures->count ? &figures->items[i] : &figures->baseline;
        tl_run_totals_free(&its->steady);
        tl_run_totals_free(&its->window);
    }
    tl_free(figures->items);
}

tl_run_change tl_change_to(const tl_figures *figures, const tl_saved_reports *reports,
                           size_t variant) {
    tl_run_change change =
        tl_change_between(tl_totals_on(&figures->baseline, figures->is_steady),
                          tl_totals_on(&figures->items[variant], figures->is_steady));
    change.labels[0] = reports->baseline_count > 1 ? "the baselines' mean" : reports->items[0].tag;
    change.labels[1] = reports->items[variant].tag;
    return change;
}
