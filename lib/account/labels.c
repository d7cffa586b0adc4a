#include "account/labels.h"

#include "account/collectives.h"
#include "account/layers.h"
#include "tree/lineage.h"
#include "tree/names.h"

struct tl_labeller {
    tl_account *account;
    const tl_trace *trace;
    tl_costs *costs;
    size_t depth;
    tl_collective_finder collectives;
    /* Each label's memory: from what its value depends on, to that value plus one. */
    tl_map known[TL_LABEL_COUNT], stated[TL_LABEL_COUNT], of_string;
    /* Once a label has needed them. */
    uint32_t *modules;                  /* by node */
    uint32_t *categorised_ops, *layers; /* by event */
    tl_id *phases;                      /* by event, each plus one once it is known */
    int trains;                         /* 0 until it is known */
    int is_stated[TL_LABEL_COUNT];      /* likewise */
    tl_buffer text;
    tl_arena arena;
};

/* The value of a label in the labeller's memory, or UNKNOWN. No label has that id. */
#define UNKNOWN (TL_NONE - 1)

static tl_id recall(const tl_map *memory, uint64_t key) {
    return tl_map_get(memory, key) - 1;
}

static tl_id remember(tl_labeller *self, tl_map *memory, uint64_t key, tl_text value) {
    tl_id label = value.size ? tl_intern(&self->account->labels, value) : TL_NONE;
    tl_map_set(memory, key, label + 1);
    return label;
}

/* For strings that never move. */
static tl_id constant(tl_labeller *self, const char *string) {
    tl_id label = recall(&self->of_string, (uintptr_t)string);
    return label != UNKNOWN
               ? label
               : remember(self, &self->of_string, (uintptr_t)string, tl_text_of(string));
}

static tl_id number(tl_labeller *self, int64_t value) {
    tl_map *memory = &self->known[TL_LABEL_STEP];
    tl_id label = value == TL_MISSING ? TL_NONE : recall(memory, (uint64_t)value);
    if (label != UNKNOWN)
        return label;
    self->text.size = 0;
    tl_put_integer(&self->text, value);
    return remember(self, memory, (uint64_t)value, tl_buffer_text(&self->text));
}

static tl_id name_of(tl_labeller *self, uint32_t node) {
    return node == TL_NONE ? TL_NONE : constant(self, tl_node_name(self->trace, node).data);
}

static tl_id class_of(tl_labeller *self, uint32_t event) {
    return constant(self, tl_class_name(self->account->events[event].gpu_class));
}

static tl_id work_of(tl_labeller *self, uint32_t event) {
    return self->account->events[event].work;
}

static tl_id rule_of(tl_labeller *self, uint32_t event) {
    return self->account->events[event].rule;
}

static tl_text category_of_op(tl_costs *costs, uint32_t op) {
    tl_text category = tl_costs_by_name(costs, op)->cost.category;
    return tl_text_is(category, "other") ? TL_ABSENT : category;
}

static bool has_category(const tl_trace *trace, uint32_t node, void *costs) {
    return tl_node_at(trace, node)->kind == TL_KIND_OP && category_of_op(costs, node).size;
}

static tl_id category_of(tl_labeller *self, uint32_t event) {
    if (!self->categorised_ops)
        self->categorised_ops = tl_nearest_to_events(self->trace, has_category, self->costs);
    uint32_t op = self->categorised_ops[event];
    if (op == TL_NONE || self->account->events[event].gpu_class != TL_CLASS_COMPUTE)
        return work_of(self, event);
    uint64_t key = tl_pair(tl_node_at(self->trace, op)->name, tl_node_at(self->trace, op)->tags);
    tl_id label = recall(&self->known[TL_LABEL_CATEGORY], key);
    return label != UNKNOWN ? label
                            : remember(self, &self->known[TL_LABEL_CATEGORY], key,
                                       category_of_op(self->costs, op));
}

static tl_id step_of(tl_labeller *self, uint32_t event) {
    const tl_step *step = tl_event_step(self->account, event);
    return number(self, step ? step->number : self->trace->gpu_steps.items[event]);
}

static tl_host_state launched_in(tl_labeller *self, uint32_t event) {
    tl_host *host = tl_host_of(self->account);
    uint32_t launch = self->account->events[event].launch;
    return launch == TL_NONE ? (tl_host_state){TL_NONE}
                             : tl_host_at(host, tl_launching_thread(host, event),
                                          tl_node_at(self->trace, launch)->start_ns);
}

static const char *marked_phase(tl_labeller *self, uint32_t event) {
    return tl_host_marks_phases(tl_host_of(self->account)) ? launched_in(self, event).phase : NULL;
}

/* The phase that something says an event has; or NULL. */
static const char *evident_phase(tl_labeller *self, uint32_t event) {
    const char *phase = marked_phase(self, event);
    if (tl_is_backward(self->account->host, event) && phase != tl_optimizer)
        return tl_backward;
    bool optimises =
        work_of(self, event) == TL_WORK_OPTIMIZER && !tl_host_marks_optimizer(self->account->host);
    return phase || !optimises ? phase : tl_optimizer;
}

/* An optimiser's kernels alone do not count: they leave forward and backward work alike. */
static bool trains(tl_labeller *self) {
    if (!self->trains && !tl_host_may_train(tl_host_of(self->account)))
        self->trains = -1;
    for (uint32_t event = 0; !self->trains && event < self->trace->gpu.count; event++) {
        self->trains =
            evident_phase(self, event) == tl_backward || marked_phase(self, event) == tl_optimizer;
    }
    self->trains = self->trains ? self->trains : -1;
    return self->trains > 0;
}

/* The phase of what has none of its own. */
static const char *usual_phase(tl_labeller *self, const tl_step *step) {
    if (step && step->host->phase != TL_PHASE_IDLE)
        return tl_phase_word(step->host->phase);
    bool in_training = (step || self->account->step_source == TL_NO_STEPS) && trains(self);
    return in_training ? tl_forward : tl_other_phase;
}

static tl_id phase_of(tl_labeller *self, uint32_t event) {
    self->phases = self->phases ? self->phases : TL_NEW(tl_id, self->trace->gpu.count);
    if (!self->phases[event]) {
        const char *phase = evident_phase(self, event);
        phase = phase ? phase : usual_phase(self, tl_event_step(self->account, event));
        self->phases[event] = constant(self, phase) + 1;
    }
    return self->phases[event] - 1;
}

/* Between two ops of the backward pass, and from its last to the optimiser, no op is open. */
static tl_id idle_phase(tl_labeller *self, const tl_idle_time *idle) {
    const char *next = idle->after == TL_NONE ? NULL : evident_phase(self, idle->after);
    bool after_backward =
        idle->before != TL_NONE && tl_is_backward(self->account->host, idle->before);
    bool in_backward = next == tl_backward || (after_backward && next == tl_optimizer);
    return constant(self, idle->host.phase ? idle->host.phase
                          : in_backward    ? tl_backward
                                           : usual_phase(self, idle->step));
}

static tl_id spell_ranges(tl_labeller *self, uint32_t ranges) {
    tl_map *memory = &self->known[TL_LABEL_RANGE];
    tl_id label = recall(memory, ranges);
    if (label != UNKNOWN)
        return label;
    tl_indices names = {0};
    for (uint32_t rest = ranges; rest != TL_NONE;)
        TL_PUSH(names, tl_take_innermost_range(self->account->host, &rest));
    self->text.size = 0;
    for (size_t level = 0; level < names.count && (!self->depth || level < self->depth); level++) {
        tl_put_string(&self->text, level ? " > " : "");
        tl_put(&self->text, tl_string(&self->trace->strings, names.items[names.count - 1 - level]));
    }
    TL_RELEASE(names);
    return remember(self, memory, ranges, tl_buffer_text(&self->text));
}

static tl_id range_of(tl_labeller *self, uint32_t event) {
    return spell_ranges(self, launched_in(self, event).ranges);
}

static tl_id idle_range(tl_labeller *self, const tl_idle_time *idle) {
    return spell_ranges(self, idle->host.ranges);
}

static tl_id module_of(tl_labeller *self, uint32_t event) {
    if (!self->modules)
        self->modules = tl_owning_modules(self->trace);
    uint32_t frame = self->modules[self->trace->gpu.items[event]];
    if (frame == TL_NONE)
        return TL_NONE;
    tl_id name = tl_node_at(self->trace, frame)->name;
    tl_id label = recall(&self->known[TL_LABEL_MODULE], name);
    return label != UNKNOWN ? label
                            : remember(self, &self->known[TL_LABEL_MODULE], name,
                                       tl_module_instance(tl_node_name(self->trace, frame)));
}

static tl_id layer_of(tl_labeller *self, uint32_t event) {
    if (!self->layers)
        self->layers = tl_layers_of(self->account);
    return self->layers[event] == TL_NONE ? TL_NONE : number(self, self->layers[event]);
}

/* The wait for a step's first layer is not that layer's. */
static tl_id idle_layer(tl_labeller *self, const tl_idle_time *idle) {
    bool is_inside = idle->before != TL_NONE && idle->after != TL_NONE &&
                     tl_label_of(self, TL_LABEL_LAYER, idle->before) != TL_NONE;
    return is_inside ? tl_label_of(self, TL_LABEL_LAYER, idle->after) : TL_NONE;
}

static tl_id op_of(tl_labeller *self, uint32_t event) {
    return name_of(self, self->account->events[event].op);
}

static tl_id kernel_of(tl_labeller *self, uint32_t event) {
    return name_of(self, self->trace->gpu.items[event]);
}

static tl_id text_label(tl_labeller *self, tl_label label, uint32_t key, tl_text value) {
    tl_id known = recall(&self->known[label], key);
    return known != UNKNOWN ? known : remember(self, &self->known[label], key, value);
}

static tl_id stream_of(tl_labeller *self, uint32_t event) {
    uint32_t stream = self->account->events[event].stream;
    return text_label(self, TL_LABEL_STREAM, stream, self->account->streams.items[stream].name);
}

static tl_id gpu_label(tl_labeller *self, uint32_t gpu) {
    return text_label(self, TL_LABEL_GPU, gpu, self->account->gpus.items[gpu].id);
}

static tl_id gpu_of(tl_labeller *self, uint32_t event) {
    return gpu_label(self, tl_event_gpu(self->account, event));
}

static tl_id rank_of(tl_labeller *self, uint32_t event) {
    (void)event;
    return number(self, self->trace->rank);
}

static tl_id collective_of(tl_labeller *self, uint32_t event) {
    if (tl_event_node(self->account, event)->gpu_class != TL_CLASS_COMM)
        return TL_NONE;
    tl_collective_kind kind = tl_collective_of(&self->collectives, event);
    return kind == TL_COLLECTIVE_UNKNOWN ? TL_NONE : constant(self, tl_collective_kind_name(kind));
}

static tl_id group_of(tl_labeller *self, uint32_t event) {
    if (tl_event_node(self->account, event)->gpu_class != TL_CLASS_COMM)
        return TL_NONE;
    tl_text group =
        tl_process_group_name(tl_collective_args(&self->collectives, event), &self->arena);
    return group.size ? tl_intern(&self->account->labels, group) : TL_NONE;
}

static tl_id nothing(tl_labeller *self, uint32_t event) {
    (void)self, (void)event;
    return TL_NONE;
}

static tl_id idle_itself(tl_labeller *self, const tl_idle_time *idle) {
    (void)idle;
    return constant(self, "idle");
}

static tl_id idle_step(tl_labeller *self, const tl_idle_time *idle) {
    return number(self, idle->step ? idle->step->number : TL_MISSING);
}

static tl_id idle_gpu(tl_labeller *self, const tl_idle_time *idle) {
    return gpu_label(self, idle->gpu);
}

static tl_id idle_rank(tl_labeller *self, const tl_idle_time *idle) {
    return rank_of(self, idle->after);
}

static tl_id idle_wait(tl_labeller *self, const tl_idle_time *idle) {
    return constant(self, idle->cause == TL_IDLE_HOST ? "host" : "unexplained");
}

static const struct {
    const char *name;
    tl_id (*of_event)(tl_labeller *self, uint32_t event);
    tl_id (*of_idle)(tl_labeller *self,
                     const tl_idle_time *idle); /* NULL if it has none of its own */
    bool queued_takes_event; /* time in a queue has the label of the event that waits */
    bool is_tag;
    bool reads_tag; /* the account has read the others already */
} labels[TL_LABEL_COUNT] = {
    [TL_LABEL_CLASS] = {"class", class_of, idle_itself, .is_tag = true},
    [TL_LABEL_WORK] = {"work", work_of, idle_itself, .is_tag = true},
    [TL_LABEL_CATEGORY] = {"category", category_of, idle_itself, false, true, true},
    [TL_LABEL_STEP] = {"step", step_of, idle_step, .is_tag = true},
    [TL_LABEL_PHASE] = {"phase", phase_of, idle_phase, true, true, true},
    [TL_LABEL_RANGE] = {"range", range_of, idle_range, true, true, true},
    [TL_LABEL_MODULE] = {"module", module_of, NULL, true, true, true},
    [TL_LABEL_LAYER] = {"layer", layer_of, idle_layer, false, true, true},
    [TL_LABEL_OP] = {"op", op_of, idle_itself},
    [TL_LABEL_KERNEL] = {"kernel", kernel_of, idle_itself},
    [TL_LABEL_STREAM] = {"stream", stream_of, NULL, true},
    [TL_LABEL_GPU] = {"gpu", gpu_of, idle_gpu},
    [TL_LABEL_RANK] = {"rank", rank_of, idle_rank},
    [TL_LABEL_COLLECTIVE] = {"collective", collective_of, NULL, true, true, true},
    [TL_LABEL_GROUP] = {"group", group_of, NULL, true, true, true},
    [TL_LABEL_RULE] = {"rule", rule_of},
    [TL_LABEL_WAIT] = {"wait", nothing, idle_wait},
};

const char *tl_label_name(tl_label label) {
    return labels[label].name;
}

tl_label tl_label_named(tl_text name) {
    tl_label label = 0;
    while (label < TL_LABEL_COUNT && !tl_text_is(name, labels[label].name))
        label++;
    return label;
}

bool tl_label_is_tag(tl_label label) {
    return labels[label].is_tag;
}

bool tl_label_divides_idle(tl_label label) {
    tl_id (*of_idle)(tl_labeller *, const tl_idle_time *) = labels[label].of_idle;
    return labels[label].queued_takes_event ||
           (of_idle && of_idle != idle_itself && of_idle != idle_gpu && of_idle != idle_rank);
}

/* --depth cuts a stated path of ranges too. */
static tl_text outermost(tl_text ranges, size_t depth) {
    tl_text rest = ranges;
    for (const char *joint; depth && (joint = tl_text_find(rest, " > ")); depth--) {
        if (depth == 1)
            return tl_text_between(ranges.data, joint);
        rest = tl_text_between(joint + strlen(" > "), tl_text_end(ranges));
    }
    return ranges;
}

static tl_id stated_label(tl_labeller *self, tl_label label, tl_id tags) {
    tl_id known = recall(&self->stated[label], tags);
    if (known != UNKNOWN)
        return known;
    tl_text value =
        tl_tag_text(tl_string(&self->trace->strings, tags), labels[label].name, &self->arena);
    return remember(self, &self->stated[label], tags,
                    label == TL_LABEL_RANGE ? outermost(value, self->depth) : value);
}

/* Most traces have no such tag, which their distinct tags show faster than their events. */
static bool may_be_stated(tl_labeller *self, tl_label label) {
    if (!self->is_stated[label]) {
        self->text.size = 0;
        tl_put_format(&self->text, "%s=", labels[label].name);
        self->is_stated[label] = -1;
        TL_EACH(tags, self->trace->strings.texts)
            if (tl_text_has(*tags, tl_buffer_string(&self->text)))
                self->is_stated[label] = 1;
    }
    return self->is_stated[label] > 0;
}

tl_id tl_label_of(tl_labeller *labeller, tl_label label, uint32_t event) {
    tl_id stated =
        labels[label].reads_tag && may_be_stated(labeller, label)
            ? stated_label(labeller, label, tl_event_node(labeller->account, event)->tags)
            : TL_NONE;
    return stated != TL_NONE ? stated : labels[label].of_event(labeller, event);
}

tl_id tl_idle_label_of(tl_labeller *labeller, tl_label label, const tl_idle_time *idle) {
    if (idle->cause == TL_IDLE_QUEUED && labels[label].queued_takes_event)
        return idle->after == TL_NONE ? TL_NONE : tl_label_of(labeller, label, idle->after);
    return labels[label].of_idle ? labels[label].of_idle(labeller, idle) : TL_NONE;
}

tl_labeller *tl_labeller_open(tl_account *account, tl_costs *costs, size_t depth) {
    tl_labeller *labeller = TL_NEW(tl_labeller, 1);
    *labeller = (tl_labeller){account, account->trace, costs, depth, {account}};
    return labeller;
}

void tl_labeller_close(tl_labeller *labeller) {
    for (tl_label label = 0; label < TL_LABEL_COUNT; label++) {
        tl_map_free(&labeller->known[label]);
        tl_map_free(&labeller->stated[label]);
    }
    tl_map_free(&labeller->of_string);
    tl_free(labeller->categorised_ops);
    tl_collective_finder_free(&labeller->collectives);
    tl_free(labeller->modules);
    tl_free(labeller->layers);
    tl_free(labeller->phases);
    tl_buffer_free(&labeller->text);
    tl_arena_free(&labeller->arena);
    tl_free(labeller);
}
