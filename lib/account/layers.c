#include "account/layers.h"

#include "account/host.h"
#include "base/map.h"
#include "base/period.h"
#include "tree/lineage.h"
#include "tree/names.h"

enum { FEWEST_LAYERS = 3, PROBES = 7, LEAST_MODULE_SHARE = 4, LEAST_HEAD_SHARE = 4 };

/* The frames of one class of module. */
typedef struct {
    size_t events, instances;
    uint32_t covered; /* the end of its last frame, so that nested ones count once */
} module_class;

/* Of the classes with several instances, the one that launches most events; absent if that is only
 * a small part of those in modules. */
static tl_text layer_class(const tl_trace *trace) {
    tl_strings names = {0};
    tl_map class_of_name = {0};
    TL_VECTOR(module_class) classes = {0};
    size_t most_events = 0;
    module_class best = {0};
    tl_text best_name = TL_ABSENT;
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *frame = tl_node_at(trace, node);
        if (frame->kind != TL_KIND_FRAME || !tl_is_module_frame(tl_node_name(trace, node)))
            continue;
        tl_text name = tl_module_class(tl_node_name(trace, node));
        tl_id id = tl_intern(&names, name);
        if (id == classes.count)
            TL_PUSH(classes, (module_class){0});
        module_class *its = &classes.items[id];
        its->instances += tl_map_get(&class_of_name, frame->name) == TL_NONE;
        tl_map_set(&class_of_name, frame->name, id);
        its->events += node >= its->covered ? tl_node_gpu(trace, node).count : 0;
        its->covered = TL_MAX(its->covered, frame->end);
        most_events = TL_MAX(most_events, its->events);
        if (its->instances > 1 &&
            (its->events > best.events ||
             (its->events == best.events && its->instances > best.instances))) {
            best = *its;
            best_name = name;
        }
    }
    tl_strings_free(&names);
    tl_map_free(&class_of_name);
    TL_RELEASE(classes);
    return best.events && LEAST_MODULE_SHARE * best.events >= most_events ? best_name : TL_ABSENT;
}

static bool is_of_class(const tl_trace *trace, uint32_t node, void *class) {
    tl_text name = tl_node_name(trace, node);
    return tl_node_at(trace, node)->kind == TL_KIND_FRAME && tl_is_module_frame(name) &&
           tl_text_equal(tl_module_class(name), *(const tl_text *)class);
}

/* PyTorch numbers the instances of a class in the order of their first calls. */
static void number_by_modules(const tl_trace *trace, tl_text class, uint32_t *layers) {
    uint32_t *owners = tl_owning_modules(trace);
    uint32_t *above = tl_nearest(trace, is_of_class, &class);
    for (size_t event = 0; event < trace->gpu.count; event++) {
        uint32_t frame = owners[trace->gpu.items[event]];
        if (frame != TL_NONE && !is_of_class(trace, frame, &class))
            frame = above[frame];
        tl_text name = frame == TL_NONE ? TL_ABSENT : tl_node_name(trace, frame);
        size_t stem = name.size ? tl_without_index(name).size : 0;
        int64_t index;
        if (stem < name.size && tl_parse_integer(tl_text_after(name, stem + 1), &index) &&
            index < TL_NONE)
            layers[event] = (uint32_t)index;
    }
    tl_free(owners);
    tl_free(above);
}

/* The compute kernels of one direction of a step, in the order in which they ran. */
typedef struct {
    const tl_account *account;
    tl_indices events, names;
    bool attends;
} sequence;

/* What every layer has: attention, in a model that has any. This tells layers from the loops over
 * experts or parameters. */
static bool defines_layer(const sequence *kernels, size_t place) {
    tl_work work = tl_event_node(kernels->account, kernels->events.items[place])->work;
    return kernels->attends ? work == TL_WORK_ATTENTION : tl_is_matrix_work(work);
}

static bool may_be_layers(const sequence *kernels, tl_repetition run) {
    for (size_t i = 0; i < run.period && run.period > 1; i++)
        if (defines_layer(kernels, run.start + i))
            return true;
    return false;
}

static tl_repetition longest_in(const sequence *kernels, size_t start, size_t count) {
    tl_repetition best = {0};
    for (size_t probe = 1; probe <= PROBES && count; probe++) {
        size_t place = probe * count / (PROBES + 1);
        if (start + place >= best.start && start + place < best.end)
            continue;
        tl_repetition run =
            tl_longest_repetition(kernels->names.items + start, count, place, FEWEST_LAYERS);
        run = (tl_repetition){start + run.start, start + run.end, run.period};
        if (run.end - run.start > best.end - best.start && may_be_layers(kernels, run))
            best = run;
    }
    return best;
}

/* A unit that is itself mostly a repetition is a whole pass, such as a micro-batch. */
static tl_repetition find_layers(const sequence *kernels) {
    for (tl_repetition run = longest_in(kernels, 0, kernels->names.count);;) {
        tl_repetition inner = longest_in(kernels, run.start, run.period);
        if (2 * (inner.end - inner.start) <= run.period)
            return run;
        run = inner;
    }
}

/* Where each layer begins. Layers are counted by the rarest of the unit's defining kernels, so that
 * those which differ from the unit, as a dense layer does from one with experts, count too. */
static tl_indices find_starts(const sequence *kernels, tl_repetition run) {
    const uint32_t *names = kernels->names.items;
    tl_map counts = {0};
    TL_EACH(name, kernels->names)
        tl_map_set(&counts, *name, tl_map_get(&counts, *name) + 1);
    size_t anchor = TL_NONE;
    for (size_t i = run.start; i < run.start + run.period; i++)
        if (defines_layer(kernels, i) &&
            (anchor == TL_NONE ||
             tl_map_get(&counts, names[i]) < tl_map_get(&counts, names[anchor])))
            anchor = i;
    tl_map_free(&counts);
    size_t per_layer = 0;
    size_t earlier = 0;
    for (size_t i = 0; i < run.start + run.period; i++) {
        per_layer += i >= run.start && names[i] == names[anchor];
        earlier += i < run.start && names[i] == names[anchor];
    }
    tl_indices starts = {0};
    for (size_t i = 0, seen = 0, free_from = 0; i < kernels->names.count; i++) {
        if (names[i] != names[anchor])
            continue;
        if (seen++ % per_layer == earlier % TL_MAX(per_layer, 1))
            TL_PUSH(starts, (uint32_t)(i - TL_MIN(anchor - run.start, i - free_from)));
        free_from = i + 1;
    }
    return starts;
}

/* A regular layer that is followed by a much longer one ends a pass: the excess is the model's
 * head. A last layer must be whole, or it is the head's own use of a kernel. */
static void number_layers(const sequence *kernels, bool is_backward, uint32_t *layers) {
    tl_repetition run = find_layers(kernels);
    tl_indices starts = run.period ? find_starts(kernels, run) : (tl_indices){0};
    if (starts.count && !kernels->attends && TL_LAST(starts) + run.period > kernels->names.count)
        starts.count--;
    const uint32_t *at = starts.items;
    for (size_t first = 0, end = 1; first < starts.count; first = end++) {
        while (end < starts.count &&
               !(end > first + 1 && at[end - 1] - at[end - 2] == run.period &&
                 at[end] - at[end - 1] > run.period + TL_MAX(run.period / LEAST_HEAD_SHARE, 2)))
            end++;
        for (size_t i = first; i < end; i++) {
            size_t next = i + 1 < starts.count ? at[i + 1] : kernels->names.count;
            for (size_t k = at[i]; k < (i + 1 < end ? next : TL_MIN(next, at[i] + run.period)); k++)
                layers[kernels->events.items[k]] =
                    (uint32_t)(is_backward ? end - 1 - i : i - first);
        }
    }
    TL_RELEASE(starts);
}

/* Fills, copies, collectives and the kernels of side streams come at no fixed place among the
 * model's kernels. `streams` holds those that do matrix work. */
static bool keeps_its_place(const tl_account *account, const tl_map *streams, uint32_t event) {
    const tl_node *node = tl_event_node(account, event);
    return node->kind == TL_KIND_KERNEL && node->gpu_class == TL_CLASS_COMPUTE &&
           tl_map_get(streams, account->events[event].stream) != TL_NONE;
}

/* Those take the layer that is running, but for a side stream's own work, such as the sampling that
 * an engine overlaps with the next pass. */
static void number_the_rest(const tl_account *account, tl_span events, const tl_map *streams,
                            uint32_t *layers) {
    uint32_t last = TL_NONE;
    TL_EACH(event, events) {
        const tl_account_event *its = &account->events[*event];
        if (keeps_its_place(account, streams, *event))
            last = *event;
        else if (last != TL_NONE && (tl_map_get(streams, its->stream) != TL_NONE ||
                                     its->launch == account->events[last].launch ||
                                     its->work == TL_WORK_COMMUNICATION))
            layers[*event] = layers[last];
    }
}

static void number_step(tl_account *account, tl_span events, uint32_t *layers) {
    tl_map streams = {0};
    TL_EACH(event, events)
        if (tl_is_matrix_work(tl_event_node(account, *event)->work))
            tl_map_set(&streams, account->events[*event].stream, 0);
    for (int backward = 0; backward < 2; backward++) {
        sequence kernels = {account};
        TL_EACH(event, events) {
            if (!keeps_its_place(account, &streams, *event) ||
                tl_is_backward(tl_host_of(account), *event) != backward)
                continue;
            TL_PUSH(kernels.events, *event);
            TL_PUSH(kernels.names, tl_event_node(account, *event)->name);
            kernels.attends |= account->events[*event].work == TL_WORK_ATTENTION;
        }
        number_layers(&kernels, backward, layers);
        TL_RELEASE(kernels.events);
        TL_RELEASE(kernels.names);
    }
    number_the_rest(account, events, &streams, layers);
    tl_map_free(&streams);
}

uint32_t *tl_layers_of(tl_account *account) {
    size_t size = account->trace->gpu.count * sizeof(uint32_t);
    uint32_t *layers = memset(tl_allocate(size, 1), 0xFF, size);
    tl_text class = layer_class(account->trace);
    if (class.size) {
        number_by_modules(account->trace, class, layers);
        return layers;
    }
    TL_EACH(gpu, account->gpus) {
        tl_groups steps = tl_events_by_step(account, gpu);
        for (size_t step = 0; step < TL_MAX(gpu->steps.count, 1); step++)
            number_step(account, tl_group_span(&steps, step), layers);
        tl_groups_free(&steps);
    }
    return layers;
}
