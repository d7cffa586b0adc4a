#include "select/select.h"

#include "base/map.h"
#include "select/columns.h"
#include "select/modules.h"
#include "select/when.h"
#include "stream/save.h"
#include "tree/load.h"
#include "tree/names.h"
#include "tree/tags.h"

/* What a line inherits from those above it. */
typedef struct {
    int64_t last;           /* the place of its last descendant */
    size_t held_end;        /* of its line in `held` */
    bool in_module, in_op;  /* at or below one of the chosen name */
    bool in_backward;       /* at or below an autograd wrapper */
    bool of_chosen_forward; /* that wrapper's forward op is in a chosen module or op */
    bool taken, has_parent;
} level;

typedef struct {
    const tl_select_settings *settings;
    tl_when when;
    unsigned kinds; /* to write, as bits */
    tl_plain_columns plain;
    tl_output output;
    uint64_t written;
    tl_error *error;
    /* Of the current source. */
    uint32_t rank;
    bool in_trees, has_hosts, has_modules;
    int64_t place;
    TL_VECTOR(level) open;
    tl_buffer held; /* the marks; later, the lines of `open` */
    size_t held_written;
    tl_map chosen_forward; /* by uid */
    tl_facts facts;
    tl_buffer tags;
    tl_buffer spelled; /* the line of an event that came without one */
    tl_event_scratch scratch;
} selector;

static bool selects_names(const tl_select_settings *settings) {
    return settings->modules.count || settings->ops.count;
}

static bool selects_work(const tl_select_settings *settings) {
    return selects_names(settings) || settings->forward || settings->backward;
}

static void write_event(selector *state, tl_text line, const tl_event *event) {
    if (!(state->kinds & 1U << event->kind))
        return;
    state->written++;
    if (state->settings->fields) {
        tl_put_plain_row(&state->output.buffer, &state->plain, line, event);
    } else {
        tl_put(&state->output.buffer, line);
        tl_put_char(&state->output.buffer, '\n');
    }
    tl_output_drain(&state->output, state->error);
}

static void judge_mark(selector *state, tl_text line, const tl_event *event) {
    const tl_select_settings *settings = state->settings;
    if ((!selects_work(settings) || settings->ancestors) && tl_when_holds(&state->when, event))
        write_event(state, line, event);
}

/* Hands on the held lines that have not been yet. */
static void release_held(selector *state, void (*take)(selector *, tl_text, const tl_event *)) {
    tl_text rest = tl_text_after(tl_buffer_text(&state->held), state->held_written);
    tl_event event;
    for (tl_text line; tl_text_split(&rest, '\n', &line) && line.size;)
        if (!tl_event_parse(line, &event, &state->scratch))
            take(state, line, &event);
    state->held_written = state->held.size;
}

static void hold(selector *state, tl_text line) {
    tl_put(&state->held, line);
    tl_put_char(&state->held, '\n');
}

/* Only one stretch of time leaves gaps that are the GPU's own. */
static void put_outline(selector *state) {
    const tl_select_settings *settings = state->settings;
    tl_buffer *buffer = &state->output.buffer;
    if (selects_work(settings) || settings->ranges.count || state->kinds != ~0U ||
        state->when.skips_steps) {
        tl_put_fact(buffer, TL_FACT_META, state->rank);
        tl_put_string(buffer, "\tselection=true\n");
    }
    if (tl_selects_time(settings) && tl_step_source_of(&state->facts) != TL_NO_STEPS)
        tl_put_held_steps(buffer, &state->when, state->rank);
}

static void end_marks(selector *state) {
    tl_when_settle(&state->when, &state->facts);
    if (!state->settings->fields)
        put_outline(state);
    release_held(state, judge_mark);
    state->held.size = state->held_written = 0;
    state->in_trees = true;
}

/* Closes the nodes that end before this line, and returns what it inherits. */
static level inherit(selector *state, int64_t place) {
    while (state->open.count && TL_LAST(state->open).last < place)
        state->open.count--;
    level above = state->open.count ? TL_LAST(state->open) : (level){0};
    above.has_parent = state->open.count > 0;
    state->held.size = above.held_end;
    state->held_written = TL_MIN(state->held_written, above.held_end);
    return above;
}

static void classify(selector *state, level *own, const tl_event *event, const tl_text *tags) {
    const tl_select_settings *settings = state->settings;
    if (event->kind == TL_KIND_FRAME && tl_is_module_frame(event->name)) {
        state->has_modules = true;
        own->in_module |= tl_name_fits_any(event->name, settings->modules);
    }
    if (event->kind != TL_KIND_OP && event->kind != TL_KIND_API)
        return;
    own->in_op |= tl_name_fits_any(event->name, settings->ops);
    if (tags[TL_TAG_FORWARD].data || tl_is_autograd_wrapper(event->name)) {
        int64_t forward = tl_value_integer(tags[TL_TAG_FORWARD], -1);
        own->in_backward = true;
        own->of_chosen_forward |= tl_map_get(&state->chosen_forward, (uint64_t)forward) != TL_NONE;
    }
}

static bool is_named(const tl_select_settings *settings, const level *own) {
    return (own->in_module || !settings->modules.count) && (own->in_op || !settings->ops.count);
}

static bool is_chosen(const selector *state, const level *own, const tl_event *event) {
    const tl_select_settings *settings = state->settings;
    if (own->in_backward && settings->forward && !settings->backward)
        return false;
    if (own->taken)
        return true;
    /* A GPU event goes with its call. One without a call has only a time to go by. */
    if (tl_kind_is_gpu(event->kind) &&
        (own->has_parent || selects_work(settings) || (state->has_hosts && settings->ranges.count)))
        return false;
    if (!own->in_backward && settings->backward && !settings->forward)
        return false;
    return (is_named(settings, own) || (settings->backward && own->of_chosen_forward)) &&
           tl_when_holds(&state->when, event);
}

/* Returns NULL, or what is wrong with the line's place. */
static const char *read_tree_line(selector *state, const tl_line *line) {
    const tl_select_settings *settings = state->settings;
    const tl_event *event = &line->event;
    tl_tree_tags tags;
    tl_tree_tags_scan(event->tags, TL_TAG_COUNT, &tags, &state->tags);
    int64_t place = tl_value_integer(tags.values[TL_TAG_PLACE], -1);
    if (place <= state->place)
        return "this line is out of tree order; pass the stream through tl-tree again";
    state->place = place;
    state->has_hosts |= tl_kind_is_host(event->kind);
    if (tl_kind_is_gpu(event->kind))
        tl_when_follow_gpu(&state->when, event);
    level own = inherit(state, place);
    classify(state, &own, event, tags.values);
    if (settings->backward && tags.values[TL_TAG_SEQUENCE].data && selects_names(settings) &&
        is_named(settings, &own))
        tl_map_set(&state->chosen_forward, event->uid, 0);
    bool chosen = is_chosen(state, &own, event);
    if (chosen) {
        release_held(state, write_event);
        write_event(state, line->text, event);
    } else if (settings->ancestors) {
        hold(state, line->text);
    }
    /* A frame may outlast many steps, so what lies below it is judged by itself. */
    own.taken = chosen && (own.taken || event->kind != TL_KIND_FRAME);
    own.last = tl_value_integer(tags.values[TL_TAG_LAST], place);
    own.held_end = state->held.size;
    TL_PUSH(state->open, own);
    return NULL;
}

static const char *read_event(selector *state, const tl_line *line) {
    const tl_event *event = &line->event;
    bool is_mark = !tl_kind_is_host(event->kind) && !tl_kind_is_gpu(event->kind);
    if (!state->in_trees) {
        tl_when_note(&state->when, event);
        if (!is_mark)
            end_marks(state);
    }
    if (!is_mark)
        return read_tree_line(state, line);
    if (!state->in_trees && tl_selects_time(state->settings))
        hold(state, line->text);
    else
        judge_mark(state, line->text, event);
    return NULL;
}

static void begin_source(selector *state, uint32_t rank) {
    tl_when_reset(&state->when);
    tl_map_free(&state->chosen_forward);
    tl_facts_free(&state->facts);
    state->rank = rank;
    state->in_trees = state->has_hosts = state->has_modules = false;
    state->place = -1;
    state->open.count = state->held.size = state->held_written = 0;
}

static void end_source(selector *state) {
    const tl_select_settings *settings = state->settings;
    if (!state->in_trees)
        end_marks(state);
    if (settings->modules.count && !state->has_modules)
        tl_fail_without_modules(&state->facts, state->error);
    else if (settings->steps.count && tl_step_source_of(&state->facts) == TL_NO_STEPS)
        tl_message("warning: the trace has no steps; name their range with --step-marker");
}

static bool take_line(void *context, const tl_line *given, tl_error *error) {
    selector *state = context;
    tl_line line = *given;
    if (!line.text.data && line.kind == TL_LINE_EVENT) {
        state->spelled.size = 0;
        tl_put_event(&state->spelled, &line.event);
        line.text = tl_buffer_text(&state->spelled);
    }
    const char *problem = line.kind == TL_LINE_EVENT ? read_event(state, &line) : NULL;
    if (problem)
        tl_line_fail(&line, problem, error);
    else if (line.kind == TL_LINE_BEGIN)
        begin_source(state, line.rank);
    else if (line.kind == TL_LINE_FACT)
        tl_facts_add(&state->facts, line.text);
    else if (line.kind == TL_LINE_END)
        end_source(state);
    bool is_step = line.kind == TL_LINE_FACT && TL_LAST(state->facts).kind == TL_FACT_STEP;
    if (line.kind != TL_LINE_EVENT && !state->settings->fields && !error->failed &&
        !(is_step && tl_selects_time(state->settings)))
        tl_put_line(&state->output.buffer, &line);
    return !error->failed;
}

static void read_sources(selector *state, tl_words files) {
    const tl_select_settings *settings = state->settings;
    tl_load_settings load = tl_load_defaults(settings->filter.partial);
    load.tree.step_marker = settings->step_marker;
    load.parse.frames =
        settings->frames || settings->modules.count || state->kinds == 1U << TL_KIND_FRAME;
    load.parse.memory = settings->memory || state->kinds == 1U << TL_KIND_MEMORY;
    tl_load_tree(files, &load, (tl_sink){take_line, state}, state->error);
}

bool tl_select(tl_words files, const tl_select_settings *settings, tl_error *error) {
    selector state = {settings, .kinds = settings->kinds.count ? 0 : ~0U, .error = error};
    if (settings->header && !settings->fields)
        return tl_fail_usage(error, "--header names the columns of --fields; give that too");
    if (tl_when_open(&state.when, settings, error) &&
        tl_choose_kinds(settings->kinds, &state.kinds, error) &&
        tl_plain_columns_parse(&state.plain, settings->fields, error) &&
        (settings->fields
             ? tl_output_open_as(&state.output, settings->filter.output, TL_FILE_TSV, error)
             : tl_output_open_events(&state.output, settings->filter.output, error))) {
        if (settings->header)
            tl_put_plain_header(&state.output.buffer, &state.plain);
        read_sources(&state, files);
    }
    if (!error->failed && !state.written)
        tl_message("warning: no event meets the selection");
    tl_when_free(&state.when);
    tl_plain_columns_free(&state.plain);
    TL_RELEASE(state.open);
    tl_buffer_free(&state.held);
    tl_buffer_free(&state.tags);
    tl_buffer_free(&state.spelled);
    tl_map_free(&state.chosen_forward);
    tl_facts_free(&state.facts);
    tl_event_scratch_free(&state.scratch);
    return tl_output_close(&state.output, error);
}
