#include "advise/words.h"

#include "base/duration.h"
#include "diff/answer.h"
#include "render/frames.h"
#include "tree/names.h"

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

static bool has_decimal(double percent) {
    return percent < 9.95;
}

const char *tl_spell_share(tl_advice *advice, double time_ns) {
    double percent = tl_step_percent(&advice->seen, time_ns);
    return tl_phrase(advice, "%.*f%% of the %s", has_decimal(percent), percent,
                     tl_period_word(advice));
}

bool tl_exceeds_share(const tl_advice *advice, double percent, double time_ns) {
    double share = tl_step_percent(&advice->seen, time_ns);
    return percent > share + (has_decimal(share) ? 0.05 : 0.5);
}

const char *tl_spell_count(tl_advice *advice, int64_t count, const char *noun) {
    double mean = (double)count / (double)advice->seen.step_count;
    if (mean > 0.5 && mean < 10)
        mean = round(10 * mean) / 10;
    return tl_phrase(advice, "%.*f %s%s", mean < 10 && mean != floor(mean), mean, noun,
                     mean == 1 ? "" : "s");
}

const char *tl_spell_how_often(tl_advice *advice, int64_t count) {
    int64_t steps = advice->seen.step_count;
    if (count < steps)
        return tl_phrase(advice, "%lld times in %lld steps", (long long)count, (long long)steps);
    return tl_phrase(advice, "%s%s",
                     count == steps       ? "once"
                     : count == 2 * steps ? "twice"
                                          : tl_spell_count(advice, count, "time"),
                     per_step(advice));
}

static bool is_in_word(char c) {
    return tl_is_letter(c) || tl_is_digit(c) || c == '_';
}

const char *tl_name_device(tl_advice *advice, const char *text) {
    if (!text || !tl_text_starts(advice->seen.gpu->name, "TPU"))
        return text;
    size_t size = strlen(text) + 1;
    char *copy = memcpy(TL_ARENA_NEW(&advice->arena, char, size), text, size);
    for (char *at = copy; (at = strstr(at, "GPU")); at++)
        if ((at == copy || !is_in_word(at[-1])) && !is_in_word(at[3 + (at[3] == 's')]))
            *at = 'T';
    return copy;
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

const char *tl_spell_place(tl_advice *advice, tl_interval time) {
    const tl_trace *trace = advice->seen.trace;
    uint32_t best = TL_NONE;
    int64_t most_ns = tl_length_ns(time) / 2;
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *at = tl_node_at(trace, node);
        if (at->dur_ns > most_ns && (tl_kind_is_host(at->kind) || at->kind == TL_KIND_RANGE) &&
            tl_shared_ns(tl_node_interval(trace, node), time) > at->dur_ns - at->dur_ns / 10 &&
            !tl_node_gpu(trace, node).count && !tl_is_step(trace, node) &&
            !tl_is_waiting_call(tl_node_name(trace, node))) {
            best = node;
            most_ns = at->dur_ns;
        }
    }
    return best == TL_NONE ? ""
                           : tl_phrase(advice, ", most of it in %s",
                                       tl_spell_name(advice, tl_node_name(trace, best)));
}

const char *tl_spell_row(tl_advice *advice, const tl_call_row *row) {
    return tl_spell_name(
        advice, row->instance ? tl_report_label(advice->seen.report, row->instance->name)
                              : tl_kernel_function(tl_event_name(&advice->seen, row->event)));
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

static void say_files(tl_advice *advice, tl_words paths) {
    bool has_dash = false;
    TL_EACH(path, paths)
        has_dash |= tl_text_starts(tl_shared_name(tl_text_of(*path)), "-");
    tl_say(advice, "%s", has_dash ? " --" : "");
    TL_EACH(path, paths)
        say_path(advice, "", *path);
}

/* A selection or a prediction is not the file that it was made from. */
static void say_trace(tl_advice *advice, const tl_finding *finding) {
    if (finding->is_of_job) {
        say_files(advice, advice->job.files);
        return;
    }
    const tl_trace *trace = advice->seen.trace;
    tl_text file = tl_facts_file(&trace->facts, &advice->arena);
    if (!can_be_read_again(file) || !advice->seen.account->has_idle ||
        tl_facts_meta(&trace->facts, "whatif").data)
        file = tl_text_of(trace->input);
    const char *name =
        can_be_read_again(file) ? tl_phrase(advice, "%.*s", TL_SPELL(file)) : "TRACE";
    say_files(advice, (tl_words){&name, 1});
}

const char *tl_spell_command(tl_advice *advice, const char *program, const tl_finding *finding) {
    const tl_report_settings *settings = advice->seen.report->settings;
    const tl_tree_settings *tree = &settings->load.tree;
    bool needs_tree = tree->capture || tree->pseudo_ops;
    if (needs_tree) {
        tl_say(advice, "tl-tree --frames%s", tree->pseudo_ops ? " --pseudo-ops" : "");
        say_path(advice, "--capture", tree->capture);
        say_trace(advice, finding);
        tl_say(advice, " | ");
    }
    tl_say(advice, "%s", program);
    TL_EACH(scale, finding->scales)
        say_word(advice, "--scale", tl_text_of(*scale));
    say_word(advice, "--step-marker", tl_text_of(settings->account.step_marker));
    say_path(advice, "--kernel-rules", settings->account.kernel_rules);
    say_path(advice, "--shapes-from", settings->account.shapes_from);
    if (!needs_tree)
        say_trace(advice, finding);
    return tl_take_sentence(advice);
}
