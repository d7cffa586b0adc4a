#include "whatif/whatif.h"

#include "base/duration.h"
#include "base/task.h"
#include "causes/predict.h"
#include "causes/scale.h"
#include "comm/load.h"
#include "stream/save.h"
#include "tree/step_choice.h"
#include "whatif/ranks.h"

/* Unexplained time is large from this part of the window on. A gain is none below the other. */
enum { LARGE_PART = 20, LEAST_GAIN_PERCENT = 1 };

static const tl_warning_type fits_nothing = {
    "fits-nothing", "a change fits nothing", NULL,
    "tl-sum --by KIND lists the values of a label, and tl-select --fields name those of host"};
static const tl_warning_type unexplained = {
    "unexplained", "GPU events start later than any cause explains, and keep that delay", "event",
    "record the whole job with its sync events; until then the gain may be too low"};
static const tl_warning_type inferred = {
    "inferred-waits", "waits between streams are inferred, so the prediction is too", "wait",
    TL_RECORD_WAITS};
static const tl_warning_type selected = {
    "selection", "this is a selection, so the time of what was left out counts as the host's", NULL,
    "give tl-whatif the whole trace, and select from its output"};

typedef struct {
    tl_scale scale;
    size_t fit_count;
} given_scale;

typedef struct {
    const tl_whatif_settings *settings;
    TL_VECTOR(given_scale) scales;
    tl_step_choice ranks;
    tl_kernel_rules rules;
    bool writes_events, needs_job;
    tl_transcript transcript;
    tl_cause_graph graph;
    tl_doubles factors;
    tl_job job;
    TL_VECTOR(tl_paced_source) sources;
    tl_warning most_unexplained;
    bool has_selection;
    tl_buffer warnings;
    tl_arena arena;
    /* Of the source in hand. Its causes are found while its lines go to the transcript. */
    tl_trace trace;
    tl_account account;
    tl_causes *causes;
    tl_task search;
} simulation;

static bool parse_ranks(simulation *self, tl_error *error) {
    tl_error ignored = {0};
    return tl_parse_step_choice(self->settings->ranks, &self->ranks, &ignored) ||
           tl_fail_usage(error, "--rank takes numbers such as 2, 0-3 or 0,4");
}

static bool parse_scales(simulation *self, tl_error *error) {
    TL_EACH(word, self->settings->scales) {
        given_scale given = {0};
        if (!tl_scale_parse(*word, &given.scale, &self->arena, error))
            return false;
        TL_PUSH(self->scales, given);
    }
    return true;
}

/* Frames are many, so they are read only if a change could name one. */
static bool needs_frames(const tl_scale *scale) {
    return scale->label == TL_LABEL_MODULE ||
           ((scale->label == TL_LABEL_COUNT || scale->label == TL_LABEL_WAIT) &&
            strcmp(scale->glob, "*") != 0);
}

static void add_factors(simulation *self, tl_causes *causes) {
    const tl_trace *trace = causes->account->trace;
    tl_scaling change = tl_scaling_open(causes);
    if (!self->ranks.count || tl_step_is_chosen(&self->ranks, trace->rank)) {
        tl_costs costs = {trace, TL_OPS_ALL};
        tl_labeller *labeller = tl_labeller_open(causes->account, &costs, 0);
        TL_EACH(given, self->scales)
            given->fit_count += tl_scale_apply(&change, &given->scale, labeller);
        tl_labeller_close(labeller);
        tl_costs_free(&costs);
    }
    if (self->factors.count) {
        for (const double *factor = change.factors;
             self->factors.count < self->graph.times_ns.count;)
            TL_PUSH(self->factors, *factor++);
    } else {
        size_t count = self->graph.times_ns.count;
        TL_RELEASE(self->factors);
        self->factors = (tl_doubles){change.factors, count, count};
        change.factors = NULL;
    }
    tl_scaling_free(&change);
}

static void note_warnings(simulation *self, const tl_causes *causes) {
    const tl_account *account = causes->account;
    self->has_selection |= !account->has_idle;
    if (causes->unexplained_ns > (account->window.end_ns - account->window.start_ns) / LARGE_PART &&
        causes->unexplained_ns > self->most_unexplained.time_ns)
        self->most_unexplained =
            (tl_warning){&unexplained, (int64_t)causes->late_count, causes->unexplained_ns,
                         tl_arena_format(&self->arena, "rank %u", account->trace->rank)};
}

static bool can_be_changed(const simulation *self, const tl_account *account, tl_error *error) {
    const tl_trace *trace = account->trace;
    TL_EACH(given, self->scales) {
        if (account->is_capture)
            return tl_fail(error,
                           "%s: this is a graph capture, not a run; give the trace of the replays",
                           trace->input);
        if (given->scale.label == TL_LABEL_MODULE && tl_facts_left_out(&trace->facts, "frames"))
            return tl_fail(error,
                           "%s: modules need Python frames, which this stream lacks; add --frames "
                           "to tl-parse",
                           trace->input);
    }
    return true;
}

static void find_causes(void *context, tl_error *error) {
    simulation *self = context;
    tl_account_open(&self->account, &self->trace, &self->rules, tl_may_use_threads(0));
    if (can_be_changed(self, &self->account, error) &&
        tl_job_add(&self->job, &self->account, error) &&
        (self->job.kernels.count || !self->needs_job || tl_fail(error, "this is no job")))
        self->causes = tl_causes_add(&self->graph, &self->account);
}

static void free_source(simulation *self) {
    if (self->causes)
        tl_causes_close(self->causes);
    self->causes = NULL;
    tl_account_close(&self->account);
    tl_trace_free(&self->trace);
}

static bool end_source(simulation *self, tl_error *error) {
    if (tl_task_finish(&self->search, error)) {
        tl_causes *causes = self->causes;
        if (self->writes_events)
            tl_transcript_place(&self->transcript, causes, error);
        add_factors(self, causes);
        note_warnings(self, causes);
        TL_PUSH(self->sources, (tl_paced_source){self->trace.rank, causes->pace});
        causes->pace = (tl_pace){0};
    }
    free_source(self);
    return !error->failed;
}

static bool take_trace(void *context, tl_trace *trace, tl_error *error) {
    simulation *self = context;
    tl_trace_move(&self->trace, trace);
    self->search = (tl_task){find_causes, self};
    if (!self->writes_events)
        return end_source(self, error);
    if (self->trace.nodes.count >= TL_WORTH_A_THREAD && tl_may_use_threads(0))
        tl_task_start(&self->search);
    return true;
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    simulation *self = context;
    return tl_transcript_add(&self->transcript, line, error) &&
           (line->kind != TL_LINE_END || end_source(self, error));
}

static bool read_sources(simulation *self, tl_words files, tl_error *error) {
    const tl_whatif_settings *settings = self->settings;
    tl_load_settings load =
        tl_load_for_account(tl_load_defaults(settings->filter.partial), &settings->account);
    TL_EACH(given, self->scales)
        load.parse.frames |= needs_frames(&given->scale);
    tl_trace_content content = TL_CAUSES_CONTENT;
    content.memory = true;
    if (self->writes_events) {
        tl_transcript_open(&self->transcript, load.tree.memory_limit);
        load.tree.copy = (tl_sink){take_line, self};
    }
    tl_load_traces(files, &load, content, take_trace, self, error);
    tl_task_abandon(&self->search);
    free_source(self);
    return !error->failed;
}

static bool has_chosen_ranks(const simulation *self, tl_error *error) {
    TL_EACH(run, self->ranks) {
        bool is_there = false;
        TL_EACH(source, self->sources)
            is_there |= tl_step_run_holds(*run, source->rank);
        if (!is_there)
            return tl_fail(error, "there is no trace of rank %lld; give the folder of all ranks",
                           (long long)run->first);
    }
    return true;
}

static void warn(simulation *self, const int64_t *times_ns) {
    uint32_t rank = self->sources.items[0].rank;
    for (size_t i = 0; i < self->scales.count; i++)
        if (!self->scales.items[i].fit_count)
            tl_warn(&self->warnings, rank, TL_ABSENT,
                    &(tl_warning){&fits_nothing,
                                  .detail = tl_text_of(self->settings->scales.items[i])});
    if (self->has_selection)
        tl_warn(&self->warnings, rank, TL_ABSENT, &(tl_warning){&selected});
    if (self->most_unexplained.type)
        tl_warn(&self->warnings, rank, TL_ABSENT, &self->most_unexplained);
    tl_warning guesses = {&inferred,
                          tl_count_binding(&self->graph, TL_CAUSE_INFERRED_WAIT, times_ns)};
    if (guesses.count)
        tl_warn(&self->warnings, rank, TL_ABSENT, &guesses);
}

static tl_prediction slowest_of(const simulation *self, const int64_t *times_ns) {
    tl_prediction job = {0};
    TL_EACH(source, self->sources)
        job.has_steps |= source->pace.gpu_ends.count > 0;
    TL_EACH(source, self->sources) {
        tl_prediction its = tl_read_prediction(&self->graph, &source->pace, times_ns);
        if (its.has_steps == job.has_steps)
            job = (tl_prediction){TL_MAX(job.before_ns, its.before_ns),
                                  TL_MAX(job.after_ns, its.after_ns), job.has_steps};
    }
    return job;
}

static void put_prediction(const simulation *self, const int64_t *times_ns, tl_buffer *out) {
    tl_prediction job = slowest_of(self, times_ns);
    tl_put_string(out, job.has_steps ? "Step time" : "Window (the trace has no steps)");
    if (self->sources.count > 1)
        tl_put_format(out, " of the slowest of %zu traces", self->sources.count);
    tl_put_string(out, "\n  before  ");
    tl_put_duration_ns(out, (double)job.before_ns, TL_TWO_DECIMALS);
    tl_put_string(out, "\n  after   ");
    tl_put_duration_ns(out, (double)job.after_ns, TL_TWO_DECIMALS);
    double gain = tl_gain_percent(job);
    if (gain >= LEAST_GAIN_PERCENT)
        tl_put_format(out, "  (%.1f%% less, at best)\n", gain);
    else if (gain <= -LEAST_GAIN_PERCENT)
        tl_put_format(out, "  (%.1f%% more)\n", -gain);
    else
        tl_put_string(out, "  (no gain)\n");
}

/* The stream says that it is a prediction, and of what. */
static tl_text describe_change(simulation *self) {
    tl_buffer command = {0};
    tl_buffer tags = {0};
    TL_EACH(word, self->settings->ranks)
        tl_put_format(&command, " --rank %s", *word);
    TL_EACH(word, self->settings->scales)
        tl_put_format(&command, " --scale %s", *word);
    if (self->scales.count)
        tl_put_tag_text(&tags, "whatif", tl_text_after(tl_buffer_text(&command), 1));
    tl_text text = tl_arena_copy(&self->arena, tl_buffer_text(&tags));
    tl_buffer_free(&command);
    tl_buffer_free(&tags);
    return text;
}

/* The new times, which take the place of the factors; or NULL. `warnings` may be NULL. */
static int64_t *retime_job(simulation *self, tl_buffer *warnings, tl_error *error) {
    if (!tl_link_ranks(&self->graph, &self->job, self->sources.items, warnings, error))
        return NULL;
    TL_RESERVE(self->factors, TL_MAX(self->graph.times_ns.count, 1));
    while (self->factors.count < self->graph.times_ns.count)
        TL_PUSH(self->factors, 1);
    tl_cause_graph_settle(&self->graph);
    return tl_retime_in_place(&self->graph, self->factors.items,
                              self->writes_events ? TL_FOR_EVENTS : TL_FOR_PREDICTION);
}

static void simulate(simulation *self, tl_output *output, tl_error *error) {
    int64_t *times_ns = retime_job(self, self->scales.count ? &self->warnings : NULL, error);
    if (!times_ns)
        return;
    for (uint32_t point = 0; point < self->graph.times_ns.count; point++)
        if (times_ns[point] >= TL_TIME_LIMIT_NS &&
            times_ns[point] > tl_point_ns(&self->graph, point))
            tl_fail(error, "the new times are too large to be held; use smaller factors");
    if (self->scales.count && !error->failed)
        warn(self, times_ns);
    if (!self->writes_events)
        put_prediction(self, times_ns, &output->buffer);
    else
        tl_transcript_write(&self->transcript,
                            &(tl_retiming){self->sources.items, times_ns, describe_change(self),
                                           tl_buffer_text(&self->warnings)},
                            output, error);
}

static void free_simulation(simulation *self) {
    TL_EACH(source, self->sources)
        tl_pace_free(&source->pace);
    TL_RELEASE(self->sources);
    TL_RELEASE(self->scales);
    TL_RELEASE(self->ranks);
    TL_RELEASE(self->factors);
    tl_kernel_rules_free(&self->rules);
    tl_transcript_free(&self->transcript);
    tl_cause_graph_free(&self->graph);
    tl_job_free(&self->job);
    tl_buffer_free(&self->warnings);
    tl_arena_free(&self->arena);
}

static bool read_settings(simulation *self, tl_error *error) {
    const char *rules = self->settings->account.kernel_rules;
    return parse_scales(self, error) && parse_ranks(self, error) &&
           (!rules || tl_kernel_rules_read(&self->rules, rules, error));
}

size_t tl_predict_job(tl_words files, const tl_whatif_settings *settings, tl_prediction *step) {
    simulation self = {settings, .job.only_matches = true, .needs_job = true};
    tl_error error = {0};
    tl_print_warnings(false);
    int64_t *times_ns =
        read_settings(&self, &error) && read_sources(&self, files, &error) && self.sources.count
            ? retime_job(&self, NULL, &error)
            : NULL;
    tl_print_warnings(true);
    size_t count = times_ns ? self.sources.count : 0;
    if (times_ns)
        *step = slowest_of(&self, times_ns);
    free_simulation(&self);
    return count;
}

bool tl_whatif(tl_words files, const tl_whatif_settings *settings, tl_error *error) {
    const char *path = settings->filter.output;
    simulation self = {settings, .job.only_matches = true,
                       .writes_events = !settings->text && !tl_output_is_terminal(path)};
    tl_output output = {0};
    if (read_settings(&self, error) &&
        (self.writes_events ? tl_output_open_events(&output, path, error)
                            : tl_output_open_as(&output, path, TL_FILE_TEXT, error)) &&
        read_sources(&self, files, error) && has_chosen_ranks(&self, error) && self.sources.count)
        simulate(&self, &output, error);
    free_simulation(&self);
    return tl_output_close(&output, error);
}
