#include "diff/layer_pairs.h"

#include "account/budget.h"
#include "account/host.h"
#include "account/labels.h"
#include "base/map.h"
#include "base/sort.h"
#include "diff/answer.h"
#include "diff/edit.h"
#include "diff/sheets.h"

/* The nth run of one kernel within a layer, over all layers. */
typedef struct {
    tl_text kernel, work;
    tl_id kind;
    bool is_backward;
    bool is_fill; /* goes last, since one library fills before each kernel and another never */
    double time_ns, calls, positions;
    uint32_t next; /* the slot of the kernel's next run */
} slot;

/* The layers of one run. */
typedef struct {
    TL_VECTOR(slot) slots;
    uint32_t *order;   /* of the slots, by position */
    tl_indices kinds;  /* of each block: the slots of one kind that follow each other */
    tl_indices starts; /* of each block in `order`, and then their count */
} profile;

typedef struct {
    tl_layer_pairs pairs;
    tl_strings layer_names, kinds;
    profile sides[TL_SIDES];
} pairing;

/* An op's copy of a tensor is elementwise work, but no counterpart of an activation. */
static tl_id kind_of(pairing *self, const slot *new, tl_id work) {
    bool copies =
        work == TL_WORK_ELEMENTWISE && tl_text_has(tl_kernel_function(new->kernel), "copy");
    tl_text kind = new->is_fill ? TL_TEXT("fill")
                   : copies     ? tl_text_of(tl_work_name(TL_WORK_COPY))
                                : new->work;
    return 2 * tl_intern(&self->kinds, kind) + new->is_backward;
}

static tl_part_change *layer_named(pairing *self, tl_text name) {
    tl_id id = tl_intern(&self->layer_names, name);
    if (id == self->pairs.layers.count)
        TL_PUSH(self->pairs.layers, (tl_part_change){name});
    return &self->pairs.layers.items[id];
}

/* One direction of one layer, while its events come. */
typedef struct {
    uint64_t key;
    size_t position;
    tl_map last_slots; /* by kernel */
} visit;

static slot *slot_for(pairing *self, profile *side, tl_map *first_slots, visit *in,
                      tl_account *account, uint32_t event) {
    bool is_backward = tl_is_backward(tl_host_of(account), event);
    const tl_node *node = tl_event_node(account, event);
    uint64_t key = tl_pair(node->name, is_backward);
    uint32_t last = tl_map_get(&in->last_slots, key);
    uint32_t place = last == TL_NONE ? tl_map_get(first_slots, key) : side->slots.items[last].next;
    if (place == TL_NONE) {
        place = (uint32_t)side->slots.count;
        tl_id work = account->events[event].work;
        slot new = {tl_string(&account->trace->strings, node->name),
                    tl_string(&account->labels, work), .is_backward = is_backward,
                    .is_fill = node->kind == TL_KIND_MEMSET, .next = TL_NONE};
        new.kind = kind_of(self, &new, work);
        TL_PUSH(side->slots, new);
        if (last == TL_NONE)
            tl_map_set(first_slots, key, place);
        else
            side->slots.items[last].next = place;
    }
    tl_map_set(&in->last_slots, key, place);
    return &side->slots.items[place];
}

static void fill_slots(pairing *self, size_t side, tl_account *account, bool per_step) {
    const tl_gpu_account *gpu = account->gpus.items;
    TL_EACH(other, account->gpus)
        gpu = other->events.count > gpu->events.count ? other : gpu;
    double weight = per_step && gpu->steps.count ? 1 / (double)gpu->steady_count : 1;
    tl_costs costs = {account->trace, TL_OPS_ALL};
    tl_labeller *labeller = tl_labeller_open(account, &costs, 0);
    const tl_share *shares = tl_shares_of(account);
    tl_map first_slots = {0};
    visit in = {UINT64_MAX};
    TL_EACH(event, gpu->events) {
        const tl_step *step = tl_event_step(account, *event);
        tl_id layer = tl_label_of(labeller, TL_LABEL_LAYER, *event);
        if (layer == TL_NONE || (per_step && gpu->steps.count && !(step && step->steady)))
            continue;
        if (in.key != tl_pair(account->events[*event].step, layer)) {
            tl_map_free(&in.last_slots);
            in = (visit){tl_pair(account->events[*event].step, layer)};
        }
        slot *its = slot_for(self, &self->sides[side], &first_slots, &in, account, *event);
        its->time_ns += weight * shares[*event].wall_ns;
        its->calls += weight;
        its->positions += weight * (double)in.position++;
        tl_part_change *whole = layer_named(self, tl_string(&account->labels, layer));
        whole->time_ns[side] += llround(weight * shares[*event].wall_ns);
        whole->calls[side] = 1;
    }
    tl_map_free(&in.last_slots);
    tl_map_free(&first_slots);
    tl_labeller_close(labeller);
    tl_costs_free(&costs);
}

static int by_position(const void *context, uint32_t a, uint32_t b) {
    const slot *left = (const slot *)context + a;
    const slot *right = (const slot *)context + b;
    int order = TL_COMPARE(left->is_backward, right->is_backward);
    order = order ? order : TL_COMPARE(left->is_fill, right->is_fill);
    return order ? order
                 : TL_COMPARE(left->positions / left->calls, right->positions / right->calls);
}

static int by_time(const void *context, uint32_t a, uint32_t b) {
    return TL_COMPARE(((const slot *)context)[b].time_ns, ((const slot *)context)[a].time_ns);
}

static void find_blocks(profile *side) {
    side->order = tl_identity(side->slots.count);
    tl_sort(side->order, side->slots.count, by_position, side->slots.items);
    for (uint32_t i = 0; i < side->slots.count; i++) {
        tl_id kind = side->slots.items[side->order[i]].kind;
        if (!i || kind != TL_LAST(side->kinds)) {
            TL_PUSH(side->kinds, kind);
            TL_PUSH(side->starts, i);
        }
    }
    TL_PUSH(side->starts, (uint32_t)side->slots.count);
}

/* One library's routing may be one kernel and another's three, so the kernels of two blocks pair by
 * size. A block is TL_NONE on a side that has none. */
static void add_blocks(pairing *self, const uint32_t blocks[TL_SIDES]) {
    size_t first_row = self->pairs.kernels.count;
    for (size_t side = 0; side < TL_SIDES; side++) {
        const profile *its = &self->sides[side];
        if (blocks[side] == TL_NONE)
            continue;
        uint32_t *places = its->order + its->starts.items[blocks[side]];
        size_t count = its->starts.items[blocks[side] + 1] - its->starts.items[blocks[side]];
        tl_sort(places, count, by_time, its->slots.items);
        for (size_t i = 0; i < count; i++) {
            const slot *kernel = &its->slots.items[places[i]];
            if (first_row + i == self->pairs.kernels.count)
                TL_PUSH(self->pairs.kernels, (tl_kernel_pair){{.work = kernel->work}});
            tl_kernel_pair *pair = &self->pairs.kernels.items[first_row + i];
            pair->kernels[side] = tl_kernel_function(kernel->kernel);
            pair->change.time_ns[side] = llround(kernel->time_ns);
            pair->change.calls[side] = kernel->calls;
        }
    }
}

static void pair_blocks(pairing *self) {
    const tl_indices *first = &self->sides[0].kinds;
    const tl_indices *second = &self->sides[1].kinds;
    uint32_t *partners = TL_NEW(uint32_t, first->count);
    tl_edit_table table = {TL_EDIT_MOST_CELLS};
    tl_edit_pairs(&table, (tl_span){first->items, first->count},
                  (tl_span){second->items, second->count}, partners);
    for (uint32_t block = 0, next = 0; block <= first->count; block++) {
        uint32_t partner = block < first->count ? partners[block] : (uint32_t)second->count;
        for (; partner != TL_NONE && next < partner; next++)
            add_blocks(self, (uint32_t[]){TL_NONE, next});
        next += partner != TL_NONE;
        if (block < first->count)
            add_blocks(self, (uint32_t[]){block, partner});
    }
    tl_edit_table_free(&table);
    tl_free(partners);
}

/* The layers of two runs may begin at different kernels, which leaves one function over on both
 * sides. */
static void pair_leftovers(tl_layer_pairs *pairs) {
    tl_kernel_pair *rows = pairs->kernels.items;
    size_t count = pairs->kernels.count;
    tl_strings functions = {0};
    tl_indices waiting = {0}; /* by function: its first row that only the second side has */
    uint32_t *next = TL_NEW(uint32_t, count);
    for (size_t row = count; row-- > 0;) {
        if (rows[row].kernels[0].data)
            continue;
        tl_id function = tl_intern(&functions, rows[row].kernels[1]);
        if (function == waiting.count)
            TL_PUSH(waiting, TL_NONE);
        next[row] = waiting.items[function];
        waiting.items[function] = (uint32_t)row;
    }
    TL_EACH(row, pairs->kernels) {
        tl_id function = row->kernels[0].data && !row->kernels[1].data
                             ? tl_strings_find(&functions, row->kernels[0])
                             : TL_NONE;
        if (function >= waiting.count || waiting.items[function] == TL_NONE)
            continue;
        tl_kernel_pair *other = &rows[waiting.items[function]];
        waiting.items[function] = next[other - rows];
        row->kernels[1] = other->kernels[1];
        row->change.time_ns[1] = other->change.time_ns[1];
        row->change.calls[1] = other->change.calls[1];
        other->kernels[1] = TL_ABSENT;
    }
    pairs->kernels.count = 0;
    for (size_t row = 0; row < count; row++)
        if (rows[row].kernels[0].data || rows[row].kernels[1].data)
            rows[pairs->kernels.count++] = rows[row];
    tl_free(next);
    TL_RELEASE(waiting);
    tl_strings_free(&functions);
}

tl_layer_pairs tl_pair_layers(tl_account *first, tl_account *second, bool per_step) {
    pairing self = {{.was_asked = true}};
    for (size_t side = 0; side < TL_SIDES; side++) {
        fill_slots(&self, side, side ? second : first, per_step);
        find_blocks(&self.sides[side]);
    }
    if (self.sides[0].slots.count && self.sides[1].slots.count)
        pair_blocks(&self);
    pair_leftovers(&self.pairs);
    for (profile *side = self.sides; side < self.sides + TL_SIDES; side++) {
        TL_RELEASE(side->slots);
        TL_RELEASE(side->kinds);
        TL_RELEASE(side->starts);
        tl_free(side->order);
    }
    tl_strings_free(&self.layer_names);
    tl_strings_free(&self.kinds);
    return self.pairs;
}

void tl_layer_pairs_free(tl_layer_pairs *pairs) {
    TL_RELEASE(pairs->kernels);
    TL_RELEASE(pairs->layers);
}

#define OF(member) TL_MEMBER(tl_kernel_pair, member)
/* clang-format off */
TL_GETTER(position, tl_integer_cell(at->index))

static const tl_field fields[] = {
    {"position",      TL_KEY,   TL_GET(position), TL_IS_ID,      0, "in the layer; kernels of one kind that follow each other go by size"},
    {"work",          TL_VALUE, OF(change.work), TL_IS_CATEGORY, 0, "the kind of work"},
    {"trace1_kernel", TL_VALUE, OF(kernels[0]),  TL_IS_NAME,     0, "the function that the first trace runs at this place"},
    {"trace2_kernel", TL_VALUE, OF(kernels[1]),  TL_IS_NAME,     0, "and the second"},
    {TL_INCLUDE(tl_change_fields)},
    {0},
};
/* clang-format on */

static int by_change(const void *context, uint32_t a, uint32_t b) {
    const tl_kernel_pair *pairs = context;
    return TL_COMPARE(llabs(tl_delta_ns(&pairs[b].change)), llabs(tl_delta_ns(&pairs[a].change)));
}

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    const tl_diff_source *source = context;
    size_t count = source->layers.kernels.count;
    uint32_t *order = tl_identity(count);
    tl_sort(order, count, by_change, source->layers.kernels.items);
    tl_sheet *sheet =
        tl_list_sheet(def, &(tl_items){TL_ITEMS(NULL, source->layers.kernels), order});
    tl_free(order);
    return sheet;
}

const tl_sheet_def tl_diff_layer_def = {"diff_layer",
                                        "The kernels of a layer in pairs, with their time in all "
                                        "the layers of a step, the largest change first.",
                                        fields,
                                        make,
                                        .needs = TL_WITH_KEYS,
                                        .ranked = true,
                                        .hint = "it needs --by layer, and layers in both traces"};
