#include "diff/change.h"

#include "base/sort.h"

static int by_size_of_change(const void *context, uint32_t a, uint32_t b) {
    const tl_part_change *parts = context;
    int order = TL_COMPARE(llabs(tl_delta_ns(&parts[b])), llabs(tl_delta_ns(&parts[a])));
    return order ? order : TL_COMPARE(parts[b].time_ns[0], parts[a].time_ns[0]);
}

static tl_part_changes join_parts(const tl_parts *first, const tl_parts *second) {
    tl_parts known = {0};
    tl_part_change *joined = TL_NEW(tl_part_change, first->count + second->count);
    for (size_t side = 0; side < TL_SIDES; side++) {
        TL_EACH(part, *(side ? second : first)) {
            tl_part_change *change = &joined[tl_parts_add(&known, *part)];
            change->name = part->name;
            change->category = part->category;
            change->time_ns[side] = part->time_ns;
            change->counts[side] = part->count;
            change->present[side] = true;
        }
    }
    uint32_t *order = tl_identity(known.count);
    tl_sort(order, known.count, by_size_of_change, joined);
    tl_part_changes changes = {0};
    for (size_t i = 0; i < known.count; i++)
        TL_PUSH(changes, joined[order[i]]);
    free(order);
    free(joined);
    tl_parts_free(&known);
    return changes;
}

tl_change tl_change_between(const tl_run_totals *first, const tl_run_totals *second) {
    tl_change change = {
        .labels = {first->label, second->label},
        .total = {.name = TL_TEXT("total"), .time_ns = {first->total_ns, second->total_ns}},
        .idle = {.name = TL_TEXT("idle"), .time_ns = {first->idle_ns, second->idle_ns}},
        .remainder = {.name = TL_TEXT("remainder")},
        .categories = join_parts(&first->categories, &second->categories),
        .ops = join_parts(&first->ops, &second->ops),
    };
    for (size_t side = 0; side < TL_SIDES; side++) {
        int64_t *left_ns = &change.remainder.time_ns[side];
        *left_ns = tl_add(change.total.time_ns[side], -change.idle.time_ns[side]);
        TL_EACH(category, change.categories)
            *left_ns = tl_add(*left_ns, -category->time_ns[side]);
    }
    return change;
}

void tl_change_free(tl_change *change) {
    TL_RELEASE(change->categories);
    TL_RELEASE(change->ops);
}

TL_GETTER(delta_of, tl_time_cell(tl_delta_ns(at->item)))

/* clang-format off */
static const tl_field time_fields[] = {
    {"trace1_us", TL_VALUE, TL_MEMBER(tl_part_change, time_ns[0]), TL_IS_BASELINE, TL_US, "in the first trace"},
    {"trace2_us", TL_VALUE, TL_MEMBER(tl_part_change, time_ns[1]), TL_IS_VARIANT, TL_US, "in the second trace"},
    {"delta_us", TL_DIFFERENCE, TL_GET(delta_of), TL_IS_GPU_TIME, TL_US, "the second less the first"},
    {0},
};

const tl_field tl_waterfall_fields[] = {
    {"part", TL_VALUE, TL_MEMBER(tl_part_change, name), TL_IS_NAME, TL_NO_UNIT, "a category, idle, remainder or total"},
    {TL_INCLUDE(time_fields)},
    {0},
};

static const tl_field op_fields[] = {
    {"name", TL_VALUE, TL_MEMBER(tl_part_change, name), TL_IS_NAME, TL_NO_UNIT, "the op, or a kernel that no op launched"},
    {"part", TL_VALUE, TL_MEMBER(tl_part_change, category), TL_IS_NAME, TL_NO_UNIT, "its category"},
    {TL_INCLUDE(time_fields)},
    {"trace1_count", TL_VALUE, TL_MEMBER(tl_part_change, counts[0]), TL_NO_ROLE, TL_NO_UNIT, "calls in the first trace"},
    {"trace2_count", TL_VALUE, TL_MEMBER(tl_part_change, counts[1]), TL_NO_ROLE, TL_NO_UNIT, "calls in the second trace"},
    {0},
};
/* clang-format on */

tl_sheet *tl_change_waterfall(const tl_change *change, const char *name) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(name));
    tl_add_row(sheet, tl_waterfall_fields, &change->total);
    tl_add_item_rows(sheet, tl_waterfall_fields, &(tl_items){TL_ITEMS(NULL, change->categories)});
    tl_add_row(sheet, tl_waterfall_fields, &change->idle);
    tl_add_row(sheet, tl_waterfall_fields, &change->remainder);
    return sheet;
}

tl_sheet *tl_change_ops(const tl_change *change, const char *name, int64_t top) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(name));
    TL_EACH(op, change->ops)
        if (tl_delta_ns(op) || op->counts[0] != op->counts[1])
            tl_add_row(sheet, op_fields, op);
    tl_sheet_keep_first(sheet, top);
    return sheet;
}

static tl_sheet *make(const tl_sheet_def *def, void *change) {
    return def->ranked ? tl_change_ops(change, def->name, -1)
                       : tl_change_waterfall(change, def->name);
}

const tl_sheet_def tl_waterfall_def = {TL_WATERFALL,
                                       "The change in total time, and the parts that add up to it.",
                                       tl_waterfall_fields, make};
const tl_sheet_def tl_changed_ops_def = {
    TL_CHANGED_OPS, "The ops whose time or count changed, the largest change first.", op_fields,
    make, .ranked = true};
