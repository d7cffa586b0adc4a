#include "advise/words.h"

#include "render/frames.h"
#include "render/spell.h"

enum { LONGEST_NAME = 100 };

const char *tl_spell_time(tl_advice *advice, int64_t time_ns) {
    tl_buffer spelled = {0};
    tl_put_duration(&spelled, tl_microseconds(time_ns));
    tl_text copy = tl_arena_copy(&advice->arena, tl_buffer_text(&spelled));
    tl_buffer_free(&spelled);
    return copy.data;
}

const char *tl_spell_name(tl_advice *advice, tl_text name) {
    name = tl_hide_frame_folders(name, &advice->arena);
    tl_text start = tl_text_characters(name, LONGEST_NAME);
    if (start.size == name.size)
        return tl_arena_format(&advice->arena, "%.*s", TL_SPELL(name)).data;
    /* The end of a frame's name has its file and its function. */
    const char *file = tl_text_find(name, ".py(");
    if (file)
        start = tl_text_characters(
            tl_text_between(tl_base_name(tl_text_between(name.data, file)).data, tl_text_end(name)),
            LONGEST_NAME);
    return tl_arena_format(&advice->arena, "%s%.*s%s", start.data == name.data ? "" : ".../",
                           TL_SPELL(start), tl_text_end(start) < tl_text_end(name) ? "..." : "")
        .data;
}

tl_text tl_take_sentence(tl_advice *advice) {
    tl_text sentence = tl_arena_copy(&advice->arena, tl_buffer_text(&advice->text));
    advice->text.size = 0;
    return sentence;
}

static bool is_plain(char c) {
    return tl_is_digit(c) || tl_is_letter(c) || (c && strchr("_-+.,/:@", c));
}

void tl_say_word(tl_advice *advice, tl_text word) {
    size_t plain = 0;
    while (plain < word.size && is_plain(word.data[plain]))
        plain++;
    const char *quote = plain && plain == word.size ? "" : "'";
    tl_say(advice, " %s", quote);
    for (tl_text part; tl_text_split(&word, '\'', &part);)
        tl_say(advice, "%.*s%s", TL_SPELL(part), word.data ? "'\\''" : "");
    tl_say(advice, "%s", quote);
}

void tl_say_file(tl_advice *advice, bool as_tree) {
    const tl_report_settings *settings = advice->report->settings;
    if (as_tree && settings->load.tree.pseudo_ops)
        tl_say(advice, " --pseudo-ops");
    if (as_tree && settings->load.tree.capture) {
        tl_say(advice, " --capture");
        tl_say_word(advice, tl_shared_name(tl_text_of(settings->load.tree.capture)));
    }
    tl_text file = tl_facts_file(&advice->trace->facts, &advice->arena);
    if (tl_text_is(file, "standard input") ||
        tl_matches_any(file, TL_LIST("/dev/fd/*", "/dev/stdin")))
        file = TL_TEXT("TRACE");
    file = tl_shared_name(file);
    if (tl_text_starts(file, "-"))
        tl_say(advice, " --");
    tl_say_word(advice, file);
}

tl_text tl_command_for_node(tl_advice *advice, uint32_t node) {
    tl_say(advice, "tl-tree --frames --node %u", tl_node_at(advice->trace, node)->uid);
    tl_say_file(advice, true);
    return tl_take_sentence(advice);
}

tl_text tl_headline(tl_advice *advice, const tl_finding *finding) {
    if (isnan(finding->cap))
        return finding->title;
    return tl_arena_format(&advice->arena, "%.*s; the host caps the gain at %.*f%%",
                           TL_SPELL(finding->title), finding->cap > 0, finding->cap);
}
