/* From each event on, the longest stretch of the eager run that has the same kernels is taken. Of
 * equal stretches, as those of a model's layers are, the one nearest to the last is taken. */
#include "tree/serving/match.h"

enum {
    /* A search costs at most this many comparisons for each event that it matches. */
    MOST_CANDIDATES = 1024,
    /* A shorter stretch could be chance, unless it lies this close after the last. */
    SURE_LENGTH = 3,
    NEAR = 4,
};

typedef struct {
    const tl_eager_run *eager;
    const tl_keyed_event *events;
    tl_indices *places; /* of the eager events, by the id of their name */
    bool *is_ambiguous; /* by that id: its events belong to different ops or shapes */
    size_t cursor;      /* after the last eager event that was matched */
} matcher;

typedef struct {
    size_t place, length, distance;
} stretch;

/* Another grid means other shapes, unless the kernel was tuned to other blocks. */
static bool same_work(tl_event_key a, tl_event_key b) {
    return a.name == b.name && (!a.grid || !b.grid || a.grid == b.grid || a.block != b.block);
}

/* Texts are interned, so equal ones lie at one address. */
static bool same_op(const tl_eager_run *eager, uint32_t a, uint32_t b) {
    if (a == TL_NONE || b == TL_NONE)
        return a == b;
    const tl_eager_node *nodes = eager->nodes.items;
    return nodes[a].name.data == nodes[b].name.data && tl_text_equal(nodes[a].tags, nodes[b].tags);
}

static void index_names(matcher *self) {
    const tl_eager_run *eager = self->eager;
    self->places = TL_NEW(tl_indices, tl_strings_count(&eager->texts));
    self->is_ambiguous = TL_NEW(bool, tl_strings_count(&eager->texts));
    for (uint32_t place = 0; place < eager->events.count; place++) {
        const tl_eager_event *event = &eager->events.items[place];
        tl_indices *places = &self->places[event->key.name];
        TL_PUSH(*places, place);
        self->is_ambiguous[event->key.name] |=
            !event->is_kernel ||
            !same_op(eager, event->node, eager->events.items[places->items[0]].node);
    }
}

static stretch stretch_at(const matcher *self, size_t place, size_t first, size_t end) {
    size_t count = self->eager->events.count;
    size_t length = 0;
    while (
        first + length < end && place + length < count &&
        same_work(self->events[first + length].key, self->eager->events.items[place + length].key))
        length++;
    size_t ahead = (place + count - self->cursor) % count;
    return (stretch){place, length, TL_MIN(ahead, 2 * (count - ahead) + NEAR)};
}

static stretch best_stretch(const matcher *self, size_t first, size_t end) {
    const tl_indices *places = &self->places[self->events[first].key.name];
    size_t next = 0;
    for (size_t high = places->count; next < high;) {
        size_t middle = next + (high - next) / 2;
        if (places->items[middle] < self->cursor)
            next = middle + 1;
        else
            high = middle;
    }
    stretch best = {0};
    size_t tried = TL_MIN(places->count, (size_t)MOST_CANDIDATES);
    for (size_t i = 0; i < tried; i++) {
        size_t place = places->items[(next + places->count - tried / 4 + i) % places->count];
        stretch found = stretch_at(self, place, first, end);
        if (found.length > best.length ||
            (found.length == best.length && found.distance < best.distance))
            best = found;
    }
    return best;
}

static void match_part(matcher *self, size_t first, size_t end, tl_eager_match *matches) {
    while (first < end) {
        tl_id name = self->events[first].key.name;
        stretch best = name == TL_NONE ? (stretch){0} : best_stretch(self, first, end);
        bool is_placed = best.length >= SURE_LENGTH || best.distance <= NEAR;
        if (!best.length || (!is_placed && self->is_ambiguous[name])) {
            matches[first++].partner = TL_NONE;
            continue;
        }
        for (size_t i = 0; i < (is_placed ? best.length : 1); i++)
            matches[first++].partner = (uint32_t)(best.place + i);
        if (is_placed)
            self->cursor = (best.place + best.length) % self->eager->events.count;
    }
}

static void number_passes(const tl_eager_run *eager, size_t count, const bool *begins,
                          tl_eager_match *matches) {
    uint32_t *last_pass = TL_NEW(uint32_t, eager->events.count);
    uint32_t pass = 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t partner = matches[i].partner;
        pass += begins[i] || (partner != TL_NONE && last_pass[partner] == pass);
        matches[i].pass = pass;
        if (partner != TL_NONE)
            last_pass[partner] = pass;
    }
    tl_free(last_pass);
}

/* An op that got only some of its kernels would seem to do all its work in their time. */
static void drop_partial_ops(const tl_eager_run *eager, size_t count, tl_eager_match *matches) {
    uint32_t *found = TL_NEW(uint32_t, eager->nodes.count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && matches[end].pass == matches[first].pass)
            end++;
        enum { CLEAR, COUNT, JUDGE };
        for (int round = CLEAR; round <= JUDGE; round++) {
            for (size_t i = first; i < end; i++) {
                if (matches[i].partner == TL_NONE)
                    continue;
                const tl_eager_event *event = &eager->events.items[matches[i].partner];
                const tl_eager_node *op =
                    event->node == TL_NONE ? NULL : &eager->nodes.items[event->node];
                if (op && round != JUDGE)
                    found[event->node] = round == COUNT ? found[event->node] + event->is_kernel : 0;
                else if (!op || (op->kind == TL_KIND_OP && found[event->node] < op->kernel_count &&
                                 tl_tag_find(op->tags, "dims").data))
                    matches[i].partner = TL_NONE;
            }
        }
    }
    tl_free(found);
}

tl_eager_match *tl_match_events(const tl_eager_run *eager, const tl_keyed_events *events,
                                const bool *begins) {
    matcher self = {eager, events->items};
    tl_eager_match *matches = TL_NEW(tl_eager_match, events->count);
    index_names(&self);
    for (size_t first = 0, end = 0; first < events->count; first = end) {
        for (end++; end < events->count && !begins[end];)
            end++;
        match_part(&self, first, end, matches);
    }
    number_passes(eager, events->count, begins, matches);
    drop_partial_ops(eager, events->count, matches);
    for (size_t name = 0; name < tl_strings_count(&eager->texts); name++)
        TL_RELEASE(self.places[name]);
    tl_free(self.places);
    tl_free(self.is_ambiguous);
    return matches;
}
