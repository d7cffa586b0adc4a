#include "advise/words.h"

#include "base/duration.h"
#include "render/frames.h"

enum { LONGEST_NAME = 72 };

const char *tl_take_sentence(tl_advice *advice) {
    const char *sentence = tl_phrase(advice, "%.*s", TL_SPELL(tl_buffer_text(&advice->text)));
    advice->text.size = 0;
    return sentence;
}

const char *tl_spell_time(tl_advice *advice, double time_ns) {
    tl_buffer spelled = {0};
    tl_put_duration_ns(&spelled, time_ns, TL_THREE_DIGITS);
    const char *copy = tl_phrase(advice, "%s", tl_buffer_string(&spelled));
    tl_buffer_free(&spelled);
    return copy;
}

static const char *per_step(const tl_advice *advice) {
    return advice->seen.gpu->steps.count ? " a step" : "";
}

const char *tl_spell_per_step(tl_advice *advice, double time_ns) {
    return tl_phrase(advice, "%s%s",
                     tl_spell_time(advice, time_ns / (double)advice->seen.step_count),
                     per_step(advice));
}

const char *tl_spell_share(tl_advice *advice, double time_ns) {
    double percent = tl_step_percent(&advice->seen, time_ns);
    return tl_phrase(advice, "%.*f%% of the %s", percent < 9.95, percent, tl_period_word(advice));
}

const char *tl_spell_count(tl_advice *advice, int64_t count, const char *noun) {
    double mean = (double)count / (double)advice->seen.step_count;
    return tl_phrase(advice, "%.*f %s%s", mean < 10 && mean != floor(mean), mean, noun,
                     mean == 1 ? "" : "s");
}

const char *tl_spell_how_often(tl_advice *advice, int64_t count) {
    int64_t steps = advice->seen.step_count;
    return tl_phrase(advice, "%s%s",
                     count == steps       ? "once"
                     : count == 2 * steps ? "twice"
                                          : tl_spell_count(advice, count, "time"),
                     per_step(advice));
}

const char *tl_spell_name(tl_advice *advice, tl_text name) {
    name = tl_hide_frame_folders(name, &advice->arena);
    /* The end of a frame's name has its file and its function. */
    const char *file = tl_text_find(name, ".py(");
    if (file && name.size > LONGEST_NAME)
        name =
            tl_text_between(tl_base_name(tl_text_between(name.data, file)).data, tl_text_end(name));
    tl_text start = tl_text_characters(name, LONGEST_NAME);
    return tl_phrase(advice, "%.*s%s", TL_SPELL(start), start.size < name.size ? "..." : "");
}

/* The last of the names, each after its length, that a mangled function starts with. */
static tl_text unmangled(tl_text name) {
    tl_text own = name;
    size_t at = strlen(tl_text_starts(name, "_ZN") ? "_ZN" : "_Z");
    while (at < name.size && tl_is_digit(name.data[at])) {
        size_t size = 0;
        for (; at < name.size && tl_is_digit(name.data[at]) && size < name.size; at++)
            size = 10 * size + (size_t)(name.data[at] - '0');
        own = tl_text_first(tl_text_after(name, at), size);
        at += size;
    }
    return own.size ? own : name;
}

/* A C++ function without its type, namespaces and arguments. */
static tl_text own_name(tl_text name) {
    size_t start = 0;
    size_t end = 0;
    if (tl_text_starts(name, "_Z"))
        return unmangled(name);
    if (!tl_text_starts(name, "void ") && !tl_text_has(name, "::") && tl_text_has(name, " ("))
        return name;
    for (; end < name.size; end++) {
        if ((name.data[end] == '(' || name.data[end] == '<') && end > start)
            break;
        start = name.data[end] == ':' || (name.data[end] == ' ' && end == strlen("void")) ? end + 1
                                                                                          : start;
    }
    return end > start ? (tl_text){name.data + start, end - start} : name;
}

const char *tl_spell_row(tl_advice *advice, const tl_call_row *row) {
    return tl_spell_name(advice, row->instance
                                     ? tl_report_label(advice->seen.report, row->instance->name)
                                     : own_name(tl_event_name(&advice->seen, row->event)));
}

const char *tl_spell_call(tl_advice *advice, const tl_call_row *row) {
    tl_text dims = row->instance
                       ? tl_tag_find(tl_node_tags(advice->seen.trace, row->instance->host), "dims")
                       : TL_ABSENT;
    dims = tl_text_after(tl_text_first(dims, dims.size - 1), 1);
    while (tl_text_ends(dims, ",[]"))
        dims.size -= strlen(",[]");
    return tl_phrase(advice, "%s%s%s", tl_spell_row(advice, row), dims.size ? " " : "",
                     tl_spell_name(advice, dims));
}

static bool is_plain(char c) {
    return tl_is_digit(c) || tl_is_letter(c) || (c && strchr("_-+.,/:@=", c));
}

/* Says an option, unless that is "", and one word of a shell command, quoted if need be. */
static void say_word(tl_advice *advice, const char *option, tl_text word) {
    size_t plain = 0;
    if (!word.data)
        return;
    while (plain < word.size && is_plain(word.data[plain]))
        plain++;
    const char *quote = plain && plain == word.size ? "" : "'";
    tl_say(advice, "%s%s %s", *option ? " " : "", option, quote);
    for (tl_text part; tl_text_split(&word, '\'', &part);)
        tl_say(advice, "%.*s%s", TL_SPELL(part), word.data ? "'\\''" : "");
    tl_say(advice, "%s", quote);
}

static void say_path(tl_advice *advice, const char *option, const char *path) {
    if (path)
        say_word(advice, option, tl_shared_name(tl_text_of(path)));
}

static bool can_be_read_again(tl_text file) {
    return file.size && !tl_matches_any(file, TL_LIST("standard input", "/dev/fd/*", "/dev/stdin"));
}

/* A selection or a prediction is not the file that it was made from. */
static void say_trace(tl_advice *advice) {
    const tl_trace *trace = advice->seen.trace;
    tl_text file = tl_facts_file(&trace->facts, &advice->arena);
    if (!can_be_read_again(file) || !advice->seen.account->has_idle ||
        tl_facts_meta(&trace->facts, "whatif").data)
        file = tl_text_of(trace->input);
    file = can_be_read_again(file) ? tl_shared_name(file) : TL_TEXT("TRACE");
    say_word(advice, tl_text_starts(file, "-") ? "--" : "", file);
}

const char *tl_spell_command(tl_advice *advice, const char *program, const tl_finding *finding) {
    const tl_report_settings *settings = advice->seen.report->settings;
    const tl_tree_settings *tree = &settings->load.tree;
    if (tree->capture || tree->pseudo_ops) {
        tl_say(advice, "tl-tree --frames%s", tree->pseudo_ops ? " --pseudo-ops" : "");
        say_path(advice, "--capture", tree->capture);
        say_trace(advice);
        tl_say(advice, " | ");
    }
    tl_say(advice, "%s", program);
    TL_EACH(scale, finding->scales)
        say_word(advice, "--scale", tl_text_of(*scale));
    say_word(advice, "--step-marker", tl_text_of(settings->account.step_marker));
    say_path(advice, "--kernel-rules", settings->account.kernel_rules);
    if (!tree->capture && !tree->pseudo_ops)
        say_trace(advice);
    return tl_take_sentence(advice);
}
