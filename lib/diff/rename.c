#include "diff/rename.h"

#include "diff/sheets.h"

/* MOST_TRIES keeps the cost linear under an LCA with very many distinct ops. */
enum { COMMON_START = 20, MOST_TRIES = 256 };

#define SEVERAL_MODULES (TL_NONE - 1)

typedef struct {
    tl_text new_name;            /* absent if it keeps its own */
    tl_id modules[TL_SIDES];     /* its one module, SEVERAL_MODULES, or TL_NONE if not on a side */
    uint32_t last_lca[TL_SIDES]; /* the first row of the LCA that last listed it */
    bool seen;                   /* under an earlier LCA with rows on both sides */
} op_name;

typedef struct {
    tl_strings names, modules;
    TL_VECTOR(op_name) ops; /* by the id of the name */
    tl_indices lists[TL_SIDES];
    tl_buffer scratch;
    tl_arena arena;
} renamer;

static tl_text without_blanks(tl_text text, tl_buffer *scratch) {
    scratch->size = 0;
    for (tl_text part; tl_text_split(&text, ' ', &part);)
        tl_put(scratch, part);
    return tl_buffer_text(scratch);
}

static tl_text short_name(const renamer *work, tl_id op) {
    tl_text name = tl_string(&work->names, op);
    const char *colons = tl_text_find_last(name, "::");
    return colons ? tl_text_between(colons + 2, tl_text_end(name)) : name;
}

static bool contains(tl_text text, tl_text part) {
    return memmem(text.data, text.size, part.data, part.size) != NULL;
}

static tl_id only_module(const renamer *work, tl_id op) {
    const tl_id *modules = work->ops.items[op].modules;
    return modules[modules[1] != TL_NONE];
}

static tl_text common_name(renamer *work, tl_id first, tl_id second) {
    tl_text x = short_name(work, first);
    tl_text y = short_name(work, second);
    if (contains(y, x))
        return x;
    if (contains(x, y))
        return y;
    if (tl_text_equal(tl_text_characters(x, COMMON_START), tl_text_characters(y, COMMON_START)))
        return tl_arena_format(&work->arena, "%.*s/%.*s", TL_SPELL(x), TL_SPELL(y));
    tl_id module = only_module(work, first);
    if (module == SEVERAL_MODULES || module != only_module(work, second) ||
        tl_text_is(tl_string(&work->modules, module), TL_NO_MODULE))
        return TL_ABSENT;
    return tl_arena_copy(&work->arena,
                         without_blanks(tl_string(&work->modules, module), &work->scratch));
}

static bool try_renaming(renamer *work, tl_id first, tl_id second) {
    tl_text name = first == second ? TL_ABSENT : common_name(work, first, second);
    if (name.size)
        work->ops.items[first].new_name = work->ops.items[second].new_name = name;
    return name.size > 0;
}

/* Whether any listed name is new. They all count as seen afterwards. */
static bool note_names(renamer *work) {
    bool any_new = false;
    for (size_t side = 0; side < TL_SIDES; side++) {
        TL_EACH(op, work->lists[side]) {
            any_new |= !work->ops.items[*op].seen;
            work->ops.items[*op].seen = true;
        }
    }
    return any_new;
}

static void drop_shared_names(renamer *work) {
    for (size_t side = 0; side < TL_SIDES; side++) {
        size_t kept = 0;
        TL_EACH(op, work->lists[side])
            if (work->ops.items[*op].last_lca[0] != work->ops.items[*op].last_lca[1])
                work->lists[side].items[kept++] = *op;
        work->lists[side].count = kept;
    }
}

static void rename_listed(renamer *work) {
    const tl_indices *lists = work->lists;
    if (!lists[0].count || !lists[1].count || !note_names(work))
        return;
    if (lists[0].count == lists[1].count) {
        for (size_t i = 0; i < lists[0].count; i++)
            try_renaming(work, lists[0].items[i], lists[1].items[i]);
        return;
    }
    drop_shared_names(work);
    TL_EACH(first, lists[0])
        for (size_t i = 0; i < TL_MIN(lists[1].count, (size_t)MOST_TRIES); i++)
            if (try_renaming(work, *first, lists[1].items[i]))
                break;
}

/* Returns the id of each row's op. */
static uint32_t *collect_ops(renamer *work, const tl_sheet *stats) {
    uint32_t op_column = TL_COLUMN(stats, TL_IS_PARENT, TL_STATS);
    uint32_t module_column = TL_COLUMN(stats, TL_IS_MODULE, TL_STATS);
    uint32_t source = TL_COLUMN(stats, TL_IS_SOURCE, TL_STATS);
    uint32_t *ops = TL_NEW(uint32_t, stats->row_count);
    for (size_t row = 0; row < stats->row_count; row++) {
        ops[row] = tl_intern(&work->names, tl_cell_text(tl_sheet_get(stats, row, op_column)));
        if (ops[row] == work->ops.count)
            TL_PUSH(work->ops, (op_name){TL_ABSENT, {TL_NONE, TL_NONE}, {TL_NONE, TL_NONE}});
        tl_id module =
            tl_intern(&work->modules, tl_cell_text(tl_sheet_get(stats, row, module_column)));
        tl_id *known = &work->ops.items[ops[row]].modules[tl_side_of_row(stats, row, source)];
        *known = *known == TL_NONE || *known == module ? module : SEVERAL_MODULES;
    }
    return ops;
}

static void find_new_names(renamer *work, const tl_sheet *stats) {
    uint32_t *ops = collect_ops(work, stats);
    uint32_t lca_column = tl_sheet_find(stats, TL_DIFF_LCA_ID);
    uint32_t source = TL_COLUMN(stats, TL_IS_SOURCE, TL_STATS);
    for (uint32_t start = 0, row = 0; start < stats->row_count; start = row) {
        tl_cell lca = tl_sheet_get(stats, start, lca_column);
        work->lists[0].count = work->lists[1].count = 0;
        for (; row < stats->row_count &&
               tl_cell_compare(tl_sheet_get(stats, row, lca_column), lca) == 0;
             row++) {
            size_t side = tl_side_of_row(stats, row, source);
            uint32_t *last_lca = &work->ops.items[ops[row]].last_lca[side];
            if (*last_lca != start)
                TL_PUSH(work->lists[side], ops[row]);
            *last_lca = start;
        }
        if (lca.kind != TL_CELL_EMPTY)
            rename_listed(work);
    }
    tl_free(ops);
}

void tl_rename_ops(tl_sheet *summary, const tl_sheet *stats) {
    renamer work = {0};
    find_new_names(&work, stats);
    uint32_t op_column = TL_COLUMN(summary, TL_IS_PARENT, TL_STATS);
    uint32_t module_column = TL_COLUMN(summary, TL_IS_MODULE, TL_STATS);
    for (size_t row = 0; row < summary->row_count; row++) {
        tl_id op =
            tl_strings_find(&work.names, tl_cell_text(tl_sheet_get(summary, row, op_column)));
        if (work.ops.items[op].new_name.data)
            tl_sheet_set(summary, row, op_column, tl_text_cell(work.ops.items[op].new_name));
        tl_text module = tl_cell_text(tl_sheet_get(summary, row, module_column));
        if (tl_text_has(module, " "))
            tl_sheet_set(summary, row, module_column,
                         tl_text_cell(without_blanks(module, &work.scratch)));
    }
    tl_strings_free(&work.names);
    tl_strings_free(&work.modules);
    TL_RELEASE(work.ops);
    for (size_t side = 0; side < TL_SIDES; side++)
        TL_RELEASE(work.lists[side]);
    tl_buffer_free(&work.scratch);
    tl_arena_free(&work.arena);
}
