/* The sheet diff_sum: the sums of two runs, joined on their labels. */
#include "base/sort.h"
#include "diff/sheets.h"

typedef struct {
    const tl_sums *sums;
    tl_part_changes rows;
    TL_VECTOR(const tl_text *) labels; /* by row */
} joined_sums;

static void join(joined_sums *joined, const tl_diff_source *source) {
    tl_strings keys = {0};
    tl_buffer key = {0};
    for (size_t side = 0; side < TL_SIDES; side++) {
        TL_EACH(sum, source->sums[side]->rows) {
            key.size = 0;
            for (size_t i = 0; i < joined->sums->keys.count; i++) {
                tl_put(&key, TL_BYTES_OF(sum->labels[i].size));
                tl_put(&key, sum->labels[i]);
            }
            tl_id row = tl_intern(&keys, tl_buffer_text(&key));
            if (row == joined->rows.count) {
                TL_PUSH(joined->rows, (tl_part_change){0});
                TL_PUSH(joined->labels, sum->labels);
            }
            joined->rows.items[row].time_ns[side] = sum->wall_ns;
            joined->rows.items[row].calls[side] = sum->calls;
        }
    }
    tl_strings_free(&keys);
    tl_buffer_free(&key);
}

static tl_cell key_name(const tl_at *at) {
    const tl_sums *sums = ((const joined_sums *)at->context)->sums;
    return at->repeat < sums->keys.count
               ? tl_string_cell(tl_label_name(sums->keys.items[at->repeat]))
               : TL_EMPTY;
}

static tl_cell key_value(const tl_at *at) {
    tl_text label = ((const joined_sums *)at->context)->labels.items[at->index][at->repeat];
    return label.data ? tl_text_cell(label) : tl_string_cell("-");
}

/* clang-format off */
static const tl_field fields[] = {
    {"*", TL_KEY, TL_GET(key_value), TL_IS_NAME, 0, "a label that --by names", .names = key_name},
    {TL_INCLUDE(tl_change_fields)},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    const tl_diff_source *source = context;
    joined_sums joined = {source->sums[0]};
    join(&joined, source);
    uint32_t *order = tl_identity(joined.rows.count);
    tl_sort(order, joined.rows.count, tl_by_size_of_change, joined.rows.items);
    tl_sheet *sheet = tl_list_sheet(def, &(tl_items){TL_ITEMS(&joined, joined.rows), order});
    tl_free(order);
    TL_RELEASE(joined.rows);
    TL_RELEASE(joined.labels);
    return sheet;
}

const tl_sheet_def tl_diff_sum_def = {
    "diff_sum",
    "The change in step time by the labels of `--by`, the largest first.",
    fields,
    make,
    .needs = TL_WITH_KEYS,
    .ranked = true,
    .hint = "it needs --by"};
