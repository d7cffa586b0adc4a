/* A digest as sheets. Times are whole nanoseconds, which a number with decimals cannot hold. */
#include "comm/digest.h"

enum { RANKS, CALLS, KERNELS, PARTS };

TL_GETTER(call_tags, tl_text_cell(*(const tl_text *)at->item))

#define RANK_OF(type)                                                                              \
    { "rank", TL_KEY, TL_MEMBER(type, rank), TL_IS_RANK, 0, "the rank" }
/* clang-format off */
static const tl_field rank_fields[] = {
    RANK_OF(tl_digest_rank),
    {"gpu",        TL_VALUE, TL_MEMBER(tl_digest_rank, gpu),        TL_IS_DEVICE, 0, "its GPU"},
    {"start_ns",   TL_VALUE, TL_MEMBER(tl_digest_rank, start_ns),   TL_IS_ID, 0, "when the trace's window starts"},
    {"end_ns",     TL_VALUE, TL_MEMBER(tl_digest_rank, end_ns),     TL_IS_ID, 0, "when it ends"},
    {"steps",      TL_VALUE, TL_MEMBER(tl_digest_rank, steps),      0,        0, "steady steps; 0 if the times are those of the window"},
    {"step_ns",    TL_VALUE, TL_MEMBER(tl_digest_rank, step_ns),    0,        0, "their period"},
    {"compute_ns", TL_VALUE, TL_MEMBER(tl_digest_rank, compute_ns), 0,        0, "the part in which the GPU computes"},
    {"launches",   TL_VALUE, TL_MEMBER(tl_digest_rank, has_launches), 0,      0, "whether the trace has the host's calls"},
    {0},
};

static const tl_field call_fields[] = {
    {"args", TL_VALUE, TL_GET(call_tags), TL_IS_DETAIL, 0, "the name, group and sizes, as tags"},
    {0},
};

static const tl_field kernel_fields[] = {
    RANK_OF(tl_digest_kernel),
    {"call",     TL_VALUE, TL_MEMBER(tl_digest_kernel, call),     TL_IS_ID,  0, "a row of job_calls, from 0"},
    {"uid",      TL_VALUE, TL_MEMBER(tl_digest_kernel, uid),      TL_IS_UID, 0, "the kernel's"},
    {"start_ns", TL_VALUE, TL_MEMBER(tl_digest_kernel, start_ns), TL_IS_ID,  0, "its start"},
    {"dur_ns",   TL_VALUE, TL_MEMBER(tl_digest_kernel, dur_ns),   0,         0, "its duration"},
    {"sequence", TL_VALUE, TL_MEMBER(tl_digest_kernel, sequence), TL_IS_ID,  0, "the arg Seq"},
    {"loose",    TL_VALUE, TL_MEMBER(tl_digest_kernel, is_loose), 0,         0, "whether it may end before the other members start"},
    {0},
};

static const tl_field part_fields[] = {
    RANK_OF(tl_digest_part),
    {"work",    TL_KEY,   TL_MEMBER(tl_digest_part, work),    TL_IS_NAME, 0, "a kind of work, or host for the wait for launches"},
    {"range",   TL_KEY,   TL_MEMBER(tl_digest_part, range),   0,          0, "the ranges that it is in"},
    {"time_ns", TL_VALUE, TL_MEMBER(tl_digest_part, time_ns), 0,          0, "in a step"},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_digest *digest = context;
    const tl_items items[] = {[RANKS] = {TL_ITEMS(NULL, digest->ranks)},
                              [CALLS] = {TL_ITEMS(NULL, digest->calls.texts)},
                              [KERNELS] = {TL_ITEMS(NULL, digest->kernels)},
                              [PARTS] = {TL_ITEMS(NULL, digest->parts)}};
    return tl_list_sheet(def, &items[def->argument]);
}

const tl_sheet_def *const tl_digest_sheets[] = {
    [RANKS] = &(const tl_sheet_def){"job_ranks", "The ranks of a trace, for tl-nccl and tl-report.",
                                    rank_fields, make, .argument = RANKS},
    [CALLS] = &(const tl_sheet_def){"job_calls", "Their distinct collectives.", call_fields, make,
                                    .argument = CALLS},
    [KERNELS] = &(const tl_sheet_def){"job_kernels", "Their collective kernels.", kernel_fields,
                                      make, .argument = KERNELS},
    [PARTS] = &(const tl_sheet_def){"job_work", "What else they spend a step on.", part_fields,
                                    make, .argument = PARTS},
    NULL,
};

bool tl_is_digest_sheet(tl_text name) {
    const tl_sheet_def *const *def = tl_digest_sheets;
    while (*def && !tl_text_is(name, (*def)->name))
        def++;
    return *def != NULL;
}

const tl_sheet *tl_digest_ranks(const tl_book *book) {
    const tl_sheet *ranks = tl_book_find(book, tl_digest_sheets[RANKS]->name);
    return ranks && ranks->row_count ? ranks : NULL;
}

/* Fills the members of one item from the columns of its fields. A filter may have been at work, so
 * each number is brought into its range. */
static void read_item(const tl_sheet *sheet, size_t row, const tl_field *field, void *item,
                      tl_arena *arena) {
    for (; field->title; field++) {
        tl_cell cell = tl_cell_under(sheet, row, field->title);
        void *member = (char *)item + field->read.argument;
        int64_t number = cell.kind == TL_CELL_INTEGER ? cell.integer : TL_MISSING;
        if (field->read.kind == TL_READ_UINT32)
            *(uint32_t *)member = number >= 0 && number < TL_ROOT ? (uint32_t)number : 0;
        else if (field->read.kind == TL_READ_INT64)
            *(int64_t *)member = number > -TL_TIME_LIMIT_NS && number < TL_TIME_LIMIT_NS ? number
                                 : strcmp(field->title, "sequence") == 0 ? TL_MISSING
                                                                         : 0;
        else if (field->read.kind == TL_READ_FLAG)
            *(bool *)member = cell.kind == TL_CELL_FLAG && cell.integer;
        else if (field->read.kind == TL_READ_TEXT)
            *(tl_text *)member = tl_arena_copy(arena, tl_cell_text(cell));
    }
}

#define READ_ITEMS(vector, which)                                                                  \
    sheet = tl_book_find(book, tl_digest_sheets[which]->name);                                     \
    for (size_t row = 0; sheet && row < sheet->row_count; row++) {                                 \
        TL_PUSH(vector, (__typeof__((vector).items[0])){0});                                       \
        read_item(sheet, row, tl_digest_sheets[which]->fields, &TL_LAST(vector), &digest.arena);   \
    }

tl_digest tl_digest_read(const tl_book *book) {
    tl_digest digest = {0};
    const tl_sheet *sheet = tl_book_find(book, tl_digest_sheets[CALLS]->name);
    tl_indices calls = {0};
    for (size_t row = 0; sheet && row < sheet->row_count; row++)
        TL_PUSH(calls, tl_intern(&digest.calls, tl_cell_text(tl_cell_under(sheet, row, "args"))));
    READ_ITEMS(digest.ranks, RANKS)
    READ_ITEMS(digest.kernels, KERNELS)
    READ_ITEMS(digest.parts, PARTS)
    TL_EACH(kernel, digest.kernels) {
        kernel->call = kernel->call < calls.count ? calls.items[kernel->call]
                                                  : tl_intern(&digest.calls, TL_TEXT(""));
        kernel->dur_ns = TL_MAX(0, TL_MIN(kernel->dur_ns, TL_TIME_LIMIT_NS - kernel->start_ns - 1));
        kernel->event = TL_NONE;
    }
    TL_RELEASE(calls);
    return digest;
}
