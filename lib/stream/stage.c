#include "stream/stage.h"

#include "stream/event.h"

enum { LOOKAHEAD_BYTES = 1 << 16, FURTHEST_LOOKAHEAD = 1 << 26 };

static bool is_stream_line(tl_text line) {
    size_t word = line.data[0] == '#';
    while (word < line.size && line.data[word] >= 'a' && line.data[word] <= 'z')
        word++;
    bool word_ends = word == line.size || tl_is_blank(line.data[word]);
    if (line.data[0] == '#')
        return word_ends && line.size > 1;
    size_t tabs = 0;
    size_t second_field = 0;
    for (size_t at = 0; at < line.size; at++) {
        if ((unsigned char)line.data[at] < ' ' && !tl_is_blank(line.data[at]))
            return false;
        tabs += line.data[at] == '\t';
        second_field = !second_field && tl_is_blank(line.data[at]) ? at + 1 : second_field;
    }
    /* Lines that a user has damaged count too, so that the reader can say how to mend them. */
    bool has_kind = word_ends && tl_kind_named(tl_text_first(line, word)) < TL_KIND_COUNT;
    bool has_fields = tabs >= 7 && line.data[0] != '{' && line.data[0] != '[';
    return tl_text_starts(line, "row\t") ||
           ((has_kind || has_fields) && second_field && tl_is_digit(line.data[second_field]));
}

/* Judges the whole lines of `head`. False if they hold no event or sheet to judge by. */
static bool judge(tl_text head, bool is_all, tl_stage *stage) {
    int64_t last_place = -1;
    bool first = true;
    bool begun = false;
    bool has_steps = false;
    *stage = TL_STAGE_TREE;
    for (tl_text line; tl_text_split(&head, '\n', &line) && (head.data || is_all || first);) {
        line = tl_text_trim(line);
        if (!line.size || tl_text_starts(line, "# "))
            continue;
        if (first && !is_stream_line(line)) {
            *stage = TL_STAGE_RAW;
            return true;
        }
        first = false;
        if (tl_fits_any(line, TL_LIST("#sheet\t", "#fields\t", "row\t"), tl_text_starts)) {
            *stage = TL_STAGE_SHEETS;
            return true;
        }
        if (tl_text_starts(line, "#tl")) {
            begun = true;
            last_place = -1;
        }
        if (!head.data && !is_all)
            break;
        bool is_event = line.data[0] != '#';
        /* A tree without its # lines, or of version 0.1.0, does not say what its steps are. */
        has_steps |= tl_text_starts(line, "#meta\t") && tl_text_has(line, "\tsteps_from=");
        int64_t place = is_event ? tl_tag_integer(line, "place", -1) : last_place;
        if (is_event ? place <= last_place || !has_steps : tl_text_starts(line, "#end") && !begun) {
            *stage = TL_STAGE_EVENTS;
            return true;
        }
        last_place = place;
    }
    if (last_place < 0)
        *stage = first && head.data == NULL && !is_all ? TL_STAGE_RAW : TL_STAGE_EVENTS;
    return last_place >= 0 || first;
}

tl_stage tl_stage_of(tl_input *input) {
    tl_stage stage = TL_STAGE_EVENTS;
    for (size_t size = LOOKAHEAD_BYTES; size <= FURTHEST_LOOKAHEAD; size *= 4) {
        tl_text head = tl_input_peek(input, size);
        bool is_all = head.size < size;
        if (judge(tl_text_first(head, size), is_all, &stage) || is_all)
            break;
    }
    return stage;
}
