#include "compare/tabulate.h"

#include "base/sort.h"
#include "compare/join.h"
#include "json/quote.h"

/* Some of the reports, joined. */
typedef struct {
    const tl_join_rules *rules;
    const tl_saved_reports *reports;
    tl_join_keys keys;
    tl_indices members;                 /* reports; the baseline is first */
    TL_VECTOR(const tl_sheet *) sheets; /* by member */
    tl_indices rows;                    /* as tl_join_rows() gives them */
    tl_sheet *blank;
    tl_book *result;
    tl_arena arena;
    tl_error *error;
} table;

/* One sheet of the result: some joined rows, with the columns of some members. */
typedef struct {
    tl_sheet *sheet;
    tl_indices rows;
    size_t first_member, end_member;
    tl_words hidden;
} view;

static bool applies(const tl_join_rules *rules, const tl_sheet *sheet) {
    return tl_find_column(sheet, rules->keys[0]) != TL_NONE &&
           tl_find_column(sheet, rules->metrics[0]) != TL_NONE &&
           (sheet->row_count || rules->style != TL_JOIN_ROOFLINE);
}

const tl_sheet *tl_recipe_sheet(const tl_recipe *recipe, const tl_saved_report *report) {
    const tl_sheet *sheet = tl_book_find(&report->book, recipe->sheet);
    for (const tl_recipe *first = tl_recipes; first <= recipe; first++)
        if (strcmp(first->sheet, recipe->sheet) == 0 && applies(first->rules, sheet))
            return first == recipe ? sheet : NULL;
    return NULL;
}

static const tl_saved_report *report_of(const table *join, size_t member) {
    return &join->reports->items[join->members.items[member]];
}

static uint32_t row_of(const table *join, uint32_t joined, size_t member) {
    return join->rows.items[joined * join->members.count + member];
}

static tl_cell metric_of(const table *join, uint32_t joined, size_t member, tl_meaning metric) {
    const tl_sheet *sheet = join->sheets.items[member];
    return tl_saved_number(report_of(join, member), sheet, row_of(join, joined, member),
                           tl_find_column(sheet, metric), join->error);
}

/* The result takes its titles from the first report that has the column. NULL if none has it. */
static const tl_sheet_column *first_column(const table *join, const tl_join_key *key) {
    TL_EACH(sheet, join->sheets)
        if (tl_key_column(*sheet, key) != TL_NONE)
            return &(*sheet)->columns.items[tl_key_column(*sheet, key)];
    return NULL;
}

static void add_keys(const table *join, view *out) {
    TL_EACH(key, join->keys) {
        const tl_sheet_column *first = first_column(join, key);
        if (!first)
            continue;
        uint32_t column = tl_sheet_describe(out->sheet, first->title, first->meaning);
        for (size_t row = 0; row < out->rows.count; row++) {
            size_t member = out->first_member;
            while (row_of(join, out->rows.items[row], member) == TL_NONE)
                member++;
            const tl_sheet *sheet = join->sheets.items[member];
            tl_sheet_set(out->sheet, row, column,
                         tl_sheet_get(sheet, row_of(join, out->rows.items[row], member),
                                      tl_key_column(sheet, key)));
        }
    }
}

/* Exact for two integers, and for two numbers of up to three decimals. */
static tl_cell subtract(tl_cell a, tl_cell b) {
    tl_cell exact = a;
    if (a.kind == b.kind && (a.kind == TL_CELL_INTEGER || a.kind == TL_CELL_TIME) &&
        !__builtin_sub_overflow(a.integer, b.integer, &exact.integer))
        return exact;
    return tl_number_cell(tl_cell_number(a) - tl_cell_number(b));
}

static void add_difference(table *join, view *out, tl_meaning metric, size_t member) {
    const tl_sheet_column *first = first_column(join, &(tl_join_key){metric});
    if (!first)
        return;
    const char *stem = tl_arena_format(&join->arena, "%.*s__%s", TL_SPELL(first->title),
                                       report_of(join, member)->tag)
                           .data;
    uint32_t difference =
        tl_sheet_describe(out->sheet, tl_arena_format(&join->arena, "%s_diff", stem),
                          tl_meaning_of_change(first->meaning, TL_DIFFERENCE));
    uint32_t percent = tl_sheet_describe(out->sheet, tl_arena_format(&join->arena, "%s_pct", stem),
                                         tl_meaning_of_change(first->meaning, TL_CHANGE));
    for (size_t row = 0; row < out->rows.count; row++) {
        tl_cell base = metric_of(join, out->rows.items[row], 0, metric);
        tl_cell change = subtract(metric_of(join, out->rows.items[row], member, metric), base);
        tl_sheet_set(out->sheet, row, difference, change);
        tl_sheet_set(out->sheet, row, percent,
                     tl_number_cell(100 * tl_ratio(tl_cell_number(change), tl_cell_number(base))));
    }
}

static void add_own_columns(table *join, view *out, size_t member) {
    const tl_sheet *sheet = join->sheets.items[member];
    bool *is_key = TL_NEW(bool, sheet->columns.count);
    TL_EACH(key, join->keys)
        if (tl_key_column(sheet, key) != TL_NONE)
            is_key[tl_key_column(sheet, key)] = true;
    for (uint32_t own = 0; own < sheet->columns.count; own++) {
        tl_text title = sheet->columns.items[own].title;
        tl_meaning meaning = sheet->columns.items[own].meaning;
        if (is_key[own] || tl_meaning_fits_any(meaning, join->rules->dropped) ||
            (member && tl_meaning_fits_any(meaning, join->rules->dropped_from_variants)))
            continue;
        tl_text tagged = tl_arena_format(&join->arena, "%s::%.*s", report_of(join, member)->tag,
                                         TL_SPELL(title));
        uint32_t column = tl_sheet_describe(
            out->sheet, tagged,
            (tl_meaning){meaning.role, meaning.how, meaning.unit, .compared = true});
        if (tl_meaning_fits_any(meaning, join->rules->hidden))
            TL_PUSH(out->hidden, tagged.data);
        for (size_t row = 0; row < out->rows.count; row++)
            tl_sheet_set(out->sheet, row, column,
                         tl_sheet_get(sheet, row_of(join, out->rows.items[row], member), own));
    }
    tl_free(is_key);
}

static int by_metric_descending(const void *context, uint32_t a, uint32_t b) {
    const double *metrics = context;
    return isnan(metrics[a]) || isnan(metrics[b]) ? !!isnan(metrics[a]) - !!isnan(metrics[b])
                                                  : TL_COMPARE(metrics[b], metrics[a]);
}

static void sort_by_metric(const table *join, view *out) {
    double *metrics = TL_NEW(double, join->rows.count / join->members.count);
    TL_EACH(joined, out->rows)
        metrics[*joined] =
            tl_cell_number(metric_of(join, *joined, out->first_member, join->rules->metrics[0]));
    tl_sort(out->rows.items, out->rows.count, by_metric_descending, metrics);
    tl_free(metrics);
}

/* A column holds cells only up to its last one that is not empty. */
static void drop_empty_columns(tl_sheet *sheet) {
    for (uint32_t column = (uint32_t)sheet->columns.count; column-- > 0;)
        if (!sheet->columns.items[column].cells.count)
            tl_sheet_remove_column(sheet, column);
}

static void note_hidden(const table *join, const view *out) {
    tl_buffer titles = {0};
    TL_EACH(title, out->hidden) {
        if (tl_sheet_find(out->sheet, *title) != TL_NONE) {
            tl_put_char(&titles, titles.size ? ',' : '[');
            tl_put_json_string(&titles, tl_text_of(*title));
        }
    }
    if (titles.size) {
        tl_buffer line = {0};
        tl_put_char(&titles, ']');
        tl_put_string(&line, "#hide\t0");
        tl_put_tag_text(&line, "sheet", out->sheet->name);
        tl_put_tag(&line, "columns", tl_buffer_text(&titles));
        tl_facts_add(&join->result->facts, tl_buffer_text(&line));
        tl_buffer_free(&line);
    }
    tl_buffer_free(&titles);
}

static void add_view(table *join, view *out, tl_text name) {
    const tl_join_rules *rules = join->rules;
    out->sheet = tl_sheet_new(name);
    out->sheet->row_count = out->rows.count;
    tl_book_add(join->result, out->sheet);
    if (rules->style != TL_JOIN_BY_KEY)
        sort_by_metric(join, out);
    add_keys(join, out);
    for (const tl_meaning *metric = rules->metrics; metric->role && !out->first_member; metric++)
        for (size_t member = 1; member < out->end_member; member++)
            add_difference(join, out, *metric, member);
    for (size_t member = out->first_member; member < out->end_member; member++)
        add_own_columns(join, out, member);
    if (rules->style == TL_JOIN_BY_KEY)
        tl_sheet_sort(out->sheet,
                      (const tl_sort_key[]){{out->sheet->columns.items[0].title.data}, {0}});
    if (rules->style >= TL_JOIN_SPLIT)
        drop_empty_columns(out->sheet);
    note_hidden(join, out);
    TL_RELEASE(out->rows);
    TL_RELEASE(out->hidden);
}

/* Joins the baseline with the variants from `first` up to `end`. Returns the number of rows. */
static size_t join_reports(table *join, const tl_recipe *recipe, uint32_t first, size_t end) {
    join->members.count = join->sheets.count = 0;
    for (uint32_t report = 0; report < end; report = report ? report + 1 : first) {
        const tl_sheet *sheet = tl_recipe_sheet(recipe, &join->reports->items[report]);
        TL_PUSH(join->members, report);
        TL_PUSH(join->sheets, sheet ? sheet : join->blank);
    }
    TL_RELEASE(join->rows);
    join->rows = tl_join_rows(join->sheets.items, join->sheets.count, &join->keys);
    return join->rows.count / join->members.count;
}

static void add_split_views(table *join, const tl_recipe *recipe, uint32_t variant) {
    static const struct {
        const char *name;
        size_t first_member, end_member;
    } parts[] = {{"intersect", 0, 2}, {"only_baseline", 0, 1}, {"only_variant", 1, 2}};
    size_t count = join_reports(join, recipe, variant, variant + 1);
    for (size_t i = 0; i < TL_COUNT_OF(parts); i++) {
        view out = {.first_member = parts[i].first_member, .end_member = parts[i].end_member};
        for (uint32_t joined = 0; joined < count; joined++) {
            bool belongs = true;
            for (size_t member = 0; member < join->members.count; member++)
                belongs &=
                    (member >= out.first_member && member < out.end_member) ==
                    tl_cell_is_number(metric_of(join, joined, member, *join->rules->metrics));
            if (belongs)
                TL_PUSH(out.rows, joined);
        }
        add_view(join, &out,
                 tl_arena_format(&join->arena, "%s_%s_%s",
                                 recipe->short_name ? recipe->short_name : recipe->sheet,
                                 parts[i].name, join->reports->items[variant].tag));
    }
}

static int by_title(const void *a, const void *b) {
    return strcmp(((const tl_join_key *)a)->title, ((const tl_join_key *)b)->title);
}

static void add_parameter_keys(table *join, const tl_recipe *recipe) {
    size_t start = join->keys.count;
    TL_EACH(column, tl_recipe_sheet(recipe, join->reports->items)->columns) {
        bool shared = column->meaning.role == TL_IS_PARAMETER;
        for (size_t i = 1; i < join->reports->count && shared; i++) {
            const tl_sheet *sheet = tl_recipe_sheet(recipe, &join->reports->items[i]);
            shared = !sheet || tl_sheet_find(sheet, column->title.data) != TL_NONE;
        }
        if (shared)
            TL_PUSH(join->keys, (tl_join_key){.title = column->title.data});
    }
    qsort(join->keys.items + start, join->keys.count - start, sizeof *join->keys.items, by_title);
}

bool tl_tabulate(const tl_recipe *recipe, const tl_saved_reports *reports, tl_book *result,
                 tl_error *error) {
    table join = {recipe->rules, reports, .blank = tl_sheet_new(TL_TEXT("")), .result = result,
                  .error = error};
    for (const tl_meaning *key = recipe->rules->keys; key->role; key++)
        TL_PUSH(join.keys, (tl_join_key){*key});
    if (recipe->rules->style == TL_JOIN_ROOFLINE)
        add_parameter_keys(&join, recipe);
    if (recipe->rules->style >= TL_JOIN_SPLIT) {
        for (uint32_t variant = 1; variant < reports->count; variant++)
            add_split_views(&join, recipe, variant);
    } else {
        size_t count = join_reports(&join, recipe, 1, reports->count);
        view out = {.rows = {tl_identity(count), count, count}, .end_member = reports->count};
        add_view(&join, &out, tl_text_of(recipe->sheet));
    }
    TL_RELEASE(join.keys);
    TL_RELEASE(join.members);
    TL_RELEASE(join.sheets);
    TL_RELEASE(join.rows);
    tl_sheet_free(join.blank);
    tl_arena_free(&join.arena);
    return !error->failed;
}
