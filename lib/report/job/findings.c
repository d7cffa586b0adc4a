#include "report/job/findings.h"

#include "base/ranges.h"
#include "table/lookup.h"

enum { RUNS_IN_A_TITLE = 4 };

typedef struct tl_job_finding {
    tl_indices ranks;
    uint32_t shown_rank;
    double least_impact, greatest_impact;
    tl_text spelled_ranks;
} finding;

/* clang-format off */
static const tl_field fields[] = {
    {"ranks",            TL_VALUE, TL_MEMBER(finding, spelled_ranks), TL_IS_GROUP,      0,          "those that it concerns, such as 0-3, 5"},
    {"rank_count",       TL_VALUE, TL_MEMBER(finding, ranks.count),   TL_IS_GROUP_SIZE, 0,          "how many"},
    {"shown_rank",       TL_VALUE, TL_MEMBER(finding, shown_rank),     TL_IS_ID,         0,          "the one whose figures the row gives: it gains most, or for exposed communication least"},
    {"least impact (%)", TL_LEAST, TL_MEMBER(finding, least_impact),  TL_NO_ROLE,       TL_PERCENT, "the smallest gain among them"},
    {0},
};
/* clang-format on */

const tl_sheet_def tl_job_findings_def = {
    "findings", "A job's findings have a row for each key, and these columns too.", fields};

/* Gains that were simulated together are those of one rank's list. */
static void copy_row(tl_sheet *to, size_t to_row, const tl_sheet *from, size_t row) {
    for (uint32_t column = 0; column < from->columns.count; column++) {
        const tl_sheet_column *of = &from->columns.items[column];
        if (of->meaning.role != TL_IS_RUNNING_SHARE)
            tl_sheet_set(to, to_row, tl_sheet_describe(to, of->title, of->meaning),
                         tl_sheet_get(from, row, column));
    }
}

void tl_job_findings_add(tl_job_findings *all, const tl_sheet *sheet, tl_span ranks) {
    if (!sheet)
        return;
    all->has_foreign |=
        TL_COLUMN(sheet, TL_IS_FINDING) == TL_NONE || TL_COLUMN(sheet, TL_IS_GROUP) != TL_NONE;
    all->best = all->best ? all->best : tl_sheet_new(sheet->name);
    for (size_t row = 0; row < sheet->row_count; row++) {
        double impact = tl_number_of(sheet, row, TL_IS_SHARE, TL_PERCENT);
        tl_text key = tl_cell_text(tl_cell_of(sheet, row, TL_IS_FINDING));
        tl_id id = tl_intern(&all->keys, key.size ? key : TL_TEXT(""));
        bool is_new = id == all->findings.count;
        if (is_new) {
            TL_PUSH(all->findings, (finding){.least_impact = NAN, .greatest_impact = NAN});
            tl_sheet_add_row(all->best);
        }
        finding *known = &all->findings.items[id];
        /* A faster network leaves every rank waiting for the one that it helps least. */
        if (is_new || (tl_text_is(key, TL_EXPOSED_COMMUNICATION)
                           ? impact < known->least_impact
                           : impact > fmax(known->greatest_impact, -1))) {
            copy_row(all->best, id, sheet, row);
            known->shown_rank = ranks.items[0];
        }
        known->least_impact = fmin(known->least_impact, impact);
        known->greatest_impact = fmax(known->greatest_impact, impact);
        TL_EACH(rank, ranks)
            TL_PUSH(known->ranks, *rank);
    }
}

static void put_concerned(tl_buffer *text, const finding *found, size_t rank_count) {
    if (found->ranks.count == rank_count) {
        tl_put_string(text, "All ranks");
    } else {
        tl_put_string(text, found->ranks.count > 1 ? "Ranks " : "Rank ");
        tl_put_ranges(text, &found->ranks, RUNS_IN_A_TITLE);
    }
    if (found->ranks.count > 1)
        tl_put_format(text, ", as on rank %u", found->shown_rank);
    tl_put_string(text, ": ");
}

static void set_text(tl_sheet *sheet, size_t row, tl_role role, tl_buffer *text) {
    if (TL_COLUMN(sheet, role) != TL_NONE)
        tl_sheet_set(sheet, row, TL_COLUMN(sheet, role), tl_text_cell(tl_buffer_text(text)));
    text->size = 0;
}

static void judge_communication(tl_sheet *sheet, size_t row, const finding *found,
                                uint32_t straggler, tl_buffer *text) {
    bool helps_straggler = straggler == TL_NONE;
    TL_EACH(rank, found->ranks)
        helps_straggler |= *rank == straggler;
    if (straggler != TL_NONE &&
        (!helps_straggler || found->least_impact <= found->greatest_impact / 2))
        tl_put_format(text, "Start with rank %u: the other ranks wait for it.", straggler);
    else
        tl_put(text, tl_text_without(tl_cell_text(tl_cell_of(sheet, row, TL_IS_REMEDY)),
                                     found->ranks.count > 1 ? TL_ASK_ALL_RANKS : ""));
    set_text(sheet, row, TL_IS_REMEDY, text);
    if (!helps_straggler && TL_COLUMN(sheet, TL_IS_SHARE) != TL_NONE) {
        tl_sheet_set(sheet, row, TL_COLUMN(sheet, TL_IS_SHARE), tl_number_cell(0));
        set_text(sheet, row, TL_IS_COMMAND, text);
    }
}

tl_sheet *tl_job_findings_sheet(tl_job_findings *all, size_t rank_count, uint32_t straggler) {
    tl_sheet *sheet = all->best;
    if (!sheet || !sheet->row_count || all->has_foreign)
        return NULL;
    all->best = NULL;
    tl_sheet *own = tl_empty_sheet(&tl_job_findings_def);
    tl_buffer text = {0};
    for (uint32_t row = 0; row < sheet->row_count; row++) {
        finding *found = &all->findings.items[row];
        tl_sort_distinct(&found->ranks);
        tl_put_ranges(&text, &found->ranks, SIZE_MAX);
        found->spelled_ranks = tl_buffer_text(&text);
        tl_add_row(own, fields, found);
        copy_row(sheet, row, own, row);
        text.size = 0;
        if (rank_count > 1)
            put_concerned(&text, found, rank_count);
        tl_put_cell(&text, tl_cell_of(sheet, row, TL_IS_NAME));
        set_text(sheet, row, TL_IS_NAME, &text);
        if (tl_text_is(tl_string(&all->keys, row), TL_EXPOSED_COMMUNICATION))
            judge_communication(sheet, row, found, straggler, &text);
    }
    uint32_t impact = TL_COLUMN(sheet, TL_IS_SHARE);
    if (impact != TL_NONE)
        tl_sheet_sort(sheet, (tl_sort_key[]){{sheet->columns.items[impact].title.data, true}, {0}});
    uint32_t place = TL_COLUMN(sheet, TL_IS_RANK);
    for (size_t row = 0; row < sheet->row_count && place != TL_NONE; row++)
        tl_sheet_set(sheet, row, place, tl_integer_cell((int64_t)row + 1));
    tl_buffer_free(&text);
    tl_sheet_free(own);
    return sheet;
}

void tl_job_findings_free(tl_job_findings *all) {
    tl_sheet_free(all->best);
    tl_strings_free(&all->keys);
    TL_EACH(found, all->findings)
        TL_RELEASE(found->ranks);
    TL_RELEASE(all->findings);
}
