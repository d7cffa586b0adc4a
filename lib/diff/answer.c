#include "diff/answer.h"

/* A part is named if it is at least 1 / SMALLEST_SHARE of the largest beside it. */
enum { LONGEST_NAME = 48, MOST_PARTS = 5, MOST_EXPLAINED = 3, MOST_OPS = 3, SMALLEST_SHARE = 20 };

/* Two reports of one trace may differ by so much. */
enum { ROUNDING_NS = 10 };

/* Templates that run a functor, and the words around them, say nothing of a kernel. */
static const char *const generic_words[] = {"void",
                                            "anonymous",
                                            "namespace",
                                            "unnamed",
                                            "*elementwise_kernel*",
                                            "gpu_kernel_impl*",
                                            "kentry",
                                            "Kernel",
                                            "Kernel2",
                                            "device_kernel",
                                            "multi_tensor_apply_kernel",
                                            "TensorListMetadata",
                                            "?UnaryFunctor",
                                            "BinaryFunctor",
                                            "float",
                                            "double",
                                            "int",
                                            "long",
                                            "bool",
                                            "true",
                                            "false",
                                            "unsigned",
                                            "char",
                                            "BFloat16",
                                            "Half",
                                            NULL};

/* The last of the names, each after its length, that begin a mangled one. */
static tl_text mangled_function(tl_text name) {
    tl_text rest = tl_text_after(name, strlen(tl_text_starts(name, "_ZN") ? "_ZN" : "_Z"));
    while (rest.size && tl_is_digit(rest.data[0])) {
        size_t size = 0;
        for (; rest.size && tl_is_digit(rest.data[0]); rest = tl_text_after(rest, 1))
            size = TL_MIN(10 * size + (size_t)(rest.data[0] - '0'), rest.size);
        name = tl_text_first(rest, size);
        rest = tl_text_after(rest, size);
    }
    return name;
}

tl_text tl_kernel_function(tl_text name) {
    if (tl_text_starts(name, "_Z"))
        return mangled_function(name);
    for (tl_text rest = name; rest.size && tl_text_starts(name, "void ");) {
        size_t size = 0;
        while (size < rest.size && (tl_is_letter(rest.data[size]) || tl_is_digit(rest.data[size]) ||
                                    rest.data[size] == '_'))
            size++;
        tl_text word = tl_text_first(rest, size);
        rest = tl_text_after(rest, TL_MAX(size, 1));
        if (size && !tl_is_digit(word.data[0]) && !tl_text_starts(rest, "::") &&
            !tl_matches_any(word, generic_words))
            return word;
    }
    return name;
}

void tl_put_short_name(tl_buffer *buffer, tl_text name) {
    name = tl_kernel_function(name);
    tl_text start = tl_text_characters(name, LONGEST_NAME);
    tl_put(buffer, start);
    tl_put_string(buffer, start.size < name.size ? "..." : "");
}

void tl_put_growth(tl_buffer *buffer, double before_ns, double after_ns) {
    tl_put_duration_ns(buffer, after_ns - before_ns, TL_WITH_SIGN);
    if (before_ns > 0)
        tl_put_format(buffer, " (%+.2f%%)", 100 * (after_ns - before_ns) / before_ns);
}

/* Such as "1.76 ms (5.0%) less". */
static void put_difference(tl_buffer *sentence, const tl_part_change *part) {
    double size_ns = fabs((double)tl_delta_ns(part));
    tl_put_duration_ns(sentence, size_ns, TL_TWO_DECIMALS);
    if (part->time_ns[0] > 0)
        tl_put_format(sentence, " (%.1f%%)", 100 * size_ns / (double)part->time_ns[0]);
    tl_put_string(sentence, tl_delta_ns(part) > 0 ? " more" : " less");
}

static void put_total(tl_buffer *sentence, const tl_run_change *change) {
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
    tl_put_string(sentence, change->has_idle ? "" : " of busy time");
    tl_put_string(sentence, change->per_step ? " per step." : ".");
}

static void put_item(tl_buffer *sentence, const tl_part_change *part, bool is_first) {
    tl_put_string(sentence, is_first ? "" : ", ");
    tl_put_short_name(sentence, part->name);
    tl_put_char(sentence, ' ');
    tl_put_duration_ns(sentence, (double)tl_delta_ns(part), TL_WITH_SIGN);
}

static bool matters(const tl_part_change *part, const tl_part_change *largest) {
    return llabs(tl_delta_ns(part)) > ROUNDING_NS &&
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

static void put_largest_parts(tl_buffer *sentence, const tl_run_change *change) {
    tl_part_changes parts = {0};
    for (size_t i = 0; i < TL_MIN(change->works.count, (size_t)MOST_PARTS); i++)
        insert_part(&parts, &change->works.items[i]);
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
    tl_put_string(sentence, count ? "." : "No kind of work differs in time, nor does idle time.");
    TL_RELEASE(parts);
}

static void put_work(tl_buffer *sentence, const tl_run_change *change, const tl_part_change *work) {
    tl_put_string(sentence, "In ");
    tl_put_short_name(sentence, work->name);
    tl_put_string(sentence, " it takes ");
    put_difference(sentence, work);
    size_t count = 0;
    TL_EACH(op, change->ops) {
        if (count < MOST_OPS && tl_text_equal(op->work, work->name) && matters(op, work)) {
            tl_put_string(sentence, count ? "" : ": ");
            put_item(sentence, op, count++ == 0);
        }
    }
    tl_put_char(sentence, '.');
}

void tl_say_change(tl_sheet *answer, const tl_run_change *change) {
    tl_buffer sentence = {0};
    put_total(&sentence, change);
    tl_add_sentence(answer, &sentence);
    put_largest_parts(&sentence, change);
    tl_add_sentence(answer, &sentence);
    tl_buffer_free(&sentence);
}

void tl_say_ops(tl_sheet *answer, const tl_run_change *change) {
    tl_buffer sentence = {0};
    const tl_part_change *works = change->works.items;
    for (size_t i = 0;
         i < TL_MIN(change->works.count, (size_t)MOST_EXPLAINED) && matters(&works[i], works);
         i++) {
        put_work(&sentence, change, &works[i]);
        tl_add_sentence(answer, &sentence);
    }
    tl_buffer_free(&sentence);
}
