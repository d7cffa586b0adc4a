#include "tree/step_label.h"

#include "base/number.h"

enum { MOST_DIGITS = 18 };

static const tl_step_label unreadable = {.generation = {1, 1}, .batch_size = 1};

static bool take_text(tl_text *rest, const char *text) {
    bool found = tl_text_starts(*rest, text);
    if (found)
        *rest = tl_text_after(*rest, strlen(text));
    return found;
}

static bool take_number(tl_text *rest, int64_t *number) {
    size_t size = 0;
    for (*number = 0; size < rest->size && tl_is_digit(rest->data[size]); size++) {
        if (size == MOST_DIGITS)
            return false;
        *number = *number * 10 + (rest->data[size] - '0');
    }
    *rest = tl_text_after(*rest, size);
    return size > 0;
}

/* Takes `form`, in which each # is an integer for `numbers`; or takes nothing. */
static bool take_form(tl_text *rest, const char *form, int64_t *numbers) {
    tl_text after = *rest;
    for (; *form; form++)
        if (!(*form == '#' ? take_number(&after, numbers++)
                           : take_text(&after, (char[]){*form, '\0'})))
            return false;
    *rest = after;
    return true;
}

/* The integer that begins the value of `key` among blank-separated key=value fields. */
static bool find_field(tl_text fields, const char *key, int64_t *number) {
    for (tl_text field; tl_text_split(&fields, ' ', &field);)
        if (take_text(&field, key) && take_form(&field, "=#", number))
            return true;
    *number = 0;
    return false;
}

static int64_t field_of(tl_text fields, const char *key) {
    int64_t number;
    find_field(fields, key, &number);
    return number;
}

/* REQUESTS(TOKENS), where patched engines put more figures after the tokens. */
static bool take_side(tl_text *rest, int64_t *numbers) {
    const char *end = take_form(rest, "#(#", numbers) ? tl_text_find(*rest, ")") : NULL;
    if (end)
        *rest = tl_text_after(*rest, (size_t)(end + 1 - rest->data));
    return end;
}

static bool read_sides(tl_text name, int64_t *numbers) {
    return take_text(&name, "execute_context_") && take_side(&name, numbers) &&
           take_text(&name, "_generation_") && take_side(&name, numbers + 2);
}

static bool read_execute(tl_text name, tl_step_label *label) {
    int64_t n[11];
    if (take_form(&name, "execute_#_context_#(sq#sk#sqsq#sqsk#)_generation_#(sq#sk#sqsq#sqsk#)", n))
        *label = (tl_step_label){TL_TIER_DETAILED,
                                 true,
                                 {n[1], n[2], n[3], n[4], n[5]},
                                 {n[6], n[7], n[8], n[9], n[10]},
                                 n[2] + n[7]};
    else if (read_sides(name, n))
        *label = (tl_step_label){TL_TIER_NATIVE, false, {n[0], n[1]}, {n[2], n[3]}, n[1] + n[3]};
    else if (take_form(&name, "execute_diffusion_#_#x#", n))
        *label = (tl_step_label){TL_TIER_NATIVE, .generation = {1, 1}, .batch_size = n[0]};
    else
        return false;
    return true;
}

static tl_step_label detailed_sglang(tl_text fields, tl_step_phase mode) {
    int64_t size = field_of(fields, "bs");
    tl_step_label label = {
        TL_TIER_DETAILED,
        true,
        {mode == TL_PHASE_MIXED ? field_of(fields, "c") : size * (mode == TL_PHASE_PREFILL),
         field_of(fields, "c_sq"), field_of(fields, "c_sk"), field_of(fields, "c_sqsq"),
         field_of(fields, "c_sqsk")},
        {mode == TL_PHASE_MIXED ? field_of(fields, "g") : size * (mode == TL_PHASE_DECODE),
         field_of(fields, "g_sq"), field_of(fields, "g_sk"), field_of(fields, "g_sqsq"),
         field_of(fields, "g_sqsk")},
    };
    int64_t tokens = label.context.sq + label.generation.sq;
    if (!tokens)
        tokens = field_of(fields, "toks");
    label.batch_size = tokens ? tokens : size;
    return label;
}

static tl_step_label native_sglang(tl_text rest, tl_step_phase mode) {
    int64_t n[2] = {0};
    tl_step_label label = unreadable;
    if (take_form(&rest, " bs=#]", n) || take_form(&rest, " bs=# toks=#]", n)) {
        bool decodes = mode == TL_PHASE_DECODE;
        int64_t tokens = decodes ? n[0] : n[1];
        label = (tl_step_label){.batch_size = tokens ? tokens : n[0]};
        *(decodes ? &label.generation : &label.context) = (tl_step_side){n[0], tokens};
    }
    label.tier = TL_TIER_NATIVE;
    label.is_mixed = mode == TL_PHASE_MIXED;
    return label;
}

/* Speculative decoding drafts tokens and verifies them, and both only serve to decode. */
static const struct {
    const char *mode;
    tl_step_phase phase;
} sglang_modes[] = {
    {"EXTEND", TL_PHASE_PREFILL}, {"SPLIT_PREFILL", TL_PHASE_PREFILL}, {"MIXED", TL_PHASE_MIXED},
    {"DECODE", TL_PHASE_DECODE},  {"DRAFT*", TL_PHASE_DECODE},         {"*VERIFY", TL_PHASE_DECODE},
};

static bool read_sglang(tl_text name, tl_step_label *label) {
    const char *end = take_text(&name, "step[") ? tl_text_find(name, "]") : NULL;
    if (!end)
        return false;
    tl_text word = tl_text_between(name.data, end);
    tl_text_split(&(tl_text){word.data, word.size}, ' ', &word);
    name = tl_text_after(name, word.size);
    tl_step_phase mode = TL_PHASE_IDLE;
    for (size_t i = 0; i < TL_COUNT_OF(sglang_modes); i++)
        mode = tl_text_matches(word, sglang_modes[i].mode) ? sglang_modes[i].phase : mode;
    if (mode == TL_PHASE_IDLE)
        return false;
    tl_text fields = tl_text_between(name.data, end);
    int64_t squares;
    bool detailed = find_field(fields, "c_sqsq", &squares) ||
                    find_field(fields, "g_sqsq", &squares) || find_field(fields, "sqsq", &squares);
    *label = detailed ? detailed_sglang(fields, mode) : native_sglang(name, mode);
    return true;
}

static bool read_atom(tl_text name, tl_step_label *label) {
    bool prefills = take_text(&name, "prefill[");
    const char *end = prefills || take_text(&name, "decode[") ? tl_text_find_last(name, "]") : NULL;
    if (!end)
        return false;
    tl_text fields = tl_text_between(name.data, end);
    tl_step_side side = {.sq = field_of(fields, "tok"), .sk = field_of(fields, "sk")};
    bool detailed = find_field(fields, "sqsq", &side.sqsq);
    bool has_products = find_field(fields, "sqsk", &side.sqsk);
    *label = unreadable;
    if (find_field(fields, "bs", &side.requests)) {
        *label = (tl_step_label){.has_sums = detailed && has_products, .batch_size = side.sq};
        *(prefills ? &label->context : &label->generation) = side;
    }
    label->tier = detailed ? TL_TIER_DETAILED : TL_TIER_NATIVE;
    return true;
}

static bool read_tensorrt(tl_text name, tl_step_label *label) {
    int64_t n[4] = {0};
    if (!take_form(&name, "[Executor] _forward_step #", &n[0]))
        return false;
    *label = unreadable;
    if (take_form(&name, ": # ctx reqs, ", &n[1])) {
        if (!take_form(&name, "# ctx tokens, ", &n[2]))
            n[2] = 0;
        take_form(&name, "# gen reqs", &n[3]);
        *label = (tl_step_label){
            .context = {n[1], n[2]}, .generation = {n[3], n[3]}, .batch_size = n[2] + n[3]};
    }
    label->tier = TL_TIER_NATIVE;
    label->is_numbered = true;
    label->number = n[0];
    return true;
}

tl_step_label tl_parse_step_label(tl_text name) {
    tl_step_label label;
    return read_execute(name, &label) || read_sglang(name, &label) || read_atom(name, &label) ||
                   read_tensorrt(name, &label)
               ? label
               : unreadable;
}

tl_step_phase tl_phase_of(const tl_step_label *label) {
    if (label->is_mixed)
        return TL_PHASE_MIXED;
    if (label->context.requests)
        return label->generation.requests ? TL_PHASE_MIXED : TL_PHASE_PREFILL;
    return label->generation.requests ? TL_PHASE_DECODE : TL_PHASE_IDLE;
}

const char *tl_phase_name(tl_step_phase phase) {
    static const char *const names[TL_PHASE_COUNT] = {"idle", "prefill_only", "decode_only",
                                                      "prefilldecode"};
    return names[phase];
}

const char *tl_phase_word(tl_step_phase phase) {
    static const char *const words[TL_PHASE_COUNT] = {"other", "prefill", "decode", "mixed"};
    return words[phase];
}

bool tl_parse_capture_label(tl_text name, int64_t *batch_size, tl_text *mode) {
    *mode = name;
    return take_form(mode, "capture_#_", batch_size) && mode->size;
}
