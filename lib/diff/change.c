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

static void put_times(tl_sheet *sheet, const tl_part_change *part) {
    tl_sheet_put(sheet, "trace1_us", tl_time_cell(part->time_ns[0]));
    tl_sheet_put(sheet, "trace2_us", tl_time_cell(part->time_ns[1]));
    tl_sheet_put(sheet, "delta_us", tl_time_cell(tl_delta_ns(part)));
}

static void add_step(tl_sheet *sheet, const tl_part_change *part) {
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "part", tl_text_cell(part->name));
    put_times(sheet, part);
}

tl_sheet *tl_change_waterfall(const tl_change *change, const char *name) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(name));
    add_step(sheet, &change->total);
    TL_EACH(category, change->categories)
        add_step(sheet, category);
    add_step(sheet, &change->idle);
    add_step(sheet, &change->remainder);
    return sheet;
}

tl_sheet *tl_change_ops(const tl_change *change, const char *name, int64_t top) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(name));
    TL_EACH(op, change->ops) {
        if (!tl_delta_ns(op) && op->counts[0] == op->counts[1])
            continue;
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "name", tl_text_cell(op->name));
        tl_sheet_put(sheet, "part", tl_text_cell(op->category));
        put_times(sheet, op);
        tl_sheet_put(sheet, "trace1_count", tl_integer_cell(op->counts[0]));
        tl_sheet_put(sheet, "trace2_count", tl_integer_cell(op->counts[1]));
    }
    tl_sheet_keep_first(sheet, top);
    return sheet;
}
