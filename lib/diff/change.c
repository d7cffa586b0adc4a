#include "diff/change.h"

#include "account/sums.h"
#include "base/sort.h"

int tl_by_size_of_change(const void *context, uint32_t a, uint32_t b) {
    const tl_part_change *parts = context;
    int order = TL_COMPARE(llabs(tl_delta_ns(&parts[b])), llabs(tl_delta_ns(&parts[a])));
    return order ? order : TL_COMPARE(parts[b].time_ns[0], parts[a].time_ns[0]);
}

/* A time that is not known is 0, and one from a file may be of any size. */
static int64_t whole_ns(double time_ns) {
    return llround(fmin(fmax(time_ns, 0), (double)INT64_MAX / 4));
}

static tl_part_changes join_parts(const tl_parts *first, const tl_parts *second) {
    tl_parts known = {0};
    tl_part_change *joined = TL_NEW(tl_part_change, first->count + second->count);
    for (size_t side = 0; side < TL_SIDES; side++) {
        TL_EACH(part, *(side ? second : first)) {
            tl_part_change *change = &joined[tl_parts_add(&known, *part)];
            change->name = part->name;
            change->work = part->work;
            change->time_ns[side] = whole_ns(part->time_ns);
            change->calls[side] = part->calls;
        }
    }
    uint32_t *order = tl_identity(known.count);
    tl_sort(order, known.count, tl_by_size_of_change, joined);
    tl_part_changes changes = {0};
    for (size_t i = 0; i < known.count; i++)
        TL_PUSH(changes, joined[order[i]]);
    tl_free(order);
    tl_free(joined);
    tl_parts_free(&known);
    return changes;
}

/* What rounding leaves over goes to the largest kind of work. */
static void settle(tl_run_change *change, size_t side) {
    int64_t left_ns = change->total.time_ns[side] - change->idle.time_ns[side];
    int64_t *largest_ns = NULL;
    TL_EACH(work, change->works) {
        left_ns = tl_add(left_ns, -work->time_ns[side]);
        if (!largest_ns || work->time_ns[side] > *largest_ns)
            largest_ns = &work->time_ns[side];
    }
    bool is_rounding = largest_ns && llabs(left_ns) <= (int64_t)change->works.count + 1;
    *(is_rounding ? largest_ns : &change->remainder.time_ns[side]) += left_ns;
}

tl_run_change tl_change_between(const tl_run_totals *first, const tl_run_totals *second) {
    const tl_run_totals *runs[TL_SIDES] = {first, second};
    tl_run_change change = {
        .per_step = first->steps && second->steps,
        .has_idle = true,
        .total = {TL_TEXT(TL_TOTAL)},
        .idle = {TL_TEXT(TL_IDLE)},
        .remainder = {TL_TEXT("remainder")},
        .works = join_parts(&first->parts[TL_PER_WORK], &second->parts[TL_PER_WORK]),
        .ops = join_parts(&first->parts[TL_PER_OP], &second->parts[TL_PER_OP]),
    };
    for (size_t side = 0; side < TL_SIDES; side++)
        change.has_idle &= isnan(tl_budget_part_ns(runs[side], TL_BUSY)) ||
                           !isnan(tl_budget_part_ns(runs[side], TL_IDLE));
    for (size_t side = 0; side < TL_SIDES; side++) {
        change.total.time_ns[side] =
            whole_ns(tl_budget_part_ns(runs[side], change.has_idle ? TL_TOTAL : TL_BUSY));
        change.idle.time_ns[side] =
            change.has_idle ? whole_ns(tl_budget_part_ns(runs[side], TL_IDLE)) : 0;
        settle(&change, side);
    }
    return change;
}

void tl_run_change_free(tl_run_change *change) {
    TL_RELEASE(change->works);
    TL_RELEASE(change->ops);
}

const tl_part_change *tl_worst_op(const tl_run_change *change, tl_text work, tl_text name) {
    const tl_part_change *worst = NULL;
    TL_EACH(op, change->ops)
        if ((!work.data || tl_text_equal(op->work, work)) &&
            (!name.data || tl_text_equal(op->name, name)) &&
            tl_delta_ns(op) > (worst ? tl_delta_ns(worst) : 0))
            worst = op;
    return worst;
}

/* clang-format off */
TL_GETTER(delta_of, tl_time_cell(tl_delta_ns(at->item)))
TL_GETTER(calls_of, tl_mean_count_cell(((const tl_part_change *)at->item)->calls[at->argument]))

static const tl_field time_fields[] = {
    {"trace1_us", TL_VALUE, TL_MEMBER(tl_part_change, time_ns[0]), TL_IS_BASELINE, TL_US, "on the clock, in a step of the first trace"},
    {"trace2_us", TL_VALUE, TL_MEMBER(tl_part_change, time_ns[1]), TL_IS_VARIANT, TL_US, "and of the second"},
    {"delta_us", TL_DIFFERENCE, TL_GET(delta_of), TL_IS_GPU_TIME, TL_US, "the second less the first"},
    {0},
};

const tl_field tl_change_fields[] = {
    {TL_INCLUDE(time_fields)},
    {"trace1_count", TL_VALUE, TL_GET(calls_of, 0), TL_NO_ROLE, TL_NO_UNIT, "calls in a step of the first trace"},
    {"trace2_count", TL_VALUE, TL_GET(calls_of, 1), TL_NO_ROLE, TL_NO_UNIT, "and of the second"},
    {0},
};

const tl_field tl_waterfall_fields[] = {
    {"part", TL_VALUE, TL_MEMBER(tl_part_change, name), TL_IS_NAME, TL_NO_UNIT, "total, a kind of work, idle or remainder"},
    {TL_INCLUDE(time_fields)},
    {0},
};

static const tl_field op_fields[] = {
    {"name", TL_VALUE, TL_MEMBER(tl_part_change, name), TL_IS_NAME, TL_NO_UNIT, "the op, or a kernel that no op launched"},
    {"part", TL_VALUE, TL_MEMBER(tl_part_change, work), TL_IS_NAME, TL_NO_UNIT, "its kind of work"},
    {TL_INCLUDE(tl_change_fields)},
    {0},
};
/* clang-format on */

tl_sheet *tl_change_waterfall(const tl_run_change *change, const char *name) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(name));
    tl_add_row(sheet, tl_waterfall_fields, &change->total);
    tl_add_item_rows(sheet, tl_waterfall_fields, &(tl_items){TL_ITEMS(NULL, change->works)});
    if (change->has_idle)
        tl_add_row(sheet, tl_waterfall_fields, &change->idle);
    if (change->remainder.time_ns[0] || change->remainder.time_ns[1])
        tl_add_row(sheet, tl_waterfall_fields, &change->remainder);
    return sheet;
}

tl_sheet *tl_change_ops(const tl_run_change *change, const char *name, int64_t top) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(name));
    TL_EACH(op, change->ops)
        if (tl_delta_ns(op) || tl_round(op->calls[1] - op->calls[0], 3) != 0)
            tl_add_row(sheet, op_fields, op);
    tl_sheet_keep_first(sheet, top);
    return sheet;
}

static tl_sheet *make(const tl_sheet_def *def, void *change) {
    return def->ranked ? tl_change_ops(change, def->name, -1)
                       : tl_change_waterfall(change, def->name);
}

const tl_sheet_def tl_waterfall_def = {TL_WATERFALL,
                                       "The change in step time, and the parts that add up to it.",
                                       tl_waterfall_fields, make};
const tl_sheet_def tl_changed_ops_def = {
    TL_CHANGED_OPS, "The ops whose time or count changed, the largest change first.", op_fields,
    make, .ranked = true};
