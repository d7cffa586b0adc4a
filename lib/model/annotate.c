#include "model/annotate.h"

#include "base/intern.h"
#include "base/map.h"
#include "model/tagged.h"
#include "stream/warning.h"
#include "tree/load.h"
#include "tree/names.h"
#include "tree/tags.h"

static const tl_warning_type unusable = {
    "unusable-shapes", "ops with missing or unusable arguments have no figures", "op",
    "the sheet coverage of tl-perf gives each op's reason"};

/* A GPU event that a cost may depend on. */
typedef struct {
    int64_t start_ns;
    uint32_t uid;
    tl_id name; /* TL_NONE for no event */
} candidate;

/* A line of the host tree that is held back. */
typedef struct {
    size_t end; /* of its text, before the newline */
    int64_t last, sequence;
    tl_kind kind;
    tl_id name, tags;
    uint32_t launcher; /* of the calls directly below it; or TL_NONE */
    candidate first, first_direct, first_with_layout;
} held_node;

/* All that a cost depends on. */
typedef struct {
    tl_id name, tags, forward_tags, first, first_direct, first_with_layout;
} cost_key;

typedef struct {
    tl_text tags;
    tl_text failure; /* to warn of; or absent */
} cost_tags;

typedef struct {
    tl_op_set set;
    tl_output *output;
    tl_buffer text; /* the held lines */
    TL_VECTOR(held_node) nodes;
    tl_indices open;
    tl_strings strings, keys;
    TL_VECTOR(cost_tags) costs; /* one for each key */
    tl_map forward_tags;        /* by the name of an op and its sequence number */
    tl_map kernel_traits;       /* by the name of a kernel */
    tl_warning failures;
    tl_buffer kept_tags, scratch;
    tl_arena arena;
} annotator;

static void prefer_earlier(candidate *kept, candidate other) {
    if (other.name != TL_NONE && (kept->name == TL_NONE || other.start_ns < kept->start_ns ||
                                  (other.start_ns == kept->start_ns && other.uid < kept->uid)))
        *kept = other;
}

static cost_tags work_out(annotator *self, const cost_key *key) {
    const tl_strings *strings = &self->strings;
    tl_op op = {tl_string(strings, key->name), tl_string(strings, key->tags),
                tl_string(strings, key->forward_tags), tl_string(strings, key->first_with_layout),
                tl_string(strings, key->first)};
    tl_cost cost = tl_op_cost(&op, self->set, &self->arena);
    if (!cost.category.data)
        cost.category = tl_kernel_category(tl_string(strings, key->first_direct));
    self->scratch.size = 0;
    tl_put_cost_tags(&self->scratch, &cost, op.tags);
    return (cost_tags){tl_arena_copy(&self->arena, tl_buffer_text(&self->scratch)),
                       cost.unrecordable ? TL_ABSENT : cost.failure};
}

static uint64_t forward_key(tl_id name, int64_t sequence) {
    return tl_pair(name, (uint32_t)sequence);
}

static tl_id forward_tags_of(annotator *self, const held_node *op) {
    if (op->sequence == TL_MISSING)
        return TL_NONE;
    tl_text name = tl_string(&self->strings, op->name);
    if (tl_op_is_read_by_backward(name))
        tl_map_set(&self->forward_tags, forward_key(op->name, op->sequence), op->tags);
    tl_text forward = tl_op_forward_name(name);
    if (!forward.data)
        return TL_NONE;
    return tl_map_get(&self->forward_tags,
                      forward_key(tl_intern(&self->strings, forward), op->sequence));
}

static tl_text tags_of(annotator *self, const held_node *op) {
    cost_key key = {op->name,
                    op->tags,
                    forward_tags_of(self, op),
                    op->first.name,
                    op->first_direct.name,
                    op->first_with_layout.name};
    tl_id id = tl_intern(&self->keys, TL_BYTES_OF(key));
    if (id == self->costs.count) {
        cost_tags made = work_out(self, &key);
        TL_PUSH(self->costs, made);
    }
    const cost_tags *cost = &self->costs.items[id];
    if (cost->failure.data && !self->failures.count++)
        self->failures.detail =
            tl_arena_format(&self->arena, "%.*s: %.*s",
                            TL_BRIEF(tl_string(&self->strings, op->name)), TL_SPELL(cost->failure));
    return cost->tags;
}

static void release_lines(annotator *self) {
    tl_buffer *out = &self->output->buffer;
    tl_text rest = tl_buffer_text(&self->text);
    size_t written = 0;
    TL_EACH(node, self->nodes) {
        if (node->kind != TL_KIND_OP)
            continue;
        tl_put(out, (tl_text){rest.data + written, node->end - written});
        tl_put(out, tags_of(self, node));
        written = node->end;
    }
    tl_put(out, tl_text_after(rest, written));
    self->text.size = self->nodes.count = 0;
}

static held_node *innermost(annotator *self) {
    return self->open.count ? &self->nodes.items[TL_LAST(self->open)] : NULL;
}

static void close_nodes_before(annotator *self, int64_t place) {
    while (self->open.count && innermost(self)->last < place) {
        const held_node *closed = innermost(self);
        self->open.count--;
        held_node *parent = innermost(self);
        if (parent) {
            prefer_earlier(&parent->first, closed->first);
            prefer_earlier(&parent->first_with_layout, closed->first_with_layout);
        }
    }
    if (!self->open.count)
        release_lines(self);
}

static void add_gpu_event(annotator *self, const tl_event *event) {
    held_node *parent = innermost(self);
    candidate found = {event->start_ns, event->uid, tl_intern(&self->strings, event->name)};
    enum { LAYOUT = 1, COMM = 2 };
    uint32_t traits = tl_map_get(&self->kernel_traits, found.name);
    if (traits == TL_NONE) {
        traits = (tl_kernel_tells_layout(event->name) ? LAYOUT : 0) |
                 (tl_is_comm_kernel(event->name) ? COMM : 0);
        tl_map_set(&self->kernel_traits, found.name, traits);
    }
    prefer_earlier(&parent->first, found);
    if (traits & LAYOUT)
        prefer_earlier(&parent->first_with_layout, found);
    if (parent->launcher != TL_NONE && !(traits & COMM))
        prefer_earlier(&self->nodes.items[parent->launcher].first_direct, found);
}

/* The launcher of a call is the op above it, passing over frames and some wrappers. */
static uint32_t launcher_below(annotator *self, const tl_event *event, const tl_tree_tags *found) {
    const held_node *parent = innermost(self);
    if (event->kind == TL_KIND_OP && !tl_text_is(event->name, "execute") &&
        !tl_text_has(found->values[TL_TAG_PSEUDO], "isolate"))
        return (uint32_t)self->nodes.count;
    return parent && parent->kind != TL_KIND_API ? parent->launcher : TL_NONE;
}

static void add_event(annotator *self, const tl_line *line) {
    const tl_event *event = &line->event;
    tl_tree_tags found;
    tl_text tags = tl_tree_tags_scan(event->tags, TL_TAG_DIMS, &found, &self->kept_tags);
    int64_t place = tl_value_integer(found.values[TL_TAG_PLACE], -1);
    close_nodes_before(self, place);
    bool is_op = event->kind == TL_KIND_OP;
    if (!is_op && !self->open.count) {
        tl_put_line(&self->output->buffer, line);
        return;
    }
    tl_put_line(&self->text, line);
    if (tl_kind_is_gpu(event->kind))
        add_gpu_event(self, event);
    if (!tl_kind_is_host(event->kind))
        return;
    const candidate none = {.name = TL_NONE};
    held_node node = {
        .end = self->text.size - 1,
        .last = TL_MIN(tl_value_integer(found.values[TL_TAG_LAST], place), INT64_MAX - 1),
        .sequence = tl_value_integer(found.values[TL_TAG_SEQUENCE], TL_MISSING),
        .kind = event->kind,
        .name = is_op ? tl_intern(&self->strings, event->name) : TL_NONE,
        .tags = is_op ? tl_intern(&self->strings, tags) : TL_NONE,
        .launcher = launcher_below(self, event, &found),
        .first = none,
        .first_direct = none,
        .first_with_layout = none,
    };
    TL_PUSH(self->open, (uint32_t)self->nodes.count);
    TL_PUSH(self->nodes, node);
}

/* The warning is not put in the stream, because tl-perf makes its own from the same ops. */
static void end_source(annotator *self, const char *file) {
    close_nodes_before(self, INT64_MAX);
    if (self->failures.count)
        tl_warn(&self->scratch, 0, tl_text_of(file), &self->failures);
    self->failures.count = 0;
    tl_map_free(&self->forward_tags);
}

static void annotator_free(annotator *self) {
    tl_buffer_free(&self->text);
    TL_RELEASE(self->nodes);
    TL_RELEASE(self->open);
    tl_strings_free(&self->strings);
    tl_strings_free(&self->keys);
    TL_RELEASE(self->costs);
    tl_map_free(&self->forward_tags);
    tl_map_free(&self->kernel_traits);
    tl_buffer_free(&self->kept_tags);
    tl_buffer_free(&self->scratch);
    tl_arena_free(&self->arena);
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    annotator *self = context;
    if (line->kind == TL_LINE_END)
        end_source(self, line->file);
    if (line->kind == TL_LINE_EVENT)
        add_event(self, line);
    else
        tl_put_line(self->open.count ? &self->text : &self->output->buffer, line);
    return tl_output_drain(self->output, error);
}

bool tl_annotate(tl_words files, tl_op_set set, bool partial, tl_output *output, tl_error *error) {
    annotator self = {set, output, .failures = {&unusable}};
    tl_load_settings load = tl_load_defaults(partial);
    tl_load_tree(files, &load, (tl_sink){take_line, &self}, error);
    annotator_free(&self);
    return !error->failed;
}
