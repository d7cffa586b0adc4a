/* Prints the reference of sheets and columns for a page of the manual: see scripts/docs.mk. */
#include <stdio.h>

#include "account/sum.h"
#include "account/summary.h"
#include "advise/advise.h"
#include "comm/nccl.h"
#include "compare/compare.h"
#include "diff/diff.h"
#include "index/sheets.h"
#include "model/list.h"
#include "model/projection.h"
#include "path/path.h"
#include "perf/layouts.h"
#include "report/job/reader.h"
#include "select/modules.h"
#include "split/summary.h"

typedef struct {
    const char *maker;
    const tl_sheet_def *const *sheets;
} section;

static const section programs[] = {
    {"tl-sum", tl_sum_sheets},
    {"tl-perf and tl-report, after the standard layout", tl_summary_sheets},
    {"tl-report on a job", tl_job_sheets},
    {"tl-path", tl_path_sheets},
    {"tl-nccl", tl_comm_sheets},
    {"tl-diff", tl_diff_sheets},
    {"tl-compare", tl_compare_sheets},
    {"tl-tree --module-sheets", tl_module_sheets},
    {"tl-split", tl_split_sheets},
    {"tl-model --list", tl_model_list_sheets},
    {"tl-model --model-config", tl_projection_sheets},
    {"tl-index", tl_index_sheets},
    {"tl-advise --sheets", tl_advise_sheets},
    {0},
};

static const char *const own_layouts[] = {"standard", "phases", "findings",
                                          "pictures", "digest", NULL};

/* The titles of a sheet that share one help, and so one row of its table. */
typedef struct {
    const tl_field *field;
    tl_buffer titles;
    tl_strings seen;
} entry;

typedef TL_VECTOR(entry) entries;

/* Columns that differ only in a statistic's suffix are given once, as TITLE_*. */
static void add_title(entry *row, const tl_field *field) {
    tl_buffer title = {0};
    tl_put_format(&title, "_%s", tl_aggregate_name(field->how));
    tl_text stem = tl_text_of(field->title);
    bool has_suffix = field->how >= TL_SUM && tl_text_ends(stem, tl_buffer_string(&title));
    stem.size -= has_suffix ? title.size : 0;
    title.size = 0;
    tl_put_format(&title, "`%.*s%s`", TL_SPELL(stem),
                  has_suffix || field->how == TL_STATS ? "_*" : "");
    size_t known = tl_strings_count(&row->seen);
    if (tl_intern(&row->seen, tl_buffer_text(&title)) == known)
        tl_put_format(&row->titles, "%s%s", known ? ", " : "", tl_buffer_string(&title));
    tl_buffer_free(&title);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as lists include each other in the source code
static bool collect(entries *rows, const tl_field *field) {
    bool ok = true;
    for (; field && field->title; field++) {
        if (field->read.kind == TL_READ_FIELDS)
            ok &= collect(rows, field->read.fields);
        if (!field->title[0])
            continue;
        if (!field->help) {
            fprintf(stderr, "the column %s has no help\n", field->title);
            ok = false;
            continue;
        }
        size_t i = 0;
        while (i < rows->count && strcmp(rows->items[i].field->help, field->help) != 0)
            i++;
        if (i == rows->count)
            TL_PUSH(*rows, (entry){field});
        add_title(&rows->items[i], field);
    }
    return ok;
}

/* A column that an earlier sheet of the section has explained is only named. */
static bool print_columns(const tl_sheet_def *def, tl_strings *explained) {
    entries rows = {0};
    bool ok = collect(&rows, def->fields);
    tl_buffer repeated = {0};
    tl_buffer line = {0};
    TL_EACH(row, rows) {
        line.size = 0;
        tl_put_format(&line, "| %s | %s |\n", tl_buffer_string(&row->titles), row->field->help);
        size_t known = tl_strings_count(explained);
        if (tl_intern(explained, tl_buffer_text(&line)) == known) {
            fputs(tl_buffer_string(&line), stdout);
        } else {
            tl_put_format(&repeated, "%s%s", repeated.size ? ", " : "",
                          tl_buffer_string(&row->titles));
        }
        tl_buffer_free(&row->titles);
        tl_strings_free(&row->seen);
    }
    if (repeated.size)
        printf("| %s | as above |\n", tl_buffer_string(&repeated));
    tl_buffer_free(&repeated);
    tl_buffer_free(&line);
    TL_RELEASE(rows);
    return ok;
}

static bool print_section(const char *prefix, section part) {
    tl_strings explained = {0};
    bool ok = true;
    printf("\n## %s%s\n\n| Sheet or column | Meaning |\n|---|---|\n", prefix, part.maker);
    for (const tl_sheet_def *const *def = part.sheets; *def; def++) {
        const tl_sheet_def *const *first = part.sheets;
        while ((*first)->fields != (*def)->fields)
            first++;
        printf("| **%s** | **%s** |\n", (*def)->name, (*def)->help);
        if (first == def)
            ok &= print_columns(*def, &explained);
        else if ((*def)->fields)
            printf("| | the columns of %s |\n", (*first)->name);
    }
    tl_strings_free(&explained);
    return ok;
}

int main(int argc, char **argv) {
    bool own = argc < 2 || strcmp(argv[1], "layouts") != 0;
    bool ok = !own || print_section("", (section){"tl-perf", tl_layout_standard.sheets});
    for (const tl_layout *const *each = tl_known_layouts; *each; each++)
        if ((*each)->sheets && *each != &tl_layout_standard &&
            tl_matches_any(tl_text_of((*each)->name), own_layouts) == own)
            ok &= print_section("tl-perf --layout ", (section){(*each)->name, (*each)->sheets});
    for (const section *program = programs; own && program->maker; program++)
        ok &= print_section("", *program);
    return !ok || fflush(stdout) != 0;
}
