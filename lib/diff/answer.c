#include "diff/answer.h"

/* A part is named if it is at least 1 / SMALLEST_SHARE of the largest beside it. */
enum { LONGEST_NAME = 60, MOST_PARTS = 5, MOST_EXPLAINED = 3, MOST_OPS = 3, SMALLEST_SHARE = 20 };

void tl_put_short_name(tl_buffer *buffer, tl_text name) {
    tl_text start = tl_text_characters(name, LONGEST_NAME);
    tl_put(buffer, start);
    tl_put_string(buffer, start.size < name.size ? "..." : "");
}

/* Such as "1.76 ms (5.0%) less". */
static void put_difference(tl_buffer *sentence, const tl_part_change *part) {
    double size_ns = fabs((double)tl_delta_ns(part));
    tl_put_duration_ns(sentence, size_ns, TL_TWO_DECIMALS);
    if (part->time_ns[0] > 0)
        tl_put_format(sentence, " (%.1f%%)", 100 * size_ns / (double)part->time_ns[0]);
    tl_put_string(sentence, tl_delta_ns(part) > 0 ? " more" : " less");
}

static void put_total(tl_buffer *sentence, const tl_change *change) {
    tl_put_format(sentence, "%s takes ", change->labels[1]);
    if (tl_delta_ns(&change->total)) {
        put_difference(sentence, &change->total);
        tl_put_format(sentence, " than %s: ", change->labels[0]);
        tl_put_duration_ns(sentence, (double)change->total.time_ns[1], TL_TWO_DECIMALS);
        tl_put_string(sentence, " against ");
    } else {
        tl_put_format(sentence, "as long as %s: ", change->labels[0]);
    }
    tl_put_duration_ns(sentence, (double)change->total.time_ns[0], TL_TWO_DECIMALS);
    tl_put_char(sentence, '.');
}

static void put_item(tl_buffer *sentence, const tl_part_change *part, bool is_first) {
    tl_put_string(sentence, is_first ? "" : ", ");
    tl_put_short_name(sentence, part->name);
    tl_put_char(sentence, ' ');
    tl_put_duration_ns(sentence, (double)tl_delta_ns(part), TL_WITH_SIGN);
}

static bool matters(const tl_part_change *part, const tl_part_change *largest) {
    return tl_delta_ns(part) &&
           llabs(tl_delta_ns(part)) >= llabs(tl_delta_ns(largest)) / SMALLEST_SHARE;
}

/* Keeps the list in order of the size of the change. */
static void insert_part(tl_part_changes *parts, const tl_part_change *part) {
    TL_PUSH(*parts, *part);
    size_t at = parts->count - 1;
    for (; at && llabs(tl_delta_ns(&parts->items[at - 1])) < llabs(tl_delta_ns(part)); at--)
        parts->items[at] = parts->items[at - 1];
    parts->items[at] = *part;
}

static void put_largest_parts(tl_buffer *sentence, const tl_change *change) {
    tl_part_changes parts = {0};
    for (size_t i = 0; i < TL_MIN(change->categories.count, (size_t)MOST_PARTS); i++)
        insert_part(&parts, &change->categories.items[i]);
    insert_part(&parts, &change->idle);
    insert_part(&parts, &change->remainder);
    size_t count = 0;
    while (count < TL_MIN(parts.count, (size_t)MOST_PARTS) &&
           matters(&parts.items[count], parts.items))
        count++;
    bool offset = llabs(tl_delta_ns(parts.items)) > llabs(tl_delta_ns(&change->total));
    if (count)
        tl_put_string(sentence, offset && count > 1 ? "That hides larger, opposite effects: "
                                : count > 1         ? "The largest parts: "
                                                    : "The largest part: ");
    for (size_t i = 0; i < count; i++)
        put_item(sentence, &parts.items[i], i == 0);
    tl_put_string(sentence, count ? "." : "No category's time differs, nor does idle time.");
    TL_RELEASE(parts);
}

static void put_category(tl_buffer *sentence, const tl_change *change,
                         const tl_part_change *category) {
    tl_put_string(sentence, "In ");
    tl_put_short_name(sentence, category->name);
    tl_put_string(sentence, " it takes ");
    put_difference(sentence, category);
    size_t count = 0;
    TL_EACH(op, change->ops) {
        if (count < MOST_OPS && tl_text_equal(op->category, category->name) &&
            matters(op, category)) {
            tl_put_string(sentence, count ? "" : ": ");
            put_item(sentence, op, count++ == 0);
        }
    }
    tl_put_char(sentence, '.');
}

void tl_say_change(tl_sheet *answer, const tl_change *change) {
    tl_buffer sentence = {0};
    put_total(&sentence, change);
    tl_add_sentence(answer, &sentence);
    put_largest_parts(&sentence, change);
    tl_add_sentence(answer, &sentence);
    const tl_part_change *categories = change->categories.items;
    for (size_t i = 0; i < TL_MIN(change->categories.count, (size_t)MOST_EXPLAINED) &&
                       matters(&categories[i], categories);
         i++) {
        put_category(&sentence, change, &categories[i]);
        tl_add_sentence(answer, &sentence);
    }
    tl_buffer_free(&sentence);
}
